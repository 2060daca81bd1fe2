"""Find the student that an LMS's user is, add one who is new, and keep out those who are none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.judging.provenance import sha256
from mlcourse.lms.roster.enrolling import save_member
from mlcourse.records import schema
from mlcourse.records.attempts import ATTEMPTS
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.people import Person, people_in
from mlcourse.web.lti.roles import Member, member_with


class NoStudent(CourseError):
    """Moodle calls a non-editing teacher a learner, and so a teacher in a student's view."""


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
        values = (sourced_id, details.get("email"), *names)
        return cls(str(user_id), *(filled(value)[:128] for value in values))

    @property
    def label(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.email or self.user_id


def filled(value: object) -> str:
    """An LMS leaves a variable that it cannot fill as it is."""
    text = str(value or "").replace("\0", "").strip()
    return "" if text.startswith("$") else text


def listed_user(entry: Mapping[str, Any]) -> tuple[User, Member]:
    """From an entry of the LMS's roster."""
    user = User.of(entry["user_id"], entry.get("lis_person_sourcedid"), entry)
    is_active = str(entry.get("status") or "Active").lower() == "active"
    return user, member_with(entry.get("roles") or ()) if is_active else Member.INACTIVE


class Enrolment:
    """For one course in the LMS. The caller commits."""

    def __init__(self, course: Course, gradebook: api.Gradebook, key: str, issuer: str) -> None:
        self._course, self._gradebook, self._key, self._issuer = course, gradebook, key, issuer
        self._may_add = course.config.get("Autograde", {}).get("create_student", True)
        self._members = people_in(gradebook)
        known = rows_of(gradebook, schema.lms_students, issuer=issuer)
        self._bound = {row.user_id: row.student_id for row in known if row.student_id}
        self._here = {row.user_id: row._asdict() for row in known if row.course == key}
        self.added = 0

    def opened_by(self, user: User, is_surely_student: bool) -> str:
        """The student that a learner who launches is."""
        row = self._here.get(user.user_id, {})
        if row:
            has_left = row["listed_as"] in (Member.INACTIVE, Member.ABSENT)
            self._save(
                user.user_id, listed_as=None if has_left else row["listed_as"], has_opened=True
            )
        student = self._student_for(user, is_surely_student)
        self._save(user.user_id, has_opened=True)
        return student

    def keep_out(self, user_id: str, **facts: object) -> bool:
        """Remember that they are no student, and undo it if only the LMS has made them one.

        Return whether they are out of the class: one who has work or an allowance stays.
        """
        row = self._here.get(user_id, {})
        if student := row.get("student_id"):
            if not row["was_added"] or self._has_records(student):
                return False
            for key in api.Student.__table__.c.id, schema.accounts.c.student_id:
                self._gradebook.db.execute(key.table.delete().where(key == student))
        self._save(user_id, student_id="", was_added=None, **facts)
        return True

    def take_roster(self, listed: Sequence[tuple[User, Member]]) -> list[str]:
        """The whole of it. Return why learners are left out."""
        left_out, kinds = [], {user.user_id: member for user, member in listed}
        for user in (user for user, member in listed if member == Member.LEARNER):
            try:
                if self._members[self._student_for(user)].is_dropped:
                    left_out.append(f"{user.label} was dropped here, though the LMS lists them")
            except NoStudent:
                continue
            except CourseError as error:
                left_out.append(str(error))
        for user_id in list(self._here):
            self._save(user_id, listed_as=kinds.get(user_id, Member.ABSENT).value)
        return left_out

    def _student_for(self, user: User, is_surely_student: bool = False) -> str:
        student, facts = self._bound.get(user.user_id, ""), {}
        if student not in self._members:
            student = self._match(user)
            is_kept_out = self._here.get(user.user_id, {}).get("student_id") == ""
            if is_kept_out and not (student or is_surely_student):
                raise NoStudent(f"{user.label} is known here as a member of the staff")
            facts["was_added"] = not student
            student = student or self._add(user)
        self._bound[user.user_id] = student
        self._save(user.user_id, student_id=student, label=user.label, **facts)
        return student

    def _save(self, user_id: str, **values: object) -> None:
        old = self._here.get(user_id, {"course": self._key, "user_id": user_id})
        self._here[user_id] = new = old | {"issuer": self._issuer} | values
        if new != old:
            put(self._gradebook, schema.lms_students, **new)

    def _has_records(self, student: str) -> bool:
        tables = schema.allowances, schema.dropped, api.SubmittedAssignment.__table__
        return (
            len(rows_of(self._gradebook, schema.lms_students, student_id=student)) > 1
            or any(rows_of(self._gradebook, table, student_id=student) for table in tables)
            or (self._course.root / ATTEMPTS / student).exists()
            or any(who == student for who, _ in self._course.submitted())
        )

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
