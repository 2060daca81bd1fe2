"""Bring the rows, submitted/ and nbgrader's tables into step with the attempts.

submitted/ is an inbox and a view: what is put there becomes an attempt, and then the attempt that
counts is put there. A group's is put in the folder of its sender alone.
"""

import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from secrets import token_hex

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course import exchange
from mlcourse.course.errors import CourseError
from mlcourse.course.files import make_folder
from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.judging.repair.folder import is_linked, list_folder
from mlcourse.lms.exchange import not_collected
from mlcourse.records import schema
from mlcourse.records.allowances import extensions_from_nbgrader, set_extension
from mlcourse.records.attempts import Attempt, Route, can_copy, copy_files, describe, filing_lock
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.loading import Loaded, load, read_inbox
from mlcourse.records.new_attempt import add_attempt
from mlcourse.records.renaming.folders import follow_renames
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.records.results import Result, save_result
from mlcourse.records.standing import Reckoning


def settle(
    course: Course,
    gradebook: api.Gradebook,
    names: Collection[str] = (),
    students: Collection[str] = (),
    results: Sequence[Result] = (),
    wait: float = -1,
) -> dict[tuple[str, str], str]:
    """Save the practice `results` too. With no `names` or `students`, it acts on all.

    Return, by assignment and student, why submitted/ does not hold the attempt that counts.
    Grades do not depend on that folder, and the next call tries again.
    """
    with filing_lock(course, wait):
        if follow_renames(course, gradebook):
            names = students = ()
        loaded = load(course, gradebook, names, students, with_groups=True)
        read_inbox(course, loaded)
        _save_attempts(course, gradebook, loaded)
        for result in results:
            save_result(gradebook, result)
        given = {result.attempt: result for result in results}
        loaded.term = replace(loaded.term, practice={**loaded.term.practice, **given})
        problems = _file(course, gradebook, loaded)
        _mirror(gradebook, loaded)
    return problems


def mirror_scores(course: Course, gradebook: api.Gradebook, students: Collection[str] = ()) -> None:
    """After a change to marks, which cannot change the attempt that counts."""
    _mirror(gradebook, load(course, gradebook, students=students))


def _save_attempts(course: Course, gradebook: api.Gradebook, loaded: Loaded) -> None:
    table = schema.attempts
    new = {one.id: one for one in (*loaded.unsaved, *_take_in(course, gradebook, loaded))}
    for work in (work for student in loaded.students.values() for work in student.work.values()):
        for attempt in work.withdrawn:
            if attempt.folder:
                describe(attempt, course.root / attempt.folder)
            # As a new row, which a running server then reads.
            gradebook.db.execute(table.delete().filter_by(id=attempt.id))
            _put_mirror(gradebook, (attempt.assignment, attempt.student), shown="")
            new[attempt.id] = attempt
    if new:
        gradebook.db.execute(table.insert(), list(map(vars, new.values())))


def _take_in(course: Course, gradebook: api.Gradebook, loaded: Loaded) -> Iterator[Attempt]:
    templates = cache(course.released_notebooks)
    inbound = cache(lambda name: exchange.handed_in(course, name, former_ids(gradebook)))
    for who, student in loaded.students.items():
        for name in loaded.names:
            work = student.work[name]
            if not (work.placed and work.listing) or loaded.term.schedules[name].is_frozen:
                continue
            members = map(loaded.term.record_of, loaded.term.groups.members(name, who))
            if all(member.is_excluded for member in members):
                continue
            found = [(work.placed, work.listing)]
            if work.placed.route == Route.EXCHANGE:
                earlier = inbound(name).get(who, [])[:-1]
                found[:0] = not_collected(course, work.attempts, work.placed, earlier)
            for attempt, folder in found:
                added = add_attempt(course, attempt, templates(name), partial(copy_files, folder))
                work.attempts, work.shown, work.placed = [*work.attempts, added], added.id, None
                yield added


