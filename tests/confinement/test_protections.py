"""Each protection, tried on files, a process and a listener that the test makes."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import Limits
from mlcourse.judging.student_session import Step, StudentSession
from mlcourse.sandbox import support
from mlcourse.sandbox.probes import try_protections
from mlcourse.sandbox.runner.statements import RunOptions
from mlcourse.sandbox.zygote_client import ZygoteClient
from support.course import RIGHT, TINY

pytestmark = pytest.mark.cold


@pytest.fixture(scope="module")
def zygote():
    with closing(ZygoteClient(sandbox=True, private=(), preload=())) as started:
        started.prepare(["import os, sys"], [], {})
        yield started


def run(zygote, source, **limits):
    step = Step(0, source, seconds=5)
    session = StudentSession(zygote, [step], {}, Limits(**limits))
    session.start()
    session.close()
    return step


def errors(step):
    return [error.error for error in step.errors]


def test_doctor_finds_every_protection_holding(course):
    output = course.mlcourse("doctor")
    assert output.count("  ok  ") >= 20
    assert all(text in output for text in ("Versions:", "Limits:", "the gradebook is sound"))
    assert "ok    multiplies and factors matrices" in output


def test_the_probes_notice_when_there_is_no_confinement():
    failed = [promise for promise, held in try_protections(False, (), limits=False) if not held]
    assert {
        *("cannot read other files", "cannot write outside its scratch folder", "has no network"),
        *("cannot signal another process", "cannot inspect another process"),
        *("cannot start a process", "cannot change a file's permissions"),
    } <= set(failed)


@pytest.mark.parametrize(
    "action",
    [
        "os.listdir(folder)",
        "os.remove(file)",
        "os.truncate(file, 0)",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.rename(file, 'mine')",
        "os.link(file, 'mine')",
        "os.mkdir(folder + '/new')",
        "open('../' * 20 + file)",
        "os.setxattr(file, 'user.note', b'x')",
    ],
)
def test_a_folder_outside_stays_out_of_reach(zygote, tmp_path, action):
    (file := tmp_path / "secret.txt").write_text("secret")
    step = run(zygote, f"folder, file = {str(tmp_path)!r}, {str(file)!r}\n{action}")
    assert errors(step) == ["PermissionError"]
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "secret")


def test_a_datagram_does_not_get_out(zygote):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        send = f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {listener.getsockname()})"
        assert errors(run(zygote, f"import socket\n{send}")) == ["PermissionError"]


def test_nothing_is_left_for_the_next_student(zygote):
    leaves = """import threading, time
os.makedirs('a/b'); open('a/b/note', 'w').write('x'); sys.left = 1
threading.Thread(target=time.sleep, args=[20]).start()
print(os.getpid())"""
    step = run(zygote, leaves)
    assert not psutil.pid_exists(int(step.outputs[0][1]))
    finds = run(zygote, "print(os.listdir(), hasattr(sys, 'left'))")
    assert finds.outputs == [["stdout", "[] False\n"]]


def test_ordinary_library_work_is_allowed(zygote):
    source = """import asyncio, shutil, tempfile
from concurrent.futures import ThreadPoolExecutor
with tempfile.NamedTemporaryFile() as file:
    shutil.copy(file.name, 'copy')
await asyncio.sleep(0)
sum(ThreadPoolExecutor(4).map(abs, [-1, -2]))"""
    step = run(zygote, source)
    assert (errors(step), step.outputs) == ([], [["execute_result", {"text/plain": "3"}]])


def test_sleep_is_limited_where_every_process_is_called_running(zygote, monkeypatch):
    """As psutil reports on macOS."""
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    step = Step(0, "import time; time.sleep(8)", 5, RunOptions(keep_going=True))
    with closing(StudentSession(zygote, [step], {}, Limits(wall_seconds=0.3))) as session:
        session.start()
    assert step.stopped == "stalled"


def test_a_new_kernel_without_landlock_is_told_the_whole_condition(monkeypatch):
    def unsupported():
        raise OSError("Operation not supported")

    monkeypatch.setattr("landlock.landlock_abi_version", unsupported)
    with pytest.raises(CourseError, match="5.13.*security/lsm.*gVisor.*--no-sandbox"):
        support.require_support(sandbox=True)


def test_without_confinement_grading_needs_an_explicit_choice(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(CourseError, match="this is darwin.*--no-sandbox"):
        support.require_support(sandbox=True)
    support.require_support(sandbox=False)


def test_a_process_kept_off_the_processor_is_not_timed_out(course):
    """Stopping the student's process stands in for a machine too busy to run it."""
    course.configure("c.Grader.exercise_seconds = c.Grader.wall_seconds = 1")
    busy = """import time
def mean_square(x):
    open('started', 'w')
    start = time.process_time()
    while time.process_time() < start + 0.2: pass
    return (x**2).mean()"""
    course.submit("ann", course.answered(RIGHT | {"mean_square": busy}))
    with course.start("mlcourse", "grade") as process:
        family = []
        while len(family) < 3 or not os.path.exists(f"/proc/{family[-1].pid}/cwd/started"):
            assert process.poll() is None
            time.sleep(0.02)
            family = psutil.Process(process.pid).children(recursive=True)
        family[-1].suspend()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2.5)
        family[-1].resume()
        process.communicate()
    assert course.marks(TINY)["ann"] == {"test_mean_square": 4, "test_running_total": 6}
