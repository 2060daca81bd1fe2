"""The judge's handle on its zygote."""

import os
import socket
import tempfile
from collections.abc import Mapping, Sequence
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Any

import platformdirs

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import Limits
from mlcourse.sandbox.process import StudentProcess
from mlcourse.sandbox.support import ONE_THREAD, import_path, require_support, start_python

# What the interpreter and its BLAS need to start. The zygote drops them once it has.
_NEEDED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class ZygoteLost(Exception):
    """The zygote died. That is our fault or the machine's, never a student's."""


class NotPrepared(CourseError):
    """The libraries or the course's set-up cells fail in the zygote."""


class ZygoteClient:
    """Runs one student process at a time, in a scratch folder that is emptied in between.

    The packages in the folder `libraries` take the place of the grader's own.
    """

    def __init__(
        self,
        sandbox: bool,
        private: Sequence[Path],
        preload: Sequence[str],
        libraries: Path | None = None,
    ) -> None:
        require_support(sandbox)
        self.has_other_libraries = libraries is not None
        self.scratch = Path(tempfile.mkdtemp(prefix="mlcourse-")).resolve()
        environment = {
            **{name: os.environ[name] for name in _NEEDED if name in os.environ},
            **ONE_THREAD,
            **import_path(libraries),
            **({} if sandbox else {"PATH": os.environ.get("PATH", os.defpath)}),
            **dict.fromkeys(("HOME", "TMPDIR", "IPYTHONDIR"), str(self.scratch)),
            "MPLCONFIGDIR": _font_cache(self.scratch),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            # Intel's and LLVM's OpenMP abort if they cannot use /dev/shm or pin their threads.
            "MKL_THREADING_LAYER": "SEQUENTIAL",
            "KMP_AFFINITY": "disabled",
            "JOBLIB_MULTIPROCESSING": "0",
            # Or `n_jobs=-1` would pass the limit on threads, on a machine with many cores.
            "LOKY_MAX_CPU_COUNT": "1",
            "NBGRADER_EXECUTION": "autograde",
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            # Each further arena would reserve 64 MB of the memory limit for one thread.
            "MALLOC_ARENA_MAX": "1",
        }
        arguments = "-m", "mlcourse.sandbox.zygote_main"
        self._process, self._connection = start_python(arguments, environment, self.scratch)
        self._prepared: Any = None
        self._has_child = False
        # Not waited for, so that the judge can import its own libraries meanwhile.
        self._connection.send(("start", (sandbox, list(private), list(preload))))
        self._starting, self._failure = True, ""

    def prepare(
        self,
        prelude: Sequence[str],
        banned: Sequence[str],
        data: Mapping[str, bytes],
        symbols: Sequence[tuple[str, str]] = (),
    ) -> None:
        if self._prepared != (wanted := (prelude, banned, data, symbols)):
            self._prepared = None
            self._ask("prepare", *wanted)
            self._prepared = wanted

    def spawn(
        self, limits: Limits, spare_mb: int = 0, allows_for_load: bool = False
    ) -> StudentProcess:
        """A fresh process. The previous one ends first."""
        self.end()
        ours, theirs = socket.socketpair()
        self._has_child = True
        with theirs:
            pid = self._ask("spawn", limits, spare_mb, handle=theirs.fileno())
        return StudentProcess(ours, pid, limits, self.scratch, allows_for_load)

    def end(self) -> None:
        if self._has_child:
            self._ask("end")
            self._has_child = False

    def close(self) -> None:
        self._connection.close()
        self._process.wait()

    def _ask(self, action: str, *arguments: Any, handle: int | None = None) -> Any:
        try:
            if self._starting:
                self._starting, (self._failure, _) = False, self._connection.recv()
            if not (failure := self._failure):
                self._connection.send((action, arguments))
                if handle is not None:
                    send_handle(self._connection, handle, self._process.pid)
                failure, result = self._connection.recv()
        except (EOFError, OSError) as error:
            raise ZygoteLost("the process that starts student code ended unexpectedly") from error
        if failure:
            raise NotPrepared(f"cannot prepare to run student code: {failure}")
        return result


def _font_cache(fallback: Path) -> str:
    """Matplotlib takes seconds to list the fonts unless it can keep the list."""
    folder = platformdirs.user_cache_path("mlcourse") / "matplotlib"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return str(fallback)
    return str(folder)
