"""The modules that a notebook uses and that grading may not have."""

import dis
import inspect
import sys
from collections.abc import Collection, Iterable, Iterator
from types import CodeType
from typing import Any

from mlcourse.notebook_kit.calling.definitions import is_defined_in, reached_from

# Beside the standard library, every course's grading has these.
IN_GRADING = frozenset(
    {"numpy", "scipy", "pandas", "sklearn", "sympy", "matplotlib", "mpl_toolkits", "pylab"}
    | {"seaborn", "statsmodels", "tqdm", "joblib", "threadpoolctl", "mpmath", "patsy", "PIL"}
    | {"dateutil", "IPython", "ipywidgets"}
)
# A front end puts these into the notebook, or they serve only to fetch and save files.
_OF_THE_FRONT_END = {"ipykernel", "google"}


def lacking_for(answer: Any, namespace: dict[str, Any], more: Collection[str]) -> list[str]:
    """Those that the answer or its helpers use. `more` are the modules of this course."""
    reached = reached_from(answer, namespace)
    own = [one for one in reached if is_defined_in(one, namespace)]
    imported = [name for function in own for name in _imported_in(function.__code__)]
    return _lacking([*map(_module_of, reached), *imported], more)


def lacking_in(namespace: dict[str, Any], more: Collection[str]) -> list[str]:
    values = [value for name, value in namespace.items() if not name.startswith("_")]
    return _lacking(map(_module_of, values), {*more, *_OF_THE_FRONT_END})


def _module_of(value: Any) -> str:
    if inspect.ismodule(value):
        return value.__name__
    is_defined = inspect.isclass(value) or inspect.isroutine(value)
    return str(getattr(value if is_defined else type(value), "__module__", ""))


def _imported_in(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _imported_in(inner)


def _lacking(modules: Iterable[str], more: Collection[str]) -> list[str]:
    """A module beside the notebook can be handed in with it, so only installed ones count."""
    installed = {
        module.partition(".")[0]
        for module in set(modules)
        if "-packages" in str(getattr(sys.modules.get(module), "__file__", ""))
    }
    return sorted(installed - IN_GRADING - set(more) - sys.stdlib_module_names)
