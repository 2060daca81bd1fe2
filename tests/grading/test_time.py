"""Marks do not depend on the machine's load, and a stop for time says which kind it is."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

from mlcourse.course.limits import Limits
from mlcourse.judging.judges.second_judgement import Final, with_second_judgements
from mlcourse.judging.results import GradedSubmission
from mlcourse.judging.student_session import Step, StudentSession
from mlcourse.notebook_kit.faults import Fault
from mlcourse.sandbox.load import LoadMeter
from mlcourse.sandbox.zygote_client import ZygoteClient
from support.course import RIGHT, SUMMED, TINY
from support.kinds import findings

BURN = """import time
def burn(seconds):
    end = time.process_time() + seconds
    for _ in range(10**9):
        if time.process_time() > end:
            return
"""


def answer(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return {"mean_square": f"{BURN}def mean_square(x):\n{body}    return (x**2).mean()"}


@contextmanager
def busy_loops(count, core=None):
    """Each ends by itself after ten minutes."""
    code = "import time\nend = time.time() + 600\nwhile time.time() < end: pass"
    with ExitStack() as stack:
        for _ in range(count):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", code]))
            stack.callback(loop.kill)
            if core is not None:
                os.sched_setaffinity(loop.pid, {core})
        yield


@pytest.fixture(scope="module")
def zygote():
    with closing(ZygoteClient(sandbox=True, private=(), preload=())) as started:
        started.prepare([BURN], [], {})
        yield started


def test_work_that_was_stopped_is_judged_again_after_all_the_rest():
    seen = []

    def grade(jobs):
        for tag, work in jobs:
            seen.append(work)
            yield tag, GradedSubmission(stopped_for_time=work == "slow")

    graded = list(with_second_judgements([(1, "slow"), (2, "quick")], grade, grade))
    assert seen == ["slow", "quick", Final("slow")]
    assert graded == [(2, GradedSubmission()), (1, GradedSubmission())]


@pytest.mark.parametrize(
    ("is_busy", "seconds", "stopped"),
    [(False, 0.75, Fault.TIMEOUT), (True, 0.75, None), (True, 1.5, Fault.TIMEOUT)],
)
def test_a_busy_machine_doubles_the_limit_once(zygote, monkeypatch, is_busy, seconds, stopped):
    monkeypatch.setattr(LoadMeter, "was_busy", lambda self: is_busy)
    step = Step(0, f"burn({seconds})", 0.5)
    with closing(StudentSession(zygote, [step], {}, Limits(), allows_for_load=True)) as session:
        session.start()
    assert step.stopped == stopped


@pytest.mark.parametrize(
    ("shares", "is_busy"),
    [
        ([1, 0.1], False),
        ([0.5, 0.6], False),
        ([1, 0.9], True),
        ([1], True),
        ([1] * 4 + [0] * 4, False),
    ],
)
def test_a_machine_is_busy_if_over_half_its_cores_are(monkeypatch, shares, is_busy):
    readings = iter([[(50, 40)] * len(shares), [(60, 50 - 10 * share) for share in shares]])
    monkeypatch.setattr("mlcourse.sandbox.load._cores_times", lambda: next(readings))
    assert LoadMeter().was_busy() == is_busy


def test_a_worker_thread_that_waits_for_a_core_is_not_asleep(zygote):
    code = "import threading\nt = threading.Thread(target=burn, args=[0.06])\nt.start()\nt.join()"
    step, core = Step(0, code, 10), min(os.sched_getaffinity(0))
    session = StudentSession(zygote, [step], {}, Limits(wall_seconds=0.3))
    with closing(session), busy_loops(1, core):
        pid = session._current()._process.pid
        os.sched_setaffinity(pid, {core})
        os.setpriority(os.PRIO_PROCESS, pid, 13)  # It gets a twentieth of that core.
        session.start()
    assert step.stopped is None


def test_slow_work_and_endless_work_get_different_words(course):
    course.configure("c.Grader.exercise_seconds = 0.6")
    loop = "while len(x) == 5: pass"
    # One call is within the limit, and the four are over twice the limit. Each margin is more
    # than two samples of the process's clock.
    slow_loop = "i = 0", "while i < 2: i += burn(0.24) or 1"
    for student, lines in {"endless": [loop], "slow": ["burn(9)"], "slow-loop": slow_loop}.items():
        course.submit(student, course.answered(RIGHT | answer(*lines)))
    course.mlcourse("grade", "--jobs", 1)
    said = {who: marks["mean_square"]["problem"] for who, marks in findings(course, TINY).items()}
    assert "to run forever" in said["endless"] and "too slow" not in said.pop("endless")
    assert all("too slow" in text and "never" not in text for text in said.values()), said


@pytest.mark.exhaustive
def test_a_class_gets_the_same_marks_beside_four_busy_loops(course, tmp_path):
    started = time.process_time()
    sum(range(10**7))
    # A fixed amount of work, which here takes four fifths of the limit over the four calls.
    turns = int(10**7 * 0.4 / (time.process_time() - started))
    in_thread = f"t = __import__('threading').Thread(target=sum, args=[range({turns // 2})])"
    for student, answers in {
        "right": {},
        "wrong": {"mean_square": SUMMED},
        "near-the-limit": answer(f"sum(range({turns}))"),
        "in-a-thread": answer(in_thread, "t.start()", "t.join()"),
        "too-slow": answer(f"sum(range({20 * turns}))"),
        "endless": answer("while True: pass"),
        "asleep": answer("time.sleep(60)"),
    }.items():
        course.submit(student, course.answered(RIGHT | answers))
    beside = course.copy_to(tmp_path / "beside")
    course.mlcourse("grade")
    with busy_loops(4):
        beside.mlcourse("grade")
    assert beside.marks() == course.marks()
    scores = course.scores()
    assert {who for who in scores if scores[who] == 10} == {
        "right",
        "near-the-limit",
        "in-a-thread",
    }
