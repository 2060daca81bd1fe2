"""When a plot counts as right: in its data, its scales and its labels, each by itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcourse.notebook_kit.checking.rule import Arguments, Comparison, Rule
from mlcourse.notebook_kit.faults import FailingExample, Fault, Unusable
from mlcourse.notebook_kit.plots.matching import Difference, Matcher, as_number
from mlcourse.notebook_kit.plots.panels import Panel, panels_in

# What can earn points, with its label for students.
ASPECTS = {
    "data": "The plot shows the right data.",
    "scales": "The axes have the right scales.",
    "labels": "The plot has its labels.",
}
_SCALES = {"linear": "linear", "log": "logarithmic"}


@dataclass(frozen=True)
class PlotRule(Rule):
    """A label needs one word from each group of `words` that the expected label uses.

    A sentence may quote only the `public_texts`, since other texts may hold hidden inputs.
    """

    aspects: Sequence[str] = tuple(ASPECTS)
    words: Sequence[Sequence[str]] = ()
    public_texts: Sequence[str] = ()

    def compare(self, got: Any, expected: Any, arguments: Arguments = ((), {})) -> Comparison:
        for aspect in self.aspects:
            if found := self.difference(aspect, got, expected):
                return Comparison(Fault.VALUE, got, found.sentence)
        return Comparison(None, got)

    def difference(self, aspect: str, got: Any, expected: Any) -> Difference | None:
        """The first one. Both plots are data."""
        wanted = panels_in(expected)
        try:
            yours = panels_in(got)
        except Unusable as problem:
            return Difference(problem.detail, "a figure that cannot be read", _count(wanted))
        if len(yours) != len(wanted):
            amount = "many" if len(yours) > len(wanted) else "few"
            sentence = f"too {amount} panels show data" if yours else "no data is drawn"
            return Difference(sentence, _count(yours), _count(wanted))
        find = {"data": self._matcher.differences, "scales": _scales, "labels": self._labels}
        for number, pair in enumerate(zip(yours, wanted, strict=True), 1):
            with np.errstate(all="ignore"):
                found = next(find[aspect](*pair), None)
            if found and len(wanted) > 1:
                return found._replace(sentence=f"in panel {number}, {found.sentence}")
            if found:
                return found
        return None

    def example(self, aspect: str, code: str, got: Any, expected: Any) -> FailingExample | None:
        found = self.difference(aspect, got, expected)
        return found and FailingExample(Fault.VALUE, found.sentence, code, *found[1:])

    @property
    def _matcher(self) -> Matcher:
        return Matcher(self.rtol, self.atol, self.public_texts.__contains__)

    def _labels(self, got: Panel, expected: Panel) -> Iterator[Difference]:
        for subject, lack, yours, wanted in (
            ("the label of the x axis", "the x axis has no label", got.xlabel, expected.xlabel),
            ("the label of the y axis", "the y axis has no label", got.ylabel, expected.ylabel),
            ("the title", "there is no title", got.title, expected.title),
        ):
            if wanted and not yours:
                yield Difference(lack, "nothing", f"a text such as {wanted!r}")
            elif words := self._lacking_words(yours, wanted):
                yield Difference(f"{subject} lacks {words}", repr(yours), _such_as(wanted))
        if _has_named_bars(expected) and not any(one.ticks for one in got.series):
            yield Difference("the bars have no names", "no names", "a name at each bar")
        yield from self._legend(got, expected)

    def _legend(self, got: Panel, expected: Panel) -> Iterator[Difference]:
        yours, such = ", ".join(map(repr, got.legend[:10])), ", ".join(map(repr, expected.legend))
        if len(set(got.legend)) < len(set(expected.legend)):
            sentence = "the legend has too few entries" if got.legend else "there is no legend"
            yield Difference(sentence, yours or "nothing", f"entries such as {such}")
            return
        for wanted in expected.legend:
            lacking = [self._lacking_words(entry, wanted) for entry in got.legend]
            if all(lacking):
                sentence = f"no entry of the legend has {lacking[0]}"
                yield Difference(sentence, yours, f"entries such as {such}")
        for series in (one for one in expected.series if self._lacking_words("", one.name)):
            same = [one.name for one in got.series if self._matcher.is_same(one, series)]
            if same and all(name and self._lacking_words(name, series.name) for name in same):
                sentence = "the legend gives one series the name of another"
                yield Difference(sentence, repr(same[0]), _such_as(series.name))

    def _lacking_words(self, text: str, wanted: str) -> str:
        for group in self.words:
            if has_word(wanted, group) and not has_word(text, group):
                return f"the word {' or '.join(f'`{word}`' for word in group)}"
        return ""


def has_word(text: str, words: Sequence[str]) -> bool:
    """Whether a word of the text begins with one of these, so `train` finds `Training`."""
    return any(
        re.search(rf"(?<![^\W\d_]){re.escape(w.casefold())}", text.casefold()) for w in words
    )


def _such_as(text: str) -> str:
    return f"a text such as {text!r}"


def _has_named_bars(panel: Panel) -> bool:
    return any(tick and np.isnan(as_number(tick)) for one in panel.series for tick in one.ticks)


def _count(panels: Sequence[Panel]) -> str:
    return "1 panel with data" if len(panels) == 1 else f"{len(panels)} panels with data"


def _scales(got: Panel, expected: Panel) -> Iterator[Difference]:
    pairs = {"x": (got.xscale, expected.xscale), "y": (got.yscale, expected.yscale)}
    for axis, pair in pairs.items():
        yours, wanted = (_SCALES.get(scale, f"on the scale `{scale}`") for scale in pair)
        if yours != wanted:
            yield Difference(f"the {axis} axis is not {wanted}", yours, wanted)
