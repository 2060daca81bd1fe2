"""Where the files of a new course lie in this one, whose folders may have other names."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from mlcourse.authoring.upkeep.transaction import content_of
from mlcourse.course.folder import Course

BACKUPS = "backups"


def place(course: Course, name: str) -> Path:
    """The path of the file that `mlcourse init` writes as `name`."""
    step, *rest = name.split("/")
    if step in ("source", "release"):
        return course.path(step, rest[0]).joinpath(*rest[1:])
    folder = course.directory.autograded_directory if step == "autograded" else step
    return course.root.joinpath(folder, *rest)


def read(course: Course, name: str) -> bytes | None:
    return content_of(place(course, name))


def assignments_in(names: Iterable[str]) -> list[str]:
    return sorted({name.split("/")[1] for name in names if name.startswith("source/")})


def copy_folder(folder: Path, target: Path) -> None:
    """Copy it with what its links lead to. An editor's lock is a link that leads nowhere."""

    def left_out(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name == "__pycache__" or not Path(parent, name).exists()]

    shutil.copytree(folder, target, ignore=left_out, dirs_exist_ok=True)


def shown(course: Course, path: Path) -> str:
    return str(path.relative_to(course.root) if path.is_relative_to(course.root) else path)
