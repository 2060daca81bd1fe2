"""Open nbgrader's gradebook, with our own tables beside its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql
from nbgrader import api
from nbgrader.api import Gradebook

from mlcourse.course.errors import CourseError
from mlcourse.course.files import close_to_others
from mlcourse.course.folder import Course
from mlcourse.records import term_tables
from mlcourse.records.marking import tables as marking_tables

FORMAT = 7
TABLES = sql.MetaData()

# What produced each grade, and what the judge found. `submission_id` is nbgrader's.
results = sql.Table(
    "mlcourse_result",
    TABLES,
    sql.Column("submission_id", sql.String(32), primary_key=True),
    sql.Column("format", sql.Integer, nullable=False),
    sql.Column("signature", sql.String(64), nullable=False),
    sql.Column("submission", sql.String(64), nullable=False),
    sql.Column("tests", sql.String(64), nullable=False),
    sql.Column("seed", sql.String(64), nullable=False),
    sql.Column("versions", sql.Text, nullable=False),
    sql.Column("settings", sql.Text, nullable=False),
    sql.Column("notebooks", sql.Text, nullable=False),
    sql.Column("retry", sql.Boolean, nullable=False),
    sql.Column("review", sql.Text, nullable=False),
    sql.Column("findings", sql.Text, nullable=False),
    # The parts of `tests` that can be checked without release/. Format 1 has neither.
    sql.Column("code", sql.String(64)),
    sql.Column("cells", sql.String(64)),
)

# The answer that each manual mark was given for, and what has `changed` since, if anything.
marked_answers = sql.Table(
    "mlcourse_marked_answer",
    TABLES,
    sql.Column("grade_id", sql.String(32), primary_key=True),
    sql.Column("submission", sql.String(64), nullable=False),
    sql.Column("digest", sql.String(64), nullable=False),
    sql.Column("text", sql.String(64), nullable=False),
    sql.Column("points", sql.Float),
    sql.Column("changed", sql.String(16), nullable=False),
)

# Rows of nbgrader's `grade` and `comment`, as JSON, whose cell the settings leave out for now.
set_aside = sql.Table(
    "mlcourse_set_aside",
    TABLES,
    sql.Column("id", sql.String(32), primary_key=True),
    sql.Column("notebook_id", sql.String(32), nullable=False),
    sql.Column("cell", sql.String(128), nullable=False),
    sql.Column("kind", sql.String(16), nullable=False),
    sql.Column("row", sql.Text, nullable=False),
)

# A due date that was given with its zone is `confirmed`. The others here come from format 1.
due_dates = sql.Table(
    "mlcourse_due_date",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("due", sql.DateTime, nullable=False),
    sql.Column("confirmed", sql.Boolean, nullable=False),
)

# nbgrader keeps an extension on the submission, so one granted earlier waits here.
extensions = sql.Table(
    "mlcourse_extension",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("extension", sql.Interval, nullable=False),
)

# Who may sign in to the class server. `digest` is the SHA-256 of a token, which is not kept.
tokens = sql.Table(
    "mlcourse_token",
    TABLES,
    sql.Column("digest", sql.String(64), primary_key=True),
    sql.Column("role", sql.String(16), nullable=False),
    sql.Column("name", sql.String(128), nullable=False),
)

# Without these, finding one submission's rows reads those of the whole term.
_INDEXES = [
    sql.Index(f"mlcourse_{model.__tablename__}_{column}", model.__table__.c[column])
    for model, column in [
        (api.Grade, "notebook_id"),
        (api.Comment, "notebook_id"),
        (api.SubmittedNotebook, "assignment_id"),
    ]
]


@contextmanager
def open_gradebook(course: Course, wait: float | None = None) -> Iterator[Gradebook]:
    """Creates it if need be. Database errors inside the block become one clear line.

    `wait` is how long another program may keep it locked, if not as long as the settings say.
    """
    url = sql.make_url(course.directory.db_url)
    course_id = course.directory.course_id or "default_course"
    wait = course.settings.gradebook_seconds if wait is None else wait
    try:
        if url.get_backend_name() == "sqlite" and url.database:
            _create(Path(url.database), course_id)
            close_to_others(Path(url.database))
            url = url.update_query_dict({"timeout": str(wait)})
        with Gradebook(url, course_id) as gradebook:
            _create_ours(gradebook)
            _upgrade(gradebook)
            for index in _INDEXES:
                index.create(gradebook.engine, checkfirst=True)
            yield gradebook
    except sql.exc.DBAPIError as error:
        cause = str(error.orig)
        if "locked" in cause:
            cause = f"another program has kept it locked for {wait:g} s; close that and try again"
        raise CourseError(f"cannot use the gradebook {url.database}: {cause}") from error


def gradebook_file(course: Course) -> Path:
    """Meaningless, but harmless, where it is no SQLite file."""
    return Path(sql.make_url(course.directory.db_url).database or "")


@contextmanager
def read_only(gradebook: Gradebook, refusal: str) -> Iterator[None]:
    """Inside the block, a change to nbgrader's objects is a `CourseError` with these words."""

    def refuse(*_: object) -> None:
        raise CourseError(refusal)

    session = gradebook.db()
    sql.event.listen(session, "before_flush", refuse)
    try:
        yield
    except CourseError:
        session.rollback()
        raise
    finally:
        sql.event.remove(session, "before_flush", refuse)


