"""Results for a notebook that was not run."""

import json

from mlcourse.judging.provenance import sha256
from mlcourse.judging.results import GradedSubmission, Mark, NotebookResult
from mlcourse.notebooks import Notebook, grade_id, points_of, role
from mlcourse.sanitising import sanitised_markdown


def unreadable(name: str, template: Notebook, cause: str) -> tuple[NotebookResult, str]:
    """No marks at all. The blank notebook lets the instructor enter them in Formgrader."""
    result = NotebookResult(name, review=cause)
    return result, _blank(template, f"**Needs review:** {cause}. The blank notebook follows.")


def not_handed_in(name: str, template: Notebook) -> tuple[NotebookResult, str]:
    """One of several notebooks is missing, which scores zero as it does under nbgrader."""
    note = f"{name}.ipynb was not handed in."
    marks = [
        Mark(grade_id(cell), "", "test", "", points_of(cell), 0.0, False, digest=sha256(note))
        for cell in template["cells"]
        if role(cell) in ("test", "manual", "task")
    ]
    return NotebookResult(name, marks, [note]), _blank(template, f"**{note}**")


def our_fault(templates: dict[str, Notebook], cause: str) -> GradedSubmission:
    graded = GradedSubmission(retry=True)
    for name, template in templates.items():
        graded.add(*unreadable(name, template, f"the grader failed, not the student: {cause}"))
    return graded


def _blank(template: Notebook, banner: str) -> str:
    first = {"cell_type": "markdown", "metadata": {}, "source": sanitised_markdown(banner)}
    if template["nbformat_minor"] >= 5:
        first["id"] = "grader-note"
    return json.dumps({**template, "cells": [first, *template["cells"]]})
