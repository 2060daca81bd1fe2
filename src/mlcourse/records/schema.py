"""All of our tables, which stand beside nbgrader's in its gradebook. Times are in UTC.

A column that holds a student's id is called `student_id`, which is how a rename finds it.
"""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sql
from nbgrader import api

FORMAT = 10
TABLES = sql.MetaData()
FORMGRADER = "Formgrader"
ACCOUNT_FIELDS = ("canvas_id", "sis_user_id", "sis_login_id", "section", "id_number", "username")


def _table(name: str, *columns: Any, **options: Any) -> sql.Table:
    return sql.Table(f"mlcourse_{name}", TABLES, *columns, **options)


def _keys(*names: str, length: int = 128) -> list[sql.Column[str]]:
    return [sql.Column(name, sql.String(length), primary_key=True) for name in names]


def _required(kind: Any, *names: str) -> list[sql.Column[Any]]:
    return [sql.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sql.Column[Any]]:
    return [sql.Column(name, kind) for name in names]


def _names(*names: str) -> list[sql.Column[str]]:
    return _required(sql.String(128), *names)


def _texts(*names: str) -> list[sql.Column[str]]:
    return [sql.Column(name, sql.Text, nullable=False, default="") for name in names]


# The columns are the fields of `Attempt`. By `serial`, a server reads only the rows that are new.
attempts = _table(
    "attempt",
    sql.Column("serial", sql.Integer, primary_key=True),
    sql.Column("id", sql.String(32), nullable=False, unique=True),
    *_names("assignment", "student", "route", "digest"),
    *_texts("folder", "stamp", "problem"),
    *_required(sql.Integer, "number"),
    *_optional(sql.DateTime, "handed_in"),
    *_required(sql.DateTime, "order", "recorded"),
    *_required(sql.Boolean, "is_blank", "is_passed_over"),
    *_required(sql.JSON, "replaces"),
    sql.Index("mlcourse_attempt_student", "student"),
    sqlite_autoincrement=True,
)
# The fields of `Result`. The one whose marks nbgrader's tables hold has their `submission_id`.
results = _table(
    "attempt_result",
    sql.Column("serial", sql.Integer, primary_key=True),
    *_required(sql.String(32), "attempt"),
    sql.Column("submission_id", sql.String(32), unique=True),
    *_required(sql.Boolean, "is_practice", "retry", "is_judged_again"),
    *_texts("work", "tests", "code", "cells", "seed", "versions", "settings", "notebooks"),
    *_required(sql.Float, "score", "points", "choice_score", "choice_points", "merit"),
    *_required(sql.JSON, "figures", "invalid_choices"),
    *_texts("review", "findings"),
    sql.UniqueConstraint("attempt", "is_practice"),
    sqlite_autoincrement=True,
)
# What we last gave nbgrader, so that a change made there can be told from our own: the attempt
# `shown` in submitted/, the one on its way there, that folder's signature, and the extension.
mirrors = _table(
    "mirror",
    *_keys("assignment", "student_id"),
    *_texts("shown", "coming", "signature"),
    *_optional(sql.Interval, "extension"),
)
# The due date is nbgrader's. `known_due` is the last that was given with its zone, or else was in
# use before zones were asked for. An assignment that `is_set` needs no date to count.
schedules = _table(
    "schedule",
    *_keys("assignment"),
    *_optional(sql.DateTime, "opens", "closes", "known_due", "frozen"),
    *_optional(sql.Boolean, "published", "is_set", "has_zone"),
    *_texts("frozen_by"),
)
# What a section has in place of the assignment's own dates. A date that is NULL stays as that is.
section_dates = _table(
    "section_date",
    *_keys("assignment", "section", length=255),
    *_optional(sql.DateTime, "opens", "due", "closes"),
)
# A field of `Rules` that a page or a command has set, other than those of `schedules`. `value` is
# JSON, in the form that the config would give.
rules = _table("rule", *_keys("assignment", "name"), *_texts("value"))
# An assignment whose scores come from a file. Each import sets `changed`, so that imports are
# undone in turn. A row whose assignment is gone keeps the name known to a later term's weights.
outside = _table(
    "outside",
    *_keys("assignment"),
    *_required(sql.String(32), "assignment_id"),
    *_required(sql.DateTime, "changed"),
)
IS_OUTSIDE = outside.c.assignment_id == api.Assignment.id
# The fields of `Choice`.
choices = _table(
    "choice",
    *_keys("assignment", "student_id"),
    *_required(sql.String(32), "attempt"),
    *_required(sql.DateTime, "at"),
    *_texts("who"),
)

