"""Recognise a known mistake in results that differ from it in details, such as a rounding."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.values import numeric, within
from mlcourse.notebook_kit.values.base import LIKENESS, walk

# The two must fail most of the same inputs, and on nearly all of those agree in most entries.
MOST, NEARLY_ALL = 0.75, 0.9
STRAY = 0.05
ONLY_ORDINARY = "That explains the ordinary inputs. Some unusual inputs show another error too."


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

    `has_more` says that the hint holds on ordinary inputs, and that others depart from it.
    """

    overlap: float
    whole: float
    agreed: float
    closeness: float
    has_more: bool


# By the place of each input that a mistake fails. None is for a result that was not kept.
Sketches: TypeAlias = Mapping[int, Sketch | None]
Numbers: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]


def sketch(seen: Seen, most: int = 400) -> Sketch:
    got, _, wrong = _numbers(seen)
    places = wrong[np.linspace(0, len(wrong) - 1, min(most, len(wrong))).astype(int)]
    values = [float(f"{value:.8g}") for value in got[places]]
    return Sketch(seen.error, len(got), len(wrong), places.tolist(), values)


def resembled(seen: Sequence[Seen], known: Iterable[tuple[str, Sketches]]) -> str:
    """The hint of the mistake that these results are most like, if one stands out.

    A hint may say what is right as well as what is wrong, so a likeness in one part is not enough.
    """
    theirs = {place: _numbers(one) for place, one in enumerate(seen) if one.is_wrong}
    best: dict[str, _Likeness] = {}
    for hint, sketches in known if theirs and not is_constant(seen) else ():
        if likeness := _likeness(seen, theirs, sketches):
            best[hint] = max(likeness, best.get(hint, likeness))
    leaders = [hint for hint, likeness in best.items() if likeness == max(best.values())]
    if len(leaders) != 1:
        return ""
    return f"{leaders[0]} {ONLY_ORDINARY}" if best[leaders[0]].has_more else leaders[0]


def is_constant(seen: Sequence[Seen]) -> bool:
    """A placeholder such as `return 0` is like many a mistake, and is none of them."""
    results = [numbers_in(one.got)[:50].tobytes() for one in seen if one.has_result]
    return len(results) > 2 and len(set(results)) == 1


def _likeness(
    seen: Sequence[Seen], theirs: Mapping[int, Numbers], sketches: Sketches
) -> _Likeness | None:
    agreed, whole, closeness, telling, tried = 0, 0, 0.0, set(), 0
    for place, ours in sketches.items():
        # A second mistake, which raises an error, need not hide the first.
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
    unexplained = [
        place
        for place, numbers in theirs.items()
        if seen[place].has_result and _departs_from(seen[place], numbers, sketches, place)
    ]
    if any(seen[place].ordinary for place in unexplained):
        return None
    is_same_pattern = overlap == 1 and agreed == tried and not unexplained
    if not (by_values or is_same_pattern) and _has_not_finite(sketches):
        return None
    shows_on_ordinary = any(seen[place].ordinary for place in sketches)
    if not shows_on_ordinary and whole < NEARLY_ALL * tried:
        return None
    has_more = shows_on_ordinary and bool(unexplained)
    return _Likeness(overlap, whole / tried, agreed / tried, closeness / agreed, has_more)


def _has_not_finite(sketches: Sketches) -> bool:
    return any(not np.isfinite(one.values).all() for one in sketches.values() if one)


def _departs_from(seen: Seen, theirs: Numbers, sketches: Sketches, place: int) -> bool:
    """Whether a wrong result and the mistake's on this input are wrong in different entries."""
    if place not in sketches:
        return True
    ours, (got, expected, wrong) = sketches[place], theirs
    if ours is None or ours.error:
        return False
    if len(got) != ours.numbers:
        return True
    slight = within(np.array(ours.values), expected[ours.places], 100 * LIKENESS, 0)
    only_ours = np.sum(~slight & ~np.isin(ours.places, wrong))
    # A sketch lists only some of its wrong entries, and counts the rest.
    only_theirs = len(np.setdiff1d(wrong, ours.places)) - (ours.wrong - len(ours.places))
    # In one long array, rounding moves the edge of what goes wrong. In a tuple, one entry counts.
    allowed = STRAY * len(ours.places) if len(_leaves(seen.expected)) == 1 else 0
    return bool(max(only_ours, only_theirs) > allowed)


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
    # NaN, inf and -inf have different causes, and no number is near to one of them.
    if np.mean(~np.isfinite(values) & ~same) > STRAY:
        return None
    alike &= np.isfinite(values)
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
    if seen.passes and seen.fault == "nan":
        return got, np.zeros(len(got)), np.flatnonzero(~np.isfinite(got))
    if seen.passes and len(got):
        # Where several results are right, to differ in an entry means nothing.
        with np.errstate(all="ignore"):
            got = np.array([got @ np.cos(np.arange(len(got)))])
        return got, np.zeros(1), np.arange(1)
    if len(got) != len(expected) or seen.fault in ("shape", "type"):
        return got, np.zeros(len(got)), np.arange(len(got))
    # Counts and flags must be exact.
    has_tolerance = np.concatenate(
        [[], *(np.full(leaf.size, leaf.dtype.kind == "f") for leaf in _leaves(seen.expected))]
    )
    right = np.where(has_tolerance, within(got, expected, seen.rtol, seen.atol), got == expected)
    return got, expected, np.flatnonzero(~right)


def numbers_in(data: Any) -> np.ndarray:
    return np.concatenate([[], *(leaf.ravel() for leaf in _leaves(data))], dtype=float)


def _leaves(data: Any) -> list[np.ndarray]:
    parts = (part for part in walk(data) if isinstance(part, int | float | np.ndarray))
    return [np.asarray(part) for part in parts if numeric(part) is not None]
