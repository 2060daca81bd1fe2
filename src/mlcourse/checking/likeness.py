"""Recognise a known mistake in results that differ from it in details, such as a rounding."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from mlcourse.checking.evidence import Seen
from mlcourse.values import numeric, within
from mlcourse.values.base import LIKENESS, walk

Name = TypeVar("Name")
# The two must fail most of the same inputs, and on nearly all of those agree in most entries.
MOST, NEARLY_ALL = 0.75, 0.9


class Sketch(NamedTuple):
    """A wrong result: how many numbers it has, how many are wrong, and some of those."""

    error: str
    numbers: int
    wrong: int
    places: Sequence[int]
    values: Sequence[float]


class _Likeness(NamedTuple):
    """Shares, in order of weight: of the failures in common, of those that the mistake explains
    wholly and at all, and of the entries that are the very same.
    """

    overlap: float
    whole: float
    agreed: float
    closeness: float


# By the place of each input that a mistake fails. None is for a result that was not kept.
Sketches: TypeAlias = Mapping[int, Sketch | None]
Numbers: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]


def sketch(seen: Seen, most: int = 400) -> Sketch:
    got, _, wrong = _numbers(seen)
    places = wrong[np.linspace(0, len(wrong) - 1, min(most, len(wrong))).astype(int)]
    values = [float(f"{value:.8g}") for value in got[places]]
    return Sketch(seen.error, len(got), len(wrong), places.tolist(), values)


def resembled(seen: Sequence[Seen], known: Iterable[tuple[Name, Sketches]]) -> Name | None:
    """The mistake that these results are most like, if one stands out."""
    theirs = {place: _numbers(one) for place, one in enumerate(seen) if one.is_wrong}
    best: dict[Name, _Likeness] = {}
    for name, sketches in known if theirs and not is_constant(seen) else ():
        if likeness := _likeness(seen, theirs, sketches):
            best[name] = max(likeness, best.get(name, likeness))
    leaders = [name for name, likeness in best.items() if likeness == max(best.values())]
    # Each of two that explain just a part, and that exactly, is true of its own part.
    are_parts = bool(leaders) and best[leaders[0]].whole < 0.5 and best[leaders[0]].closeness == 1
    return leaders[0] if len(leaders) == 1 or are_parts else None


def is_constant(seen: Sequence[Seen]) -> bool:
    """A placeholder such as `return 0` is like many a mistake, and is none of them."""
    results = [numbers_in(one.got)[:50].tobytes() for one in seen if one.has_result]
    return len(results) > 2 and len(set(results)) == 1


def _likeness(
    seen: Sequence[Seen], theirs: Mapping[int, Numbers], sketches: Sketches
) -> _Likeness | None:
    agreed, whole, closeness, telling, tried = 0, 0, 0.0, set(), 0
    for place, ours in sketches.items():
        # A second slip, which raises an error, need not hide the first.
        if ours is None or (seen[place].error and not ours.error):
            continue
        tried += 1
        if ours.error or place not in theirs:
            is_same = bool(ours.error) and ours.error == seen[place].error
            agreed, whole = agreed + is_same, whole + is_same
        elif (found := _agreement(*theirs[place][:2], ours, bool(seen[place].passes))) is not None:
            agreed, closeness = agreed + 1, closeness + found[0]
            telling |= found[1]
            # Otherwise more is wrong than the mistake explains, such as another part.
            whole += ours.wrong >= MOST * len(theirs[place][2])
    failed = {place for place in theirs if place in sketches or not seen[place].error}
    overlap = len(failed & sketches.keys()) / max(len(failed | sketches.keys()), 1)
    # Many a mistake gives NaN, 0 or an error. Then it takes the same failures, and some passes.
    by_pattern = overlap >= (0.8 if closeness else 1) and len(theirs) < len(seen)
    by_pattern &= whole >= NEARLY_ALL * tried
    by_values = len(telling) > 2 and overlap >= MOST
    if not agreed or agreed < NEARLY_ALL * tried or not (by_pattern or by_values):
        return None
    return _Likeness(overlap, whole / tried, agreed / tried, closeness / agreed)


def _agreement(
    got: np.ndarray, expected: np.ndarray, ours: Sketch, strictly: bool
) -> tuple[float, set[float]] | None:
    """The share of entries that are the very same, and those that chance would not give."""
    if len(got) != ours.numbers or not ours.places:
        return None
    yours, values, right = got[ours.places], np.array(ours.values), expected[ours.places]
    same = within(yours, values, 10 * LIKENESS, 0)
    with np.errstate(all="ignore"):
        gap = np.abs(yours - values)
        # Far nearer to the mistake than that is to the right result.
        alike = (gap <= 0.02 * np.abs(values - right)) & (gap <= 0.2 * np.abs(values))
    alike |= ~np.isfinite(yours) & ~np.isfinite(values)
    finite = np.isfinite(values) & np.isfinite(right)
    # A result that is right to rounding would be near any mistake that is only slightly off.
    slight = finite & within(values, right, 100 * LIKENESS, 0)
    if (same if strictly else (same & ~slight) | alike).mean() < MOST:
        return None
    return float(same.mean()), {
        v for v in values[within(yours, values, 1e-3, 0) & finite & ~slight].tolist() if 2 * v % 1
    }


def _numbers(seen: Seen) -> Numbers:
    """All the numbers of the result and of the expected one, and the places where they differ."""
    got, expected = numbers_in(None if seen.error else seen.got), numbers_in(seen.expected)
    if seen.passes and len(got):
        # Where several results are right, to differ in an entry means nothing.
        with np.errstate(all="ignore"):
            got = np.array([got @ np.cos(np.arange(len(got)))])
        return got, np.zeros(1), np.arange(1)
    if len(got) != len(expected) or seen.fault in ("shape", "type"):
        return got, np.zeros(len(got)), np.arange(len(got))
    return got, expected, np.flatnonzero(~within(got, expected, 1e-9, seen.atol))


def numbers_in(data: Any) -> np.ndarray:
    leaves = (numeric(part) for part in walk(data) if isinstance(part, int | float | np.ndarray))
    return np.concatenate([[], *(leaf.ravel() for leaf in leaves if leaf is not None)])
