"""Compare plain data with the expected result."""

from functools import partial
from typing import Any

import numpy as np

from mlcourse.faults import Fault, Unusable
from mlcourse.values.data import Foreign, Formula

# Two programs with the same mistake still round differently.
LIKENESS = 1e-6


def conform(got: Any, expected: Any, any_shape: bool = False) -> Any:
    """Return `got` in the structure of `expected`, or raise Unusable. Nothing broadcasts."""
    if isinstance(expected, list):
        if isinstance(got, np.ndarray) and len(got) <= 100 * (len(expected) + 1):
            got = list(got)
        if not isinstance(got, list):
            raise Unusable(Fault.TYPE, f"it is {describe(got)}, not a sequence of {len(expected)}")
        if len(got) != len(expected):
            if any_shape and expected:
                return [conform(item, expected[0], True) for item in got]
            raise Unusable(Fault.SHAPE, f"it has {len(got)} parts, not {len(expected)}")
        return [conform(g, e, any_shape) for g, e in zip(got, expected, strict=True)]
    if isinstance(expected, dict):
        if not isinstance(got, dict) or set(got) != set(expected):
            raise Unusable(Fault.TYPE, f"it is not a dict with the keys {', '.join(expected)}")
        return {key: conform(got[key], item, any_shape) for key, item in expected.items()}
    if expected is None or isinstance(expected, str):
        if type(got) is not type(expected):
            raise Unusable(Fault.TYPE, f"it is {describe(got)}, not {describe(expected)}")
        return got
    array = numeric(got)
    if array is None:
        raise Unusable(Fault.TYPE, f"it is {describe(got)}, not {describe(expected)}")
    if array.shape != np.shape(expected) and not (any_shape and array.ndim == np.ndim(expected)):
        raise Unusable(Fault.SHAPE, f"its shape is {array.shape}, not {np.shape(expected)}")
    return array


def numeric(value: Any) -> np.ndarray | None:
    """A float array, if the value is numbers in a regular shape."""
    if not isinstance(value, np.ndarray | np.generic | list | int | float):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def close(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    """Whether a conformed result is within tolerance. Counts and flags must be exact."""
    if isinstance(expected, list):
        return all(close(g, e, rtol, atol) for g, e in zip(got, expected, strict=True))
    if isinstance(expected, dict):
        return all(close(got[key], item, rtol, atol) for key, item in expected.items())
    if expected is None or isinstance(expected, str):
        return bool(got == expected)
    return bool(within(got, np.asarray(expected), rtol, atol).all())


def within(got: np.ndarray, expected: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    same = got == expected
    if expected.dtype.kind != "f" or same.all():
        return same
    with np.errstate(all="ignore"):
        inside = np.abs(got - expected) <= np.maximum(atol, rtol * np.abs(expected))
    return same | (inside & np.isfinite(expected)) | (np.isnan(got) & np.isnan(expected))


def holds_floats(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(holds_floats, value.values() if isinstance(value, dict) else value))
    return np.asarray(value).dtype.kind == "f"


def count_not_finite(value: Any) -> int:
    if isinstance(value, list | dict):
        return sum(map(count_not_finite, value.values() if isinstance(value, dict) else value))
    array = numeric(value)
    return 0 if array is None else int((~np.isfinite(array)).sum())


def describe(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Foreign):
        return f"an object of type {value.type_name}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list):
        return f"a sequence of {len(value)}"
    names: dict[type, str] = {str: "text", dict: "a dict", Formula: "a SymPy expression"}
    return names.get(type(value), "a number")


def same_data(atol: float, a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(partial(same_data, atol), a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same_data(atol, a[key], b[key]) for key in a)
    left, right = numeric(a), numeric(b)
    if left is None or right is None:
        return left is right and type(a) is type(b) and not isinstance(a, list) and a == b
    return near(left, right, atol)


def near(got: np.ndarray, wanted: np.ndarray, atol: float = np.inf) -> bool:
    if got.shape != wanted.shape:
        return False
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    return bool(within(got, wanted, LIKENESS, min(atol, 1e-12 * max(scale, 1e-3))).all())


def rebuilt(conformed: Any, expected: Any) -> Any:
    """A conformed result as a script would want it: of the types that the reference gave."""
    if isinstance(expected, list):
        return [
            rebuilt(item, expected[min(n, len(expected) - 1)]) for n, item in enumerate(conformed)
        ]
    if isinstance(expected, dict):
        return {key: rebuilt(conformed[key], item) for key, item in expected.items()}
    if not isinstance(conformed, np.ndarray):
        return conformed
    with np.errstate(all="ignore"):
        cast = conformed.astype(np.asarray(expected).dtype)
    array = cast if np.array_equal(cast, conformed) else conformed.copy()
    return array if array.ndim else array.item()
