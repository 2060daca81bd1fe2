"""Gather what was released for an assignment, from release/ and the gradebook."""

import json
from fnmatch import fnmatch
from pathlib import Path

from nbgrader import api

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.libraries.sets import library_sets
from mlcourse.course.naming import DECLARED_TEST
from mlcourse.course.notebooks import (
    Notebook,
    answer_texts,
    grade_id,
    points_of,
    read_notebook,
    role,
)
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.provenance import digest_of, grading_files
from mlcourse.records.register import register
from mlcourse.records.stored_cells import StoredNotebook, stored_notebooks

_GRADED = ("test", "manual", "task")
_HIDDEN = "BEGIN HIDDEN TESTS"


def load_released(course: Course, gradebook: api.Gradebook, name: str) -> Assignment:
    """A fresh clone has release/ and no gradebook, so register whatever is not there yet."""
    folder = course.path("release", name)
    templates = course.released_notebooks(name)
    if not templates:
        raise CourseError(f"{name} has not been released; run `mlcourse release {name}`")
    tests, known = {}, stored_notebooks(gradebook, name)
    for notebook, template in templates.items():
        if not (notebook in known and _is_registered(known[notebook], template)):
            register(
                gradebook, name, notebook, _with_hidden_tests(course, name, notebook, template)
            )
            known = stored_notebooks(gradebook, name)
        tests[notebook] = {cell: row.source for cell, row in known[notebook].sources.items()}
    return describe(course, name, folder, templates, tests)


def describe(
    course: Course,
    name: str,
    folder: Path,
    templates: dict[str, Notebook],
    full_text: dict[str, dict[str, str]],
) -> Assignment:
    """`full_text` is each cell's text before its hidden tests were cut."""
    tests, locked = (
        {
            notebook: _full_texts(template, full_text[notebook], kind)
            for notebook, template in templates.items()
        }
        for kind in ("test", "locked")
    )
    files = _files(course, folder)
    # As under nbgrader, ordinary tests may read files that students are not given.
    in_source = _files(course, course.path("source", name)) if any(tests.values()) else {}
    withheld = tuple(relative for relative in in_source if relative not in files)
    answers = answer_texts(course.path("source", name), templates) if withheld else {}
    # Prose has no bearing on a mark, so correcting it regrades nothing.
    marked = {
        notebook: [
            (cell["source"], cell["metadata"].get("nbgrader"))
            for cell in template["cells"]
            if cell["cell_type"] == "code" or role(cell) in _GRADED
        ]
        for notebook, template in templates.items()
    }
    # What partial credit is out of, where the settings have changed a test's points.
    scales = [c["metadata"].get("mlcourse") for t in templates.values() for c in t["cells"]]
    cells = json.dumps([marked, tests, *filter(None, scales)]).encode()
    code = digest_of(grading_files(course.root, name))
    execution = {**course.config.get("ExecutePreprocessor", {}), **course.config.get("Execute", {})}
    timeout, ignoring = execution.get("timeout", 30), course.config.get("IgnorePattern", {})
    replaceable = course.config.get("Autograde", {}).get("exclude_overwriting", {}).get(name, [])
    return Assignment(
        name=name,
        root=course.root,
        templates=templates,
        ordinary_tests={notebook: tests[notebook] | locked[notebook] for notebook in templates},
        code_digest=code,
        digest=digest_of({**files, "": cells + code.encode()}),
        seed=course.seed,
        limits=course.settings.limits,
        files=files | in_source,
        student_may_replace=tuple(replaceable),
        ordinary_cell_seconds=timeout
        if timeout and timeout > 0
        else course.settings.submission_seconds,
        run_illustrations=course.settings.run_illustrations,
        ignored_stderr=ignoring.get("pattern", "") if ignoring.get("enabled") else "",
        source_digest=digest_of({**files, **in_source, "": json.dumps(locked).encode()}),
        libraries=library_sets(course.settings.libraries),
        withheld=withheld,
        reference_answers=answers,
    )


def _full_texts(template: Notebook, full_text: dict[str, str], kind: str) -> dict[str, str]:
    return {
        grade_id(cell): text
        for cell in template["cells"]
        if role(cell) == kind and cell["cell_type"] == "code"
        if DECLARED_TEST not in (text := full_text[grade_id(cell)])
        if kind == "test" or (text != cell["source"] and _HIDDEN in text)
    }


def _files(course: Course, folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.suffix != ".ipynb"
        if not any(
            fnmatch(p, g) for p in path.relative_to(folder).parts for g in course.directory.ignore
        )
    }


def _is_registered(stored: StoredNotebook, template: Notebook) -> bool:
    cells = [cell for cell in template["cells"] if role(cell)]
    same_cells = stored.sources.keys() == set(map(grade_id, cells))
    same_points = stored.points == {grade_id(c): points_of(c) for c in cells if role(c) in _GRADED}
    return same_cells and same_points


def _with_hidden_tests(course: Course, name: str, notebook: str, template: Notebook) -> Notebook:
    source = read_notebook(course.path("source", name) / f"{notebook}.ipynb")
    tests = {grade_id(cell): cell["source"] for cell in source["cells"] if role(cell) == "test"}
    released = {grade_id(cell) for cell in template["cells"] if role(cell) == "test"}
    expected = set(tests) - set(Adaptation.of(template).left_out)
    if expected != released or any("AUTOTEST" in text for text in tests.values()):
        raise CourseError(
            f"the gradebook does not know this release; run `mlcourse release {name}`"
        )
    tests |= {
        grade_id(cell): cell["source"]
        for cell in source["cells"]
        if role(cell) == "locked" and _HIDDEN in cell["source"]
    }
    cells = [{**c, "source": tests.get(grade_id(c), c["source"])} for c in template["cells"]]
    return {**template, "cells": cells}
