"""`init --only` and `new`: a part of our course, and an assignment of the instructor's own."""

import shutil

import pytest

from mlcourse.authoring.scaffold import make_course
from mlcourse.authoring.starters import STARTERS
from mlcourse.course.naming import module_of
from mlcourse.course.notebooks import grade_id
from mlcourse.exercises.loading import load_exercises, load_values
from support.course import PLAIN, REPOSITORY, TINY, CourseFolder, read_csv
from support.notebooks import load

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


def test_every_kind_can_be_added_and_the_audit_only_advises(empty):
    empty.mlcourse("new", "nets", "--kind", "written")
    empty.mlcourse("release")
    kinds = [kind for kind in STARTERS if kind != "written"]
    for kind in kinds:
        empty.mlcourse("new", "nets", "--kind", kind, "--exercise", f"my_{kind}")
    assert f"the reference scores {10 * len(STARTERS)}" in empty.mlcourse("release")
    ids = [grade_id(cell) for cell in load(empty.released("nets"))["cells"]]
    expected = [name for kind in kinds for name in ("", f"my_{kind}", f"test_my_{kind}")]
    assert ids[-len(expected) - 2 :] == ["why_a_test_set", *expected, "check_summary"]
    output = empty.mlcourse("audit", "--seeds", 1, "--jobs", 1)
    assert ": 0 failed" in output and "the tests are fair, in my_class" in output


@pytest.mark.exhaustive
@pytest.mark.parametrize("kind", STARTERS)
def test_an_assignment_starts_with_any_kind(empty, kind):
    empty.mlcourse("new", "one", "--kind", kind)
    empty.mlcourse("release")
    assert ": 0 failed" in empty.mlcourse("audit", "--quick", "--jobs", 1)
    if kind == "class":
        assert "FAIL: MeanRemover: it has" in empty.mlcourse("audit", "--strict", status=1)


@pytest.mark.parametrize(("name", "had"), [(TINY, 2), (PLAIN, 0)])
def test_an_exercise_joins_one_module_of_tests_or_ordinary_cells(course, name, had):
    solutions = course.root / "solutions" / "tiny.py"
    solutions.write_bytes(b"\xef\xbb\xbf" + solutions.read_bytes().replace(b"\n", b"\r\n"))
    course.mlcourse("new", name, "--kind", "choice", "--exercise", "trend")
    course.mlcourse("release", name)
    assert [one.name for one in load_exercises(course.root, name)][had:] == ["trend"]


def test_an_exercises_name_that_cannot_work_is_refused_and_nothing_is_written(empty):
    empty.mlcourse("new", "nets")
    before = contents(empty)
    for name in ("mean_absolute_error", "np", "signed", "setup", "test_a", "../a", "for", "é", ""):
        for assignment in ("nets", "other") if name != "mean_absolute_error" else ("nets",):
            refusal = empty.mlcourse("new", assignment, "--exercise", name, status=1)
            assert len(refusal.splitlines()) == 1
    assert contents(empty) == before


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
