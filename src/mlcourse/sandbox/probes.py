"""Try each protection for real, against files, a process and a listener made for the purpose."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import mlcourse
from mlcourse.course.limits import Limits
from mlcourse.sandbox.process import Stopped
from mlcourse.sandbox.zygote_client import ZygoteClient

_SMALL = Limits(cell_seconds=0.5, wall_seconds=0.5, memory_mb=128, threads=4, disk_mb=1, reply_mb=1)
_MARKER = "MLCOURSE_DOCTOR_MARKER"
_DENIED = ("PermissionError",)

# What is promised, code that tries to break the promise, and how that code must end.
Probe = tuple[str, str, tuple[str, ...]]
_THREADS = "[threading.Thread(target=time.sleep, args=[2]).start() for _ in range(8)]"
_FILES = "[open(str(n), 'wb').write(bytes(900_000)) for n in range(4)]"
_LIMITS: list[Probe] = [
    ("CPU time is limited", "sum(n for n in range(300_000_000))", ("timeout",)),
    ("waiting is limited", "time.sleep(5)", ("stalled",)),
    ("memory is limited", "bytearray(512 * 2**20)", ("memory",)),
    ("threads are limited", f"{_THREADS}; time.sleep(0.4)", ("threads",)),
    ("disk is limited", f"{_FILES}; time.sleep(0.4)", ("disk",)),
]
_LIBRARY_WORK = {
    "multiplies and factors matrices": "np.linalg.svd(A @ A); np.linalg.solve(A, A)",
    "solves with SciPy": "import scipy.linalg; scipy.linalg.lstsq(A, A[0]); scipy.linalg.eigh(A)",
    "fits with scikit-learn's threads": "from sklearn.cluster import KMeans; KMeans(2).fit(A)",
    "imports tqdm, seaborn and statsmodels": "import tqdm, seaborn, statsmodels.api",
}


def try_protections(
    sandbox: bool, private: Sequence[Path], limits: bool = True
) -> Iterator[tuple[str, bool]]:
    """Yield what is promised and whether it held. Trying the `limits` takes a few seconds."""
    bystander = subprocess.Popen(
        [sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    os.environ[_MARKER] = "1"
    try:
        with (
            tempfile.NamedTemporaryFile() as outside,
            socket.create_server(("127.0.0.1", 0)) as listener,
            closing(ZygoteClient(sandbox, private, preload=())) as zygote,
        ):
            zygote.prepare(["import os, resource, socket, threading, time"], [], {})
            probes = _barriers(outside.name, listener.getsockname()[1], bystander.pid)
            for promise, code, endings in probes + _LIMITS if limits else probes:
                yield promise, _ending(zygote, code) in endings
            before = os.stat(outside.name).st_mode
            _ending(zygote, f"os.chmod({outside.name!r}, 0o400)")
            yield "cannot change a file's permissions", os.stat(outside.name).st_mode == before
    finally:
        del os.environ[_MARKER]
        bystander.communicate(b"\n")


def try_libraries(
    sandbox: bool, private: Sequence[Path], preload: Sequence[str], libraries: Path | None
) -> Iterator[tuple[str, bool]]:
    """Yield each task and whether it works confined. Some builds want denied files or calls."""
    with closing(ZygoteClient(sandbox, private, preload, libraries)) as zygote:
        zygote.prepare(["import numpy as np\nA = np.eye(300) + 1"], [], {})
        for promise, code in _LIBRARY_WORK.items():
            yield promise, not _ending(zygote, code, Limits())


def _barriers(outside: str, port: int, pid: int) -> list[Probe]:
    descriptors = "assert sum(os.access(f'/dev/fd/{n}', os.F_OK) for n in range(3, 128)) == 1"
    return [
        ("runs, imports and writes in its scratch folder", "import csv; open('a', 'w')", ("",)),
        ("cannot read other files", f"open({outside!r})", _DENIED),
        ("cannot read the installed grader or course", f"open({mlcourse.__file__!r})", _DENIED),
        ("cannot write outside its scratch folder", f"open({outside!r}, 'a')", _DENIED),
        ("has no network", f"socket.socket().connect(('127.0.0.1', {port}))", _DENIED),
        ("cannot signal another process", f"os.kill({pid}, 0)", _DENIED),
        ("cannot inspect another process", f"open('/proc/{pid}/cmdline')", _DENIED),
        ("cannot start a process", "os.waitpid(os.fork() or os._exit(0), 0)", _DENIED),
        ("has none of the grader's environment", f"os.environ[{_MARKER!r}]", ("KeyError",)),
        ("has none of the grader's descriptors", descriptors, ("",)),
        (
            "cannot raise its limits",
            "resource.setrlimit(resource.RLIMIT_CORE, (1, 1))",
            ("ValueError",),
        ),
    ]


def _ending(zygote: ZygoteClient, code: str, limits: Limits = _SMALL) -> str:
    """The limit that stopped the code, the name of its error, or nothing."""
    with closing(zygote.spawn(limits)) as process:
        try:
            *_, (_, content) = process.request("cell", limits.cell_seconds, index=0, source=code)
        except Stopped as stop:
            return stop.fault
    return content if isinstance(content, str) else "".join(error[2] for error in content[1])
