"""Give one answer its mark, from a page or from a spreadsheet."""

from collections.abc import Sequence

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.groups import read_groups
from mlcourse.records.late import Lateness, late_rules
from mlcourse.records.marking.answers import Answer, Entry
from mlcourse.records.marking.history import Author
from mlcourse.records.marking.marks import RubricItem, save_mark
from mlcourse.records.schedule import require_unfrozen
from mlcourse.records.schema import frozen_grades


def give_mark(
    course: Course,
    gradebook: api.Gradebook,
    answer: Answer,
    entry: Entry,
    rubric: Sequence[RubricItem],
    by: Author,
    is_regrade: bool = False,
) -> None:
    """Only the answer to a regrade request moves a frozen grade. The caller commits."""
    name = answer.question.assignment
    if not is_regrade:
        require_unfrozen(gradebook, name)
    gain = (save_mark(gradebook, answer, entry, rubric, by) or 0) - (answer.score or 0)
    members = read_groups(gradebook, name).members(name, answer.student) if is_regrade else ()
    kept = rows_of(gradebook, frozen_grades, assignment=name) if is_regrade else ()
    for row in (row for row in kept if row.student_id in members):
        own = {"assignment": name, "student_id": row.student_id}
        # The late penalty stays the same share of the score.
        raw, late = round(row.raw_score + gain, 6), Lateness(row.seconds_late, row.slip_days)
        if row.raw_score:
            share = row.penalty / row.raw_score
        else:
            share = late_rules(course).penalty(answer.student, 1, late.charged)
        put(gradebook, frozen_grades, **own, raw_score=raw, penalty=round(raw * share, 6))
