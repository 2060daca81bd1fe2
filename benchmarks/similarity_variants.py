"""Where the detector's limits lie: small classes and partial copies, among the honest students."""

import random
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from benchmarks import ASSIGNMENT
from benchmarks.similarity_class import Style, SyntheticClass
from benchmarks.workload import Answers
from mlcourse.course.folder import Course
from mlcourse.reports.similarity.parts import Passage
from mlcourse.reports.similarity.ranking import Ranking
from mlcourse.reports.similarity.reading import Author, Reader
from mlcourse.reports.similarity.scoring import Scorer

SMALL_CLASS, SMALL_CLASSES = 28, 30
PARTIAL = list(product((4, 7), ("verbatim", "renamed", "rearranged"))) * 4

Outcomes = Iterator[tuple[str, bool]]


class Variants:
    def __init__(self, folder: Path, made: SyntheticClass) -> None:
        self.reader, self.rng = Reader(Course.open(folder), ASSIGNMENT), random.Random(0)
        self.expected, copied = self.reader.expected(), set().union(*made.planted)
        self.honest = [work for name, work in made.students.items() if work and name not in copied]
        self.authors = [self._author(answers) for answers in self.honest]

    def outcomes(self) -> Outcomes:
        """Each case, and whether it stands out."""
        yield from self._partial_copies()
        yield from self._small_classes()

    def _partial_copies(self) -> Outcomes:
        """The first few students each copy from one of the last few."""
        authors = list(self.authors)
        for n, (count, disguise) in enumerate(PARTIAL):
            source, style = self.honest[-1 - n], Style(self.rng)
            taken = self.rng.sample(list(source), min(count, len(source)))
            copied = {name: style.disguised(source[name], disguise) for name in taken}
            authors[n] = self._author(self.honest[n] | copied)
        ranking = self._ranking(authors)
        for n, (count, disguise) in enumerate(PARTIAL):
            yield f"{count} answers copied, {disguise}", ranking.scores[n, -1 - n] >= ranking.bar

    def _small_classes(self) -> Outcomes:
        for _ in range(SMALL_CLASSES):
            drawn = self.rng.sample(self.authors, SMALL_CLASS)
            honest, ring = self._ranking(drawn), self._ranking([drawn[0]] * 3 + drawn[3:])
            yield f"Three identical notebooks among {SMALL_CLASS}", ring.scores[0, 1] >= ring.bar
            yield f"Any pair among {SMALL_CLASS} honest students", honest.scores.max() >= honest.bar

    def _author(self, answers: Answers) -> Author:
        return self.reader.author("", [Passage(*answer) for answer in answers.items()])

    def _ranking(self, authors: Sequence[Author]) -> Ranking:
        return Ranking(Scorer(authors, self.expected, self.reader.exercises))
