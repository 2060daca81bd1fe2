"""Work whose answers have not reached the markers, and so keeps marking from being done."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from mlcourse.records.marking.answers import Answer
from mlcourse.records.reasons import Cause
from mlcourse.web.class_record import ByStudent
from mlcourse.web.context import parts
from mlcourse.web.staff.progress import Progress


@dataclass(frozen=True)
class Outstanding:
    """Each is a number of students. Those `to_come` can hand in `until` then, or with no end."""

    ungraded: int = 0
    other_tests: int = 0
    unreadable: int = 0
    to_come: int = 0
    until: datetime | None = None
    is_open: bool = False

    @classmethod
    def of(cls, name: str, term: ByStudent) -> Self:
        rows = [row for own in term.values() if (row := own.get(name)) and not row.is_excluded]
        if not rows:
            return cls()
        found = Progress.of(rows[0].window, rows)
        ends = [row.window.closes for row in found.can_hand_in]
        return cls(
            len(found.to_grade),
            len(found.other_tests),
            sum(row.cause == Cause.NOT_RUN for row in found.to_mend),
            len(ends),
            max(filter(None, ends), default=None) if all(ends) else None,
            any(row.window.has_opened for row in found.can_hand_in),
        )

    @property
    def has_arrived(self) -> bool:
        """Whether any of it is handed in already."""
        return bool(self.ungraded or self.other_tests or self.unreadable)

    def __bool__(self) -> bool:
        return self.has_arrived or bool(self.to_come)


def students_with_newer_work(name: str) -> set[str]:
    rows = parts().grades.of_class(name)
    return {who for who, row in rows.items() if row.cause == Cause.NEWER_WORK}


def has_newer_work(answer: Answer) -> bool:
    """Whether other work of its student waits to be graded, and may take this answer's place."""
    name = answer.question.assignment
    row = parts().grades.of(answer.student, [name]).get(name)
    return bool(row and row.cause == Cause.NEWER_WORK)
