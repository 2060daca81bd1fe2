"""Run a notebook's set-up cells in this process. They are the course's own code."""

from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.naming import is_setup
from mlcourse.course.notebooks import Notebook, grade_id
from mlcourse.exercises.base import quietly


def setup_namespace(notebook: Notebook, assignment: str) -> dict[str, Any]:
    """What they define, when run in the current folder."""
    namespace: dict[str, Any] = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and is_setup(grade_id(cell)):
            lines = [line for line in cell["source"].splitlines() if not line.startswith("%")]
            try:
                with quietly():
                    exec("\n".join(lines), namespace)
            except Exception as error:
                raise CourseError(
                    f"{assignment}: the cell {grade_id(cell)} fails: {error!r}"
                ) from error
    return namespace
