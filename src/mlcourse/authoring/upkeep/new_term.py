"""Move a term's students and their work into archive/, and leave the course ready for the next."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from mlcourse.authoring.upkeep.places import copy_folder
from mlcourse.authoring.upkeep.renaming import finish, rename_all, take_back
from mlcourse.authoring.upkeep.term_files import (
    ARCHIVE,
    GRADEBOOK,
    SERVER_LOCK,
    files_to_copy,
    files_to_move,
)
from mlcourse.course.errors import CourseError
from mlcourse.course.files import make_folder, share, write_atomically
from mlcourse.course.folder import CONFIG_FILE, STEPS, Course, is_safe_id
from mlcourse.records.carrying import start_next_gradebook
from mlcourse.records.gradebook import gradebook_file

_ARCHIVED = "# Added by `mlcourse new-term`: this archived term keeps to its own folder."
_OWN_FOLDER = f"""

{_ARCHIVED}
import os
from urllib.parse import quote

archived = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.root = archived
c.CourseDirectory.db_url = f"sqlite:///{{quote(archived)}}/{GRADEBOOK}"
c.Exchange.root = os.path.join(archived, "exchange")
""" + "".join(f'c.CourseDirectory.{step}_directory = "{step}"\n' for step in STEPS)

_OF_ONE_TERM = {
    "Server": ("published", "opens", "closes", "regrades_until", "lti"),
    "Marking": ("markers",),
    "CourseDirectory": ("student_id_exclude",),
}


@dataclass(frozen=True)
class Archiving:
    """`moves` and `copies` give each path's place in `folder`."""

    folder: Path
    moves: dict[Path, str]
    copies: dict[Path, str]


def require_not_archived(course: Course) -> None:
    if _ARCHIVED.encode() in (course.root / CONFIG_FILE).read_bytes():
        raise CourseError("this is an archived term, which stays as it is; go to the course itself")


def draft_of(course: Course) -> Path:
    """It exists only while a term is part of the way into the archive."""
    return course.root / ARCHIVE / ".unfinished"


def plan_archiving(course: Course, name: str) -> Archiving:
    if not is_safe_id(name):
        raise CourseError(f"{name!r} cannot name a folder in {ARCHIVE}/; try one like 2027-spring")
    if (folder := course.root / ARCHIVE / name).exists():
        raise CourseError(f"{ARCHIVE}/{name} exists already; give this term another name")
    moves = files_to_move(course)
    disk = (folder.parent if folder.parent.exists() else course.root).stat().st_dev
    for path in (path for path in moves if path.lstat().st_dev != disk):
        raise CourseError(
            f"{path} is on another file system than {folder.parent}, so it cannot be moved there "
            f"in one step. Bring it into the course, or make {ARCHIVE} a link to that file system"
        )
    return Archiving(folder, moves, files_to_copy(course))


@contextmanager
def server_stopped(course: Course) -> Iterator[None]:
    """None can start inside the block, either."""
    try:
        lock = filelock.FileLock(course.state / SERVER_LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise CourseError("the class server is running on this course; stop it first") from None
    with lock:
        yield


def archive(course: Course, archiving: Archiving) -> None:
    """The caller holds the course's lock and the server's."""
    draft = draft_of(course)
    draft.parent.mkdir(mode=0o700, exist_ok=True)
    share(draft.parent)
    try:
        # This hides it from git even if the course's own .gitignore is older or gone.
        write_atomically(draft.parent / ".gitignore", "*\n")
        make_folder(draft)
        for path, name in archiving.copies.items():
            if path.is_dir():
                copy_folder(path, draft / name)
            else:
                shutil.copy(path, draft / name)
        config = draft / CONFIG_FILE
        write_atomically(config, config.read_bytes() + _OWN_FOLDER.encode())
        fresh = {draft / ".next-seed": course.state / "seed"}
        write_atomically(draft / ".next-seed", f"{secrets.randbits(128)}\n")
        if GRADEBOOK in archiving.moves.values():
            fresh[draft / ".next.db"] = gradebook_file(course).resolve()
            start_next_gradebook(course, draft / ".next.db")
        moves = [(path, draft / name) for path, name in archiving.moves.items()]
        rename_all(draft, [*moves, *fresh.items()])
        if fault := why_not_a_course(course.root):
            raise CourseError(f"nothing is archived, since without this term's files {fault}")
        finish(draft, archiving.folder)
    except BaseException:
        take_back(draft)
        raise
    course.make_exchange()


def why_not_a_course(folder: Path) -> str:
    """Its settings may read a file that is not there."""
    try:
        Course.open(folder)
    except CourseError as error:
        return str(error)
    return ""


def settings_of_last_term(course: Course) -> list[str]:
    return [
        f"c.{section}.{key}"
        for section, keys in _OF_ONE_TERM.items()
        for key in keys
        if course.config.get(section, {}).get(key) not in (None, False, "", "due", [], {})
    ]
