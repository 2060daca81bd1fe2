"""Questions under public seeds, which checks and feedback may show."""

from collections.abc import Iterable
from functools import lru_cache

from mlcourse.exercises.compared import set_questions
from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.trials import Question

PUBLIC_SEEDS = (-1, -2, -3)


@lru_cache(maxsize=512)
def public_questions(exercise: JudgedExercise, case: int, seed: int) -> list[Question]:
    return set_questions(exercise, exercise.cases[case], seed)


@lru_cache(maxsize=512)
def public_key(exercise: JudgedExercise, seed: int = PUBLIC_SEEDS[0]) -> AnswerKey:
    cases = [public_questions(exercise, case, seed) for case in range(len(exercise.cases))]
    return AnswerKey(exercise, seed, cases)


def candidates(exercise: JudgedExercise, failed: Iterable[Question]) -> list[Question]:
    """Public versions of the cases that these questions belong to, smallest first."""
    names = {question.case.name for question in failed if exercise.may_show(question)}
    found = [
        question
        for seed in PUBLIC_SEEDS
        for index, case in enumerate(exercise.cases)
        if case.name in names and (seed == PUBLIC_SEEDS[0] or not case.stated)
        for question in public_questions(exercise, index, seed)
    ]
    # One or two numbers seldom show a pattern, so up to 14 count as equally small.
    return sorted(found, key=lambda question: max(question.size, 14))
