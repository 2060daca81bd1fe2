"""Notice results that would be right for other arguments, or are a mistake's with other numbers."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, combinations
from typing import Any

import numpy as np

from mlcourse.course.time_limit import OutOfTime, time_limit
from mlcourse.exercises.base import quietly
from mlcourse.exercises.compared import Mistake
from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.trials import Question, Verdict, Verdicts
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.checking.likeness import numbers_in, resembled
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import (
    as_array,
    as_data,
    count_not_finite,
    fresh_copy,
    is_tensor,
    near,
)

Misreading = Callable[[dict[str, Any]], dict[str, Any]]
MOST_ENTRIES, MOST_TRIALS, SECONDS = 400, 12, 2
MOST_CONSTANTS = 3
_NUMBER = re.compile(r"(?<![\w.])\d{1,20}\.?\d{0,20}(?:[eE][-+]?\d{1,3})?")
# Each is shown to the student, and is also the code that is tried. `N` is the number of rows.
_RESCALED = ["2 * {}", "{} / 2", "{}**2", "sqrt({})", "-{}", "1 - {}", "1 / {}", "abs({})"]
_RESCALED += ["{} * N", "{} / N", "2 * {} - 1", "(1 + {}) / 2", "{} / 100"]
_COUNTED = ["{} - 1", "{} + 1"]
_REARRANGED = ["np.sort({})", "{}[::-1]", "{}.T", "{0} - {0}.mean(axis=0)"]


def misreading_in(key: AnswerKey, verdicts: Verdicts) -> str:
    """A hint for the misreading that gives the answer's results, on the passed inputs too."""
    exercise = key.exercise
    trials = [
        one
        for one in chain(*key.tried(verdicts))
        if one.question.size <= MOST_ENTRIES and not one.verdict.outcome.error
    ]
    trials.sort(key=lambda one: (not one.verdict.fault, not one.is_ordinary, one.question.size))
    wrong = [t for t in trials if t.verdict.fault in (Fault.VALUE, Fault.SHAPE)][:MOST_TRIALS]
    passed = [t for t in trials if not t.verdict.fault and t.is_ordinary][:MOST_TRIALS]
    numbers = np.concatenate([[], *(numbers_in(one.verdict.got)[:50] for one in wrong)])
    if len(wrong) < 2 or len(np.unique(numbers[np.isfinite(numbers)])) < 4:
        return ""
    # The reference need not end on arguments outside its contract.
    with suppress(OutOfTime), time_limit(SECONDS), quietly():
        for hint, misread in _misreadings(exercise, exercise.arguments(wrong[0].question)):
            misses = 0
            for question, verdict, _, is_ordinary in wrong + passed:
                missed = not _explains(exercise, misread, question, verdict)
                misses += missed
                if missed and (is_ordinary or misses > len(wrong) // 5):
                    break
            else:
                return hint
    return ""


def _explains(
    exercise: JudgedExercise, misread: Misreading, question: Question, verdict: Verdict
) -> bool:
    arguments = {
        name: fresh_copy(value) if isinstance(value, np.ndarray) or is_tensor(value) else value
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
    numbers = [n for n, v in arguments.items() if as_array(v).dtype.kind in "biuf"]
    numbers.sort(key=lambda name: np.ndim(arguments[name]))
    for name, parameter in parameters.items():
        if parameter.default is not parameter.empty:
            yield _ignored(name, "its default", lambda a, fixed=parameter.default: fixed)
    for name in numbers:
        yield _ignored(name, "0", lambda a: a * 0)
        yield _ignored(name, "1", lambda a: a * 0 + 1)
    for a, b in combinations(numbers, 2):
        hint = f"Your results would be right if `{a}` and `{b}` were swapped."
        yield hint, lambda given, a=a, b=b: {a: given[b], b: given[a]}  # type: ignore[misc]
    for name in numbers:
        is_array = np.ndim(arguments[name]) > 0
        for text in _RESCALED + (_REARRANGED if is_array else _COUNTED):
            yield _rescaled(name, text)


def _ignored(name: str, words: str, fixed: Callable[..., Any]) -> tuple[str, Misreading]:
    hint = f"`{name}` has no effect on your results. Your code behaves as if it were {words}."
    return hint, lambda given: {name: fixed(given[name])}


def _rescaled(name: str, text: str) -> tuple[str, Misreading]:
    def misread(given: dict[str, Any]) -> dict[str, Any]:
        rows = next((len(value) for value in given.values() if np.ndim(value)), 1)
        new = eval(text.format("a"), {"a": given[name], "N": rows, "np": np, "sqrt": np.sqrt})
        # LAPACK prints warnings about such numbers, where no Python code can catch them.
        if count_not_finite(as_data(new)) > count_not_finite(as_data(given[name])):
            raise FloatingPointError(f"{text.format(name)} is not finite")
        is_unfit = text == "{}.T" and new.shape != given[name].shape
        return {name: given[name] if is_unfit else new}

    rows = ", where `N` is the number of rows" if "N" in text else ""
    hint = f"Your code behaves as if `{name}` were `{text.format(name)}`{rows}."
    return hint, misread


def hint_with_constants(answer_key: AnswerKey, verdicts: Verdicts, code: str) -> str:
    """Try each family of mistakes with the numbers that the student wrote, such as their `eps`."""
    numbers = list(dict.fromkeys(map(float, _NUMBER.findall(code))))
    known = []
    with suppress(OutOfTime), time_limit(SECONDS):
        for mistake in answer_key.exercise.mistakes:
            for variant in _other_variants(mistake, numbers)[:MOST_CONSTANTS]:
                found = answer_key.try_trusted(partial(mistake.function, **variant))
                known.append((mistake.hint, answer_key.sketches(found)))
    return resembled(answer_key.seen(verdicts), known) if known else ""


def _other_variants(mistake: Mistake, numbers: list[float]) -> list[dict[str, float]]:
    declared = [pair for variant in mistake.variants for pair in variant.items()]
    sizes = [value for _, value in declared if type(value) in (int, float) and value > 0]
    if not declared or len(sizes) < len(declared) or len({name for name, _ in declared}) > 1:
        return []
    is_whole, reach = all(type(size) is int for size in sizes), 1e4 if max(sizes) < 1e-2 else 4
    near = [
        n for n in numbers if min(sizes) / reach <= n <= max(sizes) * reach and n not in (0.5, 1, 2)
    ]
    return [{declared[0][0]: int(n) if is_whole else n} for n in near if n not in sizes]
