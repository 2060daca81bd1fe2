"""A small real course, with a clock that is set by hand and a disk that can be made to fail."""

import errno
import os
import shutil
import sqlite3
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import sqlalchemy as sql

from mlcourse.actions.grading import judge_setup
from mlcourse.course.folder import Course
from mlcourse.judging.judges.local import LocalJudges
from mlcourse.judging.judges.unread import Unread
from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, notebook, save

# The second has a choice and a written answer.
NAMES, WITH_QUESTIONS, STUDENTS = ("one", "two", "three"), "two", ("ann", "bob", "cy")
SOLUTIONS = '''
def double(n):
    """Twice `n`."""
    return 2 * n
'''
TESTS = '''
from mlcourse.exercises import Choice, Exercise, Written
from solutions import {name} as solutions

PARITY = 0
double = Exercise(solutions.double)
double.example("one", "double(1)")


@double.case(points=4)
def most(rng):
    """Some numbers."""
    yield 2 * int(rng.integers(5, 50)) + PARITY


@double.case(points=2)
def others(rng):
    """Other numbers."""
    yield 2 * int(rng.integers(5, 50)) + 1 - PARITY
'''
QUESTIONS_SOLVED = '''

def trend():
    """Say what doubling does to a positive number."""
    return {"size": "rises"}


def why():
    """Why?"""
    return "It is added to itself."
'''
QUESTIONS = """

trend = Choice(solutions.trend, options=["rises", "falls"])
trend.question("size", 2, "Its size.")
why = Written(solutions.why)
why.criterion(2, "Gives the reason.")
"""
CODE = {
    "wrong": "def double(n):\n    return n",
    "even": "def double(n):\n    return n if n % 2 else 2 * n",
    "odd": "def double(n):\n    return 2 * n if n % 2 else n",
    "right": "def double(n):\n    return n + n",
}
PICKS = {
    "right": "def trend():\n    return {'size': 'rises'}",
    "wrong": "def trend():\n    return {'size': 'falls'}",
}


def write_course(root):
    """Released, with a roster and links. Every assignment is a draft."""
    for package in ("solutions", "grader_tests"):
        save(root / package / "__init__.py", b"")
    for name in NAMES:
        solutions, tests = SOLUTIONS, TESTS.format(name=name)
        if name == WITH_QUESTIONS:
            solutions, tests = solutions + QUESTIONS_SOLVED, tests + QUESTIONS
        (root / "solutions" / f"{name}.py").write_text(solutions)
        (root / "grader_tests" / f"{name}.py").write_text(tests)
        save(root / "source" / name / f"{name}.ipynb", notebook(cell("", "locked", "setup")))
    shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    course = CourseFolder(root)
    course.configure("c.Grader.preload = []", 'c.Grader.libraries = {"colab": None}')
    course.mlcourse("release")
    (root / "roster.csv").write_text("\n".join(("id", *STUDENTS)))
    course.mlcourse("roster", "roster.csv")
    course.mlcourse("links", "--to", "links.csv")


def answers_of(work):
    given = {"double": CODE.get(work.code), "trend": PICKS.get(work.pick), "why": work.essay}
    return {name: source for name, source in given.items() if source}


class RememberingJudges:
    """The real judge, which is asked only once about the same answers, tests and seed."""

    def __init__(self):
        self._known, self._real = {}, {}

    def grade(self, assignment, jobs):
        for tag, work in jobs:
            work = work.read(assignment) if isinstance(work, Unread) else work
            cells = work.notebooks[assignment.name].cells
            key = assignment.digest, assignment.seed, repr(cells)
            if key not in self._known:
                ((_, graded),) = self._judge_of(assignment).grade(assignment, [(None, work)])
                assert not graded.review, graded.review
                self._known[key] = graded
            yield tag, deepcopy(self._known[key])

    def _judge_of(self, assignment):
        """A process imports only one version of an assignment's tests."""
        tests = (assignment.root / "grader_tests" / f"{assignment.name}.py").read_text()
        if (is_first := "PARITY = 0" in tests) not in self._real:
            self._real[is_first] = LocalJudges(judge_setup(Course.open(assignment.root), True), 1)
        return self._real[is_first]

    def close(self):
        """They stay for the next command."""

    def end(self):
        for judges in self._real.values():
            judges.close()


@contextmanager
def clock(read):
    """The product's time is `read()`, in UTC."""

    class Stopped(datetime):
        fromisoformat = datetime.fromisoformat

        @classmethod
        def now(cls, tz=None):
            return read().replace(tzinfo=UTC)

    with patch("mlcourse.course.times.datetime", Stopped):
        yield


class Disk:
    """Writes, renames, flushes and commits under `root`. No flush waits for the real disk."""

    def __init__(self, root):
        self.root, self.failure, self._left, self._stays_full = str(root), "", None, False

    @contextmanager
    def failing(self, after, stays_full):
        """The write that follows so many others fails, and perhaps all that follow it."""
        self.failure, self._left, self._stays_full = "", after, stays_full
        try:
            yield
        finally:
            self._left = None

    @contextmanager
    def watched(self):
        with ExitStack() as stack:
            for owner, name in (os, "replace"), (os, "rename"), (Path, "write_bytes"):
                stack.enter_context(patch.object(owner, name, self._guarded(getattr(owner, name))))
            stack.enter_context(patch.object(os, "fsync", lambda _: self._write("a flush")))
            for event in ("commit", self._commit), ("connect", self._connect):
                sql.event.listen(sql.Engine, *event)
                stack.callback(sql.event.remove, sql.Engine, *event)
            yield

    def _fails(self, what):
        if self._left is None:
            return False
        self._left -= 1
        if self._left == -1:
            self.failure = what
        return self._left == -1 or (self._left < 0 and self._stays_full)

    def _write(self, what):
        if self._fails(what):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _guarded(self, write):
        def guarded(path, *more, **options):
            if str(path).startswith(self.root):
                self._write(f"{write.__name__} of {os.path.relpath(path, self.root)}")
            return write(path, *more, **options)

        return guarded

    def _commit(self, connection):
        driver = connection.connection.dbapi_connection
        if driver.in_transaction and self._fails("a commit"):
            driver.rollback()
            cause = sqlite3.OperationalError("database or disk is full")
            raise sql.exc.OperationalError("COMMIT", None, cause)

    def _connect(self, driver, _):
        driver.execute("PRAGMA synchronous = OFF")
