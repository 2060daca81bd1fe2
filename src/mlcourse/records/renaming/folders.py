"""Move a renamed student's folders, once the gradebook has the new id.

Every step can be repeated, so whoever comes after a kill finishes the move.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from secrets import token_hex

import filelock
import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.files import make_folder
from mlcourse.course.folder import STEPS, Course
from mlcourse.judging.repair.folder import list_folder
from mlcourse.records.attempts import (
    ATTEMPTS,
    NUMBERED,
    Attempt,
    Route,
    copy_files,
    describe,
    filing_lock,
    folders_of,
    read_folder,
)
from mlcourse.records.inbox import as_attempt
from mlcourse.records.new_attempt import add_attempt
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.records.schema import attempts, renames

_UNFINISHED = renames.select().where(renames.c.is_unfinished).order_by(renames.c.id)


def folder_for(attempt: Attempt, student: str, number: int) -> str:
    """Where it lies once it is this student's, with this number."""
    name = re.sub(NUMBERED, f"{attempt.route}-{number:03}-", attempt.folder.rpartition("/")[2])
    return attempt.folder and f"{ATTEMPTS}/{student}/{attempt.assignment}/{name}"


def has_folders(course: Course, student: str) -> bool:
    """Going by the exact name, as a file system may ignore case."""
    return student in dict(course.submitted()) or any(
        path.name == student and any(path.glob("*/[!.]*"))
        for path in course.root.glob(f"{ATTEMPTS}/*")
    )


def require_movable(course: Course, old: str, new: str) -> None:
    """What would stop the move is refused before the gradebook changes."""
    pairs = [(course.root / ATTEMPTS / old, course.root / ATTEMPTS / new)]
    pairs += [(_home(course, step, old), _home(course, step, new)) for step in STEPS[2:]]
    for source, target in (pair for pair in pairs if os.path.lexists(pair[0])):
        is_joined = source != target and not _is_free(source, target)
        for path in (one for one in (source, target) if is_joined):
            if path.is_symlink() or not path.is_dir():
                raise CourseError(f"{path} is a link or a file; put a folder in its place first")
        for path in (source.parent, source, target, *source.glob("*/"), *target.glob("*/")):
            if path.is_dir() and not os.access(path, os.W_OK | os.X_OK):
                raise CourseError(f"this account may not change {path}, so nothing was renamed")


def finish_if_interrupted(course: Course, gradebook: api.Gradebook, wait: float) -> None:
    """If another program holds the lock for longer than that, the move is left to it."""
    if gradebook.db.execute(_UNFINISHED).first():
        with suppress(filelock.Timeout), filing_lock(course, wait):
            finish_renames(course, gradebook)


def finish_renames(course: Course, gradebook: api.Gradebook) -> None:
    """The caller holds the filing lock."""
    for row in gradebook.db.execute(_UNFINISHED).all():
        try:
            for source, target, number in row.attempt_moves:
                if (course.root / source).exists():
                    _move_attempt(course, course.root / source, course.root / target, number)
            _move_new_attempts(course, gradebook, row.old_id, row.new_id, set(Route))
            _move_steps(course, gradebook, row.old_id, row.new_id, row.kept_gradings)
        except OSError as error:
            raise CourseError(
                f"{row.old_id} is now {row.new_id}, but their folders cannot be moved ({error}). "
                "Once that is corrected, the next command finishes the move"
            ) from error
        gradebook.db.execute(renames.update().filter_by(id=row.id).values(is_unfinished=False))
        gradebook.db.commit()


def follow_renames(course: Course, gradebook: api.Gradebook) -> bool:
    """Move what has come under a former id since. Return whether there was any.

    The caller holds the filing lock.
    """
    finish_renames(course, gradebook)
    former, has_moved = former_ids(gradebook), False
    for old, new in former_ids(gradebook, with_undone=True).items():
        # Only the server can have been about to write under an id that is free again.
        routes = set(Route) if old in former else {Route.SERVER}
        if (course.root / ATTEMPTS / old).exists():
            has_moved |= _move_new_attempts(course, gradebook, old, new, routes)
        if old in former and course.work_of("submitted", old):
            has_moved |= _move_step(course, gradebook, "submitted", old, new, ())
    return has_moved


def _move_attempt(course: Course, source: Path, target: Path, number: int) -> None:
    if (found := read_folder(course, source)) and found.number != number:
        describe(replace(found, number=number), source)
    make_folder(target.parent)
    source.rename(target)


