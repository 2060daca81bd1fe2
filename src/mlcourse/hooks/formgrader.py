"""Formgrader's page for marking by hand."""

import html
from pathlib import Path
from typing import Any

from nbconvert.preprocessors import Preprocessor
from nbformat.v4 import new_markdown_cell
from nbgrader.coursedir import CourseDirectory

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.naming import is_setup
from mlcourse.course.notebooks import grade_id, role
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.groups import marked_under
from mlcourse.records.loading import standings
from mlcourse.records.standing import Standing
from mlcourse.reports.rendering import render
from mlcourse.reports.typed import keep_operators


class EscapeNames(Preprocessor):
    """Prepares the whole page, as it is the one hook there that every course's settings name.

    Formgrader prints names as they are, knows nothing of penalties, and folds no cell.
    """

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        if "submission_id" in resources:
            nb.cells = [self._summary(resources), *_for_marking(nb.cells)]
        for key in ("student", "first_name", "last_name", "notebook_path"):
            if isinstance(resources.get(key), str):
                resources[key] = html.escape(resources[key])
        return nb, resources

    def _summary(self, resources: Any) -> Any:
        try:
            (standing, holder), problem = self._standing(resources), ""
        except (CourseError, OSError) as error:
            standing, holder, problem = None, "", str(error)
        return _html_cell(render("marking.html", standing=standing, holder=holder, problem=problem))

    def _standing(self, resources: Any) -> tuple[Standing | None, str]:
        """With the student under whom its marks are."""
        course = Course.in_nbgrader(self.config, CourseDirectory(config=self.config))
        name, student = resources["assignment_id"], resources["student"]
        # Formgrader can be turned to another course's folder, and keeps these settings.
        shown = Path(resources["metadata"]["path"])
        if shown.resolve() != course.path("autograded", name, student).resolve():
            return None, ""
        with open_gradebook(course) as gradebook:
            rows = standings(course, gradebook, [name], [student])
            return next(iter(rows), None), marked_under(gradebook, name, student)


def _for_marking(cells: list[Any]) -> list[Any]:
    """A copy of the toolkit from an earlier release has lost its id, but begins as ours does."""
    toolkit = {cell.source[:60] for cell in cells if grade_id(cell) == "toolkit"}
    shown = []
    for cell in cells:
        given = is_setup(grade_id(cell)) and role(cell) == "locked"
        if cell.cell_type == "markdown" and role(cell) != "locked":
            cell.source = keep_operators(cell.source)
        elif cell.get("outputs") == [] and (given or cell.source[:60] in toolkit):
            name = grade_id(cell) or "toolkit, as it was handed in"
            cell = _html_cell(render("folded.html", name=name, source=cell.source))
        shown.append(cell)
    return shown


def _html_cell(markup: str) -> Any:
    """On one line, because a blank line would end the HTML and let Markdown begin."""
    return new_markdown_cell("&#10;".join(markup.splitlines()))