# The students who have the same `name` for an assignment are one group.
groups = _table(
    "group",
    *_keys("assignment", "student_id"),
    *_texts("name"),
    sql.Index("mlcourse_group_name", "assignment", "name"),
)

dropped = _table("dropped", *_keys("student_id"), *_required(sql.DateTime, "at"))

# Each change of a student's id. It `is_unfinished` until the folders have moved too: each of the
# `attempt_moves`, and for the `kept_gradings` the old id's folders in place of the new id's.
renames = _table(
    "rename",
    sql.Column("id", sql.Integer, primary_key=True),
    *_names("old_id", "new_id"),
    *_required(sql.DateTime, "at"),
    *_required(sql.Boolean, "is_undoing", "is_unfinished"),
    *_required(sql.JSON, "attempt_moves", "kept_gradings"),
)

# A change to more than one mark, or to what marks depend on. `undo` is what it takes to undo it.
change_log = _table(
    "change_log",
    sql.Column("id", sql.Integer, primary_key=True),
    *_required(sql.DateTime, "at"),
    *_texts("who", "why", "words", "assignment", "student_id", "undone_by"),
    sql.Column("moved", sql.Integer, nullable=False, default=0),
    *_required(sql.Boolean, "can_undo"),
    *_required(sql.JSON, "undo"),
)
# `kind` is an `allowances.Kind`. An accommodation has no assignment.
allowances = _table(
    "allowance",
    *_keys("student_id", "assignment", "kind"),
    *_optional(sql.Interval, "length"),
    *_optional(sql.DateTime, "until"),
    *_optional(sql.Integer, "slip_days"),
    *_texts("why"),
)
# Digests of the tests that staff last released or graded the class with, and of the seed and the
# limits of that time. The server may grade again with them, and maybe `even_if_published`.
# `sources` is the digest of the files from which the last release was made.
accepted_tests = _table(
    "accepted_tests",
    *_keys("assignment"),
    *_texts("tests", "conditions", "sources"),
    sql.Column("even_if_published", sql.Boolean, nullable=False, default=False),
)
# Each graded student's standing, as it was when the assignment was frozen.
frozen_grades = _table(
    "frozen_grade",
    *_keys("assignment", "student_id"),
    *_optional(sql.DateTime, "timestamp"),
    *_required(sql.Float, "raw_score", "penalty", "seconds_late"),
    *_required(sql.Integer, "slip_days"),
)
# Who may sign in to the class server. `digest` is the SHA-256 of a token, which is not kept.
tokens = _table(
    "token", *_keys("digest", length=64), *_required(sql.String(16), "role"), *_names("name")
)

# The answer that each manual mark was given for, and what has `changed` since, if anything.
marked_answers = _table(
    "marked_answer",
    *_keys("grade_id", length=32),
    *_required(sql.String(64), "submission", "digest", "text"),
    *_optional(sql.Float, "points"),
    *_required(sql.String(16), "changed"),
)
# The digest of the answer that a comment was written on. It holds while the comment has this text.
commented_answers = _table(
    "commented_answer", *_keys("comment_id", length=32), *_texts("text", "digest")
)
# Rows of nbgrader's `grade` and `comment`, as JSON, whose cell the settings leave out for now.
set_aside = _table(
    "set_aside",
    *_keys("id", length=32),
    *_required(sql.String(32), "notebook_id"),
    *_names("cell"),
    *_required(sql.String(16), "kind"),
    *_texts("row"),
)
# `declared` is the label and points that grader_tests/ last gave, as JSON, if it gave this item.
rubric_items = _table(
    "rubric_item",
    *_keys("assignment", "notebook", "cell"),
    sql.Column("number", sql.Integer, primary_key=True, autoincrement=False),
    *_texts("label", "declared"),
    *_required(sql.Float, "points"),
    *_required(sql.Boolean, "removed"),
)
saved_comments = _table(
    "saved_comment",
    sql.Column("id", sql.Integer, primary_key=True),
    *_names("assignment", "notebook", "cell"),
    *_texts("text"),
)
# How a mark was made up. It holds only while nbgrader's manual score is still `score`.
workings = _table(
    "working",
    *_keys("grade_id", length=32),
    *_texts("ticks", "marker"),
    *_optional(sql.Float, "other"),
    *_required(sql.Float, "score"),
)
WORKING_HOLDS = (workings.c.grade_id == api.Grade.id) & (workings.c.score == api.Grade.manual_score)
regrades = _table(
    "regrade",
    sql.Column("id", sql.Integer, primary_key=True),
    *_required(sql.String(32), "grade_id"),
    *_names("assignment", "student_id", "notebook", "cell"),
    *_required(sql.DateTime, "asked"),
    *_optional(sql.DateTime, "answered"),
    *_texts("request", "reply", "replier"),
)
# The scores include extra credit, and are empty where there was no mark.
changes = _table(
    "mark_change",
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("grade_id", sql.String(32), nullable=False, index=True),
    *_names("assignment", "student_id", "cell"),
    *_required(sql.DateTime, "at"),
    *_texts("who", "why"),
    *_optional(sql.Float, "old_score", "new_score"),
)

