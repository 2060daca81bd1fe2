"""As a last resort, find the line on which one small edit would mend an answer on public inputs."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from itertools import chain, compress, islice
from typing import Any

from mlcourse.exercises.diagnosis import alike
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.shown import PUBLIC_SEEDS, public_key
from mlcourse.exercises.trials import Question, Verdict
from mlcourse.judging.exercise_marks import quoted_line
from mlcourse.judging.repair.align import Slot
from mlcourse.judging.results import Mark
from mlcourse.judging.student_session import EDIT_SECONDS, EditPlace, StudentSession
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import same_data
from mlcourse.sandbox.runner.editing import MOST_EDITS
from mlcourse.sandbox.runner.wire import encode

# Of CPU time, for all the searches in one notebook.
MOST_SECONDS = 30
MOST_LINES = 3
# Entries in the inputs that every edit may be tried on, and in those that confirm a few.
SMALL, MODERATE = 200, 2000
# Edits are tried so many at a time, likeliest first, until some mend the answer.
AT_A_TIME = 500
MOST_SURVIVORS = 60
# What an edit may achieve on an input: all of it right, one more part right, or only a known
# mistake left.
RIGHT = "right"
Gains = dict[EditPlace, set[Any]]


class Extent(StrEnum):
    """Best first. Each finishes the words "One small change to this line"."""

    ALL = "makes it right"
    ORDINARY = "makes it right on ordinary inputs"
    # The edit may only have turned one mistake into another. That shows the line, not the kind.
    PARTLY = "changes what is wrong"


class Search:
    """Looks for edits to `cells` that mend one answer, until `deadline` seconds are used."""

    def __init__(
        self,
        exercise: JudgedExercise,
        cells: Collection[int],
        session: StudentSession,
        deadline: float,
    ) -> None:
        self._exercise, self._cells = exercise, cells
        self._session, self._deadline = session, deadline
        self._known: dict[Question, list[tuple[int, Verdict]]] = {}
        self._keys = [public_key(exercise, seed) for seed in PUBLIC_SEEDS]
        self._ordinary = {
            question
            for key in self._keys
            for question in compress(key.questions, chain(*key.ordinary))
        }
        questions = [q for key in self._keys for q in key.questions if exercise.may_show(q)]
        first = set(self._keys[0].questions)
        asked = [q for q in questions if q.size <= (MODERATE if q in first else SMALL)]
        outcomes = chain(*session.ask(exercise, [asked], ()).cases)
        self._before = {
            q: exercise.verdict(q, one) for q, one in zip(asked, outcomes, strict=False)
        }

    def mending_edits(self) -> tuple[list[EditPlace], Extent]:
        failed = [q for q, verdict in self._before.items() if verdict.fault and q.size <= SMALL]
        # One or two numbers would come right by chance.
        failed.sort(key=lambda question: (question not in self._ordinary, max(question.size, 12)))
        found: dict[Extent, list[EditPlace]] = {extent: [] for extent in Extent}
        for start in range(0, MOST_EDITS if failed else 0, AT_A_TIME):
            for extent, place in self._among(range(start, start + AT_A_TIME), failed):
                found[extent].append(place)
            if found[Extent.ALL] or found[Extent.ORDINARY]:
                break
        best = next((extent for extent in Extent if found[extent]), Extent.ALL)
        return found[best], best

    def _among(self, numbers: range, failed: list[Question]) -> Iterator[tuple[Extent, EditPlace]]:
        """The edits with these numbers that gain the same on the whole of the first failed case."""
        first = failed[0]
        is_main = first in self._ordinary
        same_case = [q for q in self._before if q.case.name == first.case.name and q is not first]
        like_it = [q for q in same_case if q.size <= SMALL and (q in self._ordinary or not is_main)]
        like_it.sort(key=lambda question: not self._before[question].fault)
        gains = self._tried(numbers, [first])
        for questions in (like_it[:2], like_it[2:]):
            gains = self._narrowed(gains, questions)
        is_telling = is_main and sum(bool(self._before[q].fault) for q in like_it) > 1
        mended = {place: {RIGHT} for place, gained in gains.items() if RIGHT in gained}
        others = [q for q in self._before if q is not first and q not in like_it]
        is_needed = [q in self._ordinary or not self._before[q].fault for q in others]
        ordinary = self._narrowed(mended, list(compress(others, is_needed)))
        everywhere = self._narrowed(
            ordinary, [q for q, n in zip(others, is_needed, strict=True) if not n]
        )
        for place in gains:
            if place in everywhere:
                yield Extent.ALL, place
            elif is_telling:
                yield Extent.ORDINARY if place in ordinary else Extent.PARTLY, place

    def _narrowed(self, gains: Gains, questions: Sequence[Question]) -> Gains:
        if not gains or not questions:
            return gains
        likeliest = sorted(gains, key=lambda place: RIGHT not in gains[place])[:MOST_SURVIVORS]
        tried = self._tried({place.number for place in likeliest}, questions)
        return {place: both for place in gains if (both := gains[place] & tried.get(place, set()))}

    def _tried(self, numbers: Collection[int], questions: Sequence[Question]) -> Gains:
        if self._session.seconds_used + EDIT_SECONDS > self._deadline:
            return {}
        requests = [request for question in questions for request in question.requests]
        tried = self._session.try_edits(self._exercise.name, self._cells, numbers, requests)
        # Many edits give the same results, most often those of no edit at all.
        by_results: dict[bytes, set[Any]] = {}
        found = {}
        for place, outcomes in tried.items():
            if (results := encode(outcomes)) not in by_results:
                replies = iter(outcomes)
                replayed = [q.replay(list(islice(replies, len(q.requests)))) for q in questions]
                verdicts = map(self._exercise.verdict, questions, replayed)
                by_results[results] = set.intersection(*map(self._gains, questions, verdicts))
            if by_results[results]:
                found[place] = by_results[results]
        return found

    def _gains(self, question: Question, verdict: Verdict) -> set[Any]:
        before, atol = self._before[question], self._exercise.atol
        gains: set[Any] = set() if verdict.fault else {RIGHT}
        for number, known in self._other_mistakes(question):
            gains |= {("mistake", number)} if alike(atol, verdict, known) else set()
        was, now = (self._right_parts(question, one) for one in (before, verdict))
        gained = now - was if before.fault else now
        return gains | {("part", number) for number in gained if now >= was}

    def _other_mistakes(self, question: Question) -> list[tuple[int, Verdict]]:
        """Each one's verdict here, unless the answer fails in that very way already."""
        if question not in self._known:
            key = next(key for key in self._keys if question in key.places)
            (case, trial), before = key.places[question], self._before[question]
            verdicts = enumerate(found[case][trial] for _, found in key.mistake_verdicts)
            self._known[question] = [
                (number, known)
                for number, known in verdicts
                if known.fault in (None, Fault.VALUE)
                if not (before.fault and alike(self._exercise.atol, before, known))
            ]
        return self._known[question]

    def _right_parts(self, question: Question, verdict: Verdict) -> set[int]:
        expected = question.expected
        if not isinstance(expected, list) or verdict.fault not in (None, Fault.VALUE, Fault.NAN):
            return set()
        pairs = enumerate(zip(verdict.got, expected, strict=False))
        return {
            n for n, pair in pairs if not verdict.fault or same_data(self._exercise.atol, *pair)
        }


