"""Keep the LMS's gradebook equal to the published grades, and our roster up with the LMS's.

Each round compares what should be there with what was last taken, so no queue can be lost.
"""

import json
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.names_roles import NamesRolesProvisioningService

from mlcourse.course.errors import CourseError
from mlcourse.course.listing import listing
from mlcourse.course.times import utc_now
from mlcourse.judging.results import GRADED, MISSING
from mlcourse.records import schema
from mlcourse.records.access import Role
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.standing import Standing
from mlcourse.web.final_grades import FinalGrades
from mlcourse.web.lti.roster import Enrolment, User, open_lti_records, role_among
from mlcourse.web.lti.tool import Connector, Tool
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.watching import Watched, log

ROSTER_SECONDS = 3600
FIRST_WAIT, LONGEST_WAIT = 2, 900
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
# Canvas would take each regrade for new work, and count it late.
NOT_NEW = {"https://canvas.instructure.com/lti/submission": {"new_submission": False}}
_TABLES = schema.lms_courses, schema.lms_columns, schema.lms_students, schema.sent_scores
_ROSTER = "The roster"
_CALL_ERRORS = (LtiException, requests.RequestException, LookupError, TypeError, AttributeError)


def score_for(row: Standing) -> dict[str, Any]:
    """Only a final score has a number, so nothing that is unsettled can arrive as a zero."""
    if row.status == MISSING:
        return {"activity": "Initialized", "grading": "NotReady"}
    handed_in = row.timestamp and f"{row.timestamp.isoformat(timespec='milliseconds')}Z"
    if row.status != GRADED:
        return {"activity": "Submitted", "grading": "PendingManual", "at": handed_in}
    number = {"given": row.score, "maximum": row.max_score}
    return {"activity": "Completed", "grading": "FullyGraded", "at": handed_in, **number}


@dataclass
class _Failure:
    why: str
    wait: float
    until: float


