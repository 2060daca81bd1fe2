"""Write a notebook's `toolkit` cell: helpers, a copy of the checking code, and the drawn checks."""

import ast
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import mlcourse
from mlcourse.course.folder import Course
from mlcourse.course.libraries.sets import SHIPPED, library_sets, module_names, shipped_set
from mlcourse.course.limits import Limits
from mlcourse.course.naming import PACKED_LINE
from mlcourse.course.notebooks import Notebook, grade_id
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.places import explained
from mlcourse.exercises.shown import public_key
from mlcourse.judging.assignment import Assignment
from mlcourse.notebook_kit.checking.drawn import Drawn, packed, unpacked
from mlcourse.notebook_kit.checking.imports import IN_GRADING

# The copy goes by another name, so that it cannot meet this package in an author's kernel.
COPY = "_notebook_checks"
_IMPORT = re.compile(r"^\s*(?:from|import) +(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class GradingTerms:
    """What the checks tell of grading: an exercise's usual time, and the modules that it has."""

    seconds: float = Limits.exercise_seconds
    modules: frozenset[str] = frozenset()

    def with_imports_of(self, notebook: Notebook) -> "GradingTerms":
        code = (cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code")
        imported = {name for source in code for name in _IMPORT.findall(source)}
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
    kept: Mapping[str, Drawn],
    terms: GradingTerms,
    with_sliders: bool = False,
) -> str:
    """Checks that are `kept` are not drawn again, since last digits differ between machines."""
    lines = {"": packed(checking_code())}
    for exercise in exercises:
        if not (drawn := kept.get(exercise.name)):
            with explained(exercise.place):
                drawn = exercise.after_setup(lambda: namespace).drawn_checks(namespace)
            drawn.banned, drawn.digest = list(exercise.banned), digests[exercise.name]
        if not drawn.calls:
            questions = public_key(exercise.after_setup(lambda: namespace)).questions
            drawn.calls = sum(question.calls for question in questions)
        lines[exercise.name] = terms.added_to(drawn, exercise).packed()
    files = ["toolkit.py", *["quiet_stubs.py"] * any(one.is_value for one in exercises)]
    files += ["sliders.py"] * with_sliders
    texts = [Path(__file__).with_name(name).read_text().strip() for name in files]
    return "\n\n\n".join([*texts, "\n".join(f'_PACKED["{n}"] = "{t}"' for n, t in lines.items())])


def drawn_in(source: str) -> dict[str, Drawn] | None:
    """None for a cell from before there were any. A line that has been damaged is left out."""
    found: dict[str, Drawn] = {}
    for name, text in (lines := PACKED_LINE.findall(source)):
        with suppress(Exception):
            found |= {name: Drawn.unpacked(text)} if name else {}
    return found if lines else None


def released_checks(assignment: Assignment) -> dict[str, Drawn] | None:
    return drawn_in(_released_toolkit(assignment))


def has_older_checks(assignment: Assignment) -> bool:
    source = _released_toolkit(assignment)
    return "def checks_for(" in source and not PACKED_LINE.search(source)


def _released_toolkit(assignment: Assignment) -> str:
    cells = (cell for notebook in assignment.templates.values() for cell in notebook["cells"])
    return next((cell["source"] for cell in cells if grade_id(cell) == "toolkit"), "")


def code_in(source: str) -> list[list[str]]:
    return unpacked(dict(PACKED_LINE.findall(source))[""])


@cache
def checking_code() -> list[list[str]]:
    """Names and sources, in the order in which to run them. Packages come first, still empty."""
    sources: dict[str, str] = {}

    def add(module: str) -> None:
        stem = Path(mlcourse.__file__).parent.joinpath(*module.split(".")[1:])
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        if module not in sources and path.is_file():
            sources[module] = ""
            text = path.read_text()
            for node in ast.parse(text).body:
                if isinstance(node, ast.ImportFrom) and str(node.module).startswith("mlcourse."):
                    inner = [f"{node.module}.{alias.name}" for alias in node.names]
                    for name in (*inner, str(node.module)):
                        add(name)
            # Again, so that it comes after all that it imports.
            del sources[module]
            sources[module] = text

    add("mlcourse.notebook_kit.checking.toolkit")
    packages = sorted({name.rpartition(".")[0] for name in sources})
    modules = [*((name, "") for name in packages), *sources.items()]
    return [[re.sub(r"\bmlcourse\b", COPY, part) for part in module] for module in modules]
