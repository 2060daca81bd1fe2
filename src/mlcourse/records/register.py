"""Record a released notebook's cells, even after work on it has been graded."""

import json
from collections.abc import Collection, Iterable
from typing import Any

import nbformat
from nbgrader import api, utils

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.errors import CourseError
from mlcourse.course.notebooks import Cell, Notebook, grade_id, points_of, role
from mlcourse.records.outside import require_not_outside
from mlcourse.records.schedule import require_unfrozen
from mlcourse.records.set_aside import put_aside, take_back

_KINDS = {
    api.GradeCell: ("test", "manual"),
    api.SolutionCell: ("answer", "manual"),
    api.TaskCell: ("task",),
}


def register(gradebook: api.Gradebook, assignment: str, name: str, notebook: Notebook) -> None:
    """`notebook` has stubs for answers and still has its hidden tests. One transaction."""
    require_not_outside(gradebook, assignment)
    require_unfrozen(gradebook, assignment)
    db = gradebook.db
    owner = db.query(api.Assignment).filter_by(name=assignment).one_or_none()
    if owner is None:
        db.add(owner := api.Assignment(assignment, course_id=gradebook.course_id))
    stored = next((found for found in owner.notebooks if found.name == name), None)
    if stored is None:
        db.add(stored := api.Notebook(name=name, assignment=owner))
        for submission in owner.submissions:
            db.add(api.SubmittedNotebook(notebook=stored, assignment=submission))
    stored.kernelspec = json.dumps(notebook["metadata"].get("kernelspec", {}))
    left_out = Adaptation.of(notebook).left_out
    for cell in (*stored.grade_cells, *stored.solution_cells, *stored.task_cells):
        if cell.name in left_out:
            put_aside(gradebook, cell)
    try:
        for kind, roles in _KINDS.items():
            _update_cells(db, stored, kind, [c for c in notebook["cells"] if role(c) in roles])
    except CourseError:
        db.rollback()
        raise
    _update_sources(db, stored, [cell for cell in notebook["cells"] if role(cell)])
    db.commit()


def require_marked_cells(
    gradebook: api.Gradebook, assignment: str, name: str, cell_ids: Collection[str]
) -> None:
    """Refuse now what `register` would refuse of a notebook with only these cells."""
    require_unfrozen(gradebook, assignment)
    try:
        stored = gradebook.find_notebook(name, assignment)
    except api.MissingEntry:
        return
    for cell in (*stored.grade_cells, *stored.solution_cells, *stored.task_cells):
        if cell.name not in cell_ids:
            _automatic_rows(gradebook.db, cell)


def forget_other_notebooks(gradebook: api.Gradebook, assignment: str, names: Iterable[str]) -> None:
    stored = gradebook.db.query(api.Assignment).filter_by(name=assignment).one_or_none()
    for gone in sorted({n.name for n in stored.notebooks} - set(names)) if stored else ():
        if stored.submissions:
            raise CourseError(
                f"{assignment} has grades for {gone}.ipynb, which is no longer in source/; "
                "put it back under that name"
            )
        gradebook.remove_notebook(gone, assignment)


def _update_cells(db: Any, stored: api.Notebook, kind: type, cells: list[Cell]) -> None:
    existing = {cell.name: cell for cell in db.query(kind).filter_by(notebook_id=stored.id)}
    for cell in cells:
        row = existing.pop(grade_id(cell), None)
        details = {}
        if kind is not api.SolutionCell:
            details = {"max_score": points_of(cell), "cell_type": cell["cell_type"]}
        if row is None:
            db.add(row := kind(name=grade_id(cell), notebook=stored, **details))
            if kind is not api.SolutionCell:
                _add_rows(db, stored, row, api.Grade)
            if kind is not api.GradeCell:
                _add_rows(db, stored, row, api.Comment)
        for key, value in details.items():
            setattr(row, key, value)
    for row in existing.values():
        _remove(db, row)


def _add_rows(db: Any, stored: api.Notebook, cell: api.BaseCell, kind: type) -> None:
    earlier = take_back(db, stored, cell.name, kind)
    for submitted in stored.submissions:
        db.add(kind(cell=cell, notebook=submitted, **earlier.get(submitted.id, {})))


def _remove(db: Any, cell: api.BaseCell) -> None:
    for row in (*_automatic_rows(db, cell), cell):
        db.delete(row)


def _automatic_rows(db: Any, cell: api.BaseCell) -> list[Any]:
    """The grades and comments of a cell that is to go, unless a person gave any of them."""
    grades = db.query(api.Grade).filter_by(cell_id=cell.id).all()
    comments = db.query(api.Comment).filter_by(cell_id=cell.id).all()
    by_hand = [grade for grade in grades if grade.manual_score is not None or grade.extra_credit]
    if by_hand := by_hand + [comment for comment in comments if comment.manual_comment]:
        students = ", ".join(sorted({entry.student.id for entry in by_hand})[:5])
        raise CourseError(
            f"the cell {cell.name} is gone from source/, but holds manual marks or comments "
            f"({students}); put it back, or clear them in Formgrader first"
        )
    return [*grades, *comments]


def _update_sources(db: Any, stored: api.Notebook, cells: list[Cell]) -> None:
    existing = {cell.name: cell for cell in stored.source_cells}
    for cell in map(nbformat.from_dict, cells):
        row = existing.pop(grade_id(cell), None)
        if row is None:
            db.add(
                row := api.SourceCell(
                    name=grade_id(cell), notebook=stored, cell_type=cell.cell_type
                )
            )
        row.cell_type, row.source = cell.cell_type, cell.source
        row.locked, row.checksum = utils.is_locked(cell), utils.compute_checksum(cell)
    for row in existing.values():
        db.delete(row)
