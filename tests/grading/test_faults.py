"""A fault of the grader's leaves a log for the instructor, and no traceback for the student."""

import re
from contextlib import ExitStack

import pytest

from support.course import RIGHT, SUMMED

# Appended to the course's tests, each breaks the judge for as long as a file exists.
BREAKS = """
import os
from mlcourse.judging import submission_run

def secret_step(*arguments, **options):
    {}

if os.path.exists({!r}):
    submission_run.align = secret_step
"""
FAULTS = {
    "raises": ("raise KeyError('hidden-detail')", "KeyError: 'hidden-detail'"),
    "dies": ("os.abort()", "by signal 6"),
}


def broken(course, tmp_path, fault):
    course = course.copy_to(tmp_path / "broken")
    with (course.root / "grader_tests" / "tiny.py").open("a") as file:
        file.write(BREAKS.format(FAULTS[fault][0], str(tmp_path / "switch")))
    return course


def log_named_in(course, message):
    return (course.root / re.search(r"\.mlcourse/logs/\S+\.log", message)[0]).read_text()


@pytest.mark.parametrize("fault", ["raises", pytest.param("dies", marks=pytest.mark.exhaustive)])
def test_a_fault_is_logged_and_the_next_run_clears_it(course, tmp_path, fault):
    course = broken(course, tmp_path, fault)
    course.submit("ann", course.answered({"mean_square": SUMMED}))
    course.mlcourse("grade")
    course.mark_by_hand("ann", "test_mean_square", manual_score=2)
    (tmp_path / "switch").touch()
    output = course.mlcourse("grade", "--force", status=1)
    reason = course.scores()["ann"]
    assert "run `mlcourse grade` again" in reason
    for message in (output, reason):
        log = log_named_in(course, message)
        assert "in secret_step" in log
        assert FAULTS[fault][1] in log
    course.mlcourse("feedback")
    shown = course.feedback("ann") + next(course.root.glob("autograded/*/*/*.ipynb")).read_text()
    assert "the grader failed" in shown
    assert not re.search("secret_step|hidden-detail|Traceback", shown + output)
    (tmp_path / "switch").unlink()
    course.submit("ann", course.answered(RIGHT | {"mean_square": SUMMED}))
    course.mlcourse("grade")
    assert course.scores() == {"ann": 8}


@pytest.mark.exhaustive
def test_a_fault_on_a_dask_worker_is_logged_in_the_course(course, tmp_path):
    pytest.importorskip("distributed")
    from cluster.test_cluster import Cluster

    course = broken(course, tmp_path, "raises")
    (tmp_path / "switch").touch()
    course.submit("ann")
    with ExitStack() as stack:
        cluster = Cluster(tmp_path / "cluster", stack)
        cluster.add_workers("only")
        output = course.mlcourse("grade", "--scheduler", cluster.address, status=1)
    assert "in secret_step" in log_named_in(course, output)
