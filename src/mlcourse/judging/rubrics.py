"""The declared written answers of a release, whose rubrics go to the marker with each answer."""

from mlcourse.course.naming import question_subject
from mlcourse.course.notebooks import grade_id, points_of, role
from mlcourse.exercises.loading import adapted, load_declared
from mlcourse.exercises.written import Written
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.results import Criterion, Mark


def released_questions(assignment: Assignment) -> dict[str, float]:
    """The points of each, by the id of its answer cell."""
    cells = [cell for template in assignment.templates.values() for cell in template["cells"]]
    asked = {question_subject(grade_id(cell), cell["source"]) for cell in cells}
    return {
        grade_id(c): points_of(c) for c in cells if role(c) == "manual" and grade_id(c) in asked
    }


def load_written(assignment: Assignment) -> dict[str, Written]:
    declared = load_declared(assignment.root, assignment.name)
    written = [one for one in declared if isinstance(one, Written)]
    return {one.name: one for one in adapted(written, assignment.adaptation)}


def add_rubrics(marks: list[Mark], written: dict[str, Written]) -> None:
    """The model answer stays out, since feedback is made from the marks."""
    for mark in marks:
        if exercise := written.get(mark.cell):
            mark.question = exercise.question
            mark.rubric = [Criterion(case.label, case.points) for case in exercise.cases]
