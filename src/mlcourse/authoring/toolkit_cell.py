"""Write a notebook's `toolkit` cell, and decide when it stays as it is.

In source/ the cell loads the installed kit and holds the drawn checks. Release puts the kit's code
in place of the lines that load it. A source cell from before version 2 holds such code itself, and
is released as it stands until its checks are rewritten.
"""

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum

from mlcourse.authoring.kit import UNPACKING, kit_source
from mlcourse.course.folder import Course
from mlcourse.course.libraries.sets import SHIPPED, library_sets, module_names, shipped_set
from mlcourse.course.limits import Limits
from mlcourse.course.naming import DECLARED_TEST, PACKED_LINE, SLIDERS
from mlcourse.course.notebooks import Cell, Notebook, grade_id
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.places import explained
from mlcourse.exercises.shown import public_key
from mlcourse.judging.assignment import Assignment
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.imports import IN_GRADING

LOADER = """\
# Generated: the inputs of the checks. In the students' copy, the checking code stands here too.
from mlcourse.authoring.kit import load_toolkit

_PACKED = load_toolkit(globals())"""
_QUIET_STUBS = '_kit("quiet_stubs").install()'
_IMPORT = re.compile(r"^\s*(?:from|import) +(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class GradingTerms:
    """What the checks tell of grading: an exercise's usual time, and the modules that it has."""

    seconds: float = Limits.exercise_seconds
    modules: frozenset[str] = frozenset()

    def with_imports_of(self, notebook: Notebook) -> "GradingTerms":
        imported = {name for text in _code_of(notebook).values() for name in _IMPORT.findall(text)}
        return replace(self, modules=self.modules | imported)

    def added_to(self, drawn: Drawn, exercise: JudgedExercise) -> Drawn:
        further = self.modules - IN_GRADING - sys.stdlib_module_names - {"mlcourse"}
        seconds = float(exercise.limits.seconds or self.seconds)
        return replace(drawn, seconds=seconds, modules=sorted(further))


def grading_terms(course: Course) -> GradingTerms:
    added = module_names(library_sets(course.settings.libraries)) - module_names(
        map(shipped_set, SHIPPED)
    )
    preloaded = {name.partition(".")[0] for name in course.settings.preload}
    return GradingTerms(course.settings.exercise_seconds, frozenset(added | preloaded))


def toolkit_source(
    exercises: Sequence[JudgedExercise],
    digests: Mapping[str, str],
    namespace: dict[str, Any],
    before: str,
    terms: GradingTerms,
) -> str:
    """The cell in source/. What it held `before` is reused: last digits differ between machines."""
    lines, kept = [LOADER], drawn_in(before)
    for exercise in exercises:
        drawn = kept.get(exercise.name)
        if not drawn or drawn.digest != digests[exercise.name]:
            with explained(exercise.place):
                drawn = exercise.after_setup(lambda: namespace).drawn_checks(namespace)
            drawn.banned, drawn.digest = list(exercise.banned), digests[exercise.name]
        if not drawn.calls:
            questions = public_key(exercise.after_setup(lambda: namespace)).questions
            drawn.calls = sum(question.calls for question in questions)
        lines.append(f'_PACKED["{exercise.name}"] = "{terms.added_to(drawn, exercise).packed()}"')
    return "\n".join(lines)


def is_current(
    source: str,
    notebook: Notebook,
    exercises: Sequence[JudgedExercise],
    digests: Mapping[str, str],
    terms: GradingTerms,
) -> bool:
    """Whether a source notebook's cell has all that the notebook and its exercises need."""
    if not (source.startswith(LOADER) or _holds_code_for(source, notebook)):
        return False
    if predates_drawn_checks(source):
        return True
    drawn = drawn_in(source)
    if {name: one.digest for name, one in drawn.items()} != digests:
        return False
    # The first drawn checks told nothing of grading.
    told = [exercise for exercise in exercises if drawn[exercise.name].seconds]
    return all(drawn[one.name] == terms.added_to(drawn[one.name], one) for one in told)


def _holds_code_for(source: str, notebook: Notebook) -> bool:
    """Before version 2, a cell had `sliders` only if its notebook used them."""
    if UNPACKING in source:
        return True
    uses_sliders = any(SLIDERS.search(text) for text in _code_of(notebook).values())
    return "class CheckFailed(" in source and ("def sliders(" in source or not uses_sliders)


def predates_drawn_checks(source: str) -> bool:
    return "def checks_for(" in source and not PACKED_LINE.search(source)


def put_kit_in(notebook: Notebook, earlier: Notebook | None) -> None:
    """Make a source notebook's cell the students'.

    That of the `earlier` release stays while the checks do, so that a new version of this package
    changes no released notebook and unsettles no grade.
    """
    cell = _toolkit_of(notebook)
    if not cell or not cell["source"].startswith(LOADER):
        return
    if earlier and (kept := _toolkit_of(earlier)) and _has_same_checks(earlier, kept, notebook):
        cell["source"] = kept["source"]
        return
    lines = [kit_source(any("check_plot(" in text for text in _code_of(notebook).values()))]
    if any("@checks_for_variable(" in text for text in _code_of(notebook).values()):
        lines.append(_QUIET_STUBS)
    cell["source"] = "\n".join(lines) + cell["source"].removeprefix(LOADER)


def _has_same_checks(released: Notebook, toolkit: Cell, source: Notebook) -> bool:
    """A toolkit that was edited in release/ does not count."""
    checksum = compute_checksum(nbformat.from_dict(toolkit))
    was, now = _code_of(released), _code_of(source)
    tests = [name for name in was if DECLARED_TEST in now.get(name, "")]
    return (
        toolkit["metadata"]["nbgrader"].get("checksum") == checksum
        and _holds_code_for(toolkit["source"], source)
        and _drawn_lines(toolkit["source"]) == _drawn_lines(now["toolkit"])
        and all(now[name].startswith(was[name]) for name in tests)
    )


def _toolkit_of(notebook: Notebook) -> Cell | None:
    return next((cell for cell in notebook["cells"] if grade_id(cell) == "toolkit"), None)


def _code_of(notebook: Notebook) -> dict[str, str]:
    """By grade id, or by place for a cell that has none."""
    cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    return {grade_id(cell) or f"#{place}": cell["source"] for place, cell in enumerate(cells)}


def _drawn_lines(source: str) -> dict[str, str]:
    return {name: text for name, text in PACKED_LINE.findall(source) if name}


def drawn_in(source: str) -> dict[str, Drawn]:
    """By exercise. A line that has been damaged is left out."""
    found = {}
    for name, text in _drawn_lines(source).items():
        with suppress(Exception):
            found[name] = Drawn.unpacked(text)
    return found


def released_checks(assignment: Assignment) -> dict[str, Drawn]:
    return drawn_in(_released_toolkit(assignment))


def has_older_checks(assignment: Assignment) -> bool:
    return predates_drawn_checks(_released_toolkit(assignment))


def _released_toolkit(assignment: Assignment) -> str:
    cells = filter(None, map(_toolkit_of, assignment.templates.values()))
    return next((cell["source"] for cell in cells), "")
