"""One exercise under one seed: its questions, and the points that verdicts on them earn."""

from __future__ import annotations

import hashlib
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import Case, Function
from mlcourse.exercises.corners import ordinary_trials
from mlcourse.exercises.places import explained
from mlcourse.exercises.trials import Credit, Question, Verdict, Verdicts, put_all, run_here
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.likeness import Sketches, sketch
from mlcourse.notebook_kit.checking.traits import Traits, sizes_of, traits_of
from mlcourse.notebook_kit.faults import Fault, Unusable

if TYPE_CHECKING:
    from mlcourse.exercises.judged import JudgedExercise, Mistake


class AnswerKey:
    def __init__(
        self, exercise: JudgedExercise, seed: int, cases: list[list[Question]] | None = None
    ) -> None:
        """`cases` are the seed's questions, if they have been drawn already."""
        self.exercise = exercise
        self.cases = cases or [set_questions(exercise, case, seed) for case in exercise.cases]

    @property
    def questions(self) -> list[Question]:
        return [question for case in self.cases for question in case]

    @cached_property
    def places(self) -> dict[Question, tuple[int, int]]:
        return {q: (i, j) for i, case in enumerate(self.cases) for j, q in enumerate(case)}

    @cached_property
    def traits(self) -> list[list[Traits]]:
        return [[traits_of(self.exercise.arguments(q)) for q in case] for case in self.cases]

    @cached_property
    def ordinary(self) -> list[list[bool]]:
        return ordinary_trials(self.exercise.cases, self.traits)

    @cached_property
    def rounds(self) -> list[list[Question]]:
        """The order of asking. A hang on a corner must not come before the main idea is seen."""
        if not self.exercise.has_corners:
            return self.cases
        rounds = [
            [q for q, is_ordinary in zip(*pair, strict=True) if is_ordinary == first]
            for first in (True, False)
            for pair in zip(self.cases, self.ordinary, strict=True)
        ]
        return list(filter(None, rounds))

    def verdicts(self, outcomes: Sequence[Sequence[Outcome]], stopped: Fault | None) -> Verdicts:
        """On the outcomes of the first few rounds. `stopped` is why there are no more."""
        found: dict[Question, Verdict] = {}
        for number, questions in enumerate(self.rounds):
            if number < len(outcomes):
                pairs = zip(questions, outcomes[number], strict=True)
                found |= {q: self.exercise.verdict(q, outcome) for q, outcome in pairs}
            else:
                fault = stopped if stopped and number == len(outcomes) else Fault.UNREACHED
                found |= dict.fromkeys(questions, Verdict(Outcome(), fault))
        return [[found[question] for question in case] for case in self.cases]

    def credit(self, verdicts: Verdicts) -> list[Credit]:
        credits, cases = self.exercise.credit(self, verdicts), self.exercise.cases
        # Stated values are public, so by themselves they show nothing.
        if any(one.points for one, case in zip(credits, cases, strict=True) if not case.stated):
            return credits
        return [Credit(0.0)] * len(cases)

    def earned(self, verdicts: Verdicts) -> list[float]:
        return [one.points for one in self.credit(verdicts)]

    def seen(self, verdicts: Verdicts) -> list[Seen]:
        """Of the trials whose results are compared with the reference's."""
        about = zip(chain(*self.ordinary), chain(*self.traits), strict=True)
        rows = zip(self.questions, chain(*verdicts), about, strict=True)
        return [
            Seen(
                *(v.fault, v.got, q.expected, v.outcome.error, v.outcome.message, is_ordinary),
                *(sizes_of(self.exercise.arguments(q)), traits, self.exercise.passes(q)),
                *(self.exercise.atol, self.exercise.rtol),
            )
            for q, v, (is_ordinary, traits) in rows
            if q.trial.is_compared
        ]

    def try_trusted(self, form: Function) -> Verdicts:
        """Judge an answer of the course's own, in this process."""
        run = run_here(self.exercise.runnable(form))
        with quietly():
            return [list(map(self.exercise.verdict, c, put_all(c, run))) for c in self.cases]

    @cached_property
    def mistake_verdicts(self) -> list[tuple[Mistake, Verdicts]]:
        return [(mistake, self.try_trusted(form)) for mistake, form in self.exercise.wrong_forms()]

    @cached_property
    def mistake_sketches(self) -> list[tuple[str, Sketches]]:
        """Each with its mistake's hint."""
        return [(mistake.hint, self.sketches(found)) for mistake, found in self.mistake_verdicts]

    def sketches(self, verdicts: Verdicts) -> Sketches:
        return {n: sketch(one) for n, one in enumerate(self.seen(verdicts)) if one.is_wrong}


def set_questions(exercise: JudgedExercise, case: Case, seed: int) -> list[Question]:
    key = hashlib.sha256(f"{seed}/{exercise.name}/{case.name}".encode()).digest()
    reference = exercise.runnable(exercise.reference)
    with explained(case.place), quietly():
        try:
            trials = case.draw(np.random.default_rng(int.from_bytes(key)))
            questions = [trial.set(case, reference, exercise.secrets) for trial in trials]
        except Unusable as problem:
            raise CourseError(f"the reference is unusable: {problem}") from problem
        if not questions:
            raise CourseError(f"the case {case.name} yields no arguments")
        for question in questions:
            verdict = exercise.verdict(question, question.of_reference)
            if verdict.fault:
                cause = verdict.note or verdict.fault
                raise CourseError(f"the reference itself fails the case {case.name} ({cause})")
    return questions


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(), np.errstate(all="ignore"), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield
