"""Refuse a backup that would write over other files, newer work, or a sounder copy."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path

import filelock

from mlcourse.authoring.backup.contents import Contents, Entry, Listing, lies_in
from mlcourse.authoring.upkeep.term_files import ARCHIVE, GRADEBOOK, SERVER_LOCK
from mlcourse.course.backup_journal import BACKUP_STATE, backup_lock
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE
from mlcourse.records.attempts import ATTEMPTS, NUMBERED
from mlcourse.records.comparing import lost_records

SEED = ".mlcourse/seed"
_NEW_FOLDER = "give --to a new folder"


def require_usable(contents: Contents) -> None:
    """The target is empty, or else a backup."""
    folder = contents.target
    for own in (path.resolve() for path in (contents.course.root, *contents.outside.values())):
        if folder.is_relative_to(own) or own.is_relative_to(folder):
            raise CourseError(f"{folder} overlaps {own}; give --to a folder outside the course")
    names = set(os.listdir(folder)) - {"lost+found"} if folder.exists() else set()
    if names and BACKUP_STATE not in names:
        held = "a course" if CONFIG_FILE in names else "files"
        raise CourseError(
            f"{folder} holds {held} that `mlcourse backup` did not write; {_NEW_FOLDER}"
        )


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    server = folder / ".mlcourse" / SERVER_LOCK
    try:
        with (
            backup_lock(folder, wait=0),
            filelock.FileLock(server, timeout=0) if server.exists() else nullcontext(),
        ):
            yield
    except filelock.Timeout as error:
        if Path(error.lock_file) == server:
            raise CourseError(f"a class server is running in {folder}; {_NEW_FOLDER}") from None
        raise CourseError(f"another backup is being written to {folder}") from None


def require_unused(contents: Contents, foreign: Collection[str]) -> None:
    """The `foreign` files in the backup are not as the last backup left them."""
    for name in foreign:
        is_gradebook = name in (GRADEBOOK, f"{GRADEBOOK}-journal", f"{GRADEBOOK}-wal")
        if is_gradebook or lies_in(name, (ATTEMPTS, contents.steps["submitted"])):
            raise CourseError(
                f"{contents.target / name} has changed since the last backup, so that copy may "
                f"hold newer work. It is left as it is; {_NEW_FOLDER}"
            )


def require_nothing_lost(
    contents: Contents, held: Mapping[str, Entry], now: Listing, last_root: str
) -> None:
    """The course must still have what the backup has `held`, if only in an archived term."""
    if loss := _loss(contents, held, now, last_root):
        raise CourseError(
            f"the backup in {contents.target} is left as it is, because {loss}. If this course is "
            f"damaged, restore it from there. Otherwise {_NEW_FOLDER}"
        )


def _loss(contents: Contents, held: Mapping[str, Entry], now: Listing, last_root: str) -> str:
    is_same_term = True
    if SEED in held:
        seeds = {
            name: Path(entry.path).read_bytes().strip()
            for name, entry in now.entries.items()
            if name == SEED or (name.startswith(f"{ARCHIVE}/") and name.endswith(f"/{SEED}"))
        }
        if (seed := Path(held[SEED].path).read_bytes().strip()) not in seeds.values():
            return f"it is of another course, or this course has lost its {SEED}"
        is_same_term = seeds.get(SEED) == seed
    elif last_root not in ("", str(contents.course.root)):
        return f"it is of another course, {last_root}"
    present = set(_attempts_files(now.entries).values())
    for name, facts in _attempts_files(held).items():
        is_unread = any(f"{name}/".startswith(f"{one}/") for one in now.unreadable)
        if facts not in present and not is_unread:
            return f"this course has lost or changed {name}"
    if GRADEBOOK not in held or not is_same_term:
        return ""
    if GRADEBOOK not in now.entries:
        return "this course has lost its gradebook"
    return lost_records(Path(held[GRADEBOOK].path), Path(now.entries[GRADEBOOK].path))


def _attempts_files(entries: Mapping[str, Entry]) -> dict[str, tuple[str, int]]:
    """Each one's size, and its name from its attempt's id on, which outlasts any move."""
    found = {}
    for name, entry in entries.items():
        inner = f"/{name}".partition(f"/{ATTEMPTS}/")[2].split("/", 2)[2:]
        is_ours = name.startswith((f"{ATTEMPTS}/", f"{ARCHIVE}/"))
        if inner and is_ours and not entry.is_folder and "/." not in name:
            found[name] = re.sub(NUMBERED, "", inner[0]), entry.size
    return found
