"""Notice results that would be right for other arguments: one ignored, rescaled or exchanged."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcourse.course.time_limit import OutOfTime, time_limit
from mlcourse.exercises.answer_key import AnswerKey, quietly
from mlcourse.exercises.trials import Question, Verdict, Verdicts
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.checking.likeness import numbers_in
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import as_data, near

if TYPE_CHECKING:
    from mlcourse.exercises.judged import JudgedExercise

Misreading = Callable[[dict[str, Any]], dict[str, Any]]
MOST_ENTRIES, MOST_TRIALS, SECONDS = 400, 12, 2
_RESCALED: dict[str, Callable[[Any, int], Any]] = {
    "2 * {}": lambda a, n: 2 * a,
    "{} / 2": lambda a, n: a / 2,
    "{}**2": lambda a, n: a**2,
    "sqrt({})": lambda a, n: np.sqrt(a),
    "-{}": lambda a, n: -a,
    "1 - {}": lambda a, n: 1 - a,
    "1 / {}": lambda a, n: 1 / a,
    "abs({})": lambda a, n: abs(a),
    "{} * N": lambda a, n: a * n,
    "{} / N": lambda a, n: a / n,
    "2 * {} - 1": lambda a, n: 2 * a - 1,
    "(1 + {}) / 2": lambda a, n: (1 + a) / 2,
    "{} / 100": lambda a, n: a / 100,
}
_COUNTED: dict[str, Callable[[Any, int], Any]] = {
    "{} - 1": lambda a, n: a - 1,
    "{} + 1": lambda a, n: a + 1,
}
_REARRANGED: dict[str, Callable[[Any, int], Any]] = {
    "np.sort({})": lambda a, n: np.sort(a),
    "{}[::-1]": lambda a, n: a[::-1],
    "{}.T": lambda a, n: a.T if a.T.shape == a.shape else a,
    "{0} - {0}.mean(axis=0)": lambda a, n: a - a.mean(axis=0),
}


def misreading_in(key: AnswerKey, verdicts: Verdicts) -> str:
    """It must give the answer's results on the passed inputs too."""
    exercise = key.exercise
    trials = [
        (question, verdict, is_ordinary)
        for question, verdict, is_ordinary in zip(
            key.questions, chain(*verdicts), chain(*key.ordinary), strict=True
        )
        if question.size <= MOST_ENTRIES and not verdict.outcome.error
    ]
    trials.sort(key=lambda trial: (not trial[1].fault, not trial[2], trial[0].size))
    wrong = [t for t in trials if t[1].fault in (Fault.VALUE, Fault.SHAPE)][:MOST_TRIALS]
    passed = [t for t in trials if not t[1].fault and t[2]][:MOST_TRIALS]
    numbers = np.concatenate([[], *(numbers_in(verdict.got)[:50] for _, verdict, _ in wrong)])
    if len(wrong) < 2 or len(np.unique(numbers[np.isfinite(numbers)])) < 4:
        return ""
    try:
        with time_limit(SECONDS), quietly():
            for hint, misread in _misreadings(exercise, exercise.arguments(wrong[0][0])):
                misses = 0
                for question, verdict, is_ordinary in wrong + passed:
                    missed = not _explains(exercise, misread, question, verdict)
                    misses += missed
                    if missed and (is_ordinary or misses > len(wrong) // 5):
                        break
                else:
                    return hint
    except OutOfTime:
        pass  # The reference need not end on arguments outside its contract.
    return ""


def _explains(
    exercise: JudgedExercise, misread: Misreading, question: Question, verdict: Verdict
) -> bool:
    arguments = {
        name: value.copy() if isinstance(value, np.ndarray) else value
        for name, value in exercise.arguments(question).items()
    }
    try:
        result = as_data(exercise.reference(**arguments | misread(arguments)))
    except Exception:
        return False
    if not near(numbers_in(verdict.outcome.value), numbers_in(result)):
        return False
    # The numbers can agree where the fault is in their arrangement or their last digits.
    return exercise.verdict(question, Outcome(result)).fault == verdict.fault


def _misreadings(
    exercise: JudgedExercise, arguments: Mapping[str, Any]
) -> Iterator[tuple[str, Misreading]]:
    """Single numbers first, since they are the likelier cause of a factor."""
    parameters = inspect.signature(exercise.reference).parameters
    numbers = [n for n, v in arguments.items() if np.asarray(v).dtype.kind in "biuf"]
    numbers.sort(key=lambda name: np.ndim(arguments[name]))
    for name, parameter in parameters.items():
        if parameter.default is not parameter.empty:
            yield _ignored(name, "its default", lambda a, fixed=parameter.default: fixed)
    for name in numbers:
        yield _ignored(name, "0", lambda a: a * 0)
        yield _ignored(name, "1", lambda a: a * 0 + 1)
    for a, b in combinations(numbers, 2):
        hint = f"Your results would be right if `{a}` and `{b}` changed places."
        yield hint, lambda given, a=a, b=b: {a: given[b], b: given[a]}  # type: ignore[misc]
    for name in numbers:
        is_array = np.ndim(arguments[name]) > 0
        for text, change in (_RESCALED | (_REARRANGED if is_array else _COUNTED)).items():
            yield _rescaled(name, text, change)


def _ignored(name: str, words: str, fixed: Callable[..., Any]) -> tuple[str, Misreading]:
    hint = f"`{name}` makes no difference to your results, which are those for {words}."
    return hint, lambda given: {name: fixed(given[name])}


def _rescaled(name: str, text: str, change: Callable[[Any, int], Any]) -> tuple[str, Misreading]:
    def misread(given: dict[str, Any]) -> dict[str, Any]:
        rows = next((len(value) for value in given.values() if np.ndim(value)), 1)
        return {name: change(given[name], rows)}

    rows = ", where `N` is the number of rows" * ("N" in text)
    hint = f"Your results would be right for `{text.format(name)}` in place of `{name}`{rows}."
    return hint, misread
