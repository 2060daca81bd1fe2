"""Work out what `c.Grader.leave_out`, `points`, `total` and `written` make of an assignment."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.adapting.advice import advice_on
from mlcourse.course.adapting.cutting import cut
from mlcourse.course.adapting.prose import follow_points
from mlcourse.course.adapting.questions import CellGroup, is_declared, questions_of
from mlcourse.course.adapting.shares import shares
from mlcourse.course.adapting.summary import summary_without
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import suggestion
from mlcourse.course.naming import SUMMARY
from mlcourse.course.notebooks import Cell, Notebook, grade_id, points_of, read_notebook, role
from mlcourse.course.settings import AdaptSettings

Warn = Callable[[str], None]


def adapted_notebooks(
    course: Course, name: str, folder: Path | None = None, warn: Warn = lambda line: None
) -> dict[str, Notebook]:
    """The notebooks in source/, or in `folder`, as they are to be generated."""
    paths = sorted((folder or course.path("source", name)).glob("*.ipynb"))
    notebooks = {path.stem: read_notebook(path) for path in paths}
    wishes = course.settings.adapting(name)
    if wishes.total or not wishes.written:
        _require_ungraded_frame(course, name)
    return adapt(name, notebooks, wishes, warn)


def adapt(
    name: str,
    notebooks: Mapping[str, Notebook],
    wishes: AdaptSettings,
    warn: Warn = lambda line: None,
) -> dict[str, Notebook]:
    notebooks = copy.deepcopy(dict(notebooks))
    asked = {key: questions_of(book) if wishes else [] for key, book in notebooks.items()}
    questions = [question for group in asked.values() for question in group]
    graded = [cell for question in questions for cell in question.graded]
    for cell in graded:
        if not isinstance(cell["metadata"]["nbgrader"].get("points"), int | float):
            raise CourseError(f"{name}: the cell {grade_id(cell)} has no number as its points")
    gone = {id(cell) for cell in _left_out(name, questions, wishes)}
    points = _points(name, questions, [c for c in graded if id(c) not in gone], wishes)
    changes = {id(c): (points_of(c), points.get(id(c), 0)) for c in graded}
    for key, book in notebooks.items():
        cells = book["cells"]
        adaptation = Adaptation(
            [grade_id(cell) for cell in cells if id(cell) in gone],
            {grade_id(c): now for c in cells if (now := points.get(id(c))) and now != points_of(c)},
        )
        if any(before != now for before, now in changes.values()) or gone:
            follow_points(cells, asked[key], changes, adaptation)
        # The summary belongs to no section, and must not keep the last one's heading.
        lesson = [cell for cell in cells if grade_id(cell) != SUMMARY]
        book["cells"] = cut(name, lesson, adaptation.left_out, warn) + [
            summary_without(c, adaptation.left_out) for c in cells if grade_id(c) == SUMMARY
        ]
        if adaptation != Adaptation():
            adaptation.dropped.extend(sorted(_ids(cells) - _ids(book["cells"])))
            book["metadata"].setdefault("mlcourse", {})["adaptation"] = asdict(adaptation)
        for cell in book["cells"]:
            if now := adaptation.points.get(grade_id(cell)):
                if role(cell) == "test" and not is_declared(cell):
                    cell["metadata"]["mlcourse"] = {"source_points": points_of(cell)}
                cell["metadata"]["nbgrader"]["points"] = now
        for line in advice_on(book):
            warn(line)
    return notebooks


def _ids(cells: list[Cell]) -> set[str]:
    return {key for cell in cells for key in (grade_id(cell), cell.get("id", "")) if key}


def _named(name: str, setting: str, wanted: str, questions: list[CellGroup]) -> list[Cell]:
    """An exercise's cells, or one ordinary test. Several notebooks may share an id."""
    known: dict[str, list[Cell]] = {}
    for question in questions:
        known.setdefault(question.name, []).extend(question.cells)
        for test in question.cells[1:]:
            if not is_declared(test):
                known.setdefault(grade_id(test), []).append(test)
    if wanted not in known:
        problem = f"has no exercise called {wanted!r}; {suggestion(wanted, list(known))}"
        raise _refusal(setting, name, problem)
    return known[wanted]


def _left_out(name: str, questions: list[CellGroup], wishes: AdaptSettings) -> list[Cell]:
    gone = [c for one in wishes.leave_out for c in _named(name, "leave_out", one, questions)]
    if not wishes.written:
        gone += [cell for question in questions if question.by_hand for cell in question.cells]
    graded = {id(cell) for question in questions for cell in question.graded}
    if gone and not graded - set(map(id, gone)):
        if wishes.leave_out:
            raise _refusal("leave_out", name, "would have nothing left; keep one exercise at least")
        advice = f'name the others in its place, as in {{"ASSIGNMENT": False}}, and not {name}'
        raise _refusal("written", name, f"has only written answers; {advice}")
    return gone


def _points(
    name: str, questions: list[CellGroup], kept: list[Cell], wishes: AdaptSettings
) -> dict[int, float]:
    """By the identity of each graded cell. Points that are set stay so, and the rest scale."""

    def divided(total: float, cells: list[Cell]) -> dict[int, float]:
        found = dict(zip(map(id, cells), shares(total, list(map(points_of, cells))), strict=True))
        if any(points_of(cell) and not found[id(cell)] for cell in cells):
            raise _refusal("total", name, f"cannot share out {total:g} points; give it more")
        return found

    points = {id(cell): points_of(cell) for cell in kept}
    fixed: dict[int, float] = {}
    for wanted, worth in wishes.points.items():
        cells = _named(name, "points", wanted, questions)
        graded = list(filter(is_declared, cells)) or [c for c in cells if role(c) != "answer"]
        if not graded:
            raise _refusal("points", name, f"has no test for {wanted}; name a cell that is graded")
        if staying := [cell for cell in graded if id(cell) in points]:
            if fixed.keys() & set(map(id, staying)):
                raise _refusal("points", name, f"sets {wanted} twice; name an answer or its tests")
            fixed |= divided(worth, staying)
    if wishes.total:
        others = [cell for cell in kept if id(cell) not in fixed and points_of(cell)]
        spare = round(wishes.total - sum(fixed.values()), 6)
        if spare <= 0 if others else spare:
            problem = (
                f"cannot total {wishes.total:g}: c.Grader.points gives out "
                f"{sum(fixed.values()):g}, and {len(others)} other cells have points to scale; "
                "change one of the two settings"
            )
            raise _refusal("total", name, problem)
        fixed |= divided(spare, others)
    return points | fixed


def _require_ungraded_frame(course: Course, name: str) -> None:
    """Refuse graded cells in nbgrader's header and footer, which come too late to be scaled."""
    frame, wishes = course.config.get("IncludeHeaderFooter", {}), course.settings.adapting(name)
    for path in filter(None, (frame.get("header"), frame.get("footer"))):
        for question in questions_of(read_notebook(course.root / path)):
            if question.graded and (wishes.total or question.by_hand):
                problem = f"gets the graded cell {question.name} from {path}; move it into source/"
                raise _refusal("total" if wishes.total else "written", name, problem)


def _refusal(setting: str, name: str, problem: str) -> CourseError:
    return CourseError(f"nbgrader_config.py: c.Grader.{setting}: {name} {problem}")
