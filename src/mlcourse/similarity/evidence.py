"""Say in words what a pair shares, and pick out the lines to show."""

from dataclasses import dataclass, field
from functools import cache

from mlcourse.repair.align import squeezed
from mlcourse.similarity.features import Feature, Kind
from mlcourse.similarity.parts import Part
from mlcourse.similarity.ranking import Pair, Ranking
from mlcourse.similarity.reading import Author
from mlcourse.similarity.scoring import VIEWS, Scorer

# A part with less evidence than this is not worth a reader's time.
LEAST_SHOWN = 0.5
NEARLY_ALL = 0.95
_IN_FULL = (
    "the same computation",
    "the same code, apart from names and comments",
    "the same code, with the same names",
    "the same names or comments",
)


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
        phrases = [
            "identical work" if self.is_identical else f"{alike} part{'s' * (alike != 1)} alike",
            f"{unique} that nobody else has" * bool(unique),
            f"the same wrong results in {wrong}" * bool(wrong),
        ]
        return ", ".join(filter(None, phrases))


class Explainer:
    def __init__(self, scorer: Scorer, ranking: Ranking) -> None:
        self._scorer, self._directed, self._likeness = (
            scorer,
            ranking.directed,
            cache(scorer.likeness),
        )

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
        for row, part in enumerate(authors[one].parts):
            if (weight := found.evidence[row, other]) >= LEAST_SHOWN:
                view, share = found.view[row, other], found.share[row, other]
                others, tried = found.as_close[row, other], found.tried[row, other]
                ours = {feature for feature in part.features if VIEWS[view, feature.kind]}
                theirs = self._counterpart(part, ours, authors[other])
                common = {f for f in ours & theirs.features.keys() if f.kind != Kind.NAME}
                marked = _lines(part, common), _lines(theirs, common)
                words = f"{_what(part, theirs, view, share)}: {_how_rare(others, tried, share)}"
                shared.append(
                    Shared(part.title, weight, (part, theirs), marked, words, "", not others)
                )
        return shared

    def _counterpart(self, part: Part, features: set[Feature], author: Author) -> Part:
        def overlap(other: Part) -> tuple[float, bool]:
            common = features & other.features.keys()
            weight = sum(1 / self._scorer.holders[feature] for feature in common)
            return round(weight, 6), other.title == part.title

        return max(author.parts, key=overlap)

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


def _what(part: Part, theirs: Part, view: int, share: float) -> str:
    if _own_lines(part) == _own_lines(theirs):
        return "the same text, word for word"
    if not part.is_code:
        return f"{share:.0%} of the same wording"
    if share >= NEARLY_ALL:
        return _IN_FULL[view]
    return f"{share:.0%} of the same {'code' if VIEWS[view, Kind.SHAPE] else 'names and comments'}"


def _how_rare(others: int, tried: int, share: float) -> str:
    if share >= NEARLY_ALL:
        who = f"these 2 and {others} more" if others else "only these 2"
        return f"{who} of {tried} wrote this"
    who = f"{others} more" if others else "nobody else"
    return f"{who} of {tried} {'come' if others > 1 else 'comes'} as close"


def _lines(part: Part, features: set[Feature]) -> set[int]:
    return {number for feature in features for number in part.features[feature]}


def _own_lines(part: Part) -> str:
    return squeezed("".join(part.lines.values()))


def _text(author: Author) -> list[str]:
    return sorted(map(_own_lines, author.parts))
