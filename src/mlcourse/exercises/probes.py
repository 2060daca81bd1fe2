"""A declared property of every right answer, whose lack shows a wrong idea however it is coded."""

from functools import lru_cache

import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import Case, Function, label_of, quietly
from mlcourse.exercises.compared import ComparedExercise, drawn_questions
from mlcourse.exercises.places import explained
from mlcourse.exercises.scripts import Played, script_trials
from mlcourse.exercises.shown import PUBLIC_SEEDS
from mlcourse.exercises.trials import Ask, Question
from mlcourse.notebook_kit.calling.calls import Outcome


def probe_of(script: Function) -> Case:
    """A probe is a case that is worth nothing, and its label is the hint."""
    return Case(script.__name__, label_of(script), 0, script_trials(script, any_shape=False))


def lacks(outcome: Outcome) -> bool:
    """Whether the script ran to its end and found that the property does not hold."""
    is_whole = isinstance(outcome, Played) and not (outcome.error or outcome.problem)
    return is_whole and not outcome.value


@lru_cache(maxsize=1024)
def probe_questions(exercise: ComparedExercise, number: int, seed: int) -> list[Question]:
    probe = exercise.probes[number]
    with explained(probe.place), quietly():
        questions = drawn_questions(exercise, probe, seed)
        if not all(isinstance(q.expected, bool | np.bool_) for q in questions):
            raise CourseError(f"the probe {probe.name} must return True or False")
        if any(lacks(question.of_reference) for question in questions):
            raise CourseError(f"the reference itself fails the probe {probe.name}")
    return questions


def failed_probe(exercise: ComparedExercise, ask: Ask) -> Case | None:
    """The first that the answer fails, on public inputs."""
    for number, probe in enumerate(exercise.probes):
        questions = [
            q for seed in PUBLIC_SEEDS[:2] for q in probe_questions(exercise, number, seed)
        ]
        if any(map(lacks, outcomes := ask(questions))):
            return probe
        if not outcomes:
            break  # The answer was stopped.
    return None
