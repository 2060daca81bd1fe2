"""Synthetic students, whose answers are the declared right forms and mistakes."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

from mlcourse.exercises.judged import JudgedExercise
from mlcourse.judging.filled_in import filled_in
from mlcourse.notebooks import Notebook

# Of the exercises that a student does not get right, the share that is left blank.
BLANK_SHARE = 0.25


def synthetic_answers(
    exercises: Sequence[JudgedExercise], skill: float, rng: random.Random
) -> dict[str, str]:
    """Each is right with probability `skill`. A skill of zero leaves everything blank."""
    answers = {}
    for exercise in exercises if skill else ():
        if rng.random() < skill:
            form = rng.choice([exercise.reference, *exercise.right_forms])
            answers[exercise.name] = exercise.as_answer(form)
        elif exercise.mistakes and rng.random() > BLANK_SHARE:
            mistake = rng.choice(exercise.mistakes)
            answers[exercise.name] = exercise.as_answer(
                mistake.function, rng.choice(mistake.variants)
            )
    return answers


def hand_in(path: Path, template: Notebook, answers: dict[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(filled_in(template, answers), indent=1))
