"""The parts of one student's record that the command and the page both show."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.allowances import Accommodation
from mlcourse.records.attempts import Attempt
from mlcourse.records.findings import read_findings
from mlcourse.records.gradebook import rows_of
from mlcourse.records.groups import marked_under
from mlcourse.records.late import late_rules
from mlcourse.records.standing import Standing, contenders
from mlcourse.reports.feedback import Item, graded_items
from mlcourse.reports.final import final_grades


def slip_days(course: Course, given: Accommodation, own: Iterable[Standing]) -> tuple[int, int]:
    """How many are left, and how many they had."""
    total = late_rules(course).slip_days + given.slip_days
    return max(0, total - sum(row.slip_days_spent for row in own)), total


def final_in_words(course: Course, everyone: Sequence[Standing], who: str) -> str:
    """Empty for one who gets no final grade."""
    for final in final_grades(course, everyone).finals:
        if final.student.id != who:
            continue
        if final.percent is None:
            waits = ", ".join(row.assignment for row in final.held_back_by)
            until = f", until {waits} {'are' if final.held_back_by[1:] else 'is'} settled"
            return f"No final grade yet{until if waits else ''}."
        parts = [f"{name} {share:.2f}%" for name, share in final.groups.items() if name]
        if final.dropped:
            parts.append(f"dropping {', '.join(final.dropped)}")
        grade = f"{final.percent:.2f}% {final.letter}".strip()
        grade += f" ({'; '.join(parts)})" if parts else ""
        return f"Final grade, on the work set so far: {grade}"
    return ""


def marked_items(gradebook: api.Gradebook, row: Standing) -> list[Item]:
    if not row.work.marks:
        return []
    found = dict(read_findings(gradebook, row.assignment, row.student.id)).get(row.student.id, [])
    return [item for one in found if not one.result.review for item in graded_items(one)]


def with_those_of_groups(
    gradebook: api.Gradebook, read: Callable[..., list[Any]], student: str
) -> list[Any]:
    """What `read` gives of their regrades or history, and of their groups'. The oldest is first."""
    found = read(gradebook, student_id=student)
    for group in rows_of(gradebook, schema.groups, student_id=student):
        if (holder := marked_under(gradebook, group.assignment, student)) != student:
            found += read(gradebook, student_id=holder, assignment=group.assignment)
    return sorted(found, key=lambda row: row.id)


def verdict_on(attempt: Attempt, row: Standing) -> str:
    """Why this attempt counts. For any other, what rules it out, if anything does."""
    possible, choice = contenders(row.work.attempts), row.work.choice
    if attempt.is_passed_over:
        return "It was taken back or passed over."
    if attempt not in possible:
        later = [one.label for one in row.work.attempts if replaces(one, attempt)]
        return f"It was replaced by {later[0]}." if later else "It cannot count." + _blank(attempt)
    if attempt in row.compared and row.to_judge:
        return "It is being compared with other attempts."
    if attempt != row.attempt:
        return "It comes to no more, after any late penalty." if attempt in row.compared else ""
    if choice and _is_copy_of(attempt, choice.attempt, row.work.attempts):
        return f"It counts, because {choice.who} chose it."
    if len(possible) == 1:
        return "It counts, as the only one that can." + _blank(attempt)
    if row.compared:
        return "It counts, because it comes to the most after any late penalty."
    return "It counts, as the last one."


def can_be_mended(attempt: Attempt, row: Standing) -> bool:
    is_replaced = any(replaces(one, attempt) for one in row.work.attempts)
    return not (attempt.is_passed_over or is_replaced)


def replaces(newer: Attempt, older: Attempt) -> bool:
    return older.id in newer.replaces and not newer.is_passed_over


def _is_copy_of(attempt: Attempt, original: str, attempts: Sequence[Attempt]) -> bool:
    """Whether it is that attempt, or has taken its place."""
    earlier = (one for one in attempts if replaces(attempt, one))
    return attempt.id == original or any(_is_copy_of(one, original, attempts) for one in earlier)


def _blank(attempt: Attempt) -> str:
    return " It has no answers." if attempt.is_blank else ""
