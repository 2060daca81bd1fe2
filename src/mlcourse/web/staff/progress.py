"""How far an assignment has come, and the one step that comes next."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from mlcourse.course.listing import count
from mlcourse.judging.results import MISSING, NEEDS_REVIEW
from mlcourse.records.reasons import Cause
from mlcourse.records.standing import Standing, once_each
from mlcourse.records.window import Window
from mlcourse.web.idle_grading import Backlog


class State(StrEnum):
    DRAFT = "draft"
    SCHEDULED = "scheduled"
    OPEN = "open"
    CLOSED = "closed"
    MARKING = "marking"
    READY = "ready"
    PUBLISHED = "published"


class Step(StrEnum):
    SCHEDULE = "schedule"
    WAIT = "wait"
    WATCH = "watch"
    TAKE_TESTS = "take_tests"
    MEND = "mend"
    GRADE = "grade"
    MARK = "mark"
    PUBLISH = "publish"
    NONE = "none"


@dataclass
class Progress:
    """`window` is the assignment's own, and `rows` are those of the students in the class.

    An excused student holds nothing up, and is not among those with `no_work`.
    """

    window: Window
    rows: list[Standing] = field(default_factory=list)
    handed_in: int = 0
    no_work: list[Standing] = field(default_factory=list)
    excused: list[Standing] = field(default_factory=list)
    to_grade: list[Standing] = field(default_factory=list)
    other_tests: list[Standing] = field(default_factory=list)
    to_mend: list[Standing] = field(default_factory=list)
    to_mark: list[Standing] = field(default_factory=list)
    is_held: bool = False

    @classmethod
    def of(cls, window: Window, rows: Iterable[Standing]) -> "Progress":
        found = cls(window, list(rows))
        for row in found.rows:
            if row.excused:
                found.excused.append(row)
            elif row.status == MISSING:
                found.no_work.append(row)
            else:
                found.handed_in += 1
                if row.status == NEEDS_REVIEW:
                    found._list_for(row).append(row)
        return found

    def follow(self, backlog: Backlog) -> "Progress":
        """Marks of other tests need no person if the server is grading that work again."""
        self.is_held = bool(backlog.held)
        if backlog.waiting and not backlog.held:
            self.to_grade, self.other_tests = self.to_grade + self.other_tests, []
        return self

    def _list_for(self, row: Standing) -> list[Standing]:
        if row.awaits_marker:
            return self.to_mark
        lists = {Cause.NEWER_WORK: self.to_grade, Cause.NEWER_TESTS: self.other_tests}
        return lists.get(row.cause, self.to_mend) if row.cause else self.to_mend

    once_each = staticmethod(once_each)

    def hand_ins(self, rows: list[Standing]) -> str:
        """Their number, in words. A group has one."""
        return count(len(once_each(rows)), "hand-in")

    @property
    def expected(self) -> int:
        return len(self.rows) - len(self.excused)

    @property
    def blocking(self) -> list[Standing]:
        return [*self.to_mend, *self.other_tests, *self.to_grade, *self.to_mark]

    @cached_property
    def can_hand_in(self) -> list[Standing]:
        """Now or later."""
        own = (row for row in self.rows if row.window.schedule.is_set and not row.excused)
        return [row for row in own if not row.window.is_closed]

    @cached_property
    def still_waiting(self) -> list[Standing]:
        """Those who could go on handing in after publishing, since they would lose nothing."""
        return [row for row in self.can_hand_in if row.window.is_not_yet_due]

    @cached_property
    def shown_to(self) -> int:
        return sum(row.window.shows_final for row in self.rows)

    @cached_property
    def _windows(self) -> list[Window]:
        """One student's extension does not keep the assignment open."""
        return [row.window for row in self.rows if not row.window.extension] or [self.window]

    @property
    def opens(self) -> datetime | None:
        moments = (one.rules.opens for one in self._windows if one.schedule.is_set)
        return min((one for one in moments if isinstance(one, datetime)), default=None)

    @cached_property
    def due_dates(self) -> list[datetime]:
        """Several, where sections differ."""
        return sorted({one.due for one in self._windows if one.due})

    @cached_property
    def state(self) -> State:
        windows = [one for one in self._windows if one.schedule.is_set]
        if self.window.rules.published and self.shown_to:
            return State.PUBLISHED
        if not windows:
            return State.DRAFT
        if not any(one.has_opened for one in windows):
            return State.SCHEDULED
        if not all(one.is_closed for one in windows):
            return State.OPEN
        if self.to_mend or self.other_tests or self.to_grade or not self.handed_in:
            return State.CLOSED
        return State.MARKING if self.to_mark else State.READY

    @cached_property
    def step(self) -> Step:
        if self.other_tests or self.is_held:
            return Step.TAKE_TESTS
        if self.state in (State.DRAFT, State.SCHEDULED):
            return Step.WAIT if self.opens else Step.SCHEDULE
        are_due = (one.is_overdue for one in self._windows if one.schedule.is_set)
        if self.state == State.OPEN and not all(are_due):
            return Step.WATCH
        waiting = {Step.MEND: self.to_mend, Step.MARK: self.to_mark, Step.GRADE: self.to_grade}
        if step := next((step for step, rows in waiting.items() if rows), None):
            return step
        if self.window.rules.published:
            return Step.NONE
        return Step.PUBLISH if self.handed_in else Step.SCHEDULE
