"""Our tables for what holds across a term: excusals, accommodations and frozen grades."""

import sqlalchemy as sql

TABLES = sql.MetaData()


def _keys(*names: str) -> list[sql.Column[str]]:
    return [sql.Column(name, sql.String(128), primary_key=True) for name in names]


# One that is `from_lms` mirrors the LMS's roster, and ends when that drops it.
excusals = sql.Table(
    "mlcourse_excused",
    TABLES,
    *_keys("assignment", "student_id"),
    sql.Column("why", sql.Text, nullable=False),
    sql.Column("from_lms", sql.Boolean, nullable=False),
)

accommodations = sql.Table(
    "mlcourse_accommodation",
    TABLES,
    *_keys("student_id"),
    sql.Column("extension", sql.Interval, nullable=False),
    sql.Column("slip_days", sql.Integer, nullable=False),
    sql.Column("why", sql.Text, nullable=False),
)

freezes = sql.Table(
    "mlcourse_freeze",
    TABLES,
    *_keys("assignment"),
    sql.Column("at", sql.DateTime, nullable=False),
    sql.Column("who", sql.String(255), nullable=False),
)

# Each graded student's standing, as it was when the assignment was frozen.
frozen_grades = sql.Table(
    "mlcourse_frozen_grade",
    TABLES,
    *_keys("assignment", "student_id"),
    sql.Column("timestamp", sql.DateTime),
    *(sql.Column(name, sql.Float, nullable=False) for name in ("raw_score", "penalty")),
    sql.Column("seconds_late", sql.Float, nullable=False),
    sql.Column("slip_days", sql.Integer, nullable=False),
)
