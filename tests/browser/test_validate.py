"""`nbgrader validate` on a notebook as students get it, in a folder with no course."""

import pytest

from mlcourse.exercises.loading import load_exercises
from mlcourse.exercises.sources import as_answer
from support.course import REPOSITORY, TINY, CourseFolder
from support.notebooks import find, load, save

LESSON = pytest.param("06-logistic-regression", marks=pytest.mark.exhaustive)


@pytest.mark.parametrize("assignment", [TINY, LESSON])
@pytest.mark.parametrize("filled", [False, True], ids=["blank", "filled"])
def test_released_notebook(released_course, tmp_path, assignment, filled):
    course = released_course if assignment == TINY else CourseFolder(REPOSITORY)
    exercises = load_exercises(course.root, assignment)
    book = load(course.released(assignment))
    for exercise in exercises if filled else ():
        find(book, exercise.name)["source"] = as_answer(exercise.reference, exercise.name)
    path = save(tmp_path / "work" / "mine.ipynb", book)
    output = CourseFolder(path.parent).nbgrader(
        "validate", path.name, "--Execute.timeout=600", env={"IPYTHONDIR": str(tmp_path)}
    )
    if filled:
        assert "Success! Your notebook passes all the tests." in output
    else:
        assert f"VALIDATION FAILED ON {len(exercises)} CELL(S)" in output
        assert output.count("Not written yet") == len(exercises)
