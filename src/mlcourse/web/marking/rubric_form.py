"""The rows of a rubric's form, as they are shown and as they were typed."""

from collections.abc import Sequence

from flask import request

from mlcourse.course.errors import CourseError
from mlcourse.records.marking.marks import RubricItem
from mlcourse.web.typed import as_typed, number_in

# An item's number, which is 0 for a new one, with its words and its points.
Row = tuple[int, str, str]


def rows_of(rubric: Sequence[RubricItem]) -> list[Row]:
    return [(item.number, item.label, f"{item.points:.10g}") for item in rubric]


def sent_rows() -> list[Row]:
    columns = (map(as_typed, request.form.getlist(name)) for name in ("label", "points"))
    return list(zip(request.form.getlist("number", int), *columns, strict=False))


def refused_rows(rubric: Sequence[RubricItem]) -> list[Row]:
    """All that was typed, and any item that someone else has added since."""
    known, sent = {item.number for item in rubric}, sent_rows()
    own = [(number if number in known else 0, label, points) for number, label, points in sent]
    numbers = {row[0] for row in sent}
    return [*filter(any, own), *rows_of([item for item in rubric if item.number not in numbers])]


def sent_items() -> list[RubricItem]:
    """A row that has been emptied is an item to remove."""
    items = []
    for number, label, points in (row for row in sent_rows() if row[1] or row[2]):
        if (worth := number_in(points)) is None or not label:
            raise CourseError("an item needs both words and points; to remove it, empty both")
        items.append(RubricItem(number, " ".join(label.split()), worth))
    return items
