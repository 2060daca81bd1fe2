"""Who changed each mark, when and why."""

import getpass
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nbgrader import api

from mlcourse.course.times import utc_now
from mlcourse.records.schema import changes

BY_GRADING = ", by grading"
# So begin the reasons of changes that are nobody's judgement of the answer.
BY_RUBRIC, BY_UNDO = "in the rubric, ", "a change was undone"


@dataclass(frozen=True)
class Author:
    who: str
    why: str


def local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"user {os.getuid()}"


def score_of(auto: float | None, manual: float | None, extra_credit: float | None) -> float | None:
    """As nbgrader reckons it, except that no mark is not a zero."""
    mark = auto if manual is None else manual
    return None if mark is None else round(mark + (extra_credit or 0), 6)


def record_change(
    gradebook: api.Gradebook, by: Author, old: float | None, new: float | None, **place: str
) -> None:
    """Call it just before the change. `place` is `grade_id` and the names that go with it."""
    row = {"at": utc_now(), "old_score": old, "new_score": new, **vars(by), **place}
    gradebook.db.execute(changes.insert(), row)


def record_restored(
    gradebook: api.Gradebook, by: Author, key: str, *rows: Mapping[str, Any] | None
) -> None:
    """For a grade whose whole row goes or comes back. `rows` are the old one and the new."""
    names = "auto_score", "manual_score", "extra_credit"
    old, new = (score_of(*(row[name] for name in names)) if row else None for row in rows)
    for last in history(gradebook, grade_id=key)[-1:]:
        place = {name: getattr(last, name) for name in ("assignment", "student_id", "cell")}
        record_change(gradebook, by, old, new, grade_id=key, **place)


def history(gradebook: api.Gradebook, **where: str) -> list[Any]:
    """The oldest comes first."""
    return list(gradebook.db.execute(changes.select().filter_by(**where).order_by(changes.c.id)))
