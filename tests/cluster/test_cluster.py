"""A real Dask scheduler and workers on loopback, with no folder in common with the course."""

import shutil
import socket
import time
from contextlib import ExitStack

import psutil
import pytest

from support.cluster import Cluster
from support.commands import wait_until
from support.course import RIGHT, SUMMED
from support.serving import serving

distributed = pytest.importorskip("distributed")
SLOW = "import time\ntime.sleep(0.1)\n"


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path / "cluster", stack)


def findings(course):
    rows = course.query(
        """SELECT student_id, findings, notebooks FROM mlcourse_attempt_result
        JOIN submitted_assignment ON id = submission_id"""
    )
    return course.marks(), sorted(rows)


@pytest.mark.exhaustive
def test_one_job_two_jobs_and_a_cluster_that_loses_a_worker_agree(course, cluster, tmp_path):
    for number in range(30):
        first = [RIGHT["mean_square"], SUMMED, "mean_square = max"][number % 3]
        course.submit(f"synthetic-{number}", course.answered(RIGHT | {"mean_square": SLOW + first}))
    reads = f"exec(open('{course.root}/solutions/tiny.py').read())"
    course.submit("reads-solutions", course.answered({"mean_square": reads}))
    course.submit("unreadable", b"")
    one, two = (course.copy_to(tmp_path / name) for name in ("one", "two"))
    one.mlcourse("grade", "--jobs", 1)
    two.mlcourse("grade", "--jobs", 2)
    workers = cluster.add_workers("first", "second")
    with course.start("mlcourse", "grade", "--scheduler", cluster.address) as process:
        while not (course.root / "autograded").exists() and process.poll() is None:
            time.sleep(0.01)
        assert all(cluster.client.processing().values()), "both workers should be busy"
        workers[0].kill()
        output, _ = process.communicate(timeout=300)
    assert process.returncode == 0, output
    assert findings(course) == findings(one) == findings(two)
    assert {sum(filter(None, marks.values())) for marks in course.marks().values()} == {0, 6, 10}
    assert sum(course.marks()["reads-solutions"].values()) == 0


def test_a_worker_refuses_other_tests_and_unconfined_work(course, cluster):
    course.submit("ann")
    for package in ("solutions", "grader_tests"):
        shutil.copytree(course.root / package, cluster.folder / "stale" / package)
    cluster.add_workers("stale")
    course.edit("grader_tests/tiny.py", "size=9", "size=10")
    grade = ("grade", "--scheduler", cluster.address)
    assert "another version of the tests" in course.mlcourse(*grade, status=1)
    assert "always confine" in course.mlcourse(*grade, "--no-sandbox", status=1)
    cluster.client.run(exec, "import sys; sys.platform = 'darwin'")
    course.edit("grader_tests/tiny.py", "size=10", "size=9")
    assert "cannot confine student code" in course.mlcourse(*grade, status=1)
    assert course.marks() == {}


def test_an_unreachable_scheduler_is_named(course, monkeypatch):
    monkeypatch.setattr("mlcourse.judging.judges.cluster.CONNECT_SECONDS", 0.5)
    course.submit("ann")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        (line,) = course.mlcourse("grade", "--scheduler", address, status=1).splitlines()
    assert f"cannot reach a Dask scheduler at {address}" in line


@pytest.mark.cold
@pytest.mark.exhaustive
def test_the_class_server_judges_on_the_cluster(cluster, with_class, tmp_path):
    cluster.add_workers("one")
    with serving(with_class.copy_to(tmp_path / "course"), "--scheduler", cluster.address) as served:
        student = served.student()
        wrong = RIGHT | {"mean_square": SUMMED}
        assert [student.attempt(answers)["score"] for answers in (wrong, RIGHT)] == [6, 10]
        full = {student.id: {"test_mean_square": 4, "test_running_total": 6}}
        wait_until(lambda: served.course.marks() == full, "the final grade")
        assert psutil.Process(served.process.pid).children() == []
