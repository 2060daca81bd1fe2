# Helpers for the checks and figures. Run this cell; you do not need to read it.
# The long lines at its end hold the checking code and the checks' inputs, compressed.
import base64 as _base64
import contextlib as _contextlib
import json as _json
import sys as _sys
import types as _types
import typing as _t
import zlib as _zlib

_PACKED: dict[str, str] = {}
_LOADED: list[_t.Any] = []


class CheckFailed(AssertionError):
    """A failed check, under Validate. Jupyter shows its message without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _toolkit() -> _t.Any:
    if not _LOADED:
        for name, source in _json.loads(_zlib.decompress(_base64.b64decode(_PACKED[""]))):
            module = _sys.modules.setdefault(name, _types.ModuleType(name))
            exec(compile(source, f"<{name}>", "exec"), vars(module))
        _LOADED.append(module.for_notebook(globals(), _PACKED, CheckFailed))
    return _LOADED[0]


def _helper(name: str) -> _t.Any:
    return lambda *args, **kwargs: getattr(_toolkit(), name)(*args, **kwargs)


check = _helper("check")
check_choices = _helper("check_choices")
check_form = _helper("check_form")
check_steps = _helper("check_steps")
check_summary = _helper("check_summary")
checks_for = _helper("checks_for")
checks_for_variable = _helper("checks_for_variable")
show_failure = _helper("show_failure")


@_contextlib.contextmanager
def needs(*names: str) -> _t.Iterator[None]:
    """Show a note in place of a figure or a result that these answers cannot give yet."""
    try:
        yield
    except Exception as error:
        if isinstance(error, NotImplementedError) and not (_LOADED and _toolkit().any_fail(names)):
            unwritten = _LOADED and _toolkit().not_known_to_pass(names)
            advice = f"Write {' and '.join(unwritten or names)} first"
        elif failing := _LOADED and _toolkit().not_passing(names):
            advice = f"This raised {type(error).__name__}. Make {' and '.join(failing)} pass first"
        else:
            raise
        if "matplotlib.pyplot" in _sys.modules:
            _sys.modules["matplotlib.pyplot"].close("all")
        print(f"{advice}, then run this cell again.")
    else:
        if failing := _LOADED and _toolkit().not_passing(names):
            print(f"This may mislead until the checks of {' and '.join(failing)} pass.")
