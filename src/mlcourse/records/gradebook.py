"""Open nbgrader's gradebook in today's format, and read and write the rows of our tables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from nbgrader.api import Gradebook
from sqlalchemy.orm import scoped_session, sessionmaker

from mlcourse.course.errors import CourseError
from mlcourse.course.files import close_to_others
from mlcourse.course.folder import Course
from mlcourse.records import postgresql
from mlcourse.records.attempts import ATTEMPTS
from mlcourse.records.renaming.folders import finish_if_interrupted
from mlcourse.records.schema import FORMAT, WRITE_LOCK, results

VERSION_TABLE = "mlcourse_version"
# How long a reader waits for the folders of a student who is being renamed.
RENAME_SECONDS = 2


class _OnKeptEngine(Gradebook):
    """nbgrader makes a new engine each time, which must then compile every statement again."""

    def __init__(self, connection: sql.Connection, course_id: str) -> None:
        self.engine, self.course_id, self.authenticator = connection.engine, course_id, None
        self.db = scoped_session(sessionmaker(connection))


@lru_cache(maxsize=16)
def _engine(url: sql.URL) -> sql.Engine:
    """It keeps no connection, so a gradebook's file can be replaced."""
    engine = sql.create_engine(url, poolclass=sql.NullPool)
    if engine.name == "postgresql":
        postgresql.write_in_turn(engine)
    with engine.begin() as connection:
        if not sql.inspect(connection).has_table("course"):
            if engine.name == "postgresql":
                # Another program may be about to do the same.
                connection.exec_driver_sql(f"SELECT {WRITE_LOCK}")
            _create_nbgraders_tables(connection)
    return engine


@contextmanager
def open_gradebook(
    course: Course, wait: float | None = None, keep_migration: bool = True
) -> Iterator[Gradebook]:
    """Creates it if need be. Database errors inside the block become one clear line.

    `wait` is how long another program may keep it locked, if not as long as the settings say.
    """
    url = _usable_url(course)
    course_id = course.directory.course_id or "default_course"
    wait = course.settings.gradebook_seconds if wait is None else wait
    try:
        if url.get_backend_name() == "sqlite" and url.database:
            require_not_emptied(course)
            _create(Path(url.database))
            close_to_others(Path(url.database))
            url = url.update_query_dict({"timeout": str(wait)})
        elif url.get_backend_name() == "postgresql":
            url = postgresql.with_time_limits(url, wait)
        with (
            _engine(url).connect() as connection,
            _OnKeptEngine(connection, course_id) as gradebook,
        ):
            if not gradebook.db.get(api.Course, course_id):
                gradebook.check_course(course_id)
            # Two programs that had both read this table could not then lock it for a migration.
            gradebook.db.rollback()
            _migrate(course, gradebook)
            if keep_migration:
                gradebook.db.commit()
                finish_if_interrupted(course, gradebook, min(wait, RENAME_SECONDS))
                gradebook.db.commit()
            yield gradebook
    except (sql.exc.DBAPIError, api.InvalidEntry) as error:
        # nbgrader calls any commit that fails an invalid entry, even on a full disk.
        cause = str(getattr(error, "orig", error))
        if "locked" in cause or "lock timeout" in cause:
            cause = f"another program has kept it locked for {wait:g} s; close that and try again"
        raise CourseError(f"cannot use the gradebook {url.database}: {cause}") from error


def is_sqlite(course: Course) -> bool:
    return course.directory.db_url.startswith("sqlite")


def gradebook_file(course: Course) -> Path:
    """The SQLite file. For any other database, a path that is no file."""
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


def rows_of(gradebook: Gradebook, table: sql.Table, **where: object) -> list[Any]:
    return list(gradebook.db.execute(table.select().filter_by(**where)))


def put(gradebook: Gradebook, table: sql.Table, **values: object) -> None:
    """Set these columns in the row with their key, and add it if need be. The caller commits."""
    key = {column.name: values[column.name] for column in table.primary_key}
    if not gradebook.db.execute(table.update().filter_by(**key), values).rowcount:
        gradebook.db.execute(table.insert(), values)


def lock_assignment(gradebook: Gradebook, assignment: str) -> None:
    """Until the commit, no other marker or grader writes. So what is read next stays true."""
    table = api.Assignment.__table__
    gradebook.db.execute(table.update().filter_by(name=assignment).values(name=assignment))


def _usable_url(course: Course) -> sql.URL:
    try:
        url = sql.make_url(course.directory.db_url)
        url.get_dialect().import_dbapi()
    except (sql.exc.ArgumentError, ImportError) as error:
        raise CourseError(
            f"cannot use c.CourseDirectory.db_url: {error}. For PostgreSQL, begin it with "
            'postgresql://, and install this project with ".[postgresql]"'
        ) from error
    return url


def _migrate(course: Course, gradebook: Gradebook) -> None:
    """In one transaction, so that a kill leaves the old format whole. The caller commits."""
    connection, stored = gradebook.db.connection(), 0
    if sql.inspect(connection).has_table(VERSION_TABLE):
        stored = int(connection.scalar(sql.text(f"SELECT version_num FROM {VERSION_TABLE}")) or 0)
    if stored > FORMAT:
        raise CourseError("this gradebook was written by a newer mlcourse; upgrade it")
    if stored < FORMAT:
        from alembic import command, config

        # Another program may be about to do the same.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite(course) else "LOCK TABLE course")
        api.Base.metadata.create_all(connection)
        given = {"course": course, "gradebook": gradebook, "version_table": VERSION_TABLE}
        settings = config.Config(attributes=given)
        settings.set_main_option("script_location", "mlcourse.records:migrations")
        command.upgrade(settings, "head")


def require_not_emptied(course: Course) -> None:
    """SQLite takes an empty file, as a copy that failed leaves one, for a new database."""
    path = gradebook_file(course)
    is_empty = path.is_file() and not path.stat().st_size
    if is_empty and (course.submitted() or any(course.root.glob(f"{ATTEMPTS}/*"))):
        raise CourseError(
            f"the gradebook {path} is an empty file, though the course has students' work; "
            "restore it from a backup, or delete it to begin again with no marks or dates"
        )


def _create(path: Path) -> None:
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
        with sql.create_engine(url, poolclass=sql.NullPool).begin() as connection:
            _create_nbgraders_tables(connection)
        if not (path.exists() and path.stat().st_size):
            os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _create_nbgraders_tables(connection: sql.Connection) -> None:
    """nbgrader would ask the `alembic` command for their version: slow, and maybe not on PATH."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    api.Base.metadata.create_all(connection)
    MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


def describe_gradebook(course: Course) -> str:
    """Check its soundness, without making one where there is none."""
    if is_sqlite(course) and not gradebook_file(course).exists():
        return "there is no gradebook yet; `mlcourse release` makes it"
    with open_gradebook(course) as gradebook:
        if (
            is_sqlite(course)
            and (damage := gradebook.db.scalar(sql.text("PRAGMA integrity_check"))) != "ok"
        ):
            raise CourseError(f"the gradebook is damaged ({damage}); restore it from a backup")
        graded = gradebook.db.scalar(sql.select(sql.func.count(results.c.submission_id)))
        counts = len(gradebook.assignments), len(gradebook.students), graded
    return "the gradebook is sound: {} assignments, {} students, {} graded submissions".format(
        *counts
    )
