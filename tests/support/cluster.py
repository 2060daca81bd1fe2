"""A Dask scheduler and workers on loopback."""

import subprocess
from contextlib import contextmanager

import pytest

from support.course import CourseFolder


@contextmanager
def dask(folder, *arguments):
    folder.mkdir(exist_ok=True)
    options = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    quiet = {"stdout": subprocess.DEVNULL, "env": {"TMPDIR": str(folder)}}
    with CourseFolder(folder).start("dask", *arguments, *options, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


class Cluster:
    def __init__(self, folder, stack):
        distributed = pytest.importorskip("distributed")
        self.folder, self.stack = folder, stack
        card = folder / "scheduler.json"
        stack.enter_context(dask(folder, "scheduler", "--port", 0, "--scheduler-file", card))
        self.client = stack.enter_context(distributed.Client(scheduler_file=card, timeout=120))
        self.address = self.client.scheduler.address

    def add_workers(self, *names):
        options = ("worker", self.address, "--nthreads", 1, "--no-nanny")
        workers = [self.stack.enter_context(dask(self.folder / name, *options)) for name in names]
        self.client.wait_for_workers(len(names), timeout=120)
        return workers
