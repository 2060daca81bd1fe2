"""The one rule for whether a grade is current: these tests gave it to this work.

The versions of the grader and its libraries play no part, so an upgrade unsettles nothing.
"""

import copy
import json
import os
import shlex
from dataclasses import asdict
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.limits import MB
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.provenance import digest_of, grading_files, settings_of, sha256, versions_with
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.folder import list_folder
from mlcourse.records.findings import stored_findings
from mlcourse.records.gradebook import read_only, require_known_format, results
from mlcourse.records.hand_in import UNDECIDED, handed_in
from mlcourse.records.reasons import UNGRADED, Cause, Review
from mlcourse.records.registered import Registered, behind_settings
from mlcourse.records.released import load_released
from mlcourse.records.stock import GradedCopy

_REGRADE = "run `mlcourse grade`"


def provenance(
    course: Course, gradebook: api.Gradebook, assignment: Assignment, sandbox: bool
) -> dict[str, str]:
    """What is recorded with each grade that is given now, by column."""
    cells = Registered(gradebook, assignment.name).digest
    return grader_provenance(course, assignment, sandbox) | {"cells": cells}


def grader_provenance(course: Course, assignment: Assignment, sandbox: bool) -> dict[str, str]:
    """The part that needs no release."""
    settings = {"sandbox": sandbox, "run_illustrations": assignment.run_illustrations}
    return {
        "tests": assignment.digest,
        "code": assignment.code_digest,
        "seed": sha256(str(assignment.seed)),
        "versions": versions_with(assignment.libraries),
        "settings": json.dumps(settings | settings_of(assignment) | {"timezone": course.timezone}),
    }


