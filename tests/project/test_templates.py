"""The suite forks its judges. If that stopped, it would only take twice as long."""

import os
import signal
from contextlib import closing

import psutil
import pytest

from mlcourse.judging.judges.local import JudgeProcess, Setup
from support import warm
from support.commands import wait_until

SETUP = Setup(sandbox=True, private=(), preload=("numpy",))


def test_a_judge_is_forked_and_its_ending_is_heard():
    if warm.TEMPLATES not in os.environ:
        pytest.skip("nothing is forked in this run")
    with closing(JudgeProcess(SETUP)) as judge:
        judge.start()
        process = psutil.Process(judge._process.pid)
        assert process.ppid() != os.getpid()
        process.send_signal(signal.SIGKILL)
        assert "by signal 9" in judge.receive().details


@pytest.mark.cold
def test_a_cold_judge_and_its_zygote_start_in_the_real_way():
    with closing(JudgeProcess(SETUP)) as judge:
        judge.start()
        process = psutil.Process(judge._process.pid)
        assert process.ppid() == os.getpid()
        wait_until(process.children, "the zygote")
