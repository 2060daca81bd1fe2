"""Say in words what a pair shares, and pick out the lines to show."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from mlcourse.judging.repair.align import squeezed
from mlcourse.reports.similarity.features import Feature, Kind
from mlcourse.reports.similarity.parts import Part
from mlcourse.reports.similarity.ranking import Pair, Ranking
from mlcourse.reports.similarity.reading import Author
from mlcourse.reports.similarity.scoring import VIEWS, Scorer

# A part with less evidence than this is not worth a reader's time.
LEAST_SHOWN = 0.5
MOST = 0.8


@dataclass
class Shared:
    """One thing in common. `marked` are the numbers of the lines that hold it, on each side."""

    title: str
    weight: float
    parts: tuple[Part | None, Part | None]
    marked: tuple[set[int], set[int]] = (set(), set())
    likeness: str = ""
    wrong_results: str = ""
    is_unique: bool = False


@dataclass
class Evidence:
    first: Author
    second: Author
    score: float
    stands_out: bool
    is_identical: bool
    shared: list[Shared] = field(default_factory=list)

    @property
    def alike(self) -> list[str]:
        return list(dict.fromkeys(one.title for one in self.shared if one.likeness))

    @property
    def unique(self) -> list[str]:
        return list(dict.fromkeys(one.title for one in self.shared if one.is_unique))

    @property
    def same_wrong_results(self) -> list[str]:
        return [one.title for one in self.shared if one.wrong_results]

    @property
    def summary(self) -> str:
        alike = sum(bool(one.likeness) for one in self.shared)
        unique, wrong = sum(one.is_unique for one in self.shared), len(self.same_wrong_results)
        parts = "1 part" if alike == 1 else f"{alike} parts"
        text = "identical work" if self.is_identical else f"{parts} alike"
        if unique:
            text += f", {unique} that nobody else has"
        return f"{text}, the same wrong results in {wrong}" if wrong else text


class Explainer:
    def __init__(self, scorer: Scorer, ranking: Ranking) -> None:
        self._scorer, self._directed = scorer, ranking.directed
        self._likeness = cache(scorer.likeness)

    def explain(self, pair: Pair) -> Evidence:
        authors, one, other = self._scorer.authors, pair.first, pair.second
        is_turned = self._directed[other, one] > self._directed[one, other] + 1e-6
        one, other = (other, one) if is_turned else (one, other)
        shared = self._alike(one, other)
        self._add_wrong_results(shared, one, other)
        for item in shared if is_turned else ():
            item.parts, item.marked = item.parts[::-1], item.marked[::-1]
        shared.sort(key=lambda item: -round(item.weight, 6))
        is_identical = _text(authors[one]) == _text(authors[other])
        first, second = authors[pair.first], authors[pair.second]
        return Evidence(first, second, pair.score, pair.stands_out, is_identical, shared)

    def _alike(self, one: int, other: int) -> list[Shared]:
        authors, found, shared = self._scorer.authors, self._likeness(one), []
        # Where to look for each counterpart. To try every part would take the square of the time.
        homes = {key: p for p in authors[other].parts[::-1] for key in (p.title, *p.features)}
        for row, part in enumerate(authors[one].parts):
            view = int(found.evidence[:, row, other].round(6).argmax())
            if (weight := found.evidence[at := (view, row, other)]) >= LEAST_SHOWN:
                share, others, tried = found.share[at], found.as_close[at], found.tried[at]
                ours = {feature for feature in part.features if VIEWS[view, feature.kind]}
                options = {
                    id(homes[k]): homes[k] for k in (part.title, *part.features) if k in homes
                }
                theirs = self._counterpart(part, ours, options.values())
                common = {f for f in ours & theirs.features.keys() if f.kind != Kind.NAME}
                marked = _lines(part, common), _lines(theirs, common)
                words = _in_words(part, theirs, VIEWS[view], others, tried)
                is_unique = bool(not others and share >= MOST)
                shared.append(
                    Shared(part.title, weight, (part, theirs), marked, words, "", is_unique)
                )
        return shared

    def _counterpart(self, part: Part, features: set[Feature], options: Iterable[Part]) -> Part:
        def overlap(other: Part) -> tuple[float, bool]:
            common = features & other.features.keys()
            weight = sum(1 / self._scorer.holders[feature] for feature in common)
            return round(weight, 6), other.title == part.title

        return max(options, key=overlap)

    def _add_wrong_results(self, shared: list[Shared], one: int, other: int) -> None:
        pair = self._scorer.authors[one], self._scorer.authors[other]
        for exercise, weights in self._scorer.wrong_results(one).items():
            if weights[other] >= LEAST_SHOWN:
                item = next((item for item in shared if item.title == exercise), None)
                if item is None:
                    left, right = ({p.title: p for p in a.parts}.get(exercise) for a in pair)
                    shared.append(item := Shared(exercise, 0, (left, right)))
                others = (
                    self._scorer.with_wrong_results[exercise, pair[0].wrong_results[exercise]] - 2
                )
                who = {0: "nobody else has", 1: "1 other has"}.get(others, f"{others} others have")
                item.weight += weights[other]
                item.wrong_results = (
                    f"the same wrong results, which {who} and which match no known mistake"
                )


def _in_words(part: Part, theirs: Part, view: np.ndarray, others: int, tried: int) -> str:
    """Say how alike two parts are. `wrote this` is said only of all that the view sees."""
    differing = {feature.kind for feature in part.features.keys() ^ theirs.features.keys()}
    seen = [feature for feature in part.features if view[feature.kind]]
    share = math.floor(100 * sum(feature in theirs.features for feature in seen) / len(seen))
    is_parsed = any(feature.kind == Kind.SHAPE for feature in part.features)
    if _own_lines(part) == _own_lines(theirs):
        what = "the same text, word for word"
    elif not part.is_code:
        what = f"{share}% of the wording of one is in the other"
    elif not view[Kind.SHAPE]:
        what = "names or comments in common"
    elif is_parsed and not differing & {Kind.SHAPE, Kind.LAYOUT}:
        what = "the same code, apart from names, comments or spacing"
    elif is_parsed and Kind.SHAPE not in differing:
        what = "the same computation, differently written"
    else:
        what = f"{share}% of the code of one is in the other"
    if not others and not any(view[kind] for kind in differing):
        return f"{what}: only these 2 of {tried} wrote this"
    who = {0: "nobody else", 1: "1 other"}.get(others, f"{others} others")
    return f"{what}: {who} of {tried} {'come' if others > 1 else 'comes'} as close"


def _lines(part: Part, features: set[Feature]) -> set[int]:
    return {number for feature in features for number in part.features[feature]}


def _own_lines(part: Part) -> str:
    return squeezed("".join(text for n, text in part.lines.items() if n not in part.contract))


def _text(author: Author) -> list[str]:
    return sorted(map(_own_lines, author.parts))