class Passback:
    def __init__(self, served: ServedCourse, grades: FinalGrades, tool: Tool) -> None:
        self._served, self._grades, self._tool = served, grades, tool
        self._known = Watched(served.gradebook_stamp, self._read)
        self._connectors: dict[str, Connector] = {}
        self._failures: dict[tuple[str, str], _Failure] = {}
        self._fetched: dict[str, float] = {}
        self.roster_note = "Nobody has opened this course from the LMS yet."

    @property
    def problems(self) -> list[str]:
        who: dict[str, list[str]] = {}
        for (_, subject), failure in list(self._failures.items()):
            who.setdefault(failure.why, []).append(subject)
        return [f"{listing(names, 5)}: {why}. It is tried again." for why, names in who.items()]

    def run_once(self) -> None:
        if not self._served.settings.platforms:
            return
        for course in self._courses():
            if time.monotonic() > self._fetched.get(course.id, 0) and self._is_due(
                course.id, _ROSTER
            ):
                self._fetch_roster(course)
            for column in self._known.current()[schema.lms_columns]:
                if column.course == course.id and self._served.rules(column.assignment).published:
                    self._send_column(course, column)

    def fetch_rosters(self) -> None:
        for course in self._courses():
            self._fetch_roster(course)

    def _read(self) -> dict[Any, list[Any]]:
        with open_lti_records(self._served.course) as gradebook:
            return {table: rows_of(gradebook, table) for table in _TABLES}

    def _courses(self) -> list[Any]:
        """Those that the settings still allow."""
        return [
            course
            for course in self._known.current()[schema.lms_courses]
            if (platform := self._tool.platform(course.issuer, course.client_id))
            if course.context in platform.courses
        ]

    def _connector(self, course: Any) -> Connector:
        if course.id not in self._connectors:
            registration = self._tool.registration(course.issuer, course.client_id)
            self._connectors[course.id] = Connector(registration)
        return self._connectors[course.id]

    def _is_due(self, place: str, subject: str) -> bool:
        failure = self._failures.get((place, subject))
        return not failure or time.monotonic() > failure.until

    def _failed(self, course: Any, place: str, subject: str, error: Exception) -> None:
        why = f"the call to the LMS failed ({type(error).__name__})"
        if isinstance(error, LtiServiceException):
            why = f"the LMS answered {error.response.status_code} {error.response.reason}"
        before = self._failures.get(key := (place, subject))
        wait = min(2 * before.wait, LONGEST_WAIT) if before else FIRST_WAIT
        if not before:
            log.warning("%s: %s", key[1], why)
        self._failures[key] = _Failure(why, wait, time.monotonic() + wait)
        # Its token may have been withdrawn, or the settings corrected.
        self._connectors.pop(course.id, None)

    def _fetch_roster(self, course: Any) -> None:
        """And the columns that were made for our links, which nobody may have opened yet."""
        listed, grades = json.loads(course.members), json.loads(course.grades)
        try:
            connector = self._connector(course)
            members = (
                NamesRolesProvisioningService(connector, listed).get_members() if listed else []
            )
            users = [
                User.of(member["user_id"], member.get("lis_person_sourcedid"), member)
                for member in members
                if member.get("status", "Active") == "Active"
                if role_among(member.get("roles", ())) == Role.STUDENT
            ]
            service = AssignmentsGradesService(connector, grades)
            can_list = grades.get("lineitems") and service.can_read_lineitem()
            found = service.get_lineitems() if can_list else ()
            columns = {str(item["id"]): str(item.get("resourceId")) for item in found}
        except _CALL_ERRORS as error:
            self._failed(course, course.id, _ROSTER, error)
            return
        self._failures.pop((course.id, _ROSTER), None)
        self._fetched[course.id] = time.monotonic() + ROSTER_SECONDS
        self._store_roster(course, users, columns)

    def _store_roster(self, course: Any, users: list[User], columns: dict[str, str]) -> None:
        left_out = []
        with open_lti_records(self._served.course) as gradebook:
            enrolment = Enrolment(self._served.course, gradebook, course.id, course.issuer)
            for user in users:
                try:
                    enrolment.student_for(user)
                except CourseError as error:
                    left_out.append(str(error))
            for url, name in columns.items():
                if self._served.handout(name):
                    row = {"url": url, "course": course.id, "assignment": name}
                    put(gradebook, schema.lms_columns, **row)
            gradebook.db.commit()
        self.roster_note = (
            f"Students in the LMS: {len(users)}. New to the roster: {enrolment.added}."
        )
        if left_out:
            self.roster_note += f" Left out: {'; '.join(left_out)}."

    def _send_column(self, course: Any, column: Any) -> None:
        known, name = self._known.current(), column.assignment
        rows = self._grades.of_class(name)
        sent = {row.user_id: row for row in known[schema.sent_scores] if row.url == column.url}
        taken = []
        for user in known[schema.lms_students]:
            row, before = rows.get(user.student_id), sent.get(user.user_id)
            if user.course != course.id or not row or (row.status == MISSING and not before):
                continue
            # A score would take the place of an excusal in the LMS.
            if row.excused:
                continue
            score, subject, now = score_for(row), f"{name} of {user.student_id}", utc_now()
            if before and json.loads(before.score) == score:
                self._failures.pop((column.url, subject), None)
                continue
            # Moodle refuses a second score within the same second.
            is_too_soon = before and now < before.sent + timedelta(seconds=1)
            is_final = self._served.standings(user.student_id)[name].window.shows_final
            if is_too_soon or not (is_final and self._is_due(column.url, subject)):
                continue
            try:
                self._send(
                    course, column.url, user.user_id, score, now.isoformat("T", "milliseconds")
                )
            except _CALL_ERRORS as error:
                # The rest wait for the next round, or a dead LMS would stretch this one to hours.
                self._failed(course, column.url, subject, error)
                break
            self._failures.pop((column.url, subject), None)
            taken.append({"user_id": user.user_id, "score": json.dumps(score), "sent": now})
        if taken:
            with open_lti_records(self._served.course) as gradebook:
                for one in taken:
                    put(gradebook, schema.sent_scores, url=column.url, **one)
                gradebook.db.commit()

    def _send(self, course: Any, url: str, user: str, score: dict[str, Any], now: str) -> None:
        grade = Grade().set_user_id(user).set_timestamp(f"{now}Z").set_extra_claims(NOT_NEW)
        grade.set_activity_progress(score["activity"]).set_grading_progress(score["grading"])
        if "given" in score:
            grade.set_score_given(score["given"]).set_score_maximum(score["maximum"])
        if score.get("at"):
            grade.set_submitted_at(score["at"])
        service: Any = {"scope": [SCORE_SCOPE], "lineitem": url}
        AssignmentsGradesService(self._connector(course), service).put_grade(grade)
