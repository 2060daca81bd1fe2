"""Carry a student's whole record over to another id, and merge it with any that is there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.changes import (
    Change,
    Move,
    MovesMarks,
    Outcomes,
    Requester,
    moves_between,
    outcomes,
    record,
)
from mlcourse.actions.filing import adopt_extensions, settle
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.course.times import utc_now
from mlcourse.records import schema
from mlcourse.records.attempts import filing_lock
from mlcourse.records.gradebook import put
from mlcourse.records.group_marks import choose_marks
from mlcourse.records.loading import load
from mlcourse.records.marking.history import Author
from mlcourse.records.people import dropped_students, people_in
from mlcourse.records.renaming import folders, rows
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.records.renaming.submissions import Joining
from mlcourse.records.schedule import frozen_assignments

# A folder's name has at most 255 bytes, and some of ours add to the id.
LONGEST_BYTES = 240


@dataclass
class Renaming(Change):
    """`notes` say what a merge does beyond keeping all that both have."""

    is_merge: bool = False
    notes: list[str] = field(default_factory=list)


class Merges(MovesMarks):
    """A merge cannot be undone, so a page asks first even if no mark moves."""

    def __init__(self, change: Renaming) -> None:
        super().__init__(change.words, change.moves)
        self.notes = change.notes


def rename_student(
    course: Course, gradebook: api.Gradebook, by: Requester, old: str, new: str, undoes: int = 0
) -> Renaming:
    """The caller holds the course's lock. `undoes` is the change in the log that this reverses."""
    change = Renaming(f"Rename {old} to {new}", students=[new])
    if old == new or former_ids(gradebook).get(old) == new:
        return change
    _require_usable(course, gradebook, old, new)
    # Whatever waits in submitted/ becomes an attempt, so that a merge can weigh it.
    settle(course, gradebook, students=[old, new])
    with filing_lock(course):
        try:
            # Nobody else writes from here on, so what is read next stays true.
            gradebook.db.execute(schema.renames.delete().where(schema.renames.c.id < 0))
            change.is_merge = rows.has_rows(gradebook, new) or folders.has_folders(course, new)
            if change.is_merge and undoes:
                raise CourseError(f"{new} is in use again, so that change cannot be undone")
            _change_rows(course, gradebook, by, change, old, new, undoes)
            gradebook.db.commit()
        except BaseException:
            gradebook.db.rollback()
            raise
        folders.finish_renames(course, gradebook)
    settle(course, gradebook, students=[new])
    return change


def undo_rename(course: Course, gradebook: api.Gradebook, by: Requester, entry: Any) -> Change:
    """`entry` is its row in the log of changes."""
    old, new = entry.undo["rename"]
    if entry.student_id != new:
        raise CourseError(f"{new} has been renamed again; first undo the later change")
    return rename_student(course, gradebook, by, new, old, entry.id)


def _require_usable(course: Course, gradebook: api.Gradebook, old: str, new: str) -> None:
    people = people_in(gradebook)
    if old not in people and not folders.has_folders(course, old):
        raise CourseError(f"no student has the id {old!r}")
    if not is_safe_id(new) or len(new.encode()) > LONGEST_BYTES:
        raise CourseError(
            f"{new[:60]!r} cannot be a student's id. Use up to 128 letters, digits and signs such "
            "as - _ . @, and do not begin with a full stop"
        )
    for other in (one for one in people if new not in people and one != old):
        if other.casefold() == new.casefold():
            raise CourseError(
                f"{new} differs only in case from the student {other}. To merge the two, give "
                f"exactly {other}"
            )
    if (old in course.excluded) != (new in course.excluded):
        raise CourseError(
            f"only one of {old} and {new} is in c.CourseDirectory.student_id_exclude; "
            "list both there, or neither"
        )
    folders.require_movable(course, old, new)


