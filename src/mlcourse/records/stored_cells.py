"""The cells that the gradebook holds for an assignment. nbgrader's objects are slow to load."""

from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql
from nbgrader import api

_NAMED = api.Assignment.name == sql.bindparam("assignment")
_CELL, _TESTS, _TASKS = (kind.__table__ for kind in (api.BaseCell, api.GradeCell, api.TaskCell))
# A notebook with no cells has one row, in which only `notebook` is given.
CELLS = (
    sql.select(_CELL.c.id, api.Notebook.name.label("notebook"), _CELL.c.name)
    .add_columns(sql.func.coalesce(_TESTS.c.max_score, _TASKS.c.max_score).label("points"))
    .add_columns(_TASKS.c.id.is_not(None).label("is_task"))
    .select_from(api.Notebook)
    .join(api.Assignment)
    .outerjoin(_CELL, _CELL.c.notebook_id == api.Notebook.id)
    .outerjoin(_TESTS, _TESTS.c.id == _CELL.c.id)
    .outerjoin(_TASKS, _TASKS.c.id == _CELL.c.id)
    .where(_NAMED)
    .order_by(api.Notebook.name)
)
_SOURCES = (
    sql.select(api.Notebook.name.label("notebook"), api.SourceCell.name, api.SourceCell.source)
    .add_columns(api.SourceCell.locked, api.SourceCell.cell_type)
    .select_from(api.SourceCell)
    .join(api.Notebook)
    .join(api.Assignment)
    .where(_NAMED)
)


@dataclass
class StoredNotebook:
    """By cell: the `points` of each that is graded, and the rows of nbgrader's `sources`."""

    points: dict[str, float] = field(default_factory=dict)
    tasks: set[str] = field(default_factory=set)
    sources: dict[str, Any] = field(default_factory=dict)


def stored_notebooks(gradebook: api.Gradebook, assignment: str) -> dict[str, StoredNotebook]:
    """By name. An unknown assignment has none."""
    found: dict[str, StoredNotebook] = {}
    for row in gradebook.db.execute(CELLS, {"assignment": assignment}).all():
        notebook = found.setdefault(row.notebook, StoredNotebook())
        if row.points is not None:
            notebook.points[row.name] = row.points
        if row.is_task:
            notebook.tasks.add(row.name)
    for row in gradebook.db.execute(_SOURCES, {"assignment": assignment}).all():
        found.setdefault(row.notebook, StoredNotebook()).sources[row.name] = row
    return found
