"""An attempt and an assignment, as one person may see them now."""

from dataclasses import dataclass
from functools import cached_property

from mlcourse.judging.results import GRADED
from mlcourse.records.standings import Standing
from mlcourse.web.attempts import Attempt
from mlcourse.web.context import is_staff, parts
from mlcourse.web.desk import Allowance, allowance
from mlcourse.web.filing import counting, is_in_place
from mlcourse.web.handouts import Handout
from mlcourse.web.practice import InvalidChoice, invalid_choices
from mlcourse.web.windows import Window


@dataclass(frozen=True)
class AttemptView:
    """`window` is that of the attempt's student."""

    attempt: Attempt
    window: Window

    @property
    def feedback(self) -> str:
        return "full" if is_staff() else self.window.feedback

    @property
    def with_choices(self) -> bool:
        return is_staff() or self.window.is_closed

    @cached_property
    def standing(self) -> Standing:
        """Its status is `graded` only if there is a score to show."""
        attempt, term = self.attempt, parts().term
        row = Standing(attempt.assignment, self.window.due, 0, term.person(attempt.student))
        if attempt.summary and attempt.status == GRADED and self.feedback != "none":
            row.status = GRADED
            row.raw_score, row.max_score = attempt.summary.out_of(self.with_choices)
        (row.seconds_late, row.slip_days), row.penalty = term.lateness(
            attempt.assignment, attempt.student, attempt.received, row.raw_score
        )
        return row

    @property
    def has_score(self) -> bool:
        return self.standing.status == GRADED

    @cached_property
    def invalid_choices(self) -> list[InvalidChoice]:
        return invalid_choices(self.attempt.findings()) if self.attempt.status == GRADED else []


@dataclass(frozen=True)
class AssignmentView:
    handout: Handout
    student: str
    window: Window

    @cached_property
    def attempts(self) -> list[AttemptView]:
        own = parts().desk.attempts.of(self.handout.name, self.student)
        return [AttemptView(attempt, self.window) for attempt in own]

    @cached_property
    def counting(self) -> AttemptView | None:
        """Nothing, where to name the best would tell of scores that are held back."""
        if not self.attempts:
            return None
        if self.window.rules.counts == "best" and self.attempts[0].feedback == "none":
            return None
        chosen = counting(parts().term, [view.attempt for view in self.attempts])
        return next(view for view in self.attempts if view.attempt is chosen)

    @property
    def is_overridden(self) -> bool:
        """Whether submitted/ holds other work than the attempt that counts."""
        chosen = self.counting
        return bool(chosen and not is_in_place(parts().term.course, chosen.attempt))

    @property
    def allowance(self) -> Allowance:
        return allowance(self.window, [view.attempt for view in self.attempts])

    @cached_property
    def final(self) -> Standing | None:
        if not self.window.shows_final:
            return None
        return parts().grades.recent(self.handout.name).get(self.student)