# A student's ids in the LMS.
accounts = _table("account", *_keys("student_id"), *_texts(*ACCOUNT_FIELDS))
# The assignments that Canvas already has, headed `Title (id)`, and its cells that say EX.
canvas_columns = _table("canvas_column", *_texts("heading", "points"))
excusals = _table("excusal", *_keys("student_id"), *_keys("heading", length=300))
# A row of a Moodle grading worksheet. `assignment` is empty where none was named.
participants = _table(
    "participant",
    *_keys("assignment", "participant"),
    *_texts("student_id", "full_name", "status", "maximum", "grade_modified"),
    *_optional(sql.DateTime, "handed_in"),
)
# The last upload that was collected. `attachment` and `modified` put uploads in order.
collected = _table(
    "collected",
    *_keys("assignment", "student_id"),
    *_texts("digest", "system", "lms_id", "lms_name"),
    *_required(sql.BigInteger, "attachment"),
    *_required(sql.Float, "modified"),
    *_required(sql.Boolean, "late"),
    *_optional(sql.DateTime, "handed_in"),
)
# The upload that carries the feedback back. `kind` is the ending of its name, if we can use it.
canvas_uploads = _table(
    "canvas_upload",
    *_keys("assignment", "student_id"),
    *_texts("kind"),
    *_required(sql.BigInteger, "attachment"),
)

# What LTI has told us. `members` and `grades` are the claims for those two services, as JSON.
# One that `is_earlier` served an earlier term.
lms_courses = _table(
    "lti_course",
    *_keys("id", length=255),
    *_texts("issuer", "client_id", "context", "members", "grades"),
    *_optional(sql.Text, "title"),
    *_optional(sql.Boolean, "is_earlier"),
)
# `student_id` is empty for one who is no student. `listed_as` is the last roster's word on them.
# A student who `was_added` came from the LMS, and not from the instructor's own roster.
lms_students = _table(
    "lti_student",
    *_keys("course", "user_id", length=255),
    *_texts("issuer", "student_id"),
    *_optional(sql.Text, "label", "listed_as"),
    *_optional(sql.Boolean, "was_added", "has_opened"),
)
# A column's assignment as the LMS `listed` it, as its link last `opened` it, and as staff have
# `chosen`. The last two are NULL until that happens, and empty for no assignment.
lms_columns = _table(
    "lti_column",
    *_keys("url", length=255),
    *_texts("course", "listed"),
    *_optional(sql.Text, "opened", "chosen", "label"),
    *_optional(sql.Boolean, "is_unlisted", "is_deleted"),
)
# The last score that the LMS took, as JSON, and the time that it bore.
sent_scores = _table(
    "lti_score",
    *_keys("url", "user_id", length=255),
    *_texts("score"),
    *_required(sql.DateTime, "sent"),
    *_optional(sql.Text, "assignment"),
)

KEPT_BETWEEN_TERMS = (outside, rubric_items, saved_comments, lms_courses)
# The settings may still allow last term's courses, whose students and columns must stay out.
END_LMS_COURSES = lms_courses.update().values(is_earlier=True)

# Without these, finding one submission's rows reads those of the whole term.
_INDEXES = [
    f"CREATE INDEX IF NOT EXISTS mlcourse_{table}_{column} ON {table} ({column})"
    for table, column in [
        ("grade", "notebook_id"),
        ("comment", "notebook_id"),
        ("submitted_notebook", "assignment_id"),
    ]
]


def _record_other_change(score: str, same: str, differs: str, now: str) -> tuple[str, str]:
    """When a trigger adds to the history, and how. The arguments are a database's words."""
    total = "coalesce({0}.manual_score, {0}.auto_score) + coalesce({0}.extra_credit, 0)"
    old, new = (score.format(total.format(row)) for row in ("OLD", "NEW"))
    # We record our own changes first, so they are not recorded again.
    condition = f"""{old} {differs} {new} AND NOT EXISTS (
    SELECT 1 FROM {changes.name}
    WHERE id = (SELECT max(id) FROM {changes.name} WHERE grade_id = NEW.id)
    AND (new_score {same} {new} OR abs(new_score - {new}) < 1e-5))"""
    action = f"""INSERT INTO {changes.name}
        (grade_id, assignment, student_id, cell, at, who, why, old_score, new_score)
    SELECT NEW.id, a.name, s.student_id, c.name, {now}, '{FORMGRADER}', '', {old}, {new}
    FROM submitted_notebook n
    JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = s.assignment_id
    JOIN base_cell c ON c.id = NEW.cell_id
    WHERE n.id = NEW.notebook_id;"""
    return condition, action


