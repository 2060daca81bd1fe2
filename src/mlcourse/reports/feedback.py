"""The page that tells one student what they earned and why."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader import api

from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.judging.results import GRADED, Mark
from mlcourse.notebook_kit.faults import FAULTS
from mlcourse.records.findings import CellGrade, Findings, RubricLine, read_findings
from mlcourse.records.loading import standings
from mlcourse.records.standing import Grade, Standing
from mlcourse.reports.receipts import secret_in, write_receipts
from mlcourse.reports.rendering import render

STATES = {
    "right": "Right",
    "partly": "Partly right",
    "wrong": "Wrong",
    "blank": "Not attempted",
    "pending": "Awaiting a mark",
    "withheld": "Shown with the final grade",
}
NOT_FINAL = {
    "newer_work": "You have handed in newer work than this page describes.",
    "newer_tests": "The tests or their settings have changed since this was graded. "
    "It will be graded again.",
    "no_time": "Your instructor must correct the hand-in time in its timestamp.txt.",
    "old_mark": "A mark given by hand is for an earlier answer or other points. "
    "Your instructor will look at it again.",
    "due_date": "Your instructor is checking the time zone of the due date, "
    "so the late penalty may fall.",
}
EARLIER = "This is not the last work that you handed in. It counts as the last came to no more."


@dataclass
class Item:
    """One graded cell, with what the judge and the instructor said of it."""

    mark: Mark
    grade: CellGrade
    comment: str
    comment_is_earlier: bool = False

    @property
    def name(self) -> str:
        return self.mark.answer_cell if self.mark.cases else self.mark.cell

    @property
    def anchor(self) -> str:
        return f"item-{self.mark.cell}"

    @property
    def earned(self) -> float:
        """Without extra credit."""
        return self.grade.score - (self.grade.extra_credit or 0)

    @property
    def state(self) -> str:
        grade = self.grade
        if grade.withheld:
            return "withheld"
        if grade.outdated or (grade.pending and grade.manual is None):
            return "pending"
        if self.earned >= grade.points - 1e-9 and (grade.points or not self.mark.problem):
            return "right"
        return "partly" if self.earned > 1e-9 else "wrong" if self.mark.attempted else "blank"

    @property
    def rubric(self) -> list[RubricLine]:
        """Not before a person has marked this answer, since it tells what to write."""
        if self.grade.manual is None or self.state == "pending":
            return []
        declared = [RubricLine(item.label, item.points) for item in self.mark.rubric]
        return declared if self.grade.rubric is None else self.grade.rubric

    @property
    def has_remarks(self) -> bool:
        return bool(self.comment or self.grade.extra_credit) or self.grade.manual is not None


def graded_items(findings: Findings) -> list[Item]:
    """In the notebook's order. Several tests of one answer show its comment once."""
    marks = {mark.cell: mark for mark in findings.result.marks}
    comments = dict(findings.comments)
    items = []
    for cell in dict.fromkeys([*marks, *sorted(findings.grades)]):
        if grade := findings.grades.get(cell):
            mark = marks.get(cell) or Mark(cell, cell, "manual", "", grade.points, None)
            comment = comments.pop(mark.answer_cell, "")
            items.append(Item(mark, grade, comment, mark.answer_cell in findings.earlier_comments))
    return items


def feedback_page(
    standing: Grade, findings: Findings, template: str = "feedback.html", **more: Any
) -> str:
    """Another `template` extends that one, and `more` is what it needs."""
    items = graded_items(findings)
    answers = {item.mark.answer_cell for item in items}
    return render(
        template,
        standing=standing.so_far(),
        result=findings.result,
        scored=not findings.result.review or standing.status == GRADED,
        items=items,
        other_comments={k: text for k, text in findings.comments.items() if k not in answers},
        earlier_comments=findings.earlier_comments,
        held_back=NOT_FINAL.get(standing.cause or ""),
        earlier=EARLIER,
        group=standing.group if isinstance(standing, Standing) else None,
        faults=FAULTS,
        states=STATES,
        **more,
    )


def feedback_path(course: Course, assignment: str, student: str, notebook: str) -> Path:
    return course.path("feedback", assignment, student) / f"{notebook}.html"


def remove_feedback(course: Course, assignment: str, student: str) -> None:
    """A student who has left a group must not be sent its pages."""
    for path in course.path("feedback", assignment, student).glob("*.html"):
        path.unlink()


def write_feedback(
    course: Course,
    gradebook: api.Gradebook,
    assignments: Sequence[str],
    students: Collection[str] = (),
) -> Iterator[tuple[Standing, Findings, Path]]:
    """Yield each page as it is written."""
    rows = {
        (row.assignment, row.student.id): row
        for row in standings(course, gradebook, assignments, students)
    }
    for (assignment, student), row in rows.items():
        if is_safe_id(student) and not row.work.marks:
            remove_feedback(course, assignment, student)
    for assignment in dict.fromkeys(name for name, _ in rows):
        for student, notebooks in read_findings(gradebook, assignment):
            if (
                (assignment, student) not in rows
                or not is_safe_id(student)
                or rows[assignment, student].is_excluded
            ):
                continue
            write_receipts(course, assignment, student)
            for findings in notebooks:
                path = feedback_path(course, assignment, student, findings.result.name)
                write_atomically(path, feedback_page(rows[assignment, student], findings))
                if secret_in(path.parent):
                    # The exchange copies the mode too, and a strict umask would shut them out.
                    path.chmod(path.stat().st_mode | 0o044)
                yield rows[assignment, student], findings, path