class BugFinder:
    """Adds lines to one notebook's hints. The cells at `right` have full marks, and are spared."""

    def __init__(self, slots: Sequence[Slot], right: Collection[int | None]) -> None:
        self._slots, self._seconds_left = slots, float(MOST_SECONDS)
        self._cells = {n for n, slot in enumerate(slots) if not slot.untouched and n not in right}

    def point_out(self, mark: Mark, exercise: JudgedExercise, session: StudentSession) -> None:
        """Add the line and the kind of bug to the hint, never the edit. It uses public inputs."""
        deadline = session.seconds_used + self._seconds_left
        places, extent = Search(exercise, self._cells, session, deadline).mending_edits()
        self._seconds_left = deadline - session.seconds_used
        places = [place for place in places if not place.adds] or places
        lines = {(p.cell, p.line): quoted_line(self._slots, p.cell, p.line) for p in places}
        bugs = list(dict.fromkeys(place.bug for place in places))
        # Different changes on different lines are more likely to be chance than one bug.
        most = MOST_LINES if len(bugs) == 1 and extent != Extent.PARTLY else 1
        if not 0 < len(lines) <= most or not all(lines.values()):
            return
        where = "the line below" if len(lines) == 1 else "one of the lines below"
        pointer = f"One small change to {where} {extent}. Look for {', or '.join(bugs[:2])}."
        if extent == Extent.PARTLY:
            pointer = "Look closely at the line below. Other lines may also be wrong."
        mark.hint = f"{mark.hint} {pointer}".strip()
        mark.hint_lines = "\n".join(text for _, text in sorted(lines.items()))
