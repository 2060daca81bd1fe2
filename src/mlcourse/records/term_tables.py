"""Our tables for what holds across a term: excusals, accommodations and frozen grades."""

import sqlalchemy as sql

from mlcourse.records.columns import names, texts

TABLES = sql.MetaData()


# One that is `from_lms` mirrors the LMS's roster, and ends when that drops it.
excusals = sql.Table(
    "mlcourse_excused",
    TABLES,
    *names("assignment", "student_id", key=True),
    *texts("why"),
    sql.Column("from_lms", sql.Boolean, nullable=False),
)

accommodations = sql.Table(
    "mlcourse_accommodation",
    TABLES,
    *names("student_id", key=True),
    sql.Column("extension", sql.Interval, nullable=False),
    sql.Column("slip_days", sql.Integer, nullable=False),
    *texts("why"),
)

freezes = sql.Table(
    "mlcourse_freeze",
    TABLES,
    *names("assignment", key=True),
    sql.Column("at", sql.DateTime, nullable=False),
    sql.Column("who", sql.String(255), nullable=False),
)

# Each graded student's standing, as it was when the assignment was frozen.
frozen_grades = sql.Table(
    "mlcourse_frozen_grade",
    TABLES,
    *names("assignment", "student_id", key=True),
    sql.Column("timestamp", sql.DateTime),
    *(sql.Column(name, sql.Float, nullable=False) for name in ("raw_score", "penalty")),
    sql.Column("seconds_late", sql.Float, nullable=False),
    sql.Column("slip_days", sql.Integer, nullable=False),
)