def require_known_format(number: int) -> None:
    if number > FORMAT:
        raise CourseError("this gradebook was written by a newer mlcourse; upgrade it")


def _create_ours(gradebook: Gradebook) -> None:
    present = set(sql.inspect(gradebook.engine).get_table_names())
    for tables in TABLES, term_tables.TABLES, marking_tables.TABLES:
        if not present.issuperset(tables.tables):
            tables.create_all(gradebook.engine)


def _upgrade(gradebook: Gradebook) -> None:
    """From format 1. SQLite may commit each step alone, so each can be done twice."""
    present = {column["name"] for column in sql.inspect(gradebook.engine).get_columns(results.name)}
    if not (absent := [column for column in results.c if column.name not in present]):
        return
    assignment, submission = api.Assignment, api.SubmittedAssignment
    in_use = (
        sql.select(assignment.name, assignment.duedate, sql.false())
        .join(submission, submission.assignment_id == assignment.id)
        .join(results, results.c.submission_id == submission.id)
        .where(assignment.duedate.is_not(None))
        .distinct()
    )
    gradebook.db.execute(due_dates.delete())
    gradebook.db.execute(due_dates.insert().from_select(due_dates.c.keys(), in_use))
    for column in absent:
        definition = sql.schema.CreateColumn(column).compile(gradebook.engine)
        gradebook.db.execute(sql.text(f"ALTER TABLE {results.name} ADD COLUMN {definition}"))
    gradebook.db.commit()


def _create(path: Path, course_id: str) -> None:
    """Built under another name, because a half-made gradebook would pass for a whole one."""
    if path.exists() and path.stat().st_size:
        return
    misread = Path(sql.make_url(f"sqlite:///{path}").database or "")
    if misread != path and misread.is_file() and misread.stat().st_size:
        raise CourseError(
            f"this course has no gradebook, but nbgrader may have kept one at {misread}, having "
            f"misread the course's path; move it to {path}, or away if it is another's"
        )
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    url = sql.URL.create("sqlite", database=str(draft))
    try:
        draft.touch(0o600)
        _create_nbgraders_tables(url)
        with Gradebook(url, course_id) as gradebook:
            _create_ours(gradebook)
        if not (path.exists() and path.stat().st_size):
            os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _create_nbgraders_tables(url: sql.URL) -> None:
    """nbgrader would ask the `alembic` command for their version: slow, and maybe not on PATH."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    with sql.create_engine(url, poolclass=sql.NullPool).begin() as connection:
        api.Base.metadata.create_all(connection)
        MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


def describe_gradebook(course: Course) -> str:
    """Check its soundness, without making one where there is none."""
    url = sql.make_url(course.directory.db_url)
    is_sqlite = url.get_backend_name() == "sqlite"
    if is_sqlite and not Path(url.database or "").exists():
        return "there is no gradebook yet; `mlcourse release` makes it"
    with open_gradebook(course) as gradebook:
        if (
            is_sqlite
            and (damage := gradebook.db.scalar(sql.text("PRAGMA integrity_check"))) != "ok"
        ):
            raise CourseError(f"the gradebook is damaged ({damage}); restore it from a backup")
        graded = gradebook.db.scalar(sql.select(sql.func.count()).select_from(results))
        counts = len(gradebook.assignments), len(gradebook.students), graded
    return "the gradebook is sound: {} assignments, {} students, {} graded submissions".format(
        *counts
    )
