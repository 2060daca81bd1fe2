"""The one writer of grades: several submissions to a transaction, each whole or not at all."""

import hashlib
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.files import stage
from mlcourse.course.folder import Course
from mlcourse.judging.results import GradedSubmission, NotebookResult
from mlcourse.records.attempts import Attempt
from mlcourse.records.gradebook import lock_assignment
from mlcourse.records.group_marks import GroupMarks
from mlcourse.records.groups import group_submissions
from mlcourse.records.made_files import files_to_keep, left_by_earlier_runs
from mlcourse.records.manual_marks import ManualMarks
from mlcourse.records.marking.answers import questions_of
from mlcourse.records.marking.history import BY_GRADING, Author, local_user, record_change, score_of
from mlcourse.records.marking.rubrics import follow_declared
from mlcourse.records.registered import Registered
from mlcourse.records.results import result_of, save_result
from mlcourse.records.schema import attempts, mirrors, results
from mlcourse.records.stock import GradedCopy

_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__
_SUBMISSIONS = api.SubmittedAssignment.__table__
_IS_SHOWN = results.c.submission_id == sql.bindparam("submission")
_NO_LONGER_SHOWN = results.update().where(_IS_SHOWN).values(submission_id=None)
_HAD_A_TIME = sql.select(attempts.c.handed_in).where(_IS_SHOWN, results.c.attempt == attempts.c.id)
_NO_EXTENSION = (
    mirrors.update()
    .filter_by(assignment=sql.bindparam("name"), student_id=sql.bindparam("student"))
    .values(extension=None)
)


@dataclass
class Judged:
    """An attempt, and what the judge found in it."""

    attempt: Attempt
    receipts: dict[str, bytes] = field(default_factory=dict)
    graded: GradedSubmission = field(default_factory=GradedSubmission)


def digest_notebooks(paths: Iterable[Path]) -> str:
    """Tells whether autograded/ holds the very notebooks that go with the recorded marks."""
    try:
        return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
    except OSError:
        return ""


