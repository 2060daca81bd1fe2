"""Grades as CSV that a spreadsheet will not take for formulas."""

import csv
import io
from collections.abc import Iterable, Sequence

from mlcourse.judging.results import MISSING, NEEDS_REVIEW
from mlcourse.records.standing import Standing

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_as_text(value) for value in row] for row in rows)
    return buffer.getvalue()


def _as_text(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def is_exported(row: Standing) -> bool:
    """A student who was dropped keeps the marks that they have, and gets no zeros."""
    return not (row.student.is_dropped and row.status == MISSING)


def grades_csv(standings: Iterable[Standing]) -> str:
    """Work that needs review has no final score, so that column is left empty."""
    rows = [
        (
            *(row.assignment, row.duedate, row.timestamp, row.student.id),
            *(row.student.last_name, row.student.first_name, row.student.email),
            *(row.raw_score, row.penalty, None if row.status == NEEDS_REVIEW else row.score),
            *(row.max_score, row.status),
        )
        for row in standings
        if is_exported(row)
    ]
    return csv_text([COLUMNS, *rows])
