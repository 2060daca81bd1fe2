"""Import a roster, and add or edit one student. Sections have dates, so each can move marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.lms.canvas_columns import mirror_canvas_excusals
from mlcourse.lms.roster.enrolling import Changes, enrol, save_member
from mlcourse.lms.roster.headings import WORKSHEET
from mlcourse.lms.roster.reading import Roster, check_id, is_email, read_roster
from mlcourse.records import schema
from mlcourse.records.attempts import folders_of
from mlcourse.records.change_log import Difference, Scope, rows_in
from mlcourse.records.people import Person, people_in, require_student
from mlcourse.records.reasons import some
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.records.schedule import scheduled_rows

DETAILS = ("first_name", "last_name", "email", "section")
LONGEST_DETAIL = 128
_STUDENTS = api.Student.__table__
_PEOPLE: Scope = dict.fromkeys((_STUDENTS, schema.accounts), sql.true())
_FROM_AN_LMS: Scope = dict.fromkeys((schema.participants, schema.excusals), sql.true())
# These name a student, and hold nothing that the student has done or was given.
_NO_RECORDS = (schema.change_log, schema.changes, schema.mirrors, schema.lms_students)


@dataclass(frozen=True)
class RosterFile:
    """With what its reading needs. `assignment` and `zone` are for a Moodle worksheet's times."""

    path: Path
    id_column: str = ""
    sheet: str = ""
    encoding: str = ""
    assignment: str = ""
    zone: str = ""

    def read(self) -> Roster:
        listed = read_roster(self.path, self.id_column, self.sheet, self.encoding)
        if self.assignment and listed.kind != WORKSHEET:
            raise CourseError(f"--assignment is only for a {WORKSHEET}, and this is not one")
        return listed


def preview_roster(gradebook: api.Gradebook, source: RosterFile) -> tuple[Roster, Changes]:
    """What `import_roster` would do. Nothing is kept."""
    listed = source.read()
    try:
        return listed, enrol(gradebook, listed, source.assignment, source.zone)
    finally:
        gradebook.db.rollback()


def import_roster(
    course: Course, gradebook: api.Gradebook, by: Requester, source: RosterFile
) -> tuple[Roster, Changes, Change]:
    listed, change = source.read(), Change("", also={**_PEOPLE, **_FROM_AN_LMS})
    with changing(course, gradebook, by, change):
        done = enrol(gradebook, listed, source.assignment, source.zone)
        mirror_canvas_excusals(course, gradebook)
        counts = f"{len(done.added)} added and {len(done.updated)} changed"
        change.words = f"Import the roster {source.path.name}, with {counts}"
    return listed, done, change


def add_student(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    student: str,
    details: Mapping[str, Any],
) -> Change:
    check_id(new := Person(student, **details))
    _check_details(details)
    change = Change(f"Add the student {new.id}", students=[new.id], also=_PEOPLE)
    with changing(course, gradebook, by, change):
        if now := former_ids(gradebook).get(student):
            raise CourseError(f"the student {now} had the id {student} before they were renamed")
        people = people_in(gradebook)
        if people.get(new.id) != new:
            _require_distinct(people, new.aliases)
            save_member(gradebook, new, is_new=True)
    return change


def edit_student(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    student: str,
    details: Mapping[str, Any],
) -> Change:
    """`details` are any of `DETAILS`. Unlike a roster's empty cell, an empty one erases."""
    with changing(course, gradebook, by, change := Change("", "", [student], _PEOPLE)):
        require_student(gradebook, student)
        old = (people := people_in(gradebook)).pop(student)
        if news := {key: text for key, text in details.items() if text != getattr(old, key)}:
            _check_details(news)
            new = replace(old, **news)
            _require_distinct(people, new.aliases - old.aliases)
            save_member(gradebook, new, is_new=False)
        told = (f"{key.replace('_', ' ')} {text or 'none'}" for key, text in news.items())
        change.words = f"New details for {student}: {', '.join(told)}"
    return change


def _check_details(details: Mapping[str, str]) -> None:
    for field, text in details.items():
        if len(text) > LONGEST_DETAIL:
            raise CourseError(
                f"the {field.replace('_', ' ')} can have at most {LONGEST_DETAIL} characters"
            )
        if field == "email" and text and not is_email(text):
            raise CourseError(f"{text!r} is no email address")


def _require_distinct(others: Mapping[str, Person], aliases: set[str]) -> None:
    """Files and launches find a student by any of these, so two must not share one."""
    for other in others.values():
        if shared := aliases & other.aliases:
            raise CourseError(f"the student {other.id} already has the id or email {min(shared)}")


def require_no_record_lost(
    course: Course, gradebook: api.Gradebook, undone: Sequence[Difference]
) -> None:
    """To undo an import removes those whom it added, and they may have handed in since."""
    added = {d["key"]["id"] for d in undone if d["table"] == _STUDENTS.name and not d["before"]}
    if not added:
        return
    scope = {
        table: table.c.student_id.in_(added)
        for table in schema.every_table()
        if "student_id" in table.c and table not in _NO_RECORDS
    }
    own = {(one["table"], tuple(one["key"].values())) for one in undone}
    known = {row["student_id"] for key, row in rows_in(gradebook, scope).items() if key not in own}
    known |= {place.split("/")[1] for place in folders_of(course, scheduled_rows(gradebook), added)}
    if kept := sorted(added & known.union(who for who, _ in course.submitted())):
        raise CourseError(
            f"that would remove {some(kept)}, who now has work, marks or allowances; "
            "to end a student's access, drop them on their page"
        )