class Writer:
    """`provenance` gives the fields of each result that say what judged it."""

    def __init__(
        self, course: Course, gradebook: api.Gradebook, assignment: str, provenance: dict[str, str]
    ) -> None:
        self.provenance = provenance
        self.course, self.db, self.name = course, gradebook.db, assignment
        self.gradebook, self.registered = gradebook, Registered(gradebook, assignment)
        stored = gradebook.find_assignment(assignment)
        self.assignment_id = stored.id
        self.notebooks = {notebook.name: notebook.id for notebook in stored.notebooks}
        self.who = local_user() + BY_GRADING
        self.rubrics_to_follow = {
            (one.notebook, one.cell): one for one in questions_of(gradebook, assignment)
        }
        self.graded_cells, self.commented_cells = {}, {}
        for notebook in stored.notebooks:
            tasks = notebook.task_cells
            self.graded_cells[notebook.name] = {c.name: c.id for c in notebook.grade_cells + tasks}
            self.commented_cells[notebook.name] = {
                c.name: c.id for c in notebook.solution_cells + tasks
            }

    def write(self, entries: Sequence[Judged]) -> None:
        """Notebooks are written aside first, so that a full disk changes nothing."""
        moves: dict[Path, Path] = {}
        obsolete: list[Path] = []
        try:
            notebooks = [self._stage(entry, moves, obsolete) for entry in entries]
            if entries:
                lock_assignment(self.gradebook, self.name)
            for entry, digest in zip(entries, notebooks, strict=True):
                self._record(entry, digest)
            with _uninterrupted():
                self.db.commit()
                for staged, path in moves.items():
                    os.replace(staged, path)
                for path in obsolete:
                    path.unlink(missing_ok=True)
        except BaseException:
            self.db.rollback()
            for staged in moves:
                staged.unlink(missing_ok=True)
            raise

    def _stage(self, entry: Judged, moves: dict[Path, Path], obsolete: list[Path]) -> str:
        folder = self.course.path("autograded", self.name, entry.attempt.student)
        notebooks = []
        for name, text in entry.graded.notebooks.items():
            notebooks.append(stage(folder / f"{name}.ipynb", text.encode()))
            moves[notebooks[-1]] = folder / f"{name}.ipynb"
        made = files_to_keep(folder, entry.graded.files)
        if entry.graded.files:
            obsolete += left_by_earlier_runs(folder, made)
        for name, content in (made | entry.receipts).items():
            moves[stage(folder / name, content)] = folder / name
        return digest_notebooks(notebooks)

    def _record(self, entry: Judged, notebooks: str) -> None:
        sender = entry.attempt.student
        earlier = group_submissions(self.gradebook, self.name, [sender]).get(sender, [])
        submission = self._submission(entry)
        by_hand = self._manual_marks(entry, sender, submission)
        for result in entry.graded.results:
            keys = {"assignment_id": submission, "notebook_id": self.notebooks[result.name]}
            submitted = self._find_or_add(api.SubmittedNotebook.__table__, **keys)
            self._grades(submitted, result, by_hand, entry.attempt.student)
            self._comments(submitted, result, by_hand)
        if earlier and earlier[0].student != sender:
            others = [self._manual_marks(entry, *one) for one in earlier if one.student != sender]
            self._take_over(
                entry, GroupMarks(by_hand, others, assignment=self.name, student_id=sender)
            )
        self._execute(_NO_LONGER_SHOWN, {"submission": submission})
        made = {"notebooks": notebooks, "submission_id": submission, **self.provenance}
        save_result(
            self.gradebook, result_of(entry.attempt, entry.graded, is_practice=False, **made)
        )
        for result in entry.graded.results:
            for mark in (mark for mark in result.marks if mark.rubric):
                if question := self.rubrics_to_follow.pop((result.name, mark.cell), None):
                    by = Author(self.who, "as grader_tests/ now declares")
                    follow_declared(self.gradebook, question, mark.rubric, by)

    def _manual_marks(self, entry: Judged, student: str, submission: str) -> ManualMarks:
        copy = GradedCopy(self.course, self.registered, student)
        return ManualMarks(self.gradebook, submission, entry.attempt.digest, copy)

    def _take_over(self, entry: Judged, marks: GroupMarks) -> None:
        for result in entry.graded.results:
            for name, cell in self.graded_cells[result.name].items():
                marks.take_grade(result, name, cell)
            for name, cell in self.commented_cells[result.name].items():
                marks.take_comment(result, name, cell)

    def _submission(self, entry: Judged) -> str:
        attempt = entry.attempt
        keys = {"assignment_id": self.assignment_id, "student_id": attempt.student}
        if not (found := self._execute(_statements(_SUBMISSIONS, *keys).select, keys).first()):
            self._find_or_add(api.Student.__table__, id=attempt.student)
            # An extension that went with a removed submission has not been withdrawn.
            self._execute(_NO_EXTENSION, {"name": self.name, "student": attempt.student})
            return self._execute(
                _SUBMISSIONS.insert(), keys | {"timestamp": attempt.handed_in}
            ).inserted_primary_key[0]
        # Where work names no time, one that was entered through nbgrader still holds for it.
        if attempt.handed_in or self.db.scalar(_HAD_A_TIME, {"submission": found.id}):
            self._execute(
                _update_by_id(_SUBMISSIONS), {"row": found.id, "timestamp": attempt.handed_in}
            )
        return found.id

    def _execute(self, statement: sql.Executable, values: Any) -> Any:
        return self.db.connection().execute(statement, values)

    def _find_or_add(self, table: sql.Table, **keys: str) -> str:
        statements = _statements(table, *keys)
        if found := self._execute(statements.select, keys).first():
            return found.id
        return self._execute(statements.insert, keys).inserted_primary_key[0]

    def _grades(
        self, submitted: str, result: NotebookResult, by_hand: ManualMarks, student: str
    ) -> None:
        """Manual marks and extra credit are never touched."""
        scores = {mark.cell: mark.score for mark in result.marks}
        old = self._rows(_GRADES, submitted)
        rows = {}
        for name, cell in self.graded_cells[result.name].items():
            score, before = scores.get(name), old.get(cell)
            marked = before is not None and before.manual_score is not None
            pending = score is None and not marked
            if before is not None and by_hand.carry_over(result, name, before):
                pending = True
            if before is not None and before.auto_score != score:
                by = Author(self.who, by_hand.cause_of_regrade)
                self._record_change(before, score, by, student_id=student, cell=name)
            rows[cell] = {"auto_score": score, "needs_manual_grade": pending}
        self._save(_GRADES, submitted, old, rows)

    def _record_change(self, grade: Any, auto: float | None, by: Author, **place: str) -> None:
        by_hand = grade.manual_score, grade.extra_credit
        if (old := score_of(grade.auto_score, *by_hand)) != (new := score_of(auto, *by_hand)):
            place |= {"grade_id": grade.id, "assignment": self.name}
            record_change(self.gradebook, by, old, new, **place)

    def _comments(self, submitted: str, result: NotebookResult, by_hand: ManualMarks) -> None:
        old = self._rows(_COMMENTS, submitted)
        for name, cell in self.commented_cells[result.name].items():
            if cell in old and old[cell].manual_comment:
                by_hand.tie_comment(result.name, name, old[cell])
        rows = {
            cell: {"auto_comment": "No response." if name in result.unanswered else None}
            for name, cell in self.commented_cells[result.name].items()
        }
        self._save(_COMMENTS, submitted, old, rows)

    def _rows(self, table: sql.Table, submitted: str) -> dict[str, Any]:
        found = self._execute(_statements(table, "notebook_id").select, {"notebook_id": submitted})
        return {row.cell_id: row for row in found}

    def _save(
        self, table: sql.Table, submitted: str, old: dict[str, Any], rows: dict[str, Any]
    ) -> None:
        new = [
            {"cell_id": c, "notebook_id": submitted, **r} for c, r in rows.items() if c not in old
        ]
        changed = [{"row": old[cell].id, **row} for cell, row in rows.items() if cell in old]
        if new:
            self._execute(_statements(table).insert, new)
        if changed:
            self._execute(_update_by_id(table), changed)


class _Statements(NamedTuple):
    select: sql.Executable
    insert: sql.Executable


@cache
def _statements(table: sql.Table, *keys: str) -> _Statements:
    """For the rows with given `keys`. Building a statement takes longer than running it."""
    chosen = [table.c[key] == sql.bindparam(key) for key in keys]
    return _Statements(table.select().where(*chosen), table.insert())


@cache
def _update_by_id(table: sql.Table) -> sql.Executable:
    return table.update().where(table.c.id == sql.bindparam("row"))


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and `kill` until the marks and their notebooks are both in place."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    previous = [signal.signal(number, lambda number, _: held.append(number)) for number in signals]
    try:
        yield
    finally:
        for number, handler in zip(signals, previous, strict=True):
            signal.signal(number, handler)
        for caught in held[:1]:
            signal.raise_signal(caught)
