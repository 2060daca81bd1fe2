"""The late policy, due dates and extensions."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api
from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Float, Integer
from traitlets.utils.importstring import import_item

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, quiet_log
from mlcourse.course.settings import configured
from mlcourse.records.gradebook import due_dates, extensions

DAY = 86_400


class LatePolicy(LateSubmissionPlugin):
    """A share of the score for each day begun. nbgrader's `penalty_method = "zero"` works too."""

    grace_minutes = Float(0, min=0).tag(config=True)
    percent_per_day = Float(0, min=0, max=100).tag(config=True)
    zero_after_days = Float(None, min=0, allow_none=True).tag(config=True)
    slip_days = Integer(0, min=0, max=365).tag(config=True)
    slip_days_at_once = Integer(None, min=0, allow_none=True).tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if total_seconds_late <= 60 * self.grace_minutes:
            return None
        too_late = (
            self.zero_after_days is not None and total_seconds_late > self.zero_after_days * DAY
        )
        if too_late or self.penalty_method == "zero":
            return score
        return score * self.percent_per_day * math.ceil(total_seconds_late / DAY) / 100


def late_policy(course: Course) -> Any:
    chosen = course.config.get("AssignLatePenalties", {}).get("plugin_class", LatePolicy)
    try:
        policy = configured(
            import_item(chosen) if isinstance(chosen, str) else chosen, course.config
        )
    except ImportError as error:
        raise CourseError(f"cannot load the late policy {chosen}: {error}") from error
    policy.log = quiet_log()
    return policy


@dataclass(frozen=True)
class LateRules:
    """`policy` is the late plugin. Slip days work with any plugin."""

    policy: Any
    slip_days: int
    slip_days_at_once: int | None

    @property
    def grace(self) -> timedelta:
        return timedelta(minutes=getattr(self.policy, "grace_minutes", 0))

    def usable(self, slip_days: int) -> int:
        """How many of these one assignment may take."""
        most = self.slip_days_at_once
        return max(0, slip_days if most is None else min(slip_days, most))

    def penalty(self, student: str, score: float, late: float) -> float:
        return penalty_for(self.policy, student, score, late) or 0.0


def late_rules(course: Course) -> LateRules:
    own = configured(LatePolicy, course.config)
    return LateRules(late_policy(course), own.slip_days, own.slip_days_at_once)


class Lateness(NamedTuple):
    """`seconds` are after any extension, and before the slip days that it uses."""

    seconds: float = 0
    slip_days: int = 0

    @property
    def charged(self) -> float:
        return max(0, self.seconds - self.slip_days * DAY)


def seconds_late(
    timestamp: datetime | None, due: datetime | None, extension: timedelta | None
) -> float:
    if timestamp is None or due is None:
        return 0
    return max(0, (timestamp - due - (extension or timedelta())).total_seconds())


def penalty_for(policy: Any, student: str, score: float, late: float) -> float | None:
    """For one notebook that is `late` seconds late."""
    penalty = policy.late_submission_penalty(student, score, late) if late else None
    return None if penalty is None else round(max(0, min(penalty, score)), 6)


def set_due_date(gradebook: api.Gradebook, assignment: str, due: datetime) -> None:
    """`due` is in UTC, and was given with its zone."""
    gradebook.db.execute(due_dates.delete().filter_by(assignment=assignment))
    gradebook.db.execute(due_dates.insert().values(assignment=assignment, due=due, confirmed=True))
    gradebook.update_or_create_assignment(assignment, duedate=due)


def require_student(gradebook: api.Gradebook, student: str) -> None:
    try:
        gradebook.find_student(student)
    except api.MissingEntry:
        raise CourseError(
            f"no student has the id {student!r}; add them with `mlcourse roster`"
        ) from None


def grant_extension(
    gradebook: api.Gradebook, assignment: str, student: str, until: datetime | timedelta
) -> datetime:
    """Whether or not they have submitted. Return their due date. The caller commits."""
    require_student(gradebook, student)
    due = gradebook.db.scalar(sql.select(api.Assignment.duedate).filter_by(name=assignment))
    if due is None:
        raise CourseError(f"{assignment} has no due date; set one with `mlcourse release --due`")
    extension = until - due if isinstance(until, datetime) else until
    if extension < timedelta():
        raise CourseError(f"that is before the due date, {due} UTC")
    keys = {"assignment": assignment, "student_id": student}
    gradebook.db.execute(extensions.delete().filter_by(**keys))
    try:
        gradebook.find_submission(assignment, student).extension = extension or None
    except api.MissingEntry:
        if extension:
            gradebook.db.execute(extensions.insert(), {**keys, "extension": extension})
    return due + extension
