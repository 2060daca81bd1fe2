"""A clean interpreter that imports the libraries once and forks a process per submission.

It never receives a seed, a reference, a hidden input or a student's code: those go straight
from the judge to the forked process.
"""

import gc
import importlib
import os
import random
import resource
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from pathlib import Path
from typing import Any, NoReturn

import psutil

from mlcourse.course.limits import MB, Limits
from mlcourse.notebook_kit.calling import bans
from mlcourse.sandbox import files, scratch, syscalls
from mlcourse.sandbox.runner import warming
from mlcourse.sandbox.runner.calculus_tracking import CalculusTracker
from mlcourse.sandbox.runner.chance import fix_chance
from mlcourse.sandbox.runner.newer_python import add_newer_names
from mlcourse.sandbox.runner.old_names import restore_old_names
from mlcourse.sandbox.runner.outputs import Outputs
from mlcourse.sandbox.runner.pytorch import warm_torch
from mlcourse.sandbox.runner.server import Server
from mlcourse.sandbox.runner.shell import Shell
from mlcourse.sandbox.runner.statements import RunOptions

OPEN_FILES = 128
PRELUDE_CELL = -1
_KEPT_VARIABLES = {"HOME", "TMPDIR", "PATH", "MPLBACKEND", "NBGRADER_EXECUTION"}


class Zygote:
    def __init__(self, judge: Connection) -> None:
        self.judge = judge
        self.folder = Path.cwd()
        self.child = 0
        self.ruleset: Any = None
        self.filter = b""

    def start(self, sandbox: bool, private: Sequence[Path], preload: Sequence[str]) -> None:
        gc.disable()  # Imports make little garbage, and the search for it is slow.
        if sandbox:
            self.ruleset = files.build_ruleset(self.folder, private)
            self.filter = syscalls.build_filter()
        self.shell = Shell.create()
        self.shell.confined = sandbox
        for module in preload:
            importlib.import_module(module)
        restore_old_names()
        add_newer_names()
        warming.warm_libraries(self.shell)
        warming.warm_runner()
        gc.freeze()
        gc.enable()
        for name in set(os.environ) - _KEPT_VARIABLES:
            if not name.endswith(("_THREADS", "_MULTIPROCESSING", "_LAYER", "_AFFINITY", "_COUNT")):
                del os.environ[name]

    def prepare(
        self,
        prelude: Sequence[str],
        banned: Sequence[str],
        data: Mapping[str, bytes],
        symbols: Sequence[tuple[str, str]],
    ) -> None:
        """Run the course's own set-up code, for every later process to inherit."""
        bans.arm(banned)
        warming.warm_sympy(symbols)
        fix_chance()
        self.shell.reset(new_session=False)
        self.shell.calculus = None
        self.shell.outputs.begin(keep=False)
        scratch.write_files(data)
        for source in prelude:
            if errors := self.shell.run_statements(PRELUDE_CELL, source, RunOptions()):
                raise RuntimeError(f"a set-up cell raised {errors[0].error}: {errors[0].message}")
        warm_torch()
        if bans.CALCULUS in banned:
            self.shell.calculus = CalculusTracker(self.shell.user_ns)
        scratch.empty(self.folder)
        # Otherwise each child's collector would touch, and so copy, every page.
        gc.freeze()

    def spawn(self, limits: Limits, spare_mb: int) -> int:
        """Fork a student's process. The judge may grant it `spare_mb` more memory later."""
        descriptor = recv_handle(self.judge)
        size = psutil.Process().memory_info().vms
        parent, chance = os.getpid(), random.getstate()
        self.child = os.fork()
        if self.child == 0:
            random.setstate(chance)  # Python seeds it afresh in each fork.
            self._become_student(descriptor, limits, size, spare_mb, parent)
        os.close(descriptor)
        return self.child

    def end(self) -> None:
        if self.child:
            os.kill(self.child, signal.SIGKILL)
            os.waitpid(self.child, 0)
            self.child = 0
        scratch.empty(self.folder)

    def _become_student(
        self, descriptor: int, limits: Limits, size: int, spare_mb: int, parent: int
    ) -> NoReturn:
        try:
            server = Server(socket.socket(fileno=descriptor), self.shell)
            try:
                self._confine(limits, size, spare_mb)
            except Exception as error:
                server.reply("refused", str(error))
                raise
            os.closerange(3, descriptor)
            os.closerange(descriptor + 1, 4096)
            self.shell.outputs = Outputs(limits.output_kb * 1000)
            self.shell.outputs.begin(keep=False)
            if os.getppid() == parent:
                server.serve()
        finally:
            os._exit(1)

    def _confine(self, limits: Limits, size: int, spare_mb: int) -> None:
        ceilings = {
            resource.RLIMIT_FSIZE: limits.disk_mb * MB,
            resource.RLIMIT_NOFILE: OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
        if sys.platform == "linux":
            syscalls.die_with_parent()
            ceilings[resource.RLIMIT_AS] = size + limits.memory_mb * MB
        for kind, ceiling in ceilings.items():
            hard = resource.getrlimit(kind)[1]
            pair = ceiling, ceiling + (spare_mb * MB if kind == resource.RLIMIT_AS else 0)
            soft, hard = (n if hard == resource.RLIM_INFINITY else min(n, hard) for n in pair)
            resource.setrlimit(kind, (soft, hard))
        if self.ruleset:
            files.apply_ruleset(self.ruleset)
            syscalls.drop_capabilities()
            syscalls.load_filter(self.filter)
