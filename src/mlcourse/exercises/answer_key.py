"""One exercise under one seed: its questions, and the points that verdicts on them earn."""

from __future__ import annotations

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from mlcourse.errors import CourseError
from mlcourse.exercises.base import Case, Function
from mlcourse.exercises.places import explained
from mlcourse.exercises.trials import Question, Verdicts, put_all, run_here
from mlcourse.faults import Unusable

if TYPE_CHECKING:
    from mlcourse.exercises.judged import JudgedExercise, Mistake


class AnswerKey:
    def __init__(self, exercise: JudgedExercise, seed: int) -> None:
        self.exercise = exercise
        self.cases = [set_questions(exercise, case, seed) for case in exercise.cases]

    @property
    def questions(self) -> list[Question]:
        return [question for case in self.cases for question in case]

    def earned(self, verdicts: Verdicts) -> list[float]:
        """Points for each case. A case with no verdicts was not reached."""
        points = [
            case.points * min((v.share if v.fault else 1 for v in found), default=0)
            for case, found in zip(self.exercise.cases, verdicts, strict=True)
        ]
        # Stated values are public, so by themselves they show nothing.
        if not any(
            p for p, case in zip(points, self.exercise.cases, strict=True) if not case.stated
        ):
            return [0.0] * len(points)
        return points

    def try_trusted(self, form: Function) -> Verdicts:
        """Judge an answer of the course's own, in this process."""
        run = run_here(self.exercise.runnable(form))
        with quietly():
            return [list(map(self.exercise.verdict, c, put_all(c, run))) for c in self.cases]

    @cached_property
    def mistake_verdicts(self) -> list[tuple[Mistake, Verdicts]]:
        return [
            (mistake, self.try_trusted(partial(mistake.function, **variant)))
            for mistake in self.exercise.mistakes
            for variant in mistake.variants
        ]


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
