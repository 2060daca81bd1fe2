"""What is out of the ordinary about some arguments, in words that finish "only where ..."."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from mlcourse.notebook_kit.values import as_array, is_tensor

Traits: TypeAlias = frozenset[str]
LARGE, PASSED = "is a large array", "is passed"
# Chance gives these to many an ordinary input, so they can explain a failure and not excuse one.
_COMMONPLACE = ("holds a zero", "has repeated values", "holds a negative number", PASSED)
_KINDS = {"b": "holds booleans", "i": "holds integers", "u": "holds integers", "f": "holds floats"}


def traits_of(arguments: Mapping[str, Any]) -> Traits:
    with np.errstate(all="ignore"):
        return frozenset(f"`{name}` {text}" for name, v in arguments.items() for text in _of(v))


def usual(traits: Sequence[Traits]) -> Traits:
    """Those that most of these inputs have."""
    counts = Counter(trait for one in traits for trait in one)
    return frozenset(trait for trait, count in counts.items() if 2 * count > len(traits))


def striking(traits: Traits) -> Traits:
    """An option's value is no corner either: each is a part of the contract."""
    return frozenset(one for one in traits if not one.endswith((*_COMMONPLACE, "`")))


def sizes_of(arguments: Mapping[str, Any]) -> dict[str, float]:
    """The numbers that a wrong factor could be made of, by the code that gives each."""
    sizes: dict[str, float] = {}
    for name, value in arguments.items():
        shape = [len(value)] if isinstance(value, list) else getattr(value, "shape", ())
        if shape:
            sizes[f"len({name})"] = shape[0]
            sizes |= {f"{name}.shape[{axis}]": n for axis, n in enumerate(shape) if axis}
        elif _is_number(value):
            sizes[name] = float(value)
    return sizes


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)


def _of(value: Any) -> Iterator[str]:
    yield PASSED
    value = as_array(value) if is_tensor(value) else value
    if _is_number(value):
        yield from _of_number(value)
    elif isinstance(value, str | bool):
        yield f"is set to `{value!r:.30}`"
    elif isinstance(value, np.ndarray) and value.dtype.kind in _KINDS:
        yield _KINDS[value.dtype.kind]
        yield from _of_shape(value)
        yield from _of_entries(value.astype(float)) if value.size else ()


def _of_number(number: Any) -> Iterator[str]:
    found = {
        "is a float" if isinstance(number, float | np.floating) else "is an int": True,
        f"is {number:g}": number in (0, 1),
        "is negative": number < 0,
        "is very large": abs(number) >= 1000,
        "is tiny": 0 < abs(number) <= 1e-3,
    }
    return (text for text, holds in found.items() if holds)


def _of_shape(array: np.ndarray) -> Iterator[str]:
    rows, columns, *_ = *array.shape, None, None
    found = {
        f"is {array.ndim}-d": True,
        "is empty": not array.size,
        LARGE: array.size >= 1000 or (rows or 0) >= 200,
        "has a single entry" if array.ndim == 1 else "has a single row": rows == 1,
        "has a single column": columns == 1,
        "has more columns than rows": array.ndim == 2 and array.shape[0] < array.shape[1],
        "is stored column by column": not array.flags.c_contiguous,
    }
    return (text for text, holds in found.items() if holds)


def _of_entries(array: np.ndarray) -> Iterator[str]:
    sizes, distinct = np.abs(array[np.isfinite(array)]), len(np.unique(array))
    is_table = array.ndim == 2 and min(array.shape) > 1 and sizes.size == array.size
    found = {
        "holds NaN or infinity": sizes.size < array.size,
        "holds large numbers": sizes.max(initial=0) >= 30,
        "holds tiny numbers": ((sizes > 0) & (sizes < 1e-6)).any()
        or 0 < sizes.max(initial=0) < 1e-2,
        "has the same value everywhere": distinct == 1 < array.size,
        "has a constant column": is_table and not np.ptp(array, axis=0).all(),
        "has columns that are linearly dependent, or nearly so": (
            is_table and len(array) >= array.shape[1] and np.linalg.cond(array) > 1e3
        ),
        _COMMONPLACE[0]: not sizes.all(),
        _COMMONPLACE[1]: distinct < array.size,
        _COMMONPLACE[2]: (array < 0).any(),
    }
    return (text for text, holds in found.items() if holds)
