"""Which declared exercises belong to an assignment, and whether they can be judged."""

from contextlib import suppress

import numpy as np

from mlcourse.course import Course
from mlcourse.errors import CourseError
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.answer_key import quietly
from mlcourse.naming import DECLARED_TEST, declares, module_of, numbered_module_name
from mlcourse.notebooks import read_notebook, role
from mlcourse.values import as_data, unknown_type


def declared_exercises(course: Course, name: str) -> list[BaseExercise]:
    """Names such as `01-quiz` and `02-quiz` lead to one module, which may be for only one."""
    module = module_of(course.root, name)
    sharing = [other for other in course.assignments() if module_of(course.root, other) == module]
    if len(sharing) < 2 or not declares(course.root, name):
        return load_exercises(course.root, name)
    paths = course.path("source", name).glob("*.ipynb")
    cells = [cell for path in paths for cell in read_notebook(path)["cells"]]
    if any(f'{DECLARED_TEST}"{name}"' in cell["source"] for cell in cells):
        return load_exercises(course.root, name)
    has_questions = any(role(cell) not in ("", "locked") for cell in cells)
    if has_questions and not any(DECLARED_TEST in cell["source"] for cell in cells):
        return []
    raise CourseError(
        f"{' and '.join(sharing)} would share grader_tests/{module}.py; "
        f"declare the exercises of {name} in grader_tests/{numbered_module_name(name)}.py"
    )


def require_comparable(exercise: BaseExercise) -> None:
    for case in exercise.cases if exercise.kind == "function" else ():
        # What else may go wrong here is reported by the proof, with its place.
        kinds = []
        with suppress(Exception), quietly():
            for trial in case.draw(np.random.default_rng(0)):
                result = exercise.reference(*trial.args, **trial.kwargs)
                kinds.append(unknown_type(as_data(result)))
        for kind in filter(None, kinds):
            raise CourseError(
                f"{exercise.name} returns an object of type {kind}, which cannot be compared. "
                "Return numbers, text or arrays, alone or in tuples, lists or dicts"
            )