def _trigger_function(name: str, body: str) -> str:
    return (
        f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger "
        f"AS $$ BEGIN {body} RETURN NULL; END $$ LANGUAGE plpgsql"
    )


# Formgrader has no hook for a save.
_ON_MARKING = "mlcourse_record_change AFTER UPDATE OF manual_score, extra_credit ON grade"
_RECORD_IN_SQLITE = "WHEN {} BEGIN {} END".format(
    *_record_other_change("round({}, 6)", "IS", "IS NOT", "datetime('now')")
)
_RECORD_IN_POSTGRESQL = "IF {} THEN {} END IF;".format(
    *_record_other_change(
        "round(({})::numeric, 6)",
        *("IS NOT DISTINCT FROM", "IS DISTINCT FROM", "clock_timestamp() AT TIME ZONE 'UTC'"),
    )
)
# nbgrader has no hook for removing a student either, and their id may be used again.
_END_ACCESS = f"""
    DELETE FROM {tokens.name} WHERE role = 'student' AND name = OLD.id;
    DELETE FROM {lms_students.name} WHERE student_id = OLD.id;"""
_ON_REMOVAL = "mlcourse_end_access AFTER DELETE ON student FOR EACH ROW"
# PostgreSQL alone has this table, of one row. `stamp` names the last transaction that wrote, and
# `emptied_by` the last run of `new-term`.
last_write = sql.table("mlcourse_last_write", sql.column("stamp"), sql.column("emptied_by"))
# Writers take turns, as in SQLite, so rows are committed in the order of their serials.
WRITE_LOCK = f"pg_advisory_xact_lock({int.from_bytes(b'mlcourse')})"
_STAMP = "pg_current_xact_id()::text || ' ' || now()"
_NOTE_WRITE = f"""PERFORM {WRITE_LOCK};
    UPDATE {last_write.name} SET stamp = {_STAMP} WHERE stamp <> {_STAMP};"""
_TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS {_ON_MARKING} {_RECORD_IN_SQLITE}",
        f"CREATE TRIGGER IF NOT EXISTS {_ON_REMOVAL} BEGIN {_END_ACCESS} END",
    ],
    "postgresql": [
        _trigger_function("mlcourse_record_change", _RECORD_IN_POSTGRESQL),
        f"CREATE OR REPLACE TRIGGER {_ON_MARKING} "
        "FOR EACH ROW EXECUTE FUNCTION mlcourse_record_change()",
        _trigger_function("mlcourse_end_access", _END_ACCESS),
        f"CREATE OR REPLACE TRIGGER {_ON_REMOVAL} EXECUTE FUNCTION mlcourse_end_access()",
        f"CREATE TABLE IF NOT EXISTS {last_write.name} AS SELECT '' AS stamp, '' AS emptied_by",
        _trigger_function("mlcourse_note_write", _NOTE_WRITE),
    ],
}


def every_table() -> list[sql.Table]:
    """nbgrader's and ours, each after those that it refers to."""
    return [*api.Base.metadata.sorted_tables, *TABLES.sorted_tables]


def create_missing(connection: sql.Connection) -> None:
    """Add the tables, indexes and triggers that the gradebook lacks."""
    TABLES.create_all(connection)
    statements = [*_INDEXES, *_TRIGGERS.get(connection.dialect.name, ())]
    if connection.dialect.name == "postgresql":
        statements += _for_each_postgresql_table(connection)
    for statement in statements:
        connection.exec_driver_sql(statement)


def _for_each_postgresql_table(connection: sql.Connection) -> Iterator[str]:
    """Note each write, whichever program makes it. Take text of any length, as SQLite does."""
    names = [table.name for table in every_table()]
    for (_, name), columns in sql.inspect(connection).get_multi_columns(filter_names=names).items():
        yield (
            "CREATE OR REPLACE TRIGGER mlcourse_note_write BEFORE INSERT OR UPDATE OR DELETE "
            f"OR TRUNCATE ON {name} EXECUTE FUNCTION mlcourse_note_write()"
        )
        limited = [one["name"] for one in columns if isinstance(one["type"], sql.VARCHAR)]
        if limited:
            yield f"ALTER TABLE {name} " + ", ".join(f'ALTER "{one}" TYPE text' for one in limited)
