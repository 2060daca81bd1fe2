"""Our tables for marking. The marks and comments themselves are in nbgrader's."""

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.columns import names, texts

TABLES = sql.MetaData()
FORMGRADER = "Formgrader"


# `declared` is the label and points that grader_tests/ last gave, as JSON, if it gave this item.
rubric_items = sql.Table(
    "mlcourse_rubric_item",
    TABLES,
    *names("assignment", "notebook", "cell", key=True),
    sql.Column("number", sql.Integer, primary_key=True, autoincrement=False),
    *texts("label", "declared"),
    sql.Column("points", sql.Float, nullable=False),
    sql.Column("removed", sql.Boolean, nullable=False),
)

saved_comments = sql.Table(
    "mlcourse_saved_comment",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    *names("assignment", "notebook", "cell"),
    *texts("text"),
)

KEPT_BETWEEN_TERMS = (rubric_items, saved_comments)

# How a mark was made up. It holds only while nbgrader's manual score is still `score`.
workings = sql.Table(
    "mlcourse_working",
    TABLES,
    sql.Column("grade_id", sql.String(32), primary_key=True),
    *texts("ticks", "marker"),
    sql.Column("other", sql.Float),
    sql.Column("score", sql.Float, nullable=False),
)
WORKING_HOLDS = (workings.c.grade_id == api.Grade.id) & (workings.c.score == api.Grade.manual_score)

regrades = sql.Table(
    "mlcourse_regrade",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("grade_id", sql.String(32), nullable=False),
    *names("assignment", "student_id", "notebook", "cell"),
    sql.Column("asked", sql.DateTime, nullable=False),
    sql.Column("answered", sql.DateTime),
    *texts("request", "reply", "replier"),
)

# The scores include extra credit, and are empty where there was no mark.
changes = sql.Table(
    "mlcourse_mark_change",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("grade_id", sql.String(32), nullable=False, index=True),
    *names("assignment", "student_id", "cell"),
    sql.Column("at", sql.DateTime, nullable=False),
    *texts("who", "why"),
    sql.Column("old_score", sql.Float),
    sql.Column("new_score", sql.Float),
)

_OLD, _NEW = (
    f"round(coalesce({row}.manual_score, {row}.auto_score) + coalesce({row}.extra_credit, 0), 6)"
    for row in ("OLD", "NEW")
)
# Formgrader has no hook for a save. We record our own changes first, so they do not fire this.
_RECORD_OTHER_CHANGES = f"""
CREATE TRIGGER mlcourse_record_change AFTER UPDATE OF manual_score, extra_credit ON grade
WHEN {_OLD} IS NOT {_NEW} AND NOT EXISTS (
    SELECT 1 FROM {changes.name}
    WHERE id = (SELECT max(id) FROM {changes.name} WHERE grade_id = NEW.id)
    AND (new_score IS {_NEW} OR abs(new_score - {_NEW}) < 1e-5))
BEGIN
    INSERT INTO {changes.name}
        (grade_id, assignment, student_id, cell, at, who, why, old_score, new_score)
    SELECT NEW.id, a.name, s.student_id, c.name, datetime('now'), '{FORMGRADER}', '', {_OLD}, {_NEW}
    FROM submitted_notebook n
    JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = s.assignment_id
    JOIN base_cell c ON c.id = NEW.cell_id
    WHERE n.id = NEW.notebook_id;
END"""
sql.event.listen(
    changes, "after_create", sql.DDL(_RECORD_OTHER_CHANGES).execute_if(dialect="sqlite")
)
