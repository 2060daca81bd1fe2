"""One exercise under one seed: the inputs, the expected results, and the verdict on a result."""

import hashlib
import inspect
import io
import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from mlcourse.errors import CourseError
from mlcourse.exercises.base import BaseExercise, Case, Function, Mistake, Trial
from mlcourse.faults import Fault, Unusable
from mlcourse.runner.calls import Given, Outcome, invoke
from mlcourse.values import close, conform, count_not_finite, holds_floats

# Right values that come with a changed argument keep this share of the case's points.
CHANGED_SHARE = 0.5


@dataclass(frozen=True)
class Question:
    case: Case
    trial: Trial
    packed: bytes
    expected: Any


@dataclass(frozen=True)
class Verdict:
    """`fault` is empty for a pass. `detail` and `got` may hold what student code produced."""

    outcome: Outcome
    fault: str = ""
    detail: str = ""
    got: Any = None


Verdicts = list[list[Verdict]]


class AnswerKey:
    def __init__(self, exercise: BaseExercise, seed: int) -> None:
        self.exercise = exercise
        self.given: dict[str, Function] = {}
        with quietly():
            self.cases = [self._set(case, seed) for case in exercise.cases]

    @property
    def questions(self) -> list[Question]:
        return [question for case in self.cases for question in case]

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        if outcome.error:
            return Verdict(outcome, "error")
        exercise, trial, got = self.exercise, question.trial, outcome.value
        try:
            if trial.view:
                got = trial.view(got)
            conformed = conform(got, question.expected, exercise.any_shape)
            if exercise.indices and holds_floats(got):
                raise Unusable(Fault.TYPE, "it holds floats, which cannot index an array")
        except Unusable as problem:
            return Verdict(outcome, problem.fault, problem.detail, got)
        if self._accepted(conformed, question):
            return Verdict(outcome, "changed" if outcome.changed else "", got=conformed)
        broken = count_not_finite(conformed) > count_not_finite(question.expected)
        return Verdict(outcome, "nan" if broken else "value", got=conformed)

    def earned(self, verdicts: Verdicts) -> list[float]:
        """Points for each case. A case with no verdicts was not reached."""
        points = []
        for case, found in zip(self.exercise.cases, verdicts, strict=True):
            faults = {verdict.fault for verdict in found} - {""}
            share = 0 if not found or faults - {"changed"} else CHANGED_SHARE if faults else 1
            points.append(case.points * share)
        # Stated values are public, so by themselves they show nothing.
        if not any(
            p for p, case in zip(points, self.exercise.cases, strict=True) if not case.stated
        ):
            return [0.0] * len(points)
        return points

    def try_trusted(self, function: Function) -> Verdicts:
        """Judge a function of the course's own, in this process."""
        with quietly():
            return [
                [self.verdict(q, invoke(function, q.packed, self.given)) for q in case]
                for case in self.cases
            ]

    @cached_property
    def mistake_verdicts(self) -> list[tuple[Mistake, Verdicts]]:
        return [
            (mistake, self.try_trusted(partial(mistake.function, **variant)))
            for mistake in self.exercise.mistakes
            for variant in mistake.variants
        ]

    def _accepted(self, got: Any, question: Question) -> bool:
        exercise, trial = self.exercise, question.trial
        if not exercise.accepts:
            return close(got, question.expected, exercise.rtol, exercise.atol)
        try:
            with np.errstate(all="ignore"):
                return bool(exercise.accepts(got, question.expected, *trial.args, **trial.kwargs))
        except (ValueError, IndexError, ArithmeticError):
            # Such as a NaN used as an index. The reference passes, so the result is at fault.
            return False

    def _set(self, case: Case, seed: int) -> list[Question]:
        name = f"{self.exercise.name}, case {case.name}"
        key = hashlib.sha256(f"{seed}/{self.exercise.name}/{case.name}".encode()).digest()
        questions = []
        for trial in case.draw(np.random.default_rng(int.from_bytes(key))):
            args = [self._portable(arg) for arg in trial.args]
            kwargs = {keyword: self._portable(arg) for keyword, arg in trial.kwargs.items()}
            packed = pickle.dumps((args, kwargs), protocol=4)
            outcome = invoke(self.exercise.reference, packed, self.given)
            if outcome.error:
                raise CourseError(
                    f"{name}: the reference raised {outcome.error}: {outcome.message}"
                )
            try:
                expected = trial.view(outcome.value) if trial.view else outcome.value
            except Unusable as problem:
                raise CourseError(f"{name}: the reference is unusable: {problem}") from problem
            questions.append(Question(case, trial, packed, expected))
            if fault := self.verdict(questions[-1], outcome).fault:
                raise CourseError(f"{name}: the reference itself fails ({fault})")
        if not questions:
            raise CourseError(f"{name}: it yields no arguments")
        return questions

    def _portable(self, argument: Any) -> Any:
        if not inspect.isfunction(argument):
            return argument
        self.given[argument.__name__] = argument
        return Given(argument.__name__)


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(), np.errstate(all="ignore"), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield
