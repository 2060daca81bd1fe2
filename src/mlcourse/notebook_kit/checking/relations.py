"""Say how wrong results relate to the expected ones, where one relation holds throughout."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.factors import factor_in
from mlcourse.notebook_kit.checking.likeness import is_constant
from mlcourse.notebook_kit.checking.parts import WHOLE, Pair, parts_of, sentence
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import near, within

ALMOST = (
    "Your results are close to the expected ones, but not within the tolerance. The usual causes "
    "are rounding, a small constant added for safety, single precision and stopping early."
)
# A relation must hold for all ordinary inputs, and this share of the rest. Extremes round badly.
MOST = 0.8
Holds = Callable[[np.ndarray, np.ndarray], bool]


def _is(transform: Callable[[np.ndarray], np.ndarray]) -> Holds:
    return lambda got, expected: near(got, np.asarray(transform(expected)))


def _gives(transform: Callable[[np.ndarray], np.ndarray]) -> Holds:
    return lambda got, expected: near(np.asarray(transform(got)), expected)


_OF_SHAPES: dict[str, Holds] = {
    "is transposed: its rows should be its columns.": _is(np.transpose),
    "has the right numbers in the wrong shape.": lambda g, e: near(g.ravel(), e.ravel()),
    "is one total, but it should be the separate terms.": _is(np.sum),
    "is one average, but it should be the separate terms.": _is(np.mean),
    "holds the right terms, which should be summed.": _gives(np.sum),
    "holds the right terms, which should be averaged.": _gives(np.mean),
    "is summed over the rows, but they should stay separate.": _is(lambda e: e.sum(axis=0)),
    "is averaged over the rows, but they should stay separate.": _is(lambda e: e.mean(axis=0)),
    "lacks the first entry or row. The rest is right.": _is(lambda e: e[1:]),
    "lacks the last entry or row. The rest is right.": _is(lambda e: e[:-1]),
    "lacks the first column. The rest is right.": _is(lambda e: e[:, 1:]),
    "lacks the last column. The rest is right.": _is(lambda e: e[:, :-1]),
    "has an extra entry or row at the start.": _gives(lambda g: g[1:]),
    "has an extra entry or row at the end.": _gives(lambda g: g[:-1]),
    "has an extra column at the start.": _gives(lambda g: g[:, 1:]),
    "has an extra column at the end.": _gives(lambda g: g[:, :-1]),
    "is only the last entry or row of the expected one.": _is(lambda e: e[-1]),
    "is a whole matrix, but it should be only the diagonal.": _gives(np.diagonal),
    "is only the diagonal of the expected matrix.": _is(np.diagonal),
}
_OF_VALUES: dict[str, Holds] = {
    "is 1 minus the expected one.": _is(lambda e: 1 - e),
    "is the square of the expected one. Is a square root missing?": _is(np.square),
    "is the square root of the expected one. Is a square missing?": _is(np.sqrt),
    "is 1 divided by the expected one. Are a numerator and a denominator swapped?": _is(
        lambda e: 1 / e
    ),
    "is the logarithm of the expected one.": _is(np.log),
    "is the exponential of the expected one. Is a logarithm missing?": _is(np.exp),
    "has the right size, but is never negative. The sign has been lost.": _is(np.abs),
    "has the right size, but should never be negative.": _gives(np.abs),
    "is truncated to whole numbers. Look for `//`, `int` or an array of integers.": _is(np.trunc),
    "is rounded down. Look for `//`, `int` or `floor`.": _is(np.floor),
    "is rounded to whole numbers.": _is(np.round),
    "is in reverse order.": _is(lambda e: e[::-1]),
    "has its columns in reverse order.": _is(lambda e: e[..., ::-1]),
    "is the cumulative sum of the expected entries.": _is(lambda e: np.cumsum(e, axis=0)),
    "repeats the expected last row. Do you store one array and then keep changing it?": _is(
        lambda e: np.broadcast_to(e[-1], e.shape)
    ),
    "is one place ahead: each entry or row is the one that should come next.": (
        lambda g, e: g.shape == e.shape and near(g[:-1], e[1:])
    ),
    "is one place behind: each entry or row is the one that should come before.": (
        lambda g, e: g.shape == e.shape and near(g[1:], e[:-1])
    ),
}
# Where several results are right, as with a random split, the expected order is only one of many.
_OF_ONE_RESULT: dict[str, Holds] = {
    "has the right numbers in another order.": (
        lambda g, e: near(np.sort(g, axis=None), np.sort(e, axis=None))
    ),
}


def relation_in(seen: Sequence[Seen], whole: str = WHOLE) -> str:
    """A hint, or nothing. `whole` is what to call a result that has no parts."""
    if not any(one.is_wrong for one in seen) or is_constant(seen):
        return ""
    parts = parts_of(seen)
    wrong = {name: pairs for name, pairs in parts.items() if any(pair.is_far for pair in pairs)}
    with np.errstate(all="ignore"):
        if _are_almost_right(seen, parts):
            return ALMOST
        found = []
        for a, b in combinations(list(wrong), 2):
            if a in wrong and b in wrong and _are_swapped(wrong[a], wrong[b]):
                found.append(sentence(f"{a.partition(' of ')[0]} and {b} are swapped."))
                del wrong[a], wrong[b]
        texts = {name: _relation(pairs) for name, pairs in wrong.items()}
    if len(texts) == len(parts) > 1 and len(set(texts.values())) == 1:
        texts = {f"each part of {WHOLE}": texts.popitem()[1]}
    found += [sentence(f"{whole if n == WHOLE else n} {text}") for n, text in texts.items() if text]
    return " ".join(found[:3])


def _are_almost_right(seen: Sequence[Seen], parts: dict[str, list[Pair]]) -> bool:
    if {one.fault for one in seen} - {None} != {Fault.VALUE}:
        return False
    return all(
        len(pairs) == len(seen)
        and all(g.shape == e.shape and within(g, e, 1e-4, 1e-7).all() for g, e, *_ in pairs)
        for pairs in parts.values()
    )


def _are_swapped(a: list[Pair], b: list[Pair]) -> bool:
    if len(a) != len(b):
        return False
    crossed = zip(a + b, b + a, strict=True)
    return _is_telling(a) and all(near(x.got, y.expected) for x, y in crossed)


def _is_telling(pairs: Sequence[Pair]) -> bool:
    """With few numbers, or only 0 and 1, many a relation would hold by chance."""
    expected = np.concatenate([[], *(pair.expected.ravel()[:50] for pair in pairs if pair.is_far)])
    return len(np.unique(expected[np.isfinite(expected) & (expected != 0)])) >= 3


def _throughout(pairs: Sequence[Pair], holds: Holds) -> bool:
    """Passed inputs count too: a relation that comes of a mistake would have failed them."""
    misses, allowed = 0, (1 - MOST) * sum(pair.is_far for pair in pairs) + 1e-9
    for got, expected, seen, _ in sorted(pairs, key=lambda pair: not pair.seen.is_wrong):
        try:
            held = holds(got, expected)
        except (ValueError, IndexError):
            held = False  # It has too few dimensions for this relation.
        misses += not held
        if not held and (seen.ordinary or misses > allowed):
            return False
    return True


def _relation(pairs: list[Pair]) -> str:
    if not _is_telling(pairs):
        return ""

    def first(table: dict[str, Holds]) -> str:
        return next((text for text, holds in table.items() if _throughout(pairs, holds)), "")

    of_values = _OF_VALUES if pairs[0].seen.passes else _OF_VALUES | _OF_ONE_RESULT
    return _factor(pairs) or _offset(pairs) or first(_OF_SHAPES) or first(of_values)


def _factor(pairs: list[Pair]) -> str:
    def ratio(got: np.ndarray, expected: np.ndarray) -> float:
        place = np.argmax(np.nan_to_num(np.abs(expected), posinf=0)) if expected.size else None
        return np.nan if place is None else got.flat[place] / expected.flat[place]

    def is_multiple(got: np.ndarray, expected: np.ndarray) -> bool:
        return got.shape == expected.shape and (
            near(got, expected) or near(got, ratio(got, expected) * expected)
        )

    if not _throughout(pairs, is_multiple):
        return ""
    usable = [p for p in pairs if is_multiple(*p[:2]) and np.isfinite(ratio(*p[:2]))]
    ordinary = [pair for pair in usable if pair.seen.ordinary]
    # One number is always a multiple of another, so extremes are left out if the rest agree.
    for chosen in (usable, ordinary if len(ordinary) > 2 else []):
        ratios = np.array([ratio(*pair[:2]) for pair in chosen])
        if len(chosen) > 1 and (text := factor_in(ratios, [pair.seen.sizes for pair in chosen])):
            # Where several results are right, the sign may be free.
            return (
                "" if pairs[0].seen.passes and "sign" in text and chosen[0].got.ndim > 1 else text
            )
    return ""


def _offset(pairs: list[Pair]) -> str:
    usable = [p for p in pairs if p.is_far and p.got.shape == p.expected.shape and p.got.size]
    gap = float(f"{np.median(usable[0].got - usable[0].expected):.9g}") if usable else 0
    if not gap or not np.isfinite(gap):
        return ""
    if not _throughout(
        pairs, lambda g, e: g.shape == e.shape and near(g - e, np.full(e.shape, gap))
    ):
        return ""
    advice = (
        "Look for a count that is wrong by one." if abs(gap) == 1 else "Check the constant terms."
    )
    return f"is always {abs(gap):.4g} too {'large' if gap > 0 else 'small'}. {advice}"
