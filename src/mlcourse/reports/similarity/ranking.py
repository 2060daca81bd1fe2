"""Rank the pairs, and tell those that stand out from what chance gives in a class of this size."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from mlcourse.reports.similarity.reading import Author
from mlcourse.reports.similarity.scoring import Scorer

# What more than this many have in common counts as the usual way to answer.
LARGEST_RING = 10
# Among n pairs, chance alone gives a score of about log(n). To stand out is to pass that by this.
MARGIN = 3.0
LOWEST_BAR = 6.0
# After those that stand out, this many are listed, if they have this score.
RUNNERS_UP, LEAST_LISTED = 10, 1.5


@dataclass(frozen=True)
class Pair:
    """Two places in the list of authors, with their score. `first` is a student."""

    first: int
    second: int
    score: float
    stands_out: bool


class Ranking:
    """The `scores` of all pairs, each once above the diagonal, and the `bar` for standing out."""

    def __init__(self, scorer: Scorer) -> None:
        self.authors, self.directed = scorer.authors, scorer.scores()
        # The better of the two directions counts, so that padding a copy hides nothing.
        raw = np.maximum(self.directed, self.directed.T)
        inside = sum(not author.is_outside for author in self.authors)
        self._in_class = _usual(raw[:inside, :inside])
        self.scores = np.full(raw.shape, -np.inf)
        usual = np.maximum.outer(self._in_class, self._in_class)
        self.scores[:inside, :inside] = raw[:inside, :inside] - usual
        self.scores[:inside, inside:] = (
            raw[:inside, inside:] - _usual(raw[:inside, inside:])[:, None]
        )
        self.scores[np.tril_indices(len(raw))] = -np.inf
        self.scores = self.scores.round(1)
        self.compared = int(np.isfinite(self.scores).sum())
        self.bar = round(max(math.log(self.compared or 1) + MARGIN, LOWEST_BAR), 1)

    def pairs(self) -> list[Pair]:
        """The pairs to list, most alike first."""
        found = [
            Pair(first, second, float(score), bool(score >= self.bar))
            for first, second in np.argwhere(self.scores >= LEAST_LISTED).tolist()
            for score in [self.scores[first, second]]
        ]
        found.sort(key=lambda pair: -pair.score)
        return found[: sum(pair.stands_out for pair in found) + RUNNERS_UP]

    def groups(self) -> list[list[Author]]:
        """Three or more who are linked by pairs that stand out."""
        _, labels = connected_components(self.scores >= self.bar, directed=False)
        return [group for group in _grouped(self.authors, labels.tolist()) if len(group) > 2]

    def crowd(self) -> list[Author]:
        """Students whose work is like that of so many others that the likeness was discounted."""
        students = self.authors[: len(self._in_class)]
        texts = (frozenset(f for part in one.parts for f in part.features) for one in students)
        many = min(LARGEST_RING, max(len(students) / 2, 3))
        same = {
            id(one) for group in _grouped(students, texts) if len(group) > many for one in group
        }
        paired = set(np.argwhere(self.scores >= self.bar).flat)
        return [
            student
            for n, student in enumerate(students)
            if self._in_class[n] >= self.bar or (id(student) in same and n not in paired)
        ]


def _usual(scores: np.ndarray) -> np.ndarray:
    """For each row, what it scores against more authors than any ring has.

    Able students agree on many answers at once, which is not as many separate coincidences.
    """
    if scores.shape[1] < LARGEST_RING:
        return np.zeros(len(scores))
    return np.maximum(np.sort(scores)[:, -LARGEST_RING], 0)


def _grouped(authors: Sequence[Author], keys: Iterable[object]) -> list[list[Author]]:
    groups = defaultdict(list)
    for author, key in zip(authors, keys, strict=True):
        groups[key].append(author)
    return sorted(groups.values(), key=len, reverse=True)
