"""The ids that students have had, and whose they are now."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.schema import renames


class Rename(NamedTuple):
    old_id: str
    new_id: str
    at: datetime
    is_undoing: bool


def read_renames(gradebook: api.Gradebook) -> list[Rename]:
    """The oldest first."""
    query = sql.select(*renames.c[Rename._fields]).order_by(renames.c.id)
    return [Rename(*row) for row in gradebook.db.execute(query)]


def id_now(history: Iterable[Rename], student: str, since: datetime) -> str:
    """That of the student who had this one at that time. It may be another's by now."""
    for one in history:
        if one.old_id == student and one.at >= since:
            student = one.new_id
    return student


def former_ids(gradebook: api.Gradebook, with_undone: bool = False) -> dict[str, str]:
    """Today's id for each that no student has any longer. One that was undone is free again."""
    found: dict[str, str] = {}
    for one in read_renames(gradebook):
        found = {old: one.new_id if new == one.old_id else new for old, new in found.items()}
        found.pop(one.new_id, None)
        if with_undone or not one.is_undoing:
            found[one.old_id] = one.new_id
    known = set(gradebook.db.scalars(sql.select(api.Student.id))) if found else set()
    return {old: new for old, new in found.items() if old not in known and new in known}
