"""Join two of nbgrader's submissions of one assignment, and lose nothing that a person gave."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.judging.provenance import sha256
from mlcourse.records import schema
from mlcourse.records.findings import answer_digest
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.manual_marks import tie_to_answer
from mlcourse.records.marking.history import Author, record_change, score_of
from mlcourse.records.results import stored_findings

_BY_HAND = ("manual_score", "extra_credit", "manual_comment")


class Joining:
    """`kept` takes the marks, comments and regrade requests of `other`, which then goes."""

    def __init__(
        self, gradebook: api.Gradebook, kept: Any, other: Any, by: Author, student: str
    ) -> None:
        """Both are nbgrader's objects. `student` is the id that they are to have."""
        self._gradebook, self._db = gradebook, gradebook.db
        self._kept, self._other, self._by, self._student = kept, other, by, student
        self._findings = [stored_findings(gradebook, one.id) for one in (kept, other)]
        self._name, self.notes = kept.assignment.name, list[str]()

    def run(self) -> None:
        self._require_nothing_set_aside()
        for own, given in self._pairs("grades"):
            self._take_grade(own, given)
        for own, given in self._pairs("comments"):
            self._take_comment(own, given)
        for notebook in self._other.notebooks:
            for own in self._kept.notebooks:
                own.flagged |= own.notebook_id == notebook.notebook_id and notebook.flagged
            for row in (*notebook.grades, *notebook.comments, notebook):
                self._db.delete(row)
        shown = schema.results.update().filter_by(submission_id=self._other.id)
        self._db.execute(shown.values(submission_id=None))
        self._db.delete(self._other)
        self._db.flush()

    def _pairs(self, kind: str) -> Iterator[tuple[Any, Any]]:
        own = {row.cell_id: row for one in self._kept.notebooks for row in getattr(one, kind)}
        for given in [row for one in self._other.notebooks for row in getattr(one, kind)]:
            if given.cell_id in own:
                yield own[given.cell_id], given
            elif any(getattr(given, name, None) not in (None, "") for name in _BY_HAND):
                raise CourseError(f"only some of their work on {self._name} is graded; grade it")

    def _require_nothing_set_aside(self) -> None:
        notebooks = {one.id for one in self._other.notebooks}
        for stored in rows_of(self._gradebook, schema.set_aside):
            row = json.loads(stored.row)
            if row["notebook_id"] in notebooks and any(row.get(n) is not None for n in _BY_HAND):
                raise CourseError(
                    f"{self._other.student_id} was marked on {stored.cell} in {self._name}, which "
                    "the settings now leave out; first bring that exercise back"
                )

    def _digests(self, row: Any) -> list[str]:
        """Of the two answers that this cell is about."""
        return [answer_digest(found, row.notebook.name, row.name) for found in self._findings]

    def _take_grade(self, own: Any, given: Any) -> None:
        self._move(schema.regrades, given.id, own.id)
        marks = [(one.manual_score, one.extra_credit or None) for one in (own, given)]
        if marks[1] in (marks[0], (None, None)):
            return
        if marks[0] != (None, None):
            both = " and ".join(f"{one.score:g} as {one.student.id}" for one in (given, own))
            raise CourseError(
                f"{given.name} in {self._name} was marked twice, with {both}; "
                "first give both the same mark, or clear one of them"
            )
        tie_to_answer(self._gradebook, given, self._db.get(api.BaseCell, given.cell_id))
        for table in schema.marked_answers, schema.workings:
            self._db.execute(table.delete().filter_by(grade_id=own.id))
            self._move(table, given.id, own.id)
        (tie,) = rows_of(self._gradebook, schema.marked_answers, grade_id=own.id)
        is_same = bool(tie.digest) and tie.digest == self._digests(own)[0]
        if not is_same:
            put(self._gradebook, schema.marked_answers, grade_id=own.id, changed="answer")
            self.notes.append(
                f"The mark for {own.name} in {self._name} was given for another answer than the "
                "one that counts. It is kept, and waits for a marker to look again"
            )
        scores = (score_of(own.auto_score, *mark) for mark in marks)
        place = {"grade_id": own.id, "assignment": self._name, "cell": own.name}
        record_change(self._gradebook, self._by, *scores, student_id=self._student, **place)
        own.manual_score, own.extra_credit = marks[1]
        own.needs_manual_grade = given.needs_manual_grade or not is_same

    def _move(self, table: sql.Table, source: str, target: str) -> None:
        self._db.execute(table.update().filter_by(grade_id=source).values(grade_id=target))

    def _take_comment(self, own: Any, given: Any) -> None:
        if not given.manual_comment or given.manual_comment == own.manual_comment:
            return
        if own.manual_comment:
            own.manual_comment += f"\n\n{given.manual_comment}"
            self.notes.append(f"The two comments on {own.name} in {self._name} are joined")
            return
        own.manual_comment, text = given.manual_comment, sha256(ascii(given.manual_comment))
        ties = rows_of(self._gradebook, schema.commented_answers, comment_id=given.id, text=text)
        if digest := ties[0].digest if ties else self._digests(own)[1]:
            tie = {"comment_id": own.id, "text": text, "digest": digest}
            put(self._gradebook, schema.commented_answers, **tie)