def _move_new_attempts(
    course: Course, gradebook: api.Gradebook, old: str, new: str, routes: Collection[str]
) -> bool:
    """Those that have no row yet. An upload that is still being written is left for later."""
    source, target = (course.root / ATTEMPTS / student for student in (old, new))
    if _is_same(source, target):
        source.rename(target)
        return False
    rows = gradebook.db.execute(attempts.select().where(attempts.c.student.in_([old, new]))).all()
    known, names = {row.id: row for row in rows}, {path.name for path in source.glob("*/")}
    taken = {(row.assignment, row.route, row.number) for row in rows}
    has_moved = False
    for one in sorted(_attempts_of(course, names, [new, old]), key=lambda one: one.order):
        if one.route not in routes or (one.id in known and one.student == known[one.id].student):
            continue
        number = known[one.id].number if one.id in known else one.number
        while one.id not in known and (one.assignment, one.route, number) in taken:
            number += 1
        taken.add((one.assignment, one.route, number))
        place = course.root / folder_for(one, new, number)
        # A restored backup can hold an attempt under both ids.
        if not place.exists():
            _move_attempt(course, course.root / one.folder, place, number)
            has_moved = True
    for name in names:
        _move_rest(source / name, target / name, ".*")
    _move_rest(source, target, ".*")
    return has_moved


def _attempts_of(course: Course, names: Collection[str], students: list[str]) -> Iterator[Attempt]:
    places = folders_of(course, names, students)
    return filter(None, (read_folder(course, course.root / place) for place in places))


def _move_steps(
    course: Course, gradebook: api.Gradebook, old: str, new: str, kept: Collection[str]
) -> None:
    for step in STEPS[2:]:
        _move_step(course, gradebook, step, old, new, kept)


def _move_step(
    course: Course, gradebook: api.Gradebook, step: str, old: str, new: str, kept: Collection[str]
) -> bool:
    """Of two gradings of one assignment, that of `old` stays if it is among those `kept`."""
    homes = _home(course, step, old), _home(course, step, new)
    if homes[0] != homes[1] and os.path.lexists(homes[0]) and _is_free(*homes):
        has_moved = not _is_same(*homes)
        homes[0].rename(homes[1])
        return has_moved
    if any(home.is_symlink() for home in homes if homes[0] != homes[1]):
        return False
    for name in (names := course.work_of(step, old)):
        source, target = course.path(step, name, old), course.path(step, name, new)
        if not _is_free(source, target):
            if step == "submitted":
                _keep_as_attempt(course, gradebook, name, new, source)
                continue
            _remove(target if name in kept else source)
        if os.path.lexists(source):
            make_folder(target.parent)
            source.rename(target)
    if homes[0] != homes[1]:
        _move_rest(*homes, "*")
    return bool(names)


def _keep_as_attempt(
    course: Course, gradebook: api.Gradebook, name: str, student: str, folder: Path
) -> None:
    """The folder is set aside too, as it may hold files that no attempt takes."""
    listing = list_folder(folder)
    found = as_attempt(course, name, student, listing)
    query = sql.select(attempts.c.digest).filter_by(assignment=name, student=student)
    known = {*gradebook.db.scalars(query)}
    known |= {one.digest for one in _attempts_of(course, [name], [student])}
    if listing.files and found.digest not in known:
        add_attempt(course, found, course.released_notebooks(name), partial(copy_files, listing))
    make_folder(home := course.root / ATTEMPTS / student / name)
    shutil.move(folder, home / f".replaced-{token_hex(4)}")


def _home(course: Course, step: str, student: str) -> Path:
    """The folder that holds all of their assignments, and maybe those of other students."""
    return next(one for one in course.path(step, "\0", student).parents if "\0" not in str(one))


def _is_same(source: Path, target: Path) -> bool:
    """As two spellings are where the file system ignores case."""
    is_there = os.path.lexists(source) and os.path.lexists(target)
    return is_there and os.path.samestat(source.lstat(), target.lstat())


def _is_free(source: Path, target: Path) -> bool:
    return not os.path.lexists(target) or _is_same(source, target)


def _remove(path: Path) -> None:
    """It leaves its place in one step, so that no half of it is taken for the whole."""
    shutil.rmtree(gone := path.with_name(f".old.{path.name}"), ignore_errors=True)
    path.rename(gone)
    shutil.rmtree(gone, ignore_errors=True)


def _move_rest(source: Path, target: Path, pattern: str) -> None:
    """What has no place there, or is still being written, stays. Then so does its folder."""
    for path in list(source.glob(pattern)):
        if not (path.name.startswith(".new.") or os.path.lexists(target / path.name)):
            make_folder(target)
            path.rename(target / path.name)
    with suppress(OSError):
        source.rmdir()
