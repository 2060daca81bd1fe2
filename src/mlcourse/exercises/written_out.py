"""A question as code that a student can run, with numbers as short as what it tests allows."""

from collections.abc import Collection, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcourse.exercises.base import Function, quietly
from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.exercises.compared import ComparedExercise
from mlcourse.exercises.trials import Question
from mlcourse.notebook_kit.calling.snippets import Ran, Snippet, run_snippet
from mlcourse.notebook_kit.checking.drawn import DrawnCheck
from mlcourse.notebook_kit.checking.likeness import numbers_in
from mlcourse.notebook_kit.values import Unwritable, Writer, as_data, conform, rebuilt
from mlcourse.notebook_kit.values.numbers import simple_fraction
from mlcourse.notebook_kit.values.writing import rounded

INPUT_DIGITS = (3, 4, 6, None)
RESULT_DIGITS = (12, None)
# Nearer than this to a round number, an entry was put there on purpose.
DELIBERATE = 1e-6


@dataclass(frozen=True)
class WrittenOut:
    """A question as a public check. `given` holds the notebook's own functions that it names."""

    exercise: ComparedExercise
    check: DrawnCheck
    given: dict[str, Any]

    def run(self, form: Function) -> Ran:
        """Try an answer of the course's own on the check, in this process."""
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
    """The question as a check, if possible, with the shortest numbers that suit all right forms."""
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
    """Whether rounding left the result near. If not, the exact input is what the case tests."""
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


class ShortWriter(CodeWriter):
    def __init__(
        self, digits: int | None, secrets: Collection[object], at_hand: Container[str] | None
    ) -> None:
        super().__init__(secrets, at_hand)
        self.digits = digits
        self._changes: set[tuple[float, float]] = set()

    def floats(self, array: np.ndarray) -> np.ndarray:
        short = array if self.digits is None else _shortened(array, self.digits)
        finite = np.isfinite(array)
        self._changes |= set(zip(abs(array[finite]).flat, abs(short[finite]).flat, strict=True))
        return short

    @property
    def keeps_ties(self) -> bool:
        """Whether numbers are equal in size just where they were, across all the arguments."""
        sides = (set(side) for side in zip(*self._changes, strict=True))
        return all(len(side) == len(self._changes) for side in sides)


def _shortened(array: np.ndarray, digits: int) -> np.ndarray:
    if not array.size:
        return array
    with np.errstate(all="ignore"):
        short = rounded(array, digits)
        gap = np.abs(short / array - 1)
        is_fraction = np.vectorize(lambda entry: bool(simple_fraction(float(entry))))(array)
        short = np.where(is_fraction | ((gap > 1e-14) & (gap < DELIBERATE)), array, short)
        if not array.ndim or not np.isfinite(array).all():
            return short
        for axes in (-1, None):
            if (array >= 0).all() and np.allclose(array.sum(axis=axes), 1, 0, 1e-12):
                short = _summing_to_one(short if axes else short.ravel()).reshape(array.shape)
                break
        return short if _is_like(short, array) else array


def _summing_to_one(shares: np.ndarray) -> np.ndarray:
    """The largest of each row takes up what rounding has left."""
    largest, mended = shares.argmax(axis=-1)[..., None], shares.copy()
    rest = shares.sum(axis=-1, keepdims=True) - np.take_along_axis(shares, largest, -1)
    np.put_along_axis(mended, largest, rounded(1 - rest, 15), -1)
    return mended


def _is_like(short: np.ndarray, array: np.ndarray) -> bool:
    """Whether rounding kept the spread, the centring and the singular values."""
    if not np.allclose(short.std(axis=0), array.std(axis=0), 0.05, 0):
        return False
    if not np.allclose(short.mean(axis=0), array.mean(axis=0), 0.5, 1e-12 * abs(array).max()):
        return False
    if array.ndim != 2 or min(array.shape) < 2:
        return True
    after, before = (np.linalg.svd(one, compute_uv=False) for one in (short, array))
    floor = 1e-13 * before[0]
    return np.allclose(after, before, 0.2, floor) and np.allclose(
        np.diff(after), np.diff(before), 0.9, floor
    )
