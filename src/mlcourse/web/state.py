"""The server's own files, under .mlcourse/server/."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import filelock

from mlcourse.course.files import make_folder, write_private
from mlcourse.course.folder import Course

# Holds where the server last listened, for `mlcourse links`.
ADDRESS = "address"
# Holds what tells the server's present run from any other, even that of a copy of the course.
IDENTITY = "identity"
# The server holds this for as long as it runs.
LOCK = "lock"
# Drafts, and the replies to forms, are kept for this long.
KEPT_SECONDS = 7 * 24 * 3600


def server_folder(course: Course) -> Path:
    return course.state / "server"


def state_file(course: Course, name: str) -> Path:
    path = server_folder(course) / name
    make_folder(path.parent)
    return path


def forget_old_files(folder: Path) -> None:
    for path in folder.rglob("*"):
        with suppress(OSError):
            if path.is_file() and path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()


def kept_secret(course: Course, name: str, make: Callable[[], str]) -> str:
    """Made on first use."""
    if not (path := state_file(course, name)).exists():
        write_private(path, make())
    return path.read_text("ascii")


def last_address(course: Course) -> str:
    path = server_folder(course) / ADDRESS
    return path.read_text("utf-8") if path.exists() else ""


def is_being_served(course: Course) -> bool:
    if not (path := server_folder(course) / LOCK).exists():
        return False
    try:
        with filelock.FileLock(path, timeout=0):
            return False
    except filelock.Timeout:
        return True
