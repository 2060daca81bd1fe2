"""A question as code that a student can run, with numbers as short as what it tests allows."""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcourse.exercises.base import Function, quietly
from mlcourse.exercises.compared import ComparedExercise
from mlcourse.exercises.shortening import ShortWriter
from mlcourse.exercises.trials import Question
from mlcourse.notebook_kit.calling.snippets import Ran, Snippet, run_snippet
from mlcourse.notebook_kit.checking.drawn import DrawnCheck
from mlcourse.notebook_kit.checking.likeness import numbers_in
from mlcourse.notebook_kit.values import Unwritable, Writer, as_data, conform, rebuilt

INPUT_DIGITS = (3, 4, 6, None)
RESULT_DIGITS = (12, None)


@dataclass(frozen=True)
class WrittenOut:
    """`given` holds the notebook's own functions that the check names."""

    exercise: ComparedExercise
    check: DrawnCheck
    given: dict[str, Any]

    def run(self, form: Function) -> Ran:
        """For the course's own code only."""
        return _run(self.exercise, self.check.snippet, self.given, form)

    def is_passed_by(self, form: Function) -> bool:
        outcome, exercise = self.run(form).outcome, self.exercise
        return not self.check.compare(outcome, exercise.rule, exercise.name, self.given).fault


def written_out(
    exercise: ComparedExercise,
    question: Question,
    at_hand: Container[str] | None = None,
    exactly: bool = False,
) -> WrittenOut | None:
    """With the shortest numbers on which all the right forms agree, if it can be written at all."""
    forms, as_drawn = [exercise.reference, *exercise.right_forms], None
    for digits in (None,) if exactly else (None, *INPUT_DIGITS):
        writer = ShortWriter(digits, exercise.secrets, at_hand)
        try:
            snippet, is_compared = exercise.snippet(question, writer)
        except Unwritable:
            return None
        ran = _run(exercise, snippet, writer.given, exercise.reference)
        if ran.exception or not writer.keeps_ties:
            continue
        if as_drawn is None and not exactly:
            as_drawn = numbers_in(ran.outcome.value)
        elif digits is None or _is_much_the_same(numbers_in(ran.outcome.value), as_drawn):
            for expected in _ways_to_write(ran.value) if is_compared else [""]:
                check = DrawnCheck(question.case.label, snippet, expected)
                written = WrittenOut(exercise, check, writer.given)
                if all(map(written.is_passed_by, forms)):
                    return written
    return None


def _run(
    exercise: ComparedExercise, snippet: Snippet, given: dict[str, Any], form: Function
) -> Ran:
    with quietly():
        return run_snippet(
            snippet, given, exercise.name, exercise.runnable(form), exercise.is_value
        )


def _is_much_the_same(result: np.ndarray, as_drawn: Any) -> bool:
    """Otherwise the input stood on a knife's edge, which is what it is there to test."""
    if result.shape != as_drawn.shape or (np.isfinite(result) != np.isfinite(as_drawn)).any():
        return False
    finite = np.isfinite(result)
    gap, size = (
        abs(one).max(initial=0) for one in (result[finite] - as_drawn[finite], as_drawn[finite])
    )
    return bool(gap <= 0.1 * size)


def _ways_to_write(result: Any) -> Iterable[str]:
    data = as_data(result)
    for digits in RESULT_DIGITS:
        for value in (result, rebuilt(conform(data, data), data)):
            with suppress(Unwritable):
                text = (writer := Writer(digits))(value)
                yield "\n".join([*writer.above, text])
                break
