"""The course's own code opens the files beside the notebook, by every route that runs it."""

import shutil
from contextlib import ExitStack, chdir
from pathlib import Path

import numpy as np
import psutil
import pytest

from mlcourse.authoring.values import compare_values
from mlcourse.course.folder import Course
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.exercise_digests import declaration_digests
from mlcourse.judging.in_kernel import grade_in_kernel
from support.cluster import Cluster
from support.course import CourseFolder
from support.gradescope import Autograder
from support.kinds import findings
from support.notebooks import load
from support.one_assignment import open_to_a_class, write_course
from support.serving import serving
from support.toolkit import Checking

GAUGES = "01-gauges"
SETUP = 'import numpy as np\noffsets = np.loadtxt("offsets.txt")'
FILES = {"offsets.txt": b"0.5 -1 4", "data/gains.txt": b"2 3 5", "usual.txt": b"7 8 9"}
READING = 'def corrected(x):\n    return offsets + np.loadtxt("data/gains.txt") * x'
COPIED = "def corrected(x):\n    return offsets + x * [2, 3, 5]"
DIVIDED = "def corrected(x):\n    return offsets + x / [2, 3, 5]"


def unreleased(root):
    return write_course(root, "course_with_files", GAUGES, SETUP, FILES)


@pytest.fixture
def gauges(made_once, tmp_path):
    released = made_once("gauges", lambda root: unreleased(root).mlcourse("release"))
    return CourseFolder(released).copy_to(tmp_path / "course")


def hand_in(course, **answers):
    for student, answer in answers.items():
        course.submit(student, course.answered({"corrected": answer}, GAUGES), GAUGES)


def test_a_module_reads_each_version_of_a_file_and_leaves_the_working_folder(tmp_path):
    root, before = unreleased(tmp_path / "course").root, Path.cwd()
    (in_source,) = load_exercises(root, GAUGES)
    (given,) = load_exercises(root, GAUGES, FILES | {"offsets.txt": b"1 1 1"})
    assert in_source.reference.__globals__["offsets"].tolist() == [0.5, -1, 4]
    assert given.reference.__globals__["offsets"].tolist() == [1, 1, 1]
    assert Path.cwd() == before


def test_a_declared_answer_takes_along_the_lines_that_read_its_data(tmp_path):
    root = unreleased(tmp_path / "course").root
    (exercise,) = load_exercises(root, GAUGES)
    with chdir(root / "source" / GAUGES):
        exec(exercise.as_answer(exercise.mistakes[1].function), names := {})
    assert names["corrected"](np.ones(3)).tolist() == [3, 0, 25]


def test_drawn_checks_depend_on_just_the_files_that_the_code_names(tmp_path):
    root = unreleased(tmp_path / "course").root
    exercises = load_exercises(root, GAUGES)

    def digest(changed):
        return declaration_digests(root, GAUGES, exercises, FILES | changed)

    assert digest({"data/gains.txt": b"1 2 3"}) != digest({}) == digest({"notes.txt": b"Read me."})


def test_stated_values_and_the_authors_kernel(tmp_path):
    course = unreleased(tmp_path / "course")
    (compared,), _ = compare_values(Course.open(course.root))
    assert (compared.computed, compared.agrees) == ("10", True)
    with chdir(course.root / "source" / GAUGES):
        exec(f"{SETUP}\n{READING}", names := {})
        assert grade_in_kernel(GAUGES, "corrected", names["corrected"]) == 4


def test_work_is_graded_with_the_released_files(gauges):
    hand_in(gauges, reading=READING, divided=DIVIDED)
    (gauges.root / "source" / GAUGES / "data/gains.txt").write_text("1 1 1")
    gauges.mlcourse("grade", GAUGES, "--jobs", 1)
    found = {student: marks["corrected"] for student, marks in findings(gauges, GAUGES).items()}
    assert (found["reading"]["score"], found["divided"]["score"]) == (4, 0)
    assert found["divided"]["hint"] == "Multiply by the gains."
    assert found["divided"]["example"]


@pytest.mark.exhaustive
def test_a_changed_file_regrades_and_draws_the_checks_again(gauges):
    hand_in(gauges, reading=READING, copied=COPIED)
    gauges.mlcourse("grade", GAUGES)
    assert gauges.scores(GAUGES) == {"reading": 4, "copied": 4}
    (gauges.root / "source" / GAUGES / "data/gains.txt").write_text("2 3 6")
    gauges.mlcourse("release", GAUGES)
    gauges.mlcourse("grade", GAUGES)
    assert gauges.scores(GAUGES) == {"reading": 4, "copied": 0}
    with chdir(gauges.root / "release" / GAUGES):
        checking = Checking(load(gauges.released(GAUGES)))
        assert not checking.check("corrected", READING).failures
        assert "Readings near" in checking.check("corrected", COPIED).failures


@pytest.mark.exhaustive
def test_the_audit_worked_solutions_and_gradescope(gauges, tmp_path):
    gauges.mlcourse("audit", GAUGES, "--quick")
    assert "raises" not in gauges.mlcourse("solutions", GAUGES)
    gauges.mlcourse("gradescope", GAUGES)
    autograder = Autograder(gauges.root / f"{GAUGES}-autograder.zip", tmp_path)
    work = gauges.answered({"corrected": READING}, GAUGES)
    shutil.rmtree(gauges.root)
    assert autograder.run(work)["score"] == 4


@pytest.mark.exhaustive
def test_dask_workers_need_no_copy_of_the_files(gauges, tmp_path):
    hand_in(gauges, reading=READING, divided=DIVIDED)
    with ExitStack() as stack:
        (cluster := Cluster(tmp_path / "cluster", stack)).add_workers("one")
        gauges.mlcourse("grade", GAUGES, "--scheduler", cluster.address)
    assert gauges.scores(GAUGES) == {"reading": 4, "divided": 0}


@pytest.mark.exhaustive
def test_the_server_judges_an_attempt_and_stays_in_its_folder(gauges):
    with serving(open_to_a_class(gauges, GAUGES)) as served:
        assert served.student().attempt({"corrected": READING}, GAUGES)["score"] == 4
        assert Path(psutil.Process(served.process.pid).cwd()) == gauges.root
