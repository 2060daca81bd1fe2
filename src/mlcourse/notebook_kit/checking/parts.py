"""Take results apart, so that each part that a function returns can be looked at alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import conform, near, numeric, same_labels

MOST_PARTS = 8
WHOLE = "your result"


class Pair(NamedTuple):
    """One part of one result. It `differs` if the exercise's own rule finds fault with it."""

    got: np.ndarray
    expected: np.ndarray
    seen: Seen
    differs: bool

    @property
    def is_far(self) -> bool:
        """Whether it is wrong by more than rounding."""
        return self.differs and not near(self.got, self.expected)


def parts_of(seen: Sequence[Seen]) -> dict[str, list[Pair]]:
    """By what each is called in a sentence. Results that are not numbers are left out."""
    keys = keys_of(seen)
    found: dict[str, list[Pair]] = {subject: [] for subject in keys or [WHOLE]}
    for one in seen:
        if not one.has_result or (keys and not _fits(one.got, one.expected)):
            continue
        for subject, pairs in found.items():
            got, expected = (v[keys[subject]] if keys else v for v in (one.got, one.expected))
            left, right = numeric(got), numeric(expected)
            if left is not None and right is not None and same_labels(got, expected):
                differs = one.is_wrong and (not keys or _is_at_fault(one, keys, keys[subject]))
                pairs.append(Pair(left, right, one, differs))
    return found


def _is_at_fault(one: Seen, keys: dict[str, Any], key: int | str) -> bool:
    """Whether this part of a wrong result is a reason for its failure."""
    if not one.passes or one.fault not in (Fault.VALUE, Fault.NAN):
        return bool(Rule(one.rtol, one.atol).compare(one.got[key], one.expected[key]).fault)
    others = [other for other in keys.values() if other != key]
    if passes_with_expected(one, others):
        return False
    # Parts may be right only together, as the factors of a matrix are.
    return passes_with_expected(one, [key]) or not any(
        passes_with_expected(one, [other]) for other in others
    )


def passes_with_expected(one: Seen, keys: Sequence[int | str]) -> bool:
    """Whether the judge function accepts the result with the expected parts in these places."""
    mended = one.got.copy()
    for key in keys:
        mended[key] = conform(one.expected[key], one.expected[key])
    return bool(one.passes and one.passes(mended))


def keys_of(seen: Sequence[Seen]) -> dict[str, Any]:
    """Nothing, unless every expected result has the same few parts."""
    first = seen[0].expected
    if not isinstance(first, list | dict) or not 1 < len(first) <= MOST_PARTS:
        return {}
    if not all(type(one.expected) is type(first) and _fits(one.expected, first) for one in seen):
        return {}
    if isinstance(first, dict):
        return {f"the entry `{key}` of {WHOLE}": key for key in first}
    return {f"part {place + 1} of {WHOLE}": place for place in range(len(first))}


def _fits(got: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        return isinstance(got, dict) and got.keys() == expected.keys()
    return isinstance(got, list) and len(got) == len(expected)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
