"""A failing example for feedback. Its inputs come from public seeds."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcourse.exercises.answer_key import set_questions
from mlcourse.exercises.trials import Question, Verdict
from mlcourse.faults import FailingExample, Fault, Unusable
from mlcourse.values import conform, difference, show, within

if TYPE_CHECKING:
    from mlcourse.exercises.judged import JudgedExercise

PUBLIC_SEEDS = (-1, -2, -3)


def example_of(verdict: Verdict, inputs: Iterable[str], got: Any, expected: Any) -> FailingExample:
    outcome, fault = verdict.outcome, verdict.fault
    digits = 6 if show(got, 0, 6) != show(expected, 0, 6) or fault == Fault.CHANGED else 15
    error = f"{outcome.error}: {outcome.message}"[:600]
    return FailingExample(
        fault=str(fault),
        problem=verdict.detail[:300],
        inputs="\n".join(inputs),
        got=error if outcome.error else show(got, 0, digits),
        expected=show(expected, 0, digits),
    )


@lru_cache(maxsize=512)
def _public_questions(exercise: JudgedExercise, case: int, seed: int) -> list[Question]:
    return set_questions(exercise, exercise.cases[case], seed)


def candidates(exercise: JudgedExercise, failed: Iterable[Question]) -> list[Question]:
    """Public versions of the cases that these questions belong to, smallest first."""
    names = {question.case.name for question in failed if exercise.may_show(question)}
    found = [
        question
        for seed in PUBLIC_SEEDS
        for index, case in enumerate(exercise.cases)
        if case.name in names and (seed == PUBLIC_SEEDS[0] or not case.stated)
        for question in _public_questions(exercise, index, seed)
    ]
    # One or two numbers seldom show a pattern, so up to six count as equally small.
    return sorted(found, key=lambda question: max(question.size, 6))


def assignment_of(name: str, value: Any) -> str:
    return f"{name} = {show(value, len(name) + 3)}"


def show_call(exercise: JudgedExercise, question: Question, verdict: Verdict) -> FailingExample:
    bound = inspect.signature(exercise.reference).bind(
        *question.trial.args, **question.trial.kwargs
    )
    inputs = [assignment_of(name, value) for name, value in bound.arguments.items()]
    return show_results(exercise, verdict, inputs, verdict.got, question.expected)


def show_results(
    exercise: JudgedExercise, verdict: Verdict, inputs: Iterable[str], got: Any, expected: Any
) -> FailingExample:
    index = first_wrong_entry(exercise, got, expected)
    if index and np.size(expected) > 4:
        place = ", ".join(map(str, index))
        detail = f"at [{place}] yours is {got[index]:.12g}, not {expected[index]:.12g}"
        verdict = replace(verdict, detail=detail)
    elif verdict.fault in (Fault.VALUE, Fault.NAN) and not exercise.accepts:
        # A script's step may not have been conformed yet.
        with suppress(Unusable):
            detail = difference(conform(got, expected), expected, exercise.rtol, exercise.atol)
            verdict = replace(verdict, detail=detail or verdict.detail)
    return example_of(verdict, inputs, got, expected)


def first_wrong_entry(exercise: JudgedExercise, got: Any, expected: Any) -> tuple[int, ...]:
    arrays = isinstance(got, np.ndarray) and isinstance(expected, np.ndarray)
    if exercise.accepts or not arrays or got.shape != expected.shape:
        return ()
    wrong = np.argwhere(~within(got, expected, exercise.rtol, exercise.atol))
    return tuple(map(int, wrong[0])) if len(wrong) else ()
