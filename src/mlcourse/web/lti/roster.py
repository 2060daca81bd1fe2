"""Find the student that an LMS's user is, and add one who is new."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.judging.provenance import sha256
from mlcourse.lms.roster.enrolling import save_member
from mlcourse.records import schema
from mlcourse.records.access import Role
from mlcourse.records.gradebook import open_gradebook, put, rows_of
from mlcourse.records.people import Person, people_in

_IN_THE_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_STAFF = ("Instructor", "Administrator", "TeachingAssistant")
_ONE_AT_A_TIME = threading.Lock()


def role_among(roles: Iterable[str]) -> Role | None:
    """Only roles in this course count: a teacher of another course may be a student here."""
    own = {r.rpartition("#")[2] for r in roles if r.startswith(_IN_THE_COURSE) or ":" not in r}
    return Role.STAFF if own.intersection(_STAFF) else Role.STUDENT if "Learner" in own else None


@dataclass(frozen=True)
class User:
    """What the LMS keeps private is empty."""

    user_id: str
    sourced_id: str
    email: str
    first_name: str
    last_name: str

    @classmethod
    def of(cls, user_id: Any, sourced_id: Any, details: Mapping[str, Any]) -> Self:
        first, last = details.get("given_name"), details.get("family_name")
        names = (first, last) if first or last else (None, details.get("name"))
        values = (user_id, sourced_id, details.get("email"), *names)
        texts = (str(value or "").strip()[:255] for value in values)
        # An LMS leaves a variable that it cannot fill as it is.
        return cls(*("" if text.startswith("$") else text for text in texts))

    @property
    def label(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.email or self.user_id


@contextmanager
def open_lti_records(course: Course) -> Iterator[api.Gradebook]:
    """For one thread at a time, or two first launches at once could add one student twice."""
    with _ONE_AT_A_TIME, open_gradebook(course) as gradebook:
        yield gradebook


class Enrolment:
    """For one course in the LMS. The caller commits."""

    def __init__(self, course: Course, gradebook: api.Gradebook, key: str, issuer: str) -> None:
        self._gradebook, self._key, self._issuer = gradebook, key, issuer
        self._may_add = course.config.get("Autograde", {}).get("create_student", True)
        self._members = people_in(gradebook)
        known = rows_of(gradebook, schema.lms_students, issuer=issuer)
        self._bound = {row.user_id: row.student_id for row in known}
        self._here = {row.user_id for row in known if row.course == key}
        self.added = 0

    def student_for(self, user: User) -> str:
        student = self._bound.get(user.user_id, "")
        if student not in self._members:
            student = self._match(user) or self._add(user)
        if user.user_id not in self._here or student != self._bound[user.user_id]:
            keys = {"course": self._key, "user_id": user.user_id, "issuer": self._issuer}
            put(self._gradebook, schema.lms_students, **keys, student_id=student)
            self._bound[user.user_id] = student
            self._here.add(user.user_id)
        return student

    def _match(self, user: User) -> str:
        wanted = {alias.casefold() for alias in (user.sourced_id, user.email) if alias}
        found = sorted(member.id for member in self._members.values() if member.aliases & wanted)
        if len(found) > 1:
            raise CourseError(f"{user.label} fits more than one student on the roster")
        if found and found[0] in self._bound.values():
            raise CourseError(f"{user.label} fits a student who has another account in the LMS")
        return "".join(found)

    def _add(self, user: User) -> str:
        if not self._may_add:
            raise CourseError(f"{user.label} is not on the roster")
        anonymous = f"lti-{sha256(f'{self._issuer} {user.user_id}')[:12]}"
        student = next(filter(is_safe_id, (user.sourced_id, user.email, anonymous)))
        member = Person(student, user.first_name, user.last_name, user.email)
        save_member(self._gradebook, member, is_new=True)
        self._members[student] = member
        self.added += 1
        return student
