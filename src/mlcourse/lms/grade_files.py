"""Grades laid out for import into Canvas or Moodle."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api

from mlcourse.course.times import format_moment
from mlcourse.judging.results import GRADED
from mlcourse.lms.canvas_columns import canvas_excusals, column_for
from mlcourse.records import schema
from mlcourse.records.gradebook import rows_of
from mlcourse.records.people import CANVAS, Person, people_in
from mlcourse.records.standing import Grade
from mlcourse.reports.grades_csv import csv_text

EXCUSED = "EX"


@dataclass
class GradeFile:
    """`unmatched` gives, by student, why the LMS may not find them. `destination` is its page."""

    text: str
    students: int
    destination: str
    unmatched: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Grades:
    """A row for each student and a column for each assignment. `zeros` are missing, and get 0."""

    def __init__(
        self, gradebook: api.Gradebook, standings: Sequence[Grade], zeros: Sequence[Grade]
    ) -> None:
        self.gradebook = gradebook
        self.maximum = dict(sorted({row.assignment: row.max_score for row in standings}.items()))
        known = people_in(gradebook)
        students = dict.fromkeys(row.student.id for row in standings)
        self.members = [known.get(student, Person(student)) for student in students]
        self.excused = {(row.student.id, row.assignment) for row in standings if row.excused}
        self.scores = {
            (row.student.id, row.assignment): row.score
            for row in (*(row for row in standings if row.status == GRADED), *zeros)
            if not row.excused
        }

    def cells(self, student: str) -> list[str]:
        scores = (self.scores.get((student, name)) for name in self.maximum)
        return ["" if score is None else _number(score) for score in scores]


def _number(score: float) -> str:
    return f"{score:.4f}".rstrip("0").rstrip(".")


def _differs(theirs: str, ours: float) -> bool:
    is_number = re.fullmatch(r"\d+([.,]\d+)?", theirs)
    return bool(is_number) and abs(float(theirs.replace(",", ".")) - ours) > 0.005


def canvas_file(grades: Grades) -> GradeFile:
    result = GradeFile("", len(grades.members), "Canvas: Grades > Import")
    seen = rows_of(grades.gradebook, schema.collected, system=CANVAS)
    from_downloads = {row.student_id: row.lms_id for row in seen}
    headings = [_canvas_heading(grades, name, result.notes) for name in grades.maximum]
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *headings],
        ["    Points Possible", "", "", "", "", *map(_number, grades.maximum.values())],
    ]
    for member in grades.members:
        name = ", ".join(filter(None, (member.last_name, member.first_name))) or member.id
        # nbgrader's lms_user_id may be another system's, so only a number can be Canvas's.
        stated = member.lms_user_id if member.lms_user_id.isdecimal() else ""
        canvas_id = member.canvas_id or from_downloads.get(member.id, stated)
        sis_ids = member.sis_user_id, member.sis_login_id
        if not canvas_id and not any(sis_ids):
            sis_ids = member.id, member.email or member.id
            result.unmatched[member.id] = (
                "no Canvas ID is known, so Canvas will try their id, email and name"
            )
        cells = [
            EXCUSED if (member.id, assignment) in grades.excused else cell
            for assignment, cell in zip(grades.maximum, grades.cells(member.id), strict=True)
        ]
        rows.append([name, canvas_id, *sis_ids, member.section, *cells])
    result.notes += _excusals_at_risk(grades, headings)
    result.notes.append("this erases any excusal given in Canvas since you imported its roster")
    result.text = csv_text(rows)
    return result


def _canvas_heading(grades: Grades, assignment: str, notes: list[str]) -> str:
    if not (heading := column_for(grades.gradebook, assignment)):
        notes.append(f"Canvas may not know {assignment}; it then asks which assignment is meant")
        return assignment
    ours = grades.maximum[assignment]
    for column in rows_of(grades.gradebook, schema.canvas_columns, heading=heading):
        if _differs(column.points, ours):
            notes.append(f"{heading} is out of {column.points} in Canvas; the file says {ours:g}")
    return heading


def _excusals_at_risk(grades: Grades, headings: list[str]) -> list[str]:
    """The instructor may point a column that Canvas does not know at any of its own."""
    if not set(headings) & set(grades.maximum):
        return []
    return [
        f"choosing {heading} there would erase the excusal of {', '.join(sorted(students))}; "
        "give it our title in Canvas and import the roster again"
        for heading, students in canvas_excusals(grades.gradebook).items()
        if students and heading not in headings
    ]


def moodle_file(grades: Grades) -> GradeFile:
    """A worksheet holds one assignment, and needs the participant numbers of that one."""
    first, *others = grades.maximum
    rows = rows_of(grades.gradebook, schema.participants, assignment=first)
    return _worksheet(grades, first) if rows and not others else _moodle_gradebook(grades)


def _worksheet(grades: Grades, assignment: str) -> GradeFile:
    found = rows_of(grades.gradebook, schema.participants, assignment=assignment)
    participants, ours = {row.student_id: row for row in found}, grades.maximum[assignment]
    result = GradeFile("", 0, "Moodle: the assignment's Upload grading worksheet")
    # There is no column for comments, because an empty one would erase those in Moodle.
    rows = [["Identifier", "Full name", "Email address", "Grade", "Last modified (grade)"]]
    for member in grades.members:
        if not (row := participants.get(member.id)):
            result.unmatched[member.id] = "left out: not in this assignment's worksheet"
            continue
        (grade,) = grades.cells(member.id)
        rows.append([f"Participant {row.participant}", row.full_name, member.email, grade])
        rows[-1].append(_last_seen(row))
        if grade and float(grade) > ours:
            result.notes.append(f"{member.id} has {grade}; Moodle skips a grade over its maximum")
    if _differs(found[0].maximum, ours):
        result.notes.append(
            f"{assignment} is out of {found[0].maximum} in Moodle and {ours:g} here; "
            "change Moodle's maximum grade before importing, because nothing is scaled"
        )
    result.notes.append(order_of_uploads(grades.gradebook, assignment))
    result.text, result.students = csv_text(rows), len(rows) - 1
    return result


def _last_seen(participant: Any) -> str:
    """Moodle skips a row if its own record is newer than this, so as to overwrite nothing unseen.

    A feedback zip makes an empty record, dated as the hand-in. A grade given since is later.
    """
    if participant.grade_modified or not participant.handed_in:
        return participant.grade_modified
    return format_moment(participant.handed_in)


def order_of_uploads(gradebook: api.Gradebook, assignment: str) -> str:
    """Moodle shows a skipped row only in its preview, so say when to expect one."""
    work = rows_of(gradebook, schema.collected, assignment=assignment)
    rows = rows_of(gradebook, schema.participants, assignment=assignment)
    undated = {row.student_id for row in rows if not _last_seen(row)}
    if skipped := sorted(row.student_id for row in work if row.student_id in undated):
        return (
            f"upload the grades for {assignment} before its feedback zip, or Moodle will skip "
            f"{', '.join(skipped)}, for whom the worksheet has no hand-in time"
        )
    return (
        f"Moodle skips anyone whose grade or work for {assignment} is newer than the worksheet "
        "that you imported; if its preview leaves someone out, import a new one and export again"
    )


def _moodle_gradebook(grades: Grades) -> GradeFile:
    members = grades.members
    emails = {m.id: m.email for m in members}
    numbers = {m.id: m.id_number for m in members}
    if not any(emails.values()) and not any(numbers.values()):
        numbers = {m.id: m.id for m in members}
    keys = {"Email address": emails, "ID number": numbers}
    key = max(keys, key=lambda heading: sum(map(bool, keys[heading].values())))
    result = GradeFile("", 0, f"Moodle: Grades > Import > CSV file, mapping users by {key}")
    rows = [["First name", "Last name", "ID number", "Email address", *grades.maximum]]
    values = [value.casefold() for value in keys[key].values()]
    uses = Counter(values)
    for member, value in zip(members, values, strict=True):
        # Moodle can give the grades in a row without a key to the student in the row above.
        if value and uses[value] == 1:
            person = member.first_name, member.last_name, numbers[member.id], member.email
            rows.append([*person, *grades.cells(member.id)])
        else:
            result.unmatched[member.id] = f"left out: no {key} of their own is known"
    result.text, result.students = csv_text(rows), len(rows) - 1
    return result
