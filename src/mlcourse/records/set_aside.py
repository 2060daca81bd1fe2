"""Keep the marks and comments of a cell that the settings leave out, until it comes back."""

import json
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.manual_marks import tie_to_answer
from mlcourse.records.schema import set_aside

_TABLES = {table.name: table for table in (api.Grade.__table__, api.Comment.__table__)}


def put_aside(gradebook: api.Gradebook, cell: api.BaseCell) -> None:
    """Automatic marks too, since work is not graded again if the setting is merely undone."""
    db = gradebook.db
    for grade in db.query(api.Grade).filter_by(cell_id=cell.id):
        tie_to_answer(gradebook, grade, cell)
    for name, table in _TABLES.items():
        for row in db.execute(table.select().filter_by(cell_id=cell.id)).mappings().all():
            place = {"notebook_id": cell.notebook_id, "cell": cell.name, "kind": name}
            db.execute(set_aside.insert(), {"id": row["id"], "row": json.dumps({**row}), **place})
    for model in (api.Grade, api.Comment):
        for found in db.query(model).filter_by(cell_id=cell.id).all():
            db.delete(found)


def take_back(db: Any, notebook: api.Notebook, cell: str, kind: Any) -> dict[str, dict[str, Any]]:
    """By submitted notebook, the columns of each `kind` of row that was put aside."""
    place = {"notebook_id": notebook.id, "cell": cell, "kind": kind.__tablename__}
    rows = list(map(json.loads, db.scalars(sql.select(set_aside.c.row).filter_by(**place))))
    db.execute(set_aside.delete().filter_by(**place))
    return {
        row["notebook_id"]: {k: v for k, v in row.items() if k not in ("cell_id", "notebook_id")}
        for row in rows
    }
