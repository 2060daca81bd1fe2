# The names that the toolkit cell gives a notebook. This file is run there, and never imported.
import contextlib as _contextlib
import functools as _functools
import importlib as _importlib
import importlib.machinery as _machinery
import sys as _sys
import typing as _t

# The cell has bound these: each exercise's packed checks, and this package's modules.
_PACKED: dict[str, str] = globals()["_PACKED"]
_SOURCES: dict[str, str] = globals()["_SOURCES"]
_LOADED: list[_t.Any] = []


class CheckFailed(AssertionError):
    """A failed check, under Validate. Jupyter shows its message without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class _Importer:
    """Lets `import` find the compressed modules."""

    def find_spec(self, name: str, *_: _t.Any) -> _t.Any:
        if name in _SOURCES:
            return _machinery.ModuleSpec(name, _t.cast(_t.Any, self), is_package=True)
        return None

    def create_module(self, spec: _t.Any) -> None:
        pass

    def exec_module(self, module: _t.Any) -> None:
        exec(compile(_SOURCES[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


@_functools.cache
def _package() -> str:
    _sys.meta_path.insert(0, _Importer())
    return min(_SOURCES)


def _kit(module: str) -> _t.Any:
    return _importlib.import_module(f"{_package()}.{module}")


def _toolkit() -> _t.Any:
    if not _LOADED:
        _LOADED.append(_kit("checking.toolkit").for_notebook(globals(), _PACKED, CheckFailed))
    return _LOADED[0]


def _helper(name: str) -> _t.Any:
    return lambda *args, **kwargs: getattr(_toolkit(), name)(*args, **kwargs)


check = _helper("check")
check_choices = _helper("check_choices")
check_form = _helper("check_form")
check_plot = _helper("check_plot")
check_steps = _helper("check_steps")
check_summary = _helper("check_summary")
checks_for = _helper("checks_for")
checks_for_variable = _helper("checks_for_variable")
show_failure = _helper("show_failure")


def sliders(**values: _t.Any) -> _t.Any:
    """Show the figure that a function draws, with a slider over these values of each argument."""
    return _kit("sliders").sliders(**values)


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
            print(f"This output may be wrong until the checks of {' and '.join(failing)} pass.")
