"""`init --only` and `new`: a part of our course, and an assignment of the instructor's own."""

import shutil

import pytest

from mlcourse.authoring.scaffold import make_course
from mlcourse.course.naming import module_of
from mlcourse.exercises.loading import load_exercises, load_values
from support.course import REPOSITORY, CourseFolder, read_csv

ASSIGNMENTS = sorted(path.name for path in (REPOSITORY / "source").glob("[0-9]*"))


def names(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("_"))


def contents(course):
    paths = [path for path in course.root.rglob("*") if ".mlcourse" not in path.parts]
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def empty(tmp_path):
    """A course with no assignment, no solutions/ and no grader_tests/."""
    (root := tmp_path / "course").mkdir()
    shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    course = CourseFolder(root)
    course.configure('c.Grader.preload = ["numpy"]')
    return course


def test_init_takes_only_the_assignments_named(tmp_path):
    first, second, third = ASSIGNMENTS[:3]
    here = CourseFolder(tmp_path)
    refusal = here.mlcourse("init", "part", "--only", first, "least-squares", status=1)
    assert f"did you mean {second}?" in refusal
    assert not (root := tmp_path / "part").exists()
    here.mlcourse("init", "part", "--only", first, second, "--only", third, first)
    modules = ["gradient_descent", "learning_problem", "least_squares"]
    assert names(root / "source") == names(root / "release") == [first, second, third]
    assert names(root / "grader_tests") == [*modules, "stated_values.csv"]
    assert names(root / "solutions") == ["given.py", *(f"{module}.py" for module in modules)]
    assert "28 of 28 stated values" in CourseFolder(root).mlcourse("values")


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_assignment_loads_alone_with_its_own_stated_values(name, tmp_path):
    make_course(tmp_path, [name])
    cases = [case for exercise in load_exercises(tmp_path, name) for case in exercise.cases]
    computed = {key for case in cases for key in case.stated}
    computed |= {value.id for value in load_values(tmp_path, name)}
    assert cases
    assert {row["id"] for row in read_csv(tmp_path / "grader_tests/stated_values.csv")} == computed


def test_a_new_assignment_works_as_it_stands(empty):
    output = empty.mlcourse("new", "HW 3")
    assert "grader_tests/hw_3/mean_absolute_error.py" in output
    assert "mlcourse release 'HW 3'" in output
    assert "the reference scores 10 and the blank 0" in empty.mlcourse("release")
    assert ": 0 failed" in empty.mlcourse("audit", "--quick", "--jobs", "1")
    assert "0 of 0" in empty.mlcourse("values")


def test_each_new_assignment_gets_a_module_of_its_own(empty):
    modules = {"01-quiz": "quiz", "02-quiz": "quiz_02", "quiz": "quiz_", "2027": "_2027"}
    modules |= {"class": "class_", "given": "given_", "data": "data_", "Régression": "régression"}
    modules |= {"lab-1-regression": "lab_1_regression"}
    for name in modules:
        empty.mlcourse("new", name)
    for name, module in modules.items():
        assert module_of(empty.root, name) == module
        (exercise,) = load_exercises(empty.root, name)
        assert exercise.reference.__module__.endswith(f".solutions.{module}")


def test_a_name_that_cannot_work_is_refused_and_nothing_is_written(empty):
    empty.mlcourse("new", "lab-1")
    before = contents(empty)
    for name in (
        "lab-1",
        "Lab 1",
        "../up",
        "source/a",
        "c++",
        "hw[1]",
        ".hidden",
        "",
        "a\nb",
        "x²",
    ):
        assert len(empty.mlcourse("new", name, status=1).splitlines()) == 1
    assert contents(empty) == before
