"""A question's rubric: the declared items, as staff have changed them. The caller commits."""

import json
from collections.abc import Sequence
from typing import Any

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.judging.provenance import sha256
from mlcourse.judging.results import Criterion
from mlcourse.records.marking.answers import QuestionToMark, answers_to, finding_for
from mlcourse.records.marking.history import BY_RUBRIC, Author
from mlcourse.records.marking.marks import RubricItem, check_length, rework_mark
from mlcourse.records.schema import rubric_items

MOST_ITEMS, LONGEST_LABEL = 26, 1000


def _rows(gradebook: api.Gradebook, question: QuestionToMark) -> list[Any]:
    query = rubric_items.select().filter_by(**question.key).order_by(rubric_items.c.number)
    return list(gradebook.db.execute(query))


def rubric_of(gradebook: api.Gradebook, question: QuestionToMark) -> list[RubricItem]:
    """Until someone marks by it, it is the one that the work was graded with."""
    if rows := _rows(gradebook, question):
        return [RubricItem(row.number, row.label, row.points) for row in rows if not row.removed]
    answers = answers_to(gradebook, question) if question.is_by_hand else []
    # The finding for a notebook that was not handed in names no answer, and has no rubric.
    findings = (finding_for(gradebook, answer) for answer in answers)
    declared = next((found.rubric for found in findings if found and found.answer_cell), [])
    return [RubricItem(n, item.label, item.points) for n, item in enumerate(declared, 1)]


def rubric_version(rubric: Sequence[RubricItem]) -> str:
    return sha256(ascii([(item.number, item.label, float(item.points)) for item in rubric]))


def stored_rubric(gradebook: api.Gradebook, question: QuestionToMark) -> list[RubricItem]:
    """For what will refer to the items by number."""
    rubric = rubric_of(gradebook, question)
    for item in () if _rows(gradebook, question) else rubric:
        _add(gradebook, question, item.label, item.points, is_declared=True)
    return rubric


def _add(
    gradebook: api.Gradebook, question: QuestionToMark, label: str, points: float, is_declared: bool
) -> None:
    number = max((row.number for row in _rows(gradebook, question)), default=0) + 1
    row = {"number": number, "label": label, "points": points, "removed": False}
    declared = json.dumps([label, points]) if is_declared else ""
    gradebook.db.execute(rubric_items.insert(), {**question.key, **row, "declared": declared})


def _update(
    gradebook: api.Gradebook, question: QuestionToMark, number: int, **values: object
) -> None:
    gradebook.db.execute(rubric_items.update().filter_by(**question.key, number=number), values)


def change_rubric(
    gradebook: api.Gradebook, question: QuestionToMark, wanted: Sequence[RubricItem], by: Author
) -> None:
    """An item with the number 0 is new."""
    if len(wanted) > MOST_ITEMS:
        raise CourseError(f"a rubric may have {MOST_ITEMS} items")
    for item in wanted:
        check_length(item.label, "an item", LONGEST_LABEL)
        if not abs(item.points) <= question.points:
            raise CourseError(
                f"an item cannot give or take {abs(item.points):g} of {question.points:g} points"
            )
    before = stored_rubric(gradebook, question)
    kept = {item.number: item for item in wanted}
    for number in (item.number for item in before):
        values = vars(kept[number]) if number in kept else {"removed": True}
        _update(gradebook, question, **{**values, "number": number})
    for item in (item for item in wanted if not item.number):
        _add(gradebook, question, item.label, item.points, is_declared=False)
    rework(gradebook, question, before, by)


def follow_declared(
    gradebook: api.Gradebook, question: QuestionToMark, declared: Sequence[Criterion], by: Author
) -> None:
    """Take over what has changed in grader_tests/, and leave what staff have changed otherwise."""
    if not (rows := _rows(gradebook, question)):
        return
    before = rubric_of(gradebook, question)
    known = {row.number: Criterion(*json.loads(row.declared)) for row in rows if row.declared}
    for number, new in _paired(known, declared):
        if not new:
            _update(gradebook, question, number, removed=True, declared="")
        elif not number:
            _add(gradebook, question, new.label, new.points, is_declared=True)
        elif news := {k: v for k, v in vars(new).items() if v != getattr(known[number], k)}:
            _update(gradebook, question, number, **news, declared=json.dumps([*vars(new).values()]))
    rework(gradebook, question, before, by)


def _paired(
    known: dict[int, Criterion], declared: Sequence[Criterion]
) -> list[tuple[int, Criterion | None]]:
    """By their words, and then in order, which is how a reworded item is recognised."""
    numbers, pairs, new = list(known), list[tuple[int, Criterion | None]](), []
    for item in declared:
        if number := next((n for n in numbers if known[n].label == item.label), 0):
            pairs.append((number, item))
            numbers.remove(number)
        else:
            new.append(item)
    pairs += [(numbers.pop(0) if numbers else 0, item) for item in new]
    return pairs + [(number, None) for number in numbers]


def rework(
    gradebook: api.Gradebook, question: QuestionToMark, before: Sequence[RubricItem], by: Author
) -> None:
    """Bring every mark into step with the rubric as it is now, also any that may count again."""
    rubric = rubric_of(gradebook, question)
    now = {item.number: item.points for item in rubric}
    for answer in answers_to(gradebook, question, with_superseded=True) if rubric != before else ():
        causes = [
            f'"{item.label[:60]}" went from {item.points:g} to {now.get(item.number, 0):g}'
            for item in before
            if item.number in answer.entry.ticks and item.points != now.get(item.number)
        ]
        why = "; ".join(filter(None, [f"{BY_RUBRIC}{' and '.join(causes)}", by.why]))
        rework_mark(gradebook, answer, rubric, Author(by.who, why))
