"""The graded cells that the gradebook holds for an assignment, and how a notebook differs."""

import json
from dataclasses import dataclass

from nbgrader import api
from nbgrader.preprocessors import ClearSolutions, InstantiateTests

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.adapting.adapt import adapted_notebooks
from mlcourse.course.folder import Course
from mlcourse.course.naming import DECLARED_TEST
from mlcourse.course.notebooks import Cell, Notebook, grade_id, read_notebook, role
from mlcourse.judging.provenance import sha256
from mlcourse.records.stored_cells import stored_notebooks


@dataclass(frozen=True)
class GradedCell:
    """`test` is the whole text of an ordinary nbgrader test, and None for any other cell."""

    points: float | None
    test: str | None


def graded_cells(notebook: Notebook) -> dict[str, GradedCell]:
    return {
        grade_id(cell): GradedCell(cell["metadata"]["nbgrader"].get("points"), _test(cell))
        for cell in notebook["cells"]
        if role(cell) in ("test", "manual", "task")
    }


def _test(cell: Cell) -> str | None:
    is_test = role(cell) == "test" and cell.get("cell_type") == "code"
    return cell["source"] if is_test and DECLARED_TEST not in cell["source"] else None


def behind_settings(course: Course, assignment: str) -> bool:
    """Whether release/ was adapted otherwise than the settings now ask."""
    adapted = _adapted(course, assignment)
    return any(
        Adaptation.of(read_notebook(path)) != Adaptation.of(adapted.get(path.stem, {}))
        for path in course.path("release", assignment).glob("*.ipynb")
    )


def _adapted(course: Course, assignment: str) -> dict[str, Notebook]:
    return adapted_notebooks(course, assignment) if course.settings.adapting(assignment) else {}


class Registered:
    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self.assignment = assignment
        self.cells: dict[str, dict[str, GradedCell]] = {}
        self.locked: dict[str, set[str]] = {}
        for notebook, stored in stored_notebooks(gradebook, assignment).items():
            locked = [cell for cell in stored.sources.values() if cell.locked]
            tests = {
                cell.name: cell.source
                for cell in locked
                if cell.cell_type == "code" and DECLARED_TEST not in cell.source
                if cell.name not in stored.tasks
            }
            self.cells[notebook] = {
                n: GradedCell(p, tests.get(n)) for n, p in stored.points.items()
            }
            self.locked[notebook] = {cell.name for cell in locked}

    @property
    def digest(self) -> str:
        return sha256(json.dumps(self.cells, default=vars, sort_keys=True))

    def differs(self, notebook: str, name: str, cell: GradedCell) -> bool:
        known = self.cells[notebook].get(name)
        if known is None or known.points != cell.points:
            return True
        return cell.test is not None and cell.test.strip() != (known.test or "").strip()

    def behind_source(self, course: Course) -> bool:
        """Whether a graded cell in source/ has been edited, added or removed since its release."""
        config = course.config
        # What an instructor's own steps make of a cell cannot be foreseen.
        if "preprocessors" in config.get("GenerateAssignment", {}):
            return False
        rewritten = (
            InstantiateTests(config=config).autotest_delimiter,
            ClearSolutions(config=config).begin_solution_delimeter,
        )
        adapted = _adapted(course, self.assignment)
        for notebook, known in self.cells.items():
            path = course.path("source", self.assignment) / f"{notebook}.ipynb"
            if not path.is_file():
                continue
            cells = graded_cells(adapted.get(notebook) or read_notebook(path))
            if set(known) - set(cells) and not config.get("IncludeHeaderFooter", {}):
                return True
            for name, cell in cells.items():
                as_written = not any(sign in (cell.test or "") for sign in rewritten)
                if self.differs(
                    notebook, name, cell if as_written else GradedCell(cell.points, None)
                ):
                    return True
        return False
