"""Where the files of a new course lie in this one, whose folders may have other names."""

import shutil
from pathlib import Path

from mlcourse.course.folder import Course


def place(course: Course, name: str) -> Path:
    """`name` is a path as `mlcourse init` writes it."""
    step, *rest = name.split("/")
    if step in ("source", "release"):
        return course.path(step, rest[0]).joinpath(*rest[1:])
    folder = course.directory.autograded_directory if step == "autograded" else step
    return course.root.joinpath(folder, *rest)


def read(course: Course, name: str) -> bytes | None:
    path = place(course, name)
    return path.read_bytes() if path.is_file() else None


def copy_folder(folder: Path, target: Path) -> None:
    """With what its links lead to. An editor's lock is a link that leads nowhere."""

    def left_out(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name == "__pycache__" or not Path(parent, name).exists()]

    shutil.copytree(folder, target, ignore=left_out, dirs_exist_ok=True)


def shown(course: Course, path: Path) -> str:
    return str(path.relative_to(course.root) if path.is_relative_to(course.root) else path)
