"""Stand-ins for compiled routines that report each use, and otherwise pass for the original."""

import inspect
import pkgutil
from collections.abc import Callable
from functools import wraps
from typing import Any

_CAN_BE_SUBCLASSED = 1 << 10


def tripwire(name: str, routine: Any, report: Callable[[], None]) -> Any:
    """`name` is the dotted name under which the stand-in will be found."""
    if isinstance(routine, type) and routine.__flags__ & _CAN_BE_SUBCLASSED:
        return _for_class(routine, report)
    return _for_routine(name, routine, report)


def _for_routine(name: str, routine: Any, report: Callable[[], None]) -> Any:
    def guarded(target: Any) -> Any:
        def use(*args: Any, **kwargs: Any) -> Any:
            report()
            return target(*args, **kwargs)

        return use

    call = guarded(routine)

    class StandIn:
        def __getattribute__(self, key: str) -> Any:
            if key in ("__reduce__", "__reduce_ex__"):
                return lambda *protocol: (pkgutil.resolve_name, (name,))
            if key == "__call__":
                return call
            # `__class__` too is the original's, which is what `isinstance` asks for.
            found = getattr(routine, key)
            is_method = inspect.isbuiltin(found) and key not in ("__dir__", "__sizeof__")
            return wraps(found)(guarded(found)) if is_method else found

        def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
            return call(*args, **kwargs)

        def __setattr__(self, key: str, value: Any) -> None:
            setattr(routine, key, value)

        def __dir__(self) -> list[str]:
            return dir(routine)

        def __repr__(self) -> str:
            return repr(routine)

        def __eq__(self, other: object) -> bool:
            return other is self or other is routine

        def __hash__(self) -> int:
            return hash(routine)

    _name_after(StandIn, type(routine))
    return StandIn()


def _for_class(original: type, report: Callable[[], None]) -> type:
    def meant(cls: type) -> type:
        return original if cls is stand_in else cls

    def create(cls: type, /, *args: Any, **kwargs: Any) -> Any:
        report()
        return original.__new__(cls, *args, **kwargs)

    checks = {
        "__instancecheck__": lambda cls, other: type.__instancecheck__(meant(cls), other),
        "__subclasscheck__": lambda cls, other: type.__subclasscheck__(meant(cls), other),
    }
    kind = type(type(original).__name__, (type(original),), checks)
    members = {"__new__": create, "__slots__": (), "__doc__": original.__doc__}
    stand_in: type = kind(original.__name__, (original,), members)
    _name_after(stand_in, original)
    return stand_in


def _name_after(cls: type, original: type) -> None:
    for key in ("__name__", "__qualname__", "__module__"):
        setattr(cls, key, getattr(original, key))
