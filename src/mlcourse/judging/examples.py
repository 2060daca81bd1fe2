"""Find a small failing example for feedback. Its inputs come from public seeds."""

import inspect
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from mlcourse.exercises.base import BaseExercise
from mlcourse.judging.answer_key import AnswerKey, Question, Verdict
from mlcourse.judging.results import FailingExample
from mlcourse.values import show, within

PUBLIC_SEEDS = (-1, -2, -3)


@cache
def public_key(exercise: BaseExercise, seed: int) -> AnswerKey:
    return AnswerKey(exercise, seed)


def candidates(exercise: BaseExercise, failed: Iterable[str]) -> list[tuple[AnswerKey, Question]]:
    """Public versions of the failed cases, smallest first."""
    names = set(failed)
    answer_keys = [public_key(exercise, seed) for seed in PUBLIC_SEEDS]
    found = [
        (answer_key, question)
        for answer_key in answer_keys
        for question in answer_key.questions
        if question.case.name in names
        and (answer_key is answer_keys[0] or not question.case.stated)
    ]
    # One or two numbers seldom show a pattern, so up to six count as equally small.
    return sorted(found, key=lambda pair: max(size_of(pair[1]), 6))


def size_of(question: Question) -> int:
    arguments = [*question.trial.args, *question.trial.kwargs.values()]
    return sum(getattr(arg, "size", len(arg) if isinstance(arg, list) else 1) for arg in arguments)


def write_example(exercise: BaseExercise, question: Question, verdict: Verdict) -> FailingExample:
    trial, got, expected = question.trial, verdict.got, question.expected
    problem = verdict.detail
    index = _worst_entry(exercise, got, expected)
    if trial.shown is not None:
        point = index[0] if index else 0
        inputs = [f"{name} = {values[point]:.6g}" for name, values in trial.shown.items()]
        inputs = [f"{question.case.name}, at", *inputs]
        expected = expected[point]
        # Only a step that was evaluated has a value at each point.
        if isinstance(got, np.ndarray) and got is not verdict.outcome.value:
            got = got[point]
            if verdict.fault == "shape":
                problem = f"its shape is {np.shape(got)}, not {np.shape(expected)}"
    else:
        bound = inspect.signature(exercise.reference).bind(*trial.args, **trial.kwargs)
        inputs = [
            f"{name} = {show(value, len(name) + 3)}" for name, value in bound.arguments.items()
        ]
        if index and np.size(expected) > 4:
            place = ", ".join(map(str, index))
            problem = f"at [{place}] yours is {got[index]:.12g}, not {expected[index]:.12g}"
    outcome = verdict.outcome
    digits = 6 if show(got, 0, 6) != show(expected, 0, 6) or verdict.fault == "changed" else 15
    return FailingExample(
        fault=verdict.fault,
        problem=problem[:300],
        inputs="\n".join(inputs),
        got=f"{outcome.error}: {outcome.message}"[:600] if outcome.error else show(got, 0, digits),
        expected=show(expected, 0, digits),
    )


def _worst_entry(exercise: BaseExercise, got: Any, expected: Any) -> tuple[int, ...]:
    arrays = isinstance(got, np.ndarray) and isinstance(expected, np.ndarray)
    if exercise.accepts or not arrays or got.shape != expected.shape:
        return ()
    wrong = np.argwhere(~within(got, expected, exercise.rtol, exercise.atol))
    return tuple(map(int, wrong[0])) if len(wrong) else ()
