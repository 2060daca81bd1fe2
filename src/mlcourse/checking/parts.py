"""Take results apart, so that each part that a function returns can be looked at alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlcourse.checking.evidence import Seen
from mlcourse.values import near, numeric, same_labels

MOST_PARTS = 8
WHOLE = "your result"


class Pair(NamedTuple):
    got: np.ndarray
    expected: np.ndarray
    seen: Seen

    @property
    def differs(self) -> bool:
        return self.seen.is_wrong and not near(self.got, self.expected)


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
                pairs.append(Pair(left, right, one))
    return found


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
