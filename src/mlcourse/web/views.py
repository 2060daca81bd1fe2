"""An attempt and an assignment, as one person may see them now."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from mlcourse.actions.hand_in import AttemptsLeft, attempts_left
from mlcourse.course.errors import CourseError
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.results import GRADED, NEEDS_REVIEW
from mlcourse.records.attempts import LARGEST_FILE, Attempt, Route, receipts
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.groups import marked_under
from mlcourse.records.late_cost import LateCost, cost_at, next_cost
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.records.people import Person, is_excluded
from mlcourse.records.results import Result
from mlcourse.records.standing import Grade, Standing, contenders
from mlcourse.records.window import Window
from mlcourse.web.context import account, is_staff, parts
from mlcourse.web.handouts import Handout
from mlcourse.web.served_course import LOCKED_SECONDS


@dataclass(frozen=True)
class AttemptView:
    """`standing` is that of the attempt's student."""

    attempt: Attempt
    standing: Standing

    @cached_property
    def result(self) -> Result | None:
        """Read once, since it may come in while a page is drawn."""
        return parts().receiver.result(self.attempt)

    @property
    def status(self) -> str:
        if self.result:
            return NEEDS_REVIEW if self.result.review else GRADED
        return "grading" if parts().receiver.pool.is_judging(self.attempt) else "queued"

    @property
    def is_judged_again(self) -> bool:
        """Whether the tests have changed since it was first judged."""
        if self.result:
            return self.result.is_judged_again
        return self.attempt.id in parts().served.log.practice

    @property
    def feedback(self) -> str:
        return "full" if is_staff() else self.standing.window.feedback

    @property
    def with_choices(self) -> bool:
        return is_staff() or self.standing.window.shows_final

    @cached_property
    def grade(self) -> Grade:
        """Its practice score. The status is `graded` only if there is one to show."""
        window, at = self.standing.window, self.attempt.handed_in
        row = Grade(self.attempt.assignment, window.due, 0, self.standing.student)
        if self.result and self.status == GRADED and self.feedback != "none":
            row.status = GRADED
            row.raw_score, row.max_score = self.result.out_of(self.with_choices)
        row.seconds_late, row.slip_days = window.lateness(at)
        row.penalty = window.penalty(at, row.raw_score)
        return row

    @property
    def sender(self) -> Person:
        return parts().served.person(self.attempt.student)

    @property
    def has_score(self) -> bool:
        return self.grade.status == GRADED


@dataclass(frozen=True)
class AssignmentView:
    """`final` is the standing with its marks, once the student may see those.

    `replies` are their regrade requests that have been answered.
    """

    handout: Handout
    standing: Standing
    final: Standing | None = None
    replies: Sequence[Any] = ()

    @property
    def window(self) -> Window:
        return self.standing.window

    @property
    def partners(self) -> list[Person]:
        """The others in the student's group, less any who have left the class."""
        served, row = parts().served, self.standing
        others = (served.person(who) for who in row.members if who != row.student.id)
        return [one for one in others if not is_excluded(served.course, one)]

    @cached_property
    def attempts(self) -> list[AttemptView]:
        return [AttemptView(one, self.standing) for one in receipts(self.standing.work.attempts)]

    @cached_property
    def counting(self) -> AttemptView | None:
        """Nothing while that is not known, or would tell of scores that are held back."""
        row = self.standing
        if row.to_judge or (row.compared and not is_staff() and self.window.feedback == "none"):
            return None
        return next((view for view in self.attempts if view.attempt == row.attempt), None)

    @cached_property
    def choosable(self) -> list[AttemptView]:
        possible = contenders(self.standing.work.attempts)
        return [
            one for one in self.attempts if one.attempt in possible and one.status != NEEDS_REVIEW
        ]

    @property
    def chosen(self) -> Attempt | None:
        """The attempt that was chosen, or the mended work that has its place."""
        work = self.standing.work
        return work.choice and work.choice.chosen(contenders(work.attempts), work.attempts)

    @property
    def chooser(self) -> str:
        who = choice.who if (choice := self.standing.work.choice) else ""
        if who == self.standing.student.id:
            return "You"
        is_partner = who in self.standing.members
        return (parts().served.person(who).name or who) if is_partner else "Your instructor"

    @property
    def has_work_since_choice(self) -> bool:
        work = self.standing.work
        return bool(work.choice and work.choice.among(contenders(work.attempts), work.attempts)[1:])

    def cost_at(self, at: datetime) -> LateCost:
        return cost_at(self.window, at, len(self.handout.templates))

    @property
    def next_cost(self) -> tuple[datetime, LateCost] | None:
        return next_cost(self.window, len(self.handout.templates))

    @property
    def counts_other_work(self) -> bool:
        """Whether what counts came another way, or was mended."""
        row, course = self.standing, parts().served.course
        place = course.path("submitted", row.assignment, row.sender)
        if place.is_dir() and row.work.attempts:
            digest = list_folder(place).digest(LARGEST_FILE)
            if all(one.digest != digest for one in row.work.attempts):
                return True
        return bool(row.attempt and row.attempt.route != Route.SERVER)

    @property
    def by_staff(self) -> list[Attempt]:
        """What staff have handed in or mended, unless they have replaced it or taken it back."""
        possible = contenders(self.standing.work.attempts)
        return [one for one in possible if one.route in (Route.STAFF, Route.MENDED)]

    @property
    def left(self) -> AttemptsLeft:
        return attempts_left(self.standing, parts().served.log.practice)


def own_views(found: Sequence[tuple[Handout, Standing]]) -> list[AssignmentView]:
    """For the student who asks."""
    names = [row.assignment for _, row in found if row.window.shows_final]
    finals = parts().grades.of(account().name, names) if names else {}
    replies = _replies(finals) if finals else []
    return [
        AssignmentView(
            *(handout, row, finals.get(handout.name)),
            [one for one in replies if one.assignment == handout.name],
        )
        for handout, row in found
    ]


def _replies(finals: Mapping[str, Standing]) -> list[Any]:
    """The page does without them while the gradebook is locked."""
    with suppress(CourseError), open_gradebook(parts().served.course, LOCKED_SECONDS) as gradebook:
        me, shared = account().name, {name for name, row in finals.items() if row.group}
        own = [
            one
            for one in regrade_requests(gradebook, student_id=me)
            if one.assignment not in shared
        ]
        for name in shared:
            holder = marked_under(gradebook, name, me)
            own += regrade_requests(gradebook, assignment=name, student_id=holder)
        return [one for one in own if one.answered]
    return []