def _change_rows(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    change: Renaming,
    old: str,
    new: str,
    undoes: int,
) -> None:
    adopt_extensions(gradebook)
    before = outcomes(course, gradebook, Change("", students=[old, new]))
    if change.is_merge:
        change.words = f"Merge {old} into {new}"
    senders = {one.id: who for who in (old, new) for one in rows.attempts_of(gradebook, who)}
    try:
        change.notes += _end_what_was_for_one(course, gradebook, old, new)
        rows.move_rows(gradebook, old, new)
        put(gradebook, rows.STUDENTS, id=new)
        attempt_moves = rows.move_attempts(gradebook, old, new)
        kept = _move_submissions(course, gradebook, by, change, old, senders)
    except CourseError as error:
        raise CourseError(f"{old} and {new} cannot be merged yet: {error}") from error
    gradebook.db.execute(rows.STUDENTS.delete().filter_by(id=old))
    if change.is_merge:
        # Work that was graded apart has joined their groups.
        for own in load(course, gradebook, students=[new]).standings():
            if own.group:
                choose_marks(gradebook, own)
        change.moves = _moves(before, outcomes(course, gradebook, change), old, new)
        if by.agreed is not None and not (by.agreed == Merges(change).digest and by.why):
            raise Merges(change)
    if undoes:
        change.words = f"Undo: Rename {new} to {old}"
        put(gradebook, schema.change_log, id=undoes, undone_by=by.who)
    record(gradebook, by, change, {} if change.is_merge else {"rename": [old, new]})
    row = {"old_id": old, "new_id": new, "at": utc_now(), "is_undoing": bool(undoes)}
    row |= {"is_unfinished": True, "attempt_moves": attempt_moves, "kept_gradings": kept}
    gradebook.db.execute(schema.renames.insert(), row)
    change.is_new = True


def _end_what_was_for_one(
    course: Course, gradebook: api.Gradebook, old: str, new: str
) -> list[str]:
    """A drop, a choice or a view in submitted/ that took no account of the other id."""
    db, notes, both = gradebook.db, [], {old, new}
    dropped = both & dropped_students(gradebook)
    if len(dropped) == 1 and both <= people_in(gradebook).keys():
        db.execute(schema.dropped.delete().where(schema.dropped.c.student_id.in_(both)))
        notes.append(f"Only {dropped.pop()} was dropped, so the student is in the class")
    first, second = ({one.assignment for one in rows.attempts_of(gradebook, who)} for who in both)
    for name in sorted(first & second):
        chosen = schema.choices.delete().filter_by(assignment=name)
        if db.execute(chosen.where(schema.choices.c.student_id.in_(both))).rowcount:
            notes.append(f"The choice of an attempt for {name} ends, and the usual rule decides")
    for name in course.work_of("submitted", new):
        if new in course.submitters(name):
            db.execute(schema.mirrors.delete().filter_by(assignment=name, student_id=old))
    return notes


def _move_submissions(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    change: Renaming,
    old: str,
    senders: dict[str, str],
) -> list[str]:
    """Of two, that of the attempt that counts stays. Return where that is the one of `old`."""
    (new,), kept = change.students, []
    counting = outcomes(course, gradebook, change)
    serials = sql.select(schema.results.c.serial)
    found = gradebook.db.query(api.SubmittedAssignment).populate_existing()
    theirs = {one.assignment_id: one for one in found.filter_by(student_id=new)}
    for stays in found.filter_by(student_id=old).all():
        name = stays.assignment.name
        if other := theirs.get(stays.assignment_id):
            if name in frozen_assignments(gradebook):
                raise CourseError(f"both have marks for {name}; first end its freeze")
            sender = senders.get(counting[name, new].attempt)
            stays, other = sorted(
                (other, stays),
                key=lambda one: (
                    one.student_id != sender,
                    -(gradebook.db.scalar(serials.filter_by(submission_id=one.id)) or 0),
                ),
            )
            joining = Joining(gradebook, stays, other, Author(by.who, change.words), new)
            joining.run()
            change.notes += joining.notes
        kept += [name] if stays.student_id == old else []
        put(gradebook, rows.SUBMISSIONS, id=stays.id, student_id=new)
        if change.is_merge:
            # Otherwise its extension would pass for one that was just set through nbgrader.
            own = {"assignment": name, "student_id": new, "extension": stays.extension}
            put(gradebook, schema.mirrors, **own)
    gradebook.db.expire_all()
    return kept


def _moves(before: Outcomes, after: Outcomes, old: str, new: str) -> Sequence[Move]:
    """What each id had, beside what the student has now. To have had nothing is no move."""
    graded = {one.attempt for one in before.values() if one.score is not None}
    # The marks that stay may be those of other work, until the attempt that counts is graded.
    after = {
        key: one._replace(score=None) if one.attempt and one.attempt not in graded else one
        for key, one in after.items()
    }
    both = after | {(name, old): one for (name, who), one in after.items() if who == new}
    return [
        move
        for move in moves_between(before, both)
        if move.student != old or move.old.attempt or move.old.score is not None
    ]
