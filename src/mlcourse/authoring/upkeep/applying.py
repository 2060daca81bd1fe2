"""Write an upgrade's files, all or none, and keep a copy of whatever they replace."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from mlcourse.authoring.upkeep.places import place, read
from mlcourse.course.errors import CourseError
from mlcourse.course.files import flush_to_disk, make_folder, write_atomically
from mlcourse.course.folder import Course
from mlcourse.judging.provenance import sha256

BACKUPS = "backups"


def journal_of(course: Course) -> Path:
    """It exists only while an upgrade is part of the way through."""
    return course.state / "upgrading.json"


def apply(course: Course, files: Mapping[str, bytes | None]) -> Path:
    """Return the folder of the backup. The caller holds the course's lock."""
    make_folder(course.state / BACKUPS)
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}-"
    backup = Path(tempfile.mkdtemp(prefix=stamp, dir=course.state / BACKUPS))
    try:
        for name in (name for name in files if place(course, name).is_file()):
            make_folder((backup / name).parent)
            flush_to_disk(Path(shutil.copy2(place(course, name), backup / name)))
        digests = {name: _digest(content) for name, content in files.items()}
        write_atomically(journal_of(course), json.dumps({"backup": backup.name, "files": digests}))
        flush_to_disk(journal_of(course), course.state)
        for name, content in files.items():
            _write(course, name, content, backup / name)
    except BaseException:
        _take_back(course, backup)
        raise
    journal_of(course).unlink()
    with suppress(OSError):
        backup.rmdir()
    return backup


def undo_unfinished(course: Course) -> bool:
    """Put back what an interrupted upgrade changed, unless it has been edited since."""
    if not (path := journal_of(course)).exists():
        return False
    try:
        journal = json.loads(path.read_bytes())
        backup, digests = course.state / BACKUPS / journal["backup"], dict(journal["files"])
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"{path} is damaged; restore the files of the newest folder in "
            f"{course.state / BACKUPS}, then delete it"
        ) from error
    for name, digest in digests.items():
        target = place(course, name).resolve()
        target.with_name(f".new.{target.name}").unlink(missing_ok=True)
        if _digest(read(course, name)) != digest:
            _remove_empty_folders(course, target)
        elif (backup / name).exists():
            # A move needs no room on a full disk.
            make_folder(target.parent)
            shutil.move(backup / name, target)
        else:
            _write(course, name, None, backup / name)
    path.unlink()
    return True


def _take_back(course: Course, backup: Path) -> None:
    undo_unfinished(course)
    shutil.rmtree(backup)


def _digest(content: bytes | None) -> str:
    return "" if content is None else sha256(content)


def _write(course: Course, name: str, content: bytes | None, earlier: Path) -> None:
    path = place(course, name)
    if content is None:
        path.unlink(missing_ok=True)
        _remove_empty_folders(course, path)
    else:
        write_atomically(path.resolve(), content)
        if earlier.exists():
            shutil.copymode(earlier, path)
        flush_to_disk(path)


def _remove_empty_folders(course: Course, path: Path) -> None:
    with suppress(OSError):
        for folder in path.parents:
            if course.root in folder.parents:
                folder.rmdir()
