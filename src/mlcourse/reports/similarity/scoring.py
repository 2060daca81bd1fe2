"""Weigh how unlikely it is that two people would share this much by chance.

Evidence is the logarithm of odds, so that of separate parts adds up. Each part of one author is
held against all of the other's work, so it does not matter where an answer was typed.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from mlcourse.reports.similarity.features import Feature, Kind
from mlcourse.reports.similarity.parts import Part
from mlcourse.reports.similarity.reading import Author

# A part is compared in several views, each a choice of kinds of feature.
VIEWS = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1], [0, 0, 0, 1]], dtype=float)
# What it costs for one part to count in another view than the rest.
OTHER_VIEW = 2.0
# By kind: the evidence in one shared feature that nobody else has.
WORTH = np.array([0.15, 0.1, 0.3, 0.5])
# A feature that this many others have is worth none of that.
COMMON = 15
# One that is in the course's own answers keeps this share of it.
EXPECTED = 0.25
# A short answer can be odd by chance, so only what passes this much counts.
ALLOWANCE = 3.0
# Beyond this, more of the same part adds less and less.
PLENTY = 15.0
# By kind: the most that each shared feature lets the rarity of a part count for.
SUBSTANCE = np.array([0.2, 0.2, 0.6, 1.0])
# The power of the share of a part that the other must have, for its rarity to count.
STRICTNESS = 2.0
# A small class cannot show what is common. So chances are estimated as if there were this many
# more students, of whom these shares coincide in each view.
IMAGINED, IMAGINED_SHARES = 4, np.array([0.35, 0.25, 0.15, 0.25])[:, None, None]
# The shares of an assignment that may have been copied.
COPIED_SHARES = np.array([0.1, 0.3, 0.6, 0.9])
UNIQUE_WRONG_RESULTS = 2.0


@dataclass
class Likeness:
    """How like one author is to every other. Each array goes by view, part and other author.

    `as_close` counts the other authors who have about as much of the part, out of `tried`.
    """

    evidence: np.ndarray
    share: np.ndarray
    as_close: np.ndarray
    tried: np.ndarray


class Scorer:
    def __init__(
        self, authors: Sequence[Author], expected: Collection[Feature], exercises: Collection[str]
    ) -> None:
        self.authors = authors
        self.holders = Counter(
            f for a in authors for f in {f: 0 for p in a.parts for f in p.features}
        )
        self._columns = {feature: column for column, feature in enumerate(self.holders)}
        self._kinds = np.array([feature.kind for feature in self.holders], dtype=int)
        counts = np.array(list(self.holders.values()), dtype=float)
        # What only one has counts as much against a likeness as what two have counts for it.
        self._rarity = np.log((len(authors) + 2) / np.maximum(counts, 2))
        fading = np.clip(1 - (counts - 2) / COMMON, 0, 1)
        news = np.array([EXPECTED if f in expected else 1 for f in self.holders])
        self._worth = WORTH[self._kinds] * news * fading
        self._owned = [self._first_uses(author.parts) for author in authors]
        held = [[column for part in parts for column in part] for parts in self._owned]
        self._held = self._matrix(held).T.tocsr()
        titles = (title for a in authors for title in {part.title for part in a.parts})
        self._tried = Counter(title for title in titles if title in exercises)
        self.with_wrong_results = Counter(w for a in authors for w in a.wrong_results.items())

    def _first_uses(self, parts: Sequence[Part]) -> list[list[int]]:
        """Each part's features that no earlier part has. A habit is a single coincidence."""
        homes = {f: n for n, part in reversed(list(enumerate(parts))) for f in part.features}
        return [
            [self._columns[f] for f in part.features if homes[f] == n]
            for n, part in enumerate(parts)
        ]

    def _matrix(self, rows: Sequence[Sequence[int]]) -> sparse.csr_array:
        columns = np.array([column for row in rows for column in row], dtype=int)
        starts = np.cumsum([0, *map(len, rows)])
        shape = len(rows), len(self._columns)
        return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=shape)

    def likeness(self, index: int) -> Likeness:
        parts, everyone = self.authors[index].parts, len(self.authors)
        own = self._matrix(
            [
                [c for c in part if self._kinds[c] == kind]
                for kind in range(len(Kind))
                for part in self._owned[index]
            ]
        )

        def shared(weights: np.ndarray) -> np.ndarray:
            """By view, part and author."""
            weighted = sparse.csr_array((weights[own.indices], own.indices, own.indptr), own.shape)
            by_kind = (weighted @ self._held).toarray().reshape(len(Kind), len(parts), everyone)
            return np.tensordot(VIEWS, by_kind, 1).round(9)

        weight = shared(self._rarity)
        share = weight / np.maximum(weight[:, :, [index]], 1e-9)
        as_close = _at_least(share, 0.95 * share) - 2
        # Whoever left an exercise blank had no chance to coincide.
        tried = np.array([[self._tried[part.title] or everyone] for part in parts])
        tried = np.maximum(tried, as_close + 2)
        chance = (as_close + IMAGINED * IMAGINED_SHARES) / (tried - 2 + IMAGINED)
        # However rare it is, a scrap says little.
        rarity = np.minimum(-np.log(chance), shared(SUBSTANCE[self._kinds]))
        # Two long answers have some odd things in common by chance, but not most of them.
        odd = np.maximum(shared(self._worth) * share - ALLOWANCE, 0)
        length = PLENTY * np.log1p(odd / PLENTY)
        evidence = rarity + length + STRICTNESS * np.log(np.maximum(share, 0.01))
        return Likeness(evidence, share, as_close, tried)

    def wrong_results(self, index: int) -> dict[str, np.ndarray]:
        """By exercise, the evidence from the same wrong results, against every author."""
        found = {}
        for exercise, digest in self.authors[index].wrong_results.items():
            if (others := self.with_wrong_results[exercise, digest] - 1) > 0:
                same = [author.wrong_results.get(exercise) == digest for author in self.authors]
                tried = max(self._tried[exercise] or len(self.authors), others + 1)
                evidence = np.log((tried - 1) / others) + UNIQUE_WRONG_RESULTS / others
                found[exercise] = evidence * np.array(same)
        return found

    def scores(self) -> np.ndarray:
        """The evidence in each author's parts, by row, against each other author."""
        size = len(self.authors)
        rows = np.array([self._against_all(index) for index in range(size)]).reshape(size, size)
        np.fill_diagonal(rows, -np.inf)
        return rows

    def _against_all(self, index: int) -> np.ndarray:
        parts, evidence = self.authors[index].parts, self.likeness(index).evidence
        # One disguise is likely throughout. To pick each part's best view would flatter chance.
        cost = np.array([[OTHER_VIEW if part.is_code else 0] for part in parts])
        evidence = np.maximum(evidence, evidence.max(axis=0) - cost)
        rows = {part.title: row for row, part in enumerate(parts)}
        for exercise, wrong in self.wrong_results(index).items():
            if exercise in rows:
                # The same code gives the same results, so the two are not independent.
                code = evidence[:, rows[exercise]]
                both = np.maximum(code, wrong) + np.maximum(np.minimum(code, wrong), 0) / 2
                evidence[:, rows[exercise]] = np.where(wrong > 0, both, code)
            else:
                evidence = np.insert(evidence, len(parts), wrong, axis=1)
        copied = COPIED_SHARES[:, None, None, None]
        totals = np.logaddexp(np.log(1 - copied), np.log(copied) + evidence).sum(axis=2)
        return logsumexp(totals, axis=(0, 1)) - np.log(len(COPIED_SHARES) * len(VIEWS))


def _at_least(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each bound, how many values of its row reach it. Never fewer than the pair itself."""
    counts = np.empty(values.shape, dtype=int)
    for row in np.ndindex(values.shape[:-1]):
        counts[row] = values.shape[-1] - np.searchsorted(np.sort(values[row]), bounds[row])
    return np.maximum(counts, 2)
