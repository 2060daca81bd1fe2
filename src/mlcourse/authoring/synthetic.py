"""Synthetic students, whose answers are the declared right forms and mistakes."""

import json
import random
import re
from collections.abc import Sequence
from pathlib import Path

from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.course.naming import SUMMARY
from mlcourse.course.notebooks import Notebook, grade_id, role
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.judging.filled_in import filled_in
from mlcourse.notebook_kit.versions import record_line

# Of the exercises that a student does not get right, the share that is left blank.
BLANK_SHARE = 0.25
TRAPEZOID = "np.trapezoid(", "np.trapz("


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


def written_answers(source: Notebook, skill: float, rng: random.Random) -> dict[str, str]:
    """Each has about this share of the sentences of the `source`'s model answer."""
    answers = {}
    for cell in source["cells"]:
        if role(cell) == "manual" and cell["cell_type"] == "markdown" and skill:
            lines = (line for line in cell["source"].splitlines() if " SOLUTION" not in line)
            first, *others = re.split(r"(?<=\.) +(?=[A-Z])", " ".join(lines))
            kept = [sentence for sentence in others if rng.random() < skill]
            answers[grade_id(cell)] = " ".join([first, *kept]).strip()
    return answers


def colab_answers(exercises: Sequence[JudgedExercise]) -> dict[str, str]:
    """Right ones, which use names that only Colab's libraries still have wherever they can."""
    answers = {}
    for exercise in exercises:
        forms = [exercise.as_answer(form) for form in (exercise.reference, *exercise.right_forms)]
        older = [form.replace(*TRAPEZOID) for form in forms if TRAPEZOID[0] in form]
        answers[exercise.name] = (older or forms)[0]
    return answers


def hand_in(
    path: Path, template: Notebook, answers: dict[str, str], libraries: LibrarySet | None = None
) -> None:
    """As if its checks had run on these libraries, or else on the grader's own."""
    notebook = filled_in(template, answers)
    line = record_line((libraries or LibrarySet()).versions)
    for cell in notebook["cells"]:
        if grade_id(cell) == SUMMARY:
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": f"{line}\n"}]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1))
