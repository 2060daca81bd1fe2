"""Start judges, zygotes, servers and nbgrader as forks of templates that have done their imports.

Each is still a new process that runs the program from its first line, and no template outlives
the test run. A fork is not a child of its caller, and forks share a hash seed. Tests that look at
such things have the mark `cold`. With `pytest --cold`, as in `make test-all`, nothing is forked.
"""

import functools
import hashlib
import multiprocessing
import os
import pickle
import resource
import select
import socket
import subprocess
import sys
from pathlib import Path

import filelock
import platformdirs

from mlcourse.sandbox import support
from mlcourse.sandbox.zygote_client import ZygoteClient

# It names the folder of the templates' sockets. Without it, every program starts in the real way.
TEMPLATES = "MLCOURSE_TEST_TEMPLATES"
ZYGOTE = "mlcourse.sandbox.zygote_main"
_SCIENCE = ("scipy.optimize", "scipy.stats", "sklearn.linear_model", "sympy", "pandas")
IMPORTS = {
    ZYGOTE: ("mlcourse.sandbox.zygote",),
    "mlcourse.judging.judges.judge_main": ("mlcourse.judging.judge", "nbgrader.utils", *_SCIENCE),
    "mlcourse.authoring.refresh_main": ("mlcourse.authoring.release",),
    "mlcourse.web.jobs.job_main": ("mlcourse.web.jobs.kinds",),
    "nbgrader": ("nbgrader.apps.nbgraderapp", "mlcourse.hooks"),
    "mlcourse": ("mlcourse.cli", "mlcourse.web.*"),
}
# Variables that Python or a library reads as it loads.
_READ_AT_START = ("PYTHON", "LD_", "MALLOC", "OPENBLAS", "OMP", "MKL", "MPL", "JOBLIB", "LOKY")
# Code in other folders may change while the tests run.
_UNCHANGING = (Path(__file__).parents[2], platformdirs.user_cache_path("mlcourse"))
_RealPopen, _real_context = subprocess.Popen, multiprocessing.get_context
_preload = []


def install():
    """Once in each process that starts such programs."""
    subprocess.Popen = support.Popen = Popen
    start = ZygoteClient.__init__

    @functools.wraps(start)
    def noting_the_preload(self, sandbox, private, preload, *rest, **options):
        _preload[:] = preload
        start(self, sandbox, private, preload, *rest, **options)

    ZygoteClient.__init__ = noting_the_preload
    multiprocessing.get_context = _context


def _context(method=None):
    """The audit's workers come from Python's own kind of template."""
    if method != "spawn" or not os.environ.get(TEMPLATES):
        return _real_context(method)
    context = _real_context("forkserver")
    context.set_forkserver_preload(["mlcourse.authoring.audit_course", *_SCIENCE])
    return context


class Popen(_RealPopen):
    _template = None

    def __init__(self, args, *positional, **options):
        self._program = None if positional else _warm_program(args, options)
        super().__init__(args, *positional, **options)

    def _execute_child(self, *details):
        if not self._program:
            return super()._execute_child(*details)
        flags, program, arguments = self._program
        passed, folder, environment, pipes = *details[4:7], details[10:16]
        environment = dict(os.environ if environment is None else environment)
        streams = [n if one == -1 else one for n, one in enumerate(pipes[i] for i in (0, 3, 5))]
        request = [0, 1, 2, *passed], arguments, os.path.abspath(folder or "."), environment
        self._template = _connect(flags, program, environment)
        socket.send_fds(self._template, [pickle.dumps(request)], [*streams, *passed])
        self.pid = int(self._template.recv(32))
        return self._close_pipe_fds(*pipes)

    def poll(self):
        return self._status(0) if self._template else super().poll()

    def wait(self, timeout=None):
        if not self._template:
            return super().wait(timeout)
        if self._status(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def _status(self, timeout):
        if self.returncode is None and select.select([self._template], [], [], timeout)[0]:
            # It is only looked at, since another thread may be waiting for it too.
            self.returncode = int(self._template.recv(32, socket.MSG_PEEK))
        return self.returncode

    def __del__(self):
        if self._template:
            self._template.close()
        super().__del__()


def _warm_program(args, options):
    """Python's flags, the module and its arguments, if a template can run this command."""
    is_plain = not options.keys() & {"preexec_fn", "user", "umask", "shell"}
    if not (os.environ.get(TEMPLATES) and is_plain and isinstance(args, list)):
        return None
    path = (options.get("env") or os.environ).get("PYTHONPATH", "")
    for entry in filter(None, path.split(os.pathsep)):
        if not any(map(Path(entry).is_relative_to, _UNCHANGING)):
            return None
    first, *words = map(os.fspath, args)
    if first == str(Path(sys.executable).with_name("mlcourse")) and words[:1] == ["serve"]:
        return ["-P"], "mlcourse", words
    if first == str(Path(sys.executable).with_name("nbgrader")):
        return ["-P"], "nbgrader", words
    if first == sys.executable and words[:1] == ["-P"] and "-m" in words:
        place = words.index("-m")
        if words[place + 1] in IMPORTS:
            return words[:place], words[place + 1], words[place + 2 :]
    return None


def _connect(flags, program, environment):
    """To the template for these conditions, which all of pytest's workers share."""
    modules = [*IMPORTS[program], *(_preload if program == ZYGOTE else ())]
    variables = sorted(item for item in environment.items() if item[0].startswith(_READ_AT_START))
    limits = [resource.getrlimit(kind) for kind in (resource.RLIMIT_AS, resource.RLIMIT_FSIZE)]
    umask = Path("/proc/self/status").read_text().partition("Umask:")[2].split()[0]
    conditions = flags, program, modules, variables, limits, umask, os.sched_getaffinity(0)
    folder = Path(os.environ[TEMPLATES])
    address = folder / hashlib.sha256(repr(conditions).encode()).hexdigest()[:12]
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with filelock.FileLock(f"{address}.lock"):
        if connection.connect_ex(str(address)):
            _start_template(address, flags, [program, *modules], environment)
            connection.connect(str(address))
    return connection


def _start_template(address, flags, arguments, environment):
    # A judge that was killed in here may have left a socket on which nobody listens.
    address.unlink(missing_ok=True)
    main, owner = Path(__file__).with_name("warm_main.py"), address.with_name("owner").read_text()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(address))
        listener.listen()
        template = _RealPopen(
            [sys.executable, *flags, main, str(listener.fileno()), owner, *arguments],
            pass_fds=[listener.fileno()],
            env=environment,
            cwd=address.parent,
            start_new_session=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL),
        )
    template.returncode = 0  # Nobody waits for it: it ends with the test run.
