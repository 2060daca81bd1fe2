"""Results for a notebook that was not run."""

import json

from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.course.notebooks import Notebook, grade_id, points_of, role
from mlcourse.judging.provenance import sha256
from mlcourse.judging.results import GradedSubmission, Mark, NotebookResult
from mlcourse.judging.sanitising import sanitised_markdown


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
    return _for_later(templates, f"the grader failed, not the student: {cause}")


def lacking_libraries(
    templates: dict[str, Notebook], libraries: LibrarySet, is_missing: bool
) -> GradedSubmission:
    """A set `is_missing` if it could not be installed. Otherwise the course fails on it."""
    if is_missing:
        cause = "could not be installed; the instructor must run `mlcourse libraries`"
    else:
        cause = (
            "cannot run this assignment's set-up cells or read its inputs; the instructor must "
            "fix those, or change the set in c.Grader.libraries"
        )
    return _for_later(templates, f"it needs the set of libraries {libraries.name}, which {cause}")


def _for_later(templates: dict[str, Notebook], cause: str) -> GradedSubmission:
    graded = GradedSubmission(retry=True)
    for name, template in templates.items():
        graded.add(*unreadable(name, template, cause))
    return graded


def _blank(template: Notebook, banner: str) -> str:
    first = {"cell_type": "markdown", "metadata": {}, "source": sanitised_markdown(banner)}
    if template["nbformat_minor"] >= 5:
        first["id"] = "grader-note"
    return json.dumps({**template, "cells": [first, *template["cells"]]})