class Current:
    """An assignment as it is today, to hold its grades against. It only reads.

    An assignment that has left source/ is archived. Its grades are held against the gradebook
    and submitted/ alone.
    """

    def __init__(self, course: Course, gradebook: api.Gradebook, name: str) -> None:
        self.course, self.gradebook, self.name = course, gradebook, name
        self.registered = Registered(gradebook, name)
        self.archived = name not in course.assignments()
        self.submitters = set(course.submitters(name))
        self._release = f"run `mlcourse release {shlex.quote(name)}`"
        self._cells, self._tests, self._code, self._seed = self.registered.digest, "", "", ""
        self._settings: dict[str, Any] = {}
        # What is wrong with every grade, and the step that comes before grading again.
        self._fault: tuple[str, str] | None = None
        if not self.archived:
            try:
                self._load()
            except (CourseError, OSError) as error:
                step = f"put that right or {self._release}"
                self._fault = f"what it was graded with cannot be checked ({error})", step

    def _load(self) -> None:
        course, seed = self.course, self.course.stored_seed()
        self._seed = "" if seed is None else sha256(str(seed))
        if behind_settings(course, self.name):
            change = "nbgrader_config.py now asks for other exercises or points than were released"
            self._fault = change, self._release
        elif self.registered.behind_source(course):
            self._fault = "tests or points in source/ have changed since the release", self._release
        elif any(course.path("release", self.name).glob("*.ipynb")):
            seeded = copy.copy(course)
            seeded.seed = seed or 0
            with read_only(self.gradebook, "release/ is not the release that the gradebook knows"):
                released = load_released(seeded, self.gradebook, self.name)
            self._tests, self._settings = released.digest, settings_of(released)
        else:
            self._code = digest_of(grading_files(course.root, self.name))
            self._settings = asdict(course.settings.limits)

    def outdated(self, student: str, record: Any, has_marks: bool = True) -> Review | None:
        """`record` is the student's row of `results`. Stock nbgrader leaves marks and no row."""
        handed = student in self.submitters
        if handed and os.path.lexists(
            self.course.path("submitted", self.name, student) / UNDECIDED
        ):
            step = _in_turn("let `mlcourse serve` judge them all", _REGRADE)
            return Review(Cause.NEWER_WORK, f"it is not yet known which attempt is best; {step}")
        if record is not None:
            newer_work = handed and self._other_work(student, record)
            change = self._fault or self._change_since(record)
        elif has_marks:
            graded = GradedCopy(self.course, self.registered, student)
            newer_work = graded.has_other_work()
            change = self._fault or (self._other_tests() if graded.has_other_tests() else None)
        else:
            newer_work, change = handed and student not in self.course.excluded, None
        steps = self._obstacles(student)
        if newer_work:
            reason = f"this submission has not been graded yet; {_in_turn(*steps, _REGRADE)}"
            return Review(Cause.NEWER_WORK, reason if steps else UNGRADED)
        if change:
            return Review(
                Cause.NEWER_TESTS, f"{change[0]}; {_in_turn(*steps, change[1], _REGRADE)}"
            )
        return None

    def is_outdated(self, record: Any) -> bool:
        """Whether grading it again now would settle something."""
        return bool(self._change_since(record)) or self._other_work(record.student_id, record)

    def _other_work(self, student: str, record: Any) -> bool:
        folder = list_folder(self.course.path("submitted", self.name, student))
        if folder.signature() == record.signature:
            return False
        # The digest leaves out files beyond the limit that held when it was made.
        return folder.digest(json.loads(record.settings)["notebook_mb"] * MB) != record.submission

    def _change_since(self, record: Any) -> tuple[str, str] | None:
        if record.tests != self._tests if self._tests else self._other_parts(record):
            return self._other_tests()
        if self.archived:
            return None
        if not self._seed:
            return "the seed that it was graded with is gone", "restore .mlcourse/seed if you can"
        if record.seed != self._seed:
            return "the seed has changed since it was graded", ""
        # A setting that only one release of the grader knows has not been changed by anyone.
        then = json.loads(record.settings)
        if changed := [name for name, now in self._settings.items() if then.get(name, now) != now]:
            if changed == ["source"]:
                return self._other_tests()
            return f"the setting {changed[0]} has changed since it was graded", ""
        if then.get("timezone", self.course.timezone) != self.course.timezone and self._other_time(
            record
        ):
            return "c.Exchange.timezone now gives its timestamp.txt another meaning", ""
        return None

    def _other_tests(self) -> tuple[str, str]:
        change = "the tests, solutions, points or released files have changed since it was graded"
        return change, f"{self._release} if you have not"

    def _other_parts(self, record: Any) -> bool:
        """Without release/ there is no digest of the whole. Format 1 recorded only the points."""
        if record.cells:
            return record.cells != self._cells or self._code not in ("", record.code)
        return any(
            {mark.cell: mark.points for mark in result.marks}
            != {name: cell.points for name, cell in self.registered.cells[result.name].items()}
            for result in stored_findings(self.gradebook, record.submission_id)
            if not result.review
        )

    def _other_time(self, record: Any) -> bool:
        folder = list_folder(self.course.path("submitted", self.name, record.student_id))
        try:
            return handed_in(folder, self.course.timezone) not in (None, record.timestamp)
        except Unreadable:
            return not record.review

    def _obstacles(self, student: str) -> list[str]:
        """The steps without which `mlcourse grade` would pass this student by."""
        steps = []
        if self.archived:
            steps.append(f"put the assignment back in source/ as {self.name}")
        if student not in self.submitters:
            steps.append("put the work back in submitted/")
        if student in self.course.excluded:
            steps.append("take the student out of c.CourseDirectory.student_id_exclude")
        return steps


def _in_turn(*steps: str) -> str:
    return ", then ".join(filter(None, steps))


def records(gradebook: api.Gradebook, assignment: str) -> dict[str, Any]:
    """By student, the rows of `results` less their findings, with the time of handing in."""
    submitted = api.SubmittedAssignment
    query = (
        sql.select(submitted.student_id, submitted.timestamp)
        .add_columns(*(column for column in results.c if column is not results.c.findings))
        .join(results, results.c.submission_id == submitted.id)
        .join(api.Assignment, api.Assignment.id == submitted.assignment_id)
        .where(api.Assignment.name == assignment)
    )
    found = {row.student_id: row for row in gradebook.db.execute(query)}
    require_known_format(max((row.format for row in found.values()), default=0))
    return found
