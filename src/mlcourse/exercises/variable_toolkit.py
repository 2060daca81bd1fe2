import contextlib as _contextlib
import copy as _copy
import sys as _sys
import typing as _t

import numpy as _np

if _t.TYPE_CHECKING:
    CheckFailed = AssertionError


def form_of(value: _t.Any) -> str | None:
    """What kind of data this is and how large, without its values. None for other objects."""
    if isinstance(value, str):
        return "text"
    if isinstance(value, set | frozenset):
        return "a set"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(sorted(map(str, value)))}"
    if hasattr(value, "columns") and hasattr(value, "iloc"):
        return f"a table of shape {value.shape}"
    if hasattr(value, "iloc"):
        return f"a Series of length {len(value)}"
    if hasattr(value, "nnz"):
        return f"a sparse matrix of shape {value.shape}"
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1:
        return f"a sequence of {len(value)}"
    if getattr(value, "ndim", 0) > 1:
        return f"an array of shape {value.shape}"
    is_number = hasattr(value, "__float__") and _np.asarray(value).dtype.kind in "biufO"
    return "a number" if is_number else None


def check_form(value: _t.Any, expected: str) -> None:
    """See that a variable holds the right kind of value. Only grading says whether it is right."""
    is_table = hasattr(value, "iloc")
    with _contextlib.suppress(ValueError):
        if expected.startswith("an array") and (is_table or isinstance(value, list | tuple)):
            value = _np.asarray(value)
    if expected.startswith("a sequence") and is_table:
        value = value.to_numpy().tolist()
    if form_of(value) != expected:
        found = form_of(value) or f"an object of type {type(value).__name__}"
        raise CheckFailed(f"It is {found}, and should be {expected}.")
    print(f"\u2713 It is {expected}. Whether it is right is decided in grading.")


def checks_for_variable(name: str) -> _t.Any:
    """Run the checks below at once, on a copy of the variable."""

    def run(checks: _t.Any) -> None:
        value = checks.__globals__.get(name, ...)
        if value is ...:
            raise CheckFailed("Not written yet: fill in the cell above and run it.")
        with _contextlib.redirect_stderr(_sys.stdout):
            checks(_copy.deepcopy(value))

    return run
