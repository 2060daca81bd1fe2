"""What was asked and the model answer, from source/, for the marker alone."""

from dataclasses import dataclass

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.course.notebooks import Cell, grade_id, read_notebook, role
from mlcourse.records.marking.answers import QuestionToMark, questions_to_mark


@dataclass(frozen=True)
class Prompt:
    asked: Cell | None = None
    model_answer: Cell | None = None


def prompts(course: Course, assignment: str, notebook: str) -> dict[str, Prompt]:
    """By cell, in the notebook's order. The question is the last prose above the answer."""
    path = course.path("source", assignment) / f"{notebook}.ipynb"
    found, prose = {}, None
    for cell in read_notebook(path)["cells"] if path.is_file() else ():
        if role(cell) == "task":
            found[grade_id(cell)] = Prompt(cell)
        elif role(cell) == "manual":
            found[grade_id(cell)] = Prompt(prose, cell)
        elif role(cell) == "test":
            found[grade_id(cell)] = Prompt()
        elif cell["cell_type"] == "markdown":
            prose = cell
    return found


def questions_in_order(
    course: Course, gradebook: api.Gradebook, assignment: str
) -> list[QuestionToMark]:
    return in_order(course, assignment, questions_to_mark(gradebook, assignment))


def in_order(
    course: Course, assignment: str, questions: list[QuestionToMark]
) -> list[QuestionToMark]:
    places = {
        (notebook, cell): place
        for notebook in {question.notebook for question in questions}
        for place, cell in enumerate(prompts(course, assignment, notebook))
    }
    return sorted(
        questions, key=lambda one: (one.notebook, places.get((one.notebook, one.cell), 0))
    )
