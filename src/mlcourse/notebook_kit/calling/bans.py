"""Notice when a banned routine is reached, under whatever name.

Python routines are recognised by their code as it starts to run. Compiled ones have no such
moment, so every module's reference to them is replaced by a tripwire. A whole module or package is
recognised by its path, so it need not be imported.
"""

import importlib.util
import inspect
import os
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.machinery import PathFinder
from types import FrameType, ModuleType
from typing import Any

from mlcourse.notebook_kit.calling.tripwires import tripwire

CALCULUS = "sympy:calculus"
_CALCULUS_NAMES = frozenset(
    {"diff", "fdiff", "idiff", "_eval_derivative", "jacobian", "hessian", "derive_by_array"}
    | {"solve", "solveset", "linsolve", "nonlinsolve", "nsolve", "solve_linear", "roots", "rsolve"}
    | {"solve_linear_system", "solve_poly_system", "LUsolve", "gauss_jordan_solve", "real_roots"}
    | {"integrate", "limit", "series", "minimum", "maximum", "stationary_points"}
    | {"Derivative.__new__", "Integral.__new__", "Limit.__new__"}
)
_DECORATOR_FILES = ("decorators.py", "decorator.py", "cache.py")

_listeners: list[Callable[[str], None]] = []
# By the id of each tripwire: the name that it reports, itself, and the routine that it replaces.
_tripwires: dict[int, tuple[str, Any, Any]] = {}


@dataclass
class Ban:
    """What one dotted name covers."""

    codes: set[int] = field(default_factory=set)
    path: str = ""
    tripwire: str = ""


@cache
def resolve(name: str) -> Ban:
    """Look a ban up. Call it before student code runs, so that aliases get the tripwire."""
    if name == CALCULUS:
        return Ban()
    if path := _module_path(name):
        return Ban(path=path)
    target = pkgutil.resolve_name(name)
    if isinstance(target, ModuleType):
        return Ban(path=(target.__file__ or name).removesuffix("__init__.py"))
    if id(target) in _tripwires:
        return Ban(tripwire=_tripwires[id(target)][0])
    inner = inspect.unwrap(getattr(target, "__func__", target))
    if inspect.isfunction(inner):
        return Ban(codes={id(inner.__code__)})
    members = vars(inner if inspect.isclass(inner) else type(inner)).values()
    methods = [inspect.unwrap(member) for member in members if inspect.isfunction(member)]
    if methods:
        return Ban(codes={id(method.__code__) for method in methods if inspect.isfunction(method)})
    wire = tripwire(name, target, partial(_tripped, name))
    _tripwires[id(wire)] = name, wire, target
    _replace_everywhere(target, wire)
    return Ban(tripwire=name)


def exists(name: str) -> bool:
    """Whether this Python has what the ban names. A student's may lack a library or a routine."""
    if name == CALCULUS or _module_path(name):
        return True
    try:
        return pkgutil.resolve_name(name) is not None
    except (ImportError, AttributeError, ValueError):
        return False


def _module_path(name: str) -> str:
    """The file of a module or the folder of a package, or nothing for any other name."""
    package, *parts = name.split(".")
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return ""
    for part in parts:
        if not (spec and spec.submodule_search_locations):
            return ""
        # Given a dotted name, `find_spec` would import the packages above it.
        spec = PathFinder.find_spec(part, spec.submodule_search_locations)
    if spec and spec.origin and spec.has_location:
        return spec.origin.removesuffix("__init__.py")
    return ""


def arm(names: Iterable[str]) -> None:
    """Set the tripwires for these bans, and take away those of an earlier assignment."""
    while _tripwires:
        _replace_everywhere(*_tripwires.popitem()[1][1:])
    resolve.cache_clear()
    for name in names:
        resolve(name)


def in_words(routine: str) -> str:
    if routine == CALCULUS:
        return (
            "SymPy was asked for a derivative, a solution or similar (even an unevaluated one). "
            "This exercise asks you to derive the result yourself."
        )
    return f"Your code uses `{routine}`, which this exercise bans."


def _tripped(name: str) -> None:
    for listener in _listeners:
        listener(name)


def _replace_everywhere(old: Any, new: Any) -> None:
    for module in list(sys.modules.values()):
        namespace = getattr(module, "__dict__", {})
        for key in [key for key, value in namespace.items() if value is old]:
            namespace[key] = new


@contextmanager
def watching(
    names: Iterable[str], report: Callable[[str], None], once: bool = True
) -> Iterator[None]:
    """Call `report` with a ban's name the first time that it is broken, or else each time."""
    bans = {name: resolve(name) for name in names}
    codes = {code: name for name, ban in bans.items() for code in ban.codes}
    paths = {ban.path: name for name, ban in bans.items() if ban.path}
    wires = {ban.tripwire: name for name, ban in bans.items() if ban.tripwire}
    prefixes, calculus = tuple(paths), CALCULUS in bans
    seen: set[str] = set()

    def broken(name: str | None) -> None:
        if name and not (once and name in seen):
            seen.add(name)
            report(name)

    def on_call(frame: FrameType, event: str, arg: Any) -> None:
        code = frame.f_code
        if id(code) in codes and not _importing(frame):
            broken(codes[id(code)])
        elif prefixes and code.co_filename.startswith(prefixes) and not _importing(frame):
            broken(next(paths[path] for path in paths if code.co_filename.startswith(path)))
        elif (
            calculus
            and (code.co_name in _CALCULUS_NAMES or code.co_qualname in _CALCULUS_NAMES)
            and _enters_sympy(frame)
        ):
            broken(CALCULUS)

    traced, previous = bool(codes or paths or calculus), sys.gettrace()
    _listeners.append(lambda wire: broken(wires.get(wire)))
    if traced:
        threading.settrace(on_call)
        sys.settrace(on_call)
    try:
        yield
    finally:
        _listeners.pop()
        if traced:
            sys.settrace(previous)
            threading.settrace(None)


def refuse_tracing_changes() -> None:
    """From now on, in this process, only `watching` may switch its watch off."""

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "sys.settrace" and _listeners:
            caller = sys._getframe(1).f_code.co_filename
            if caller not in (__file__, threading.__file__):
                raise PermissionError("the trace function cannot be changed during grading")

    sys.addaudithook(audit)


def _callers(frame: FrameType) -> Iterator[str]:
    caller = frame.f_back
    while caller:
        yield caller.f_code.co_filename
        caller = caller.f_back


def _importing(frame: FrameType) -> bool:
    """Importing a library runs its code, but is no use of it."""
    for filename in _callers(frame):
        if filename.startswith("<frozen importlib"):
            return True
        # An import also passes through frozen modules, such as `abc`, and through generated code.
        if filename.startswith("<") and not filename.startswith(("<frozen ", "<string>")):
            return False
    return False


def _enters_sympy(frame: FrameType) -> bool:
    """SymPy differentiates and solves for its own purposes too, as in `simplify`."""
    inside = f"{os.sep}sympy{os.sep}"
    if inside not in frame.f_code.co_filename:
        return False
    callers = (name for name in _callers(frame) if not name.endswith(_DECORATOR_FILES))
    return inside not in next(callers, "")
