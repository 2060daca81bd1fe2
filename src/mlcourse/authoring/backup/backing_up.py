"""Back up a course beside its server, its markers and its commands, none of which is stopped."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mlcourse.authoring.backup import refusals
from mlcourse.authoring.backup.contents import Contents, Listing, entry_of
from mlcourse.authoring.backup.draft import Draft
from mlcourse.authoring.upkeep import transaction
from mlcourse.authoring.upkeep.places import BACKUPS
from mlcourse.authoring.upkeep.term_files import ARCHIVE, GRADEBOOK
from mlcourse.course.backup_journal import BACKUP_STATE, finish_renames
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.last_backup import LastBackup, record_backup
from mlcourse.course.times import utc_now
from mlcourse.judging.repair.folder import printable
from mlcourse.records.attempts import filing_lock
from mlcourse.records.comparing import require_sound
from mlcourse.records.gradebook import gradebook_file, is_sqlite, require_not_emptied
from mlcourse.records.reasons import some
from mlcourse.records.snapshot import copy_to_sqlite


class BackupSummary(NamedTuple):
    """Counts of files. Those `kept` were replaced or removed, and are now in `kept_in`."""

    copied: int
    kept: int
    kept_in: Path
    unreadable: list[str]

    def require_complete(self) -> None:
        if self.unreadable:
            names = some([printable(name) for name in self.unreadable])
            raise CourseError(f"the backup is not complete, as this account cannot read {names}")


def back_up(course: Course, config: Path, target: Path) -> BackupSummary:
    """`config` is the course's file of settings."""
    contents = Contents(course, folder := target.resolve())
    refusals.require_usable(contents)
    if not (folder / BACKUP_STATE).exists():
        _make_private(course, folder)
    course.make_state()
    with refusals.sole_use(folder), tempfile.TemporaryDirectory(prefix="mlcourse-") as scratch:
        finish_renames(folder)
        try:
            draft = Draft(contents)
            refusals.require_unused(contents, sorted(draft.foreign))
            began = LastBackup(utc_now(), str(folder))
            listing = _gather(contents, draft, config, Path(scratch))
            refusals.require_nothing_lost(contents, draft.held, listing, draft.last_root)
            _make_private(course, folder)
            copied = draft.commit(listing)
        finally:
            finish_renames(folder)
    if not listing.unreadable:
        record_backup(course, began)
    return BackupSummary(copied, draft.kept, folder / draft.kept_in, listing.unreadable)


def _gather(contents: Contents, draft: Draft, config: Path, scratch: Path) -> Listing:
    """The gradebook goes to `scratch` first, so that a slow target keeps no marker waiting."""
    course = contents.course
    seed = course.stored_seed()
    draft.stage(contents.of_course())
    # Nothing is filed meanwhile, so submitted/ agrees with the gradebook. The files are read after
    # it, so each of its rows has its folder. Receipts need no lock.
    with filing_lock(course):
        if is_sqlite(course):
            require_not_emptied(course)
        if gradebook_file(course).exists() or not is_sqlite(course):
            copy_to_sqlite(course, scratch / GRADEBOOK)
        draft.stage(listing := contents.of_course())
    for command, home in ("new-term", course.root / ARCHIVE), ("upgrade", course.state / BACKUPS):
        if (home / transaction.DRAFT).exists():
            raise CourseError(f"`mlcourse {command}` has not finished; back up once it has")
    if seed not in (None, course.stored_seed()):
        raise CourseError("a new term began during the backup; run it again")
    Path(shutil.copy(config, scratch / CONFIG_FILE)).chmod(config.stat().st_mode | 0o600)
    (scratch / CONFIG_FILE).write_bytes(contents.own_settings(config.read_bytes()))
    if (scratch / GRADEBOOK).exists():
        require_sound(scratch / GRADEBOOK)
        (scratch / GRADEBOOK).chmod(0o660 if course.directory.groupshared else 0o600)
    listing.entries |= {path.name: entry_of(path) for path in scratch.iterdir()}
    draft.stage(listing)
    return listing


def _make_private(course: Course, folder: Path) -> None:
    """Under `groupshared` it is open to the course's group, and to no other."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    mode = 0o700
    if course.directory.groupshared:
        with suppress(PermissionError):
            os.chown(folder, -1, course.root.stat().st_gid)
        if folder.stat().st_gid == course.root.stat().st_gid:
            mode = 0o2770
    for path in (folder, folder / BACKUP_STATE):
        path.mkdir(exist_ok=True)
        if path.stat().st_mode & 0o7777 != mode:
            path.chmod(mode)
    # A restored course has this folder too, and it names students.
    if not (ignored := folder / BACKUP_STATE / ".gitignore").exists():
        ignored.write_text("*\n")
