"""Whether this machine can confine student code, and how our own processes are started."""

import os
import site
import sys
from collections.abc import Sequence
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from subprocess import DEVNULL, Popen
from typing import Any

import mlcourse
from mlcourse.course.errors import CourseError

ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def why_unconfined() -> str:
    """Why this machine cannot confine code, or nothing where it has Landlock and seccomp."""
    if sys.platform != "linux":
        return f"confinement needs Linux, and this is {sys.platform}"
    try:
        import landlock

        landlock.landlock_abi_version()
    except Exception as error:
        return (
            f"this kernel offers no Landlock ({str(error).splitlines()[0]}). That needs Linux 5.13 "
            "or newer, built with it and with `landlock` in /sys/kernel/security/lsm, and no "
            "container that withholds it, as gVisor does"
        )
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError) as error:
        return f"libseccomp is not installed ({error})"
    return ""


def require_support(sandbox: bool) -> None:
    if not hasattr(os, "fork"):
        raise CourseError("grading needs Linux or macOS; on Windows, run it inside WSL 2")
    if sandbox and (cause := why_unconfined()):
        raise CourseError(
            f"cannot confine student code: {cause}. To grade without confinement, "
            "pass --no-sandbox or set c.Grader.sandbox = False"
        )


def import_path(libraries: Path | None = None) -> dict[str, str]:
    """Settings with which a new interpreter finds these `libraries`, and this very mlcourse."""
    home = str(Path(mlcourse.__file__).parent.parent)
    settings = {"PYTHONUSERBASE": site.getuserbase()}
    folders = [str(libraries)] if libraries else []
    if not home.endswith("-packages"):
        folders.append(home)
    return {**settings, "PYTHONPATH": os.pathsep.join(folders)} if folders else settings


def start_python(
    arguments: Sequence[str], env: dict[str, str], cwd: Path | None = None, stderr: Any = DEVNULL
) -> tuple[Popen[bytes], Connection]:
    """An interpreter and a connection to it, whose other end is its last argument."""
    ours, theirs = Pipe()
    with theirs:
        process = Popen(
            [sys.executable, "-P", *arguments, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            env=env,
            cwd=cwd,
            stdin=DEVNULL,
            # LAPACK prints complaints when a diagnosis tries the reference on odd arguments.
            stdout=DEVNULL,
            stderr=stderr,
            # Ctrl-C is for the parent, which then ends this process.
            start_new_session=True,
        )
    return process, ours
