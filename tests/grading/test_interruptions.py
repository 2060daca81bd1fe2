"""Kills, Ctrl-C, a full disk and two runs at once leave each submission old or new."""

import random
import resource
import signal
import time

import psutil
import pytest

from support.course import RIGHT, SUMMED, TINY, CourseFolder

STUDENTS = [f"synthetic-{number:02}" for number in range(24)]
OLD = {"test_mean_square": 0, "test_running_total": 0}
KILLS = [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 20))]
# Spreads the run over several commits, so that a kill can fall between them.
SLOW = "import time\ntime.sleep(0.06)\n"


def state(course):
    """Everything in the gradebook and autograded/, but for nbgrader's random row ids."""
    assert course.query("PRAGMA integrity_check") == [("ok",)]
    tables = ("student", "submitted_assignment", "submitted_notebook", "grade", "comment")
    sizes = [course.query(f"SELECT count(*) FROM {table}") for table in tables]
    records = course.query(
        """SELECT student_id, work, tests, seed, notebooks, review, findings
        FROM mlcourse_attempt_result JOIN submitted_assignment ON id = submission_id ORDER BY 1"""
    )
    by_hand = course.query("SELECT manual_score FROM grade WHERE manual_score IS NOT NULL")
    folder = course.root / "autograded"
    files = {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return course.marks(), sizes, records, by_hand, files


@pytest.fixture(scope="module")
def resubmitted(made_once, released_course):
    """Half of the class was graded on wrong work. Now all have handed in something new."""

    def make(folder):
        course = released_course.copy_to(folder / "before")
        for student in STUDENTS[::2]:
            course.submit(student, course.answered({"mean_square": SUMMED}))
        course.mlcourse("grade")
        course.mark_by_hand(STUDENTS[0], "test_mean_square", manual_score=1.5)
        for number, student in enumerate(STUDENTS):
            first = SUMMED if number % 3 else RIGHT["mean_square"]
            course.submit(student, course.answered(RIGHT | {"mean_square": SLOW + first}))
        course.copy_to(folder / "unbroken").mlcourse("grade", "--jobs", 1)

    return made_once("interrupted", make)


@pytest.fixture
def course(resubmitted, tmp_path):
    return CourseFolder(resubmitted / "before").copy_to(tmp_path / "course")


@pytest.fixture
def unbroken(resubmitted):
    return state(CourseFolder(resubmitted / "unbroken"))


def assert_each_is_old_or_new(course, unbroken):
    marks, _, records, by_hand, files = state(course)
    assert by_hand == [(1.5,)]
    assert set(STUDENTS[::2]) <= set(marks)
    for record in records:
        student = record[0]
        assert marks[student] == (unbroken[0][student] if record in unbroken[2] else OLD)
    assert all(text.endswith(b"}") for path, text in files.items() if path.name == "tiny.ipynb")


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.005)


def has_descendants(process, generations):
    """The judge is the first generation, its zygote the second and student code the third."""
    return len(psutil.Process(process.pid).children(recursive=True)) >= generations


@pytest.mark.parametrize("seed", KILLS)
def test_a_kill_at_a_random_moment_then_a_rerun_equals_an_unbroken_run(course, unbroken, seed):
    rng = random.Random(seed)
    folder = course.root / "autograded" / rng.choice(STUDENTS[1::2]) / TINY
    with course.start("mlcourse", "grade", "--jobs", 1) as process:
        if seed % 2:
            # The folder appears while its student's marks are being written.
            wait_until(folder.exists, process)
            time.sleep(rng.uniform(0, 0.03))
        else:
            wait_until(lambda: has_descendants(process, 3 if seed % 4 else 1), process)
            time.sleep(rng.uniform(0, 1.2))
        started = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert_each_is_old_or_new(course, unbroken)
    course.mlcourse("grade", "--jobs", 1)
    assert state(course) == unbroken
    assert not [one for one in started if one.is_running() and one.status() != "zombie"]


def test_ctrl_c_says_what_to_do(course, unbroken):
    def as_in_a_terminal():
        """A shell's background job, as these tests may be, ignores the signal."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with course.start("mlcourse", "grade", "--jobs", 1, preexec_fn=as_in_a_terminal) as process:
        wait_until((course.root / "autograded" / STUDENTS[1]).exists, process)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate()
    assert (process.returncode, "Traceback" in output) == (130, False)
    assert "run the command again" in output
    assert_each_is_old_or_new(course, unbroken)
    course.mlcourse("grade", "--jobs", 1)
    assert state(course) == unbroken


@pytest.mark.parametrize("full", ["notebook", "gradebook"])
def test_a_write_that_finds_no_room_loses_nothing(course, unbroken, full):
    """A limit on file size fails a write as a full disk does, and fills nothing."""
    size = 6000 if full == "notebook" else (course.root / "gradebook.db").stat().st_size

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    output = course.mlcourse("grade", status=1, preexec_fn=limit)
    assert len(output.splitlines()) == 1
    assert full in output.replace(".ipynb", " notebook")
    assert_each_is_old_or_new(course, unbroken)
    course.mlcourse("grade", "--jobs", 1)
    assert state(course) == unbroken


def test_two_runs_at_once_grade_each_submission_once(course, unbroken):
    with course.start("mlcourse", "grade") as one, course.start("mlcourse", "grade") as two:
        outputs = [process.communicate()[0] for process in (one, two)]
    assert (one.returncode, two.returncode) == (0, 0)
    assert sorted(int(output.splitlines()[-1].split()[1]) for output in outputs) == [0, 24]
    assert state(course) == unbroken
