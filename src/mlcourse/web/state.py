"""The server's own files, under .mlcourse/server/."""

from collections.abc import Callable
from pathlib import Path

from mlcourse.course.files import make_folder, write_private
from mlcourse.course.folder import Course

# Holds where the server last listened, for `mlcourse links`.
ADDRESS = "address"


def state_file(course: Course, name: str) -> Path:
    path = course.state / "server" / name
    make_folder(path.parent)
    return path


def kept_secret(course: Course, name: str, make: Callable[[], str]) -> str:
    """Made on first use."""
    if not (path := state_file(course, name)).exists():
        write_private(path, make())
    return path.read_text("ascii")


def last_address(course: Course) -> str:
    path = state_file(course, ADDRESS)
    return path.read_text("utf-8") if path.exists() else ""
