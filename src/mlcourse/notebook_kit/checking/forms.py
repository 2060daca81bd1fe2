"""The form of a variable or a choice, which is all that its public check may tell."""

from contextlib import suppress
from typing import Any

import numpy as np

from mlcourse.notebook_kit.values import as_array, as_data


def form_of(value: Any) -> str | None:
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
    is_number = hasattr(value, "__float__") and as_array(value).dtype.kind in "biufO"
    return "a number" if is_number else None


def other_form(value: Any, expected: str) -> str:
    """The value's form, unless the judge would take it for the expected one."""
    is_table = hasattr(value, "iloc")
    with suppress(ValueError):
        if expected.startswith("an array") and (is_table or isinstance(value, list | tuple)):
            value = np.asarray(value if is_table else as_data(value))
    if expected.startswith("a sequence") and is_table:
        value = value.to_numpy().tolist()
    found = form_of(value) or f"an object of type {type(value).__name__}"
    return "" if found == expected else found


def option_in(pick: Any) -> str:
    """Case and spacing do not matter."""
    return " ".join(pick.lower().split()) if isinstance(pick, str) else ""
