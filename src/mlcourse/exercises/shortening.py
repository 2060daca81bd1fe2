"""Give public inputs few digits, wherever that leaves what is special about them."""

from collections.abc import Collection, Container

import numpy as np

from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.notebook_kit.values.numbers import simple_fraction
from mlcourse.notebook_kit.values.writing import rounded

# Nearer than this to a round number, an entry was put there on purpose.
DELIBERATE = 1e-6


class ShortWriter(CodeWriter):
    def __init__(
        self, digits: int | None, secrets: Collection[object], at_hand: Container[str] | None
    ) -> None:
        super().__init__(secrets, at_hand)
        self.digits = digits
        self._changes: set[tuple[float, float]] = set()

    def floats(self, array: np.ndarray) -> np.ndarray:
        short = array if self.digits is None else _shortened(array, self.digits)
        finite = np.isfinite(array)
        self._changes |= set(zip(abs(array[finite]).flat, abs(short[finite]).flat, strict=True))
        return short

    @property
    def keeps_ties(self) -> bool:
        """Whether numbers are equal in size just where they were, across all the arguments."""
        sides = (set(side) for side in zip(*self._changes, strict=True))
        return all(len(side) == len(self._changes) for side in sides)


def _shortened(array: np.ndarray, digits: int) -> np.ndarray:
    if not array.size:
        return array
    with np.errstate(all="ignore"):
        short = rounded(array, digits)
        gap = np.abs(short / array - 1)
        is_fraction = np.vectorize(lambda entry: bool(simple_fraction(float(entry))))(array)
        short = np.where(is_fraction | ((gap > 1e-14) & (gap < DELIBERATE)), array, short)
        if not array.ndim or not np.isfinite(array).all():
            return short
        for axes in (-1, None):
            if (array >= 0).all() and np.allclose(array.sum(axis=axes), 1, 0, 1e-12):
                short = _summing_to_one(short if axes else short.ravel()).reshape(array.shape)
                break
        return short if _is_like(short, array) else array


def _summing_to_one(shares: np.ndarray) -> np.ndarray:
    """The largest of each row takes up what rounding has left."""
    largest, mended = shares.argmax(axis=-1)[..., None], shares.copy()
    rest = shares.sum(axis=-1, keepdims=True) - np.take_along_axis(shares, largest, -1)
    np.put_along_axis(mended, largest, rounded(1 - rest, 15), -1)
    return mended


def _is_like(short: np.ndarray, array: np.ndarray) -> bool:
    """In spread, centring and singular values: a column that varied little may now vary more."""
    if not np.allclose(short.std(axis=0), array.std(axis=0), 0.05, 0):
        return False
    if not np.allclose(short.mean(axis=0), array.mean(axis=0), 0.5, 1e-12 * abs(array).max()):
        return False
    if array.ndim != 2 or min(array.shape) < 2:
        return True
    after, before = (np.linalg.svd(one, compute_uv=False) for one in (short, array))
    floor = 1e-13 * before[0]
    return np.allclose(after, before, 0.2, floor) and np.allclose(
        np.diff(after), np.diff(before), 0.9, floor
    )
