"""Comparisons for probes that ask where an answer is right and where it is wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlcourse.exercises import Script, construct


def close(first: Any, second: Any) -> bool:
    """Equal up to rounding, for numbers of ordinary size."""
    return bool(np.allclose(first, second, rtol=1e-5, atol=1e-7))


def agrees(reference: Callable[..., Any], *args: Any, part: int | None = None) -> Script:
    """Whether the answer gives the reference's result, or one part of it. Use `yield from`."""
    got, expected = (yield construct(*args)), reference(*args)
    if part is not None:
        return close(got[part], expected[part])
    if isinstance(expected, tuple):
        return all(map(close, got, expected))
    return close(got, expected)
