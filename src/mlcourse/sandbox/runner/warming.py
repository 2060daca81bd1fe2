"""Do once, before the first fork, what every student's process would otherwise do for itself."""

import ast
import pickle
import sys
from collections.abc import Iterable

import numpy as np

from mlcourse.notebook_kit.calling.calls import Call, Request, invoke
from mlcourse.notebook_kit.calling.definitions import Definitions
from mlcourse.sandbox.runner.shell import Shell
from mlcourse.sandbox.runner.wire import encode

# Python rewrites a function's bytecode after a few calls, which in a fork would copy its pages.
REPEATS = 30


def warm_libraries(shell: Shell) -> None:
    """Do the work that libraries put off until their first use."""
    shell.transform_cell("%time 1")
    shell.display_formatter.format(1)
    if sympy := sys.modules.get("sympy"):
        x = sympy.Symbol("x", real=True)
        sympy.Matrix([sympy.log(1 + sympy.exp(-x)) / sympy.sqrt(x), sympy.Max(abs(x), 1)]).T * 2
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(pyplot.figure())
    # scikit-learn takes a while to find the thread pools.
    if parallel := sys.modules.get("sklearn.utils.parallel"):
        getattr(parallel, "_get_threadpool_controller", lambda: None)()


def warm_runner() -> None:
    request = pickle.dumps(Request((Call((np.eye(2), np.arange(2), [1.0], 1), {}),)))
    source = "def f(*args):\n    return [*args, args[0].sum()]"
    for _ in range(REPEATS):
        definitions = Definitions({"__name__": "__main__"}, {"f": False})
        exec(source, definitions.namespace)
        definitions.notice(ast.parse(source).body[0], "f")
        definitions.end_cell()
        with definitions.restored("f") as function:
            encode([invoke(function, request, {})])


def warm_sympy(symbols: Iterable[tuple[str, str]]) -> None:
    """Fill SymPy's cache with small formulas in each symbol, given by name and assumption.

    Most of its time goes to deducing their signs. They are the same for every exercise, so they
    tell nothing of an answer.
    """
    for name, assumption in symbols:
        import sympy

        symbol = sympy.Symbol(name, **{assumption: True})
        for x in (symbol, -symbol):
            for term in (x, 1 + x, sympy.exp(x), 1 + sympy.exp(x)):
                for part in (term, 1 / term, 1 - 1 / term):
                    sympy.log(part), part**2, 2 * part, -part  # noqa: B018