def _file(course: Course, gradebook: api.Gradebook, loaded: Loaded) -> dict[tuple[str, str], str]:
    moves, problems = [], {}
    for row in loaded.standings():
        key, attempt = (row.assignment, row.student.id), row.attempt
        work = loaded.students[row.student.id].work[row.assignment]
        if row.sender != row.student.id:
            attempt = next((one for one in work.attempts if one.id == work.shown), None)
        if not attempt or work.placed or row.window.schedule.is_frozen:
            continue
        signature = work.listing.signature() if work.listing and not work.has_leftovers else ""
        is_there = attempt.id == work.shown and not work.has_leftovers
        coming = attempt.id if attempt.folder and not is_there else ""
        # It is recorded first, so that after a kill the new folder is not taken for mended work.
        old = loaded.mirrors.get(key)
        if not old or (old.shown, old.coming, old.signature) != (work.shown, coming, signature):
            _put_mirror(gradebook, key, shown=work.shown, coming=coming, signature=signature)
        if coming:
            moves.append((key, attempt, signature))
    gradebook.db.commit()
    done = []
    for key, attempt, signature in moves:
        try:
            done.append((key, attempt.id, _show(course, attempt, signature)))
        except (CourseError, OSError) as error:
            problems[key] = f"the attempt that counts is not in submitted/ yet: {error}"
    for key, shown, signature in done:
        _put_mirror(gradebook, key, shown=shown, coming="", signature=signature)
    return problems


def _put_mirror(gradebook: api.Gradebook, key: tuple[str, str], **values: object) -> None:
    put(gradebook, schema.mirrors, assignment=key[0], student_id=key[1], **values)


def _show(course: Course, attempt: Attempt, signature: str) -> str:
    """Put it in place of the folder with this `signature`, and return its own."""
    place = course.path("submitted", attempt.assignment, attempt.student)
    if is_linked(place):
        raise CourseError(f"{place} is a link, so no attempt can be put there")
    staged, old = (place.with_name(f".{age}.{place.name}") for age in ("new", "old"))
    try:
        shutil.rmtree(staged, ignore_errors=True)
        make_folder(staged)
        copy_files(attempt.listing(course), staged)
        if place.exists():
            listing = list_folder(place)
            count = sum(len(files) for _, _, files in os.walk(place))
            # Hidden files, and any that were written just now, are in no attempt.
            is_kept = listing.signature() == signature and count == len(listing.files)
            is_kept &= all(can_copy(listing, name) for name in listing.files)
            shutil.rmtree(old, ignore_errors=True)
            shutil.move(place, old if is_kept else _aside(course, attempt))
        staged.rename(place)
    finally:
        for folder in staged, old:
            shutil.rmtree(folder, ignore_errors=True)
    return list_folder(place).signature()


def remove_from_submitted(course: Course, gradebook: api.Gradebook, attempt: Attempt) -> None:
    """One that was taken back is still there if no other has taken its place."""
    key = attempt.assignment, attempt.student
    place = course.path("submitted", *key)
    with filing_lock(course):
        if rows_of(gradebook, schema.mirrors, shown=attempt.id):
            if place.is_dir():
                shutil.move(place, _aside(course, attempt))
            _put_mirror(gradebook, key, shown="", signature="")
            gradebook.db.commit()


def _aside(course: Course, attempt: Attempt) -> Path:
    return (course.root / attempt.folder).with_name(f".replaced-{token_hex(4)}")


def adopt_extensions(gradebook: api.Gradebook) -> None:
    """Those that were changed through nbgrader's API."""
    for name, student, length in extensions_from_nbgrader(gradebook):
        set_extension(gradebook, name, student, length)
        _put_mirror(gradebook, (name, student), extension=length)


def _mirror(gradebook: api.Gradebook, loaded: Loaded) -> None:
    """Store the penalties, times and extensions that nbgrader shows."""
    adopt_extensions(gradebook)
    work, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    reckoning = Reckoning(loaded.term, utc_now())
    for who, student in loaded.students.items():
        if not any(one.marks for one in student.work.values()):
            continue
        for name, row in reckoning.of(student).items():
            marks = student.work[name].marks if name in student.work else None
            if not marks or marks.is_superseded or row.window.schedule.is_frozen:
                continue
            due = loaded.term.schedules[name].for_section(student.person.section).due
            extension = student.allowances.granted(name, due) or None
            if (row.timestamp, extension) != (marks.timestamp, marks.extension):
                values = {"timestamp": row.timestamp, "extension": extension}
                gradebook.db.execute(sql.update(work).filter_by(id=marks.id).values(values))
                _put_mirror(gradebook, (name, who), extension=extension)
            for key, total in marks.totals.items():
                if (penalty := row.window.penalty(row.timestamp, total)) != marks.penalties[key]:
                    change = sql.update(notebook).filter_by(id=key)
                    gradebook.db.execute(change.values(late_submission_penalty=penalty or None))
    gradebook.db.commit()
