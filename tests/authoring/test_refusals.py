"""What cannot get a true grade is refused with its cause, and with a way on."""

from contextlib import closing

import pytest

from mlcourse.actions.grading import judge_setup
from mlcourse.authoring.release import release
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.judging.judges.local import LocalJudges
from support.course import PLAIN, TINY
from support.notebooks import cell, load, notebook, save
from support.ordinary import answer, check, given, hand_in

ANSWER = answer("n", "n = 2")
READS = check("n", "assert n == int(open('made').read())")


@pytest.fixture(scope="module")
def workshop(released_course, tmp_path_factory):
    """One course and one judge for all the assignments that are only tried."""
    folder = released_course.copy_to(tmp_path_factory.mktemp("refusals") / "course")
    folder.configure("c.Grader.partial_reference = ['meant', 'meant-but-barred']")
    course = Course.open(folder.root)
    with closing(LocalJudges(judge_setup(course, True), 1)) as judges:

        def try_release(name, *cells, **metadata):
            book = notebook(*cells)
            save(folder.root / "source" / name / "a.ipynb", {**book, **metadata})
            return release(course, None, name, judges)

        yield try_release


POOL = "import multiprocessing\nwith multiprocessing.Pool(1) as p:\n    m = p.apply(abs, [-2])"
SCHEME = "=== BEGIN MARK SCHEME ===\n![a](attachment:a.png)\n=== END MARK SCHEME ==="
UNCONFINED = "no shell, other processes.*c.Grader.sandbox = False"
REFUSED = {
    "echo": ([given("n", "!echo 2 > made"), ANSWER, READS], UNCONFINED),
    "bash": ([given("n", "%%bash\necho 2 > made"), ANSWER, READS], UNCONFINED),
    "pool": ([ANSWER, check("n", f"{POOL}\nassert m == n")], UNCONFINED),
    "meant-but-barred": ([given("n", "!echo 2 > made"), answer("n", "pass"), READS], UNCONFINED),
    "preloaded": (
        [ANSWER, check("n", "import sys\nassert 'numpy' not in sys.modules")],
        "passes in a plain kernel.*c.Grader.preload",
    ),
    "lacks": (
        [given("n", "import not_installed\nm = 2"), ANSWER, check("n", "assert n == m")],
        "No module named 'not_installed'.*c.Grader.partial_reference",
    ),
    "scheme": (
        [cell(SCHEME, "task", "plot", 1, kind="markdown")],
        "attachment in a marking scheme.*check_attachment_leakage",
    ),
    "hw+3": ([ANSWER], r"the `\+` in 'hw\+3'; rename"),
    "hw [2]": ([ANSWER], r"the `\[` in 'hw \[2\]'; rename"),
    "03-tiny": ([cell("import numpy as np", "locked", "setup")], "grader_tests/tiny_03.py"),
}
SLOW = ("echo", "pool", "meant-but-barred", "preloaded")


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.exhaustive] * (n in SLOW)) for n in REFUSED]
)
def test_the_cause_is_named(workshop, name):
    cells, cause = REFUSED[name]
    with pytest.raises(CourseError, match=cause):
        workshop(name, *cells)


def test_a_reference_may_be_partial_on_purpose(workshop):
    outcome = workshop("meant", ANSWER, check("n", "assert n == 2"), check("m", "assert n > 2", 3))
    assert outcome.points == 2
    assert "the reference scores 0 of 3 in test_m_" in outcome.warnings[0]


def test_a_shell_command_that_no_test_needs_is_only_mentioned(workshop):
    outcome = workshop("looks", given("n", "!ls"), ANSWER, check("n", "assert n == 2"))
    assert (outcome.points, len(outcome.warnings)) == (2, 1)


def test_an_ordinary_assignment_does_not_take_a_namesakes_exercises(workshop):
    assert workshop("02-tiny", ANSWER, check("n", "assert n == 2")).points == 2


def test_what_nbgrader_released_unproved_is_not_graded_until_it_can_be(course):
    save(
        course.root / "source/shell/a.ipynb", notebook(given("n", "!echo 2 > made"), ANSWER, READS)
    )
    course.nbgrader("generate_assignment", "shell")
    hand_in(course.root, "shell", "ann", {"n": "n = 1 + 1"})
    assert "c.Grader.sandbox = False" in course.mlcourse("grade", status=1)
    assert course.marks("shell") == {}
    course.configure("c.Grader.sandbox = False")
    course.mlcourse("grade")
    assert course.marks("shell") == {"ann": {"test_n_": 2}}
    assert (course.root / "autograded/ann/shell/made").read_text() == "2\n"


def test_a_file_taken_out_of_the_release_does_not_reach_the_exchange_unasked(course):
    (course.root / "release" / PLAIN / "factor.txt").unlink()
    course.nbgrader("release_assignment", PLAIN)
    assert "factor.txt. If that is secret" in course.mlcourse("release", PLAIN)
    assert [path.name for path in course.root.glob("exchange/*/outbound/*/*")] == ["plain.ipynb"]


def test_namesakes_have_modules_of_their_own_and_an_unknown_type_is_refused(course):
    book = load(course.root / "source" / TINY / "tiny.ipynb")
    save(course.root / "source/02-tiny/tiny.ipynb", book | {"cells": book["cells"][:2]})
    (course.root / "grader_tests/tiny_02.py").write_text('''
from mlcourse.exercises import Exercise

def table(x):
    """A table."""
    import numpy
    return numpy.ma.masked_less(x, 0)

exercise = Exercise(table)
exercise.example("one", "table([1.0])")

@exercise.case(points=3)
def numbers(rng):
    """Numbers."""
    return rng.normal(size=3)
''')
    assert "an object of type MaskedArray" in course.mlcourse("release", "02-tiny", status=1)
    course.edit("grader_tests/tiny_02.py", "x, 0)", "x, 0).filled(0)")
    output = course.mlcourse("release", TINY, "02-tiny")
    assert f"{TINY}: the reference scores 10 " in output
    assert "02-tiny: the reference scores 3 " in output
