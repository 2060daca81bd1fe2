"""Refresh an assignment, generate the students' copy, prove it, and only then publish it."""

import copy
import json
import logging
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch
from itertools import dropwhile
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import Preprocessor
from nbgrader import api
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells

from mlcourse.actions.proof import (
    barred_calls,
    difference_from_stock,
    shortfalls,
    shortfalls_on_other_libraries,
)
from mlcourse.authoring.declared import declared_exercises
from mlcourse.authoring.refresh import refreshed
from mlcourse.authoring.toolkit_cell import grading_terms, put_kit_in
from mlcourse.course.adapting.adapt import Warn, adapted_notebooks
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.naming import is_declared_text, module_name
from mlcourse.course.notebooks import Notebook, answer_texts, grade_id, notebook_text, read_notebook
from mlcourse.exercises.course_code import course_code
from mlcourse.exercises.data_files import beside, data_files
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.filled_in import submission_of
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.provenance import digest_of, settings_of
from mlcourse.records.accepted import accept_tests, note_released_sources
from mlcourse.records.outside import require_not_outside
from mlcourse.records.register import forget_other_notebooks, register
from mlcourse.records.released import describe
from mlcourse.records.schedule import require_unfrozen, set_due_date


@dataclass
class Release:
    """`changed` lists the files that were rewritten, or that would be in a check.

    `added` names the files, other than notebooks, that the last release did not have.
    `files` are all that it is to have, and `cells` its notebooks with their hidden tests.
    """

    assignment: Assignment
    points: float
    blank_points: float = 0
    changed: list[Path] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)
    cells: dict[str, Notebook] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """Of all that it writes, and all that grading with it depends on."""
        tests = self.assignment
        grounds = json.dumps([tests.digest, tests.seed, settings_of(tests)]).encode()
        return digest_of({"": grounds, **{str(p): self.files[p] for p in sorted(self.files)}})


def release(
    course: Course,
    gradebook: api.Gradebook | None,
    name: str,
    judges: Judges | None,
    due: datetime | None = None,
    new_checks: bool = False,
) -> Release:
    """Release one assignment. With no gradebook, change nothing and only report what is stale.

    With no judges either, the draft is not proved.
    """
    if gradebook:
        _require_releasable(gradebook, name)
    outcome = drafted(course, name, judges, new_checks, on_every_library=bool(gradebook))
    if gradebook:
        put_in_place(course, gradebook, outcome, due)
    return outcome


def drafted(
    course: Course,
    name: str,
    judges: Judges | None,
    new_checks: bool = False,
    on_every_library: bool = False,
) -> Release:
    """What a release would now make. Nothing is changed."""
    if unfit := re.search(r"[+\[]", name):
        raise CourseError(
            f"nbgrader's commands cannot handle the `{unfit[0]}` in {name!r}; "
            "rename that folder in source/"
        )
    published = course.path("release", name)
    with tempfile.TemporaryDirectory(prefix="mlcourse-release-") as temporary:
        draft = _draft_directory(course, Path(temporary))
        source = Path(draft.format_path("source", ".", name))
        output = Path(draft.format_path("release", ".", name))
        shutil.copytree(course.path("source", name), source)
        refresh_source(course, name, source, new_checks)
        fresh = {
            course.path("source", name) / p.name: p.read_bytes() for p in source.glob("*.ipynb")
        }
        advice: list[str] = []
        for stem, book in for_students(course, name, source, advice.append, new_checks).items():
            (source / f"{stem}.ipynb").write_text(notebook_text(book), "utf-8")
        full = _generate(course, draft, name)
        withhold_files(course, output)
        templates = {path.stem: read_notebook(path) for path in sorted(output.glob("*.ipynb"))}
        texts = {n: {grade_id(c): c["source"] for c in nb["cells"]} for n, nb in full.items()}
        assignment = describe(course, name, output, templates, texts)
        outcome = _prove(course, assignment, source, judges) if judges else Release(assignment, 0)
        if judges and on_every_library:
            answers = answer_texts(source, templates)
            advice += shortfalls_on_other_libraries(assignment, answers, judges, outcome.points)
        wanted = {
            published / relative: content for relative, content in files_under(output).items()
        }
        advice += _too_large_for_the_exchange(course, output)
        wanted |= fresh
    outcome.warnings += advice
    obsolete = {published / relative for relative in files_under(published)} - set(wanted)
    outcome.changed = [
        p for p, content in wanted.items() if not p.is_file() or p.read_bytes() != content
    ]
    if published.is_dir():
        added = [p for p in outcome.changed if p.suffix != ".ipynb" and not p.exists()]
        outcome.added = [path.relative_to(published).as_posix() for path in added]
    outcome.changed += sorted(obsolete)
    outcome.files, outcome.cells = wanted, full
    return outcome


def put_in_place(
    course: Course, gradebook: api.Gradebook, draft: Release, due: datetime | None = None
) -> None:
    """The caller holds the course's lock."""
    name = draft.assignment.name
    _require_releasable(gradebook, name)
    forget_other_notebooks(gradebook, name, draft.cells)
    for notebook, cells in draft.cells.items():
        register(gradebook, name, notebook, cells)
    if due:
        set_due_date(gradebook, name, due)
        gradebook.db.commit()
    for path in draft.changed:
        if path in draft.files:
            write_atomically(path, draft.files[path])
        else:
            path.unlink(missing_ok=True)
    accept_tests(course, gradebook, name)
    note_released_sources(course, gradebook, name)
    gradebook.db.commit()


def _require_releasable(gradebook: api.Gradebook, name: str) -> None:
    require_not_outside(gradebook, name)
    require_unfrozen(gradebook, name)


def for_students(
    course: Course, name: str, source: Path, warn: Warn, new_checks: bool = False
) -> dict[str, Notebook]:
    """What nbgrader is to generate from in place of these notebooks: adapted, and with the kit."""
    changed = {}
    for stem, notebook in adapted_notebooks(course, name, source, warn).items():
        earlier = None
        if not new_checks:
            with suppress(CourseError):
                earlier = read_notebook(course.path("release", name) / f"{stem}.ipynb")
        put_kit_in(notebook, earlier)
        if notebook != read_notebook(source / f"{stem}.ipynb"):
            changed[stem] = notebook
    return changed


def _too_large_for_the_exchange(course: Course, output: Path) -> list[str]:
    limit = course.directory.max_file_size
    return [
        f"{path.name} has {size:.0f} kB, so nbgrader's exchange would leave it out; raise "
        "c.CourseDirectory.max_file_size above that, with room for the students' figures"
        for path in sorted(output.glob("*.ipynb"))
        if 0 < limit < (size := path.stat().st_size / 1000)
    ]


def _draft_directory(course: Course, root: Path) -> CourseDirectory:
    kept = ("ignore", "include", "course_id")
    return CourseDirectory(root=str(root), **{key: getattr(course.directory, key) for key in kept})


def withhold_files(course: Course, output: Path) -> None:
    for relative in files_under(output):
        parts = Path(relative).parts
        if any(fnmatch(part, pattern) for part in parts for pattern in course.settings.withheld):
            (output / relative).unlink()


def files_under(folder: Path) -> dict[str, bytes]:
    paths = [
        p for p in sorted(folder.rglob("*")) if p.is_file() and ".ipynb_checkpoints" not in p.parts
    ]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def refresh_source(course: Course, name: str, source: Path, new_checks: bool = False) -> None:
    paths = sorted(source.glob("*.ipynb"))
    notebooks = [read_notebook(course.path("source", name) / path.name) for path in paths]
    exercises = declared_exercises(course, name)
    if not exercises:
        if any(is_declared_text(cell["source"]) for nb in notebooks for cell in nb["cells"]):
            raise CourseError(f"{name} needs its exercises in grader_tests/{module_name(name)}.py")
    elif len(paths) > 1:
        raise CourseError(
            f"{name} declares exercises, so it must have one notebook, not {len(paths)}"
        )
    else:
        with beside(files := data_files(course.path("source", name))):
            notebook = refreshed(
                notebooks[0],
                name,
                exercises,
                course_code(course.root, files),
                grading_terms(course),
                new_checks,
            )
        paths[0].write_text(notebook_text(notebook), "utf-8")


class _CellKeeper(Preprocessor):
    """Stands where nbgrader saves the cells, and keeps them until the proof has passed."""

    def __init__(self) -> None:
        super().__init__(enabled=True)
        self.notebooks: dict[str, Notebook] = {}

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        self.notebooks[resources["nbgrader"]["notebook"]] = copy.deepcopy(nb)
        return nb, resources


class _ErrorCauses(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.causes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()).startswith("Traceback"):
            # The message follows the last frame, and may take several lines.
            lines = text.splitlines()
            last = max((n for n, line in enumerate(lines) if line.startswith("  File ")), default=0)
            self.causes.append(" ".join(dropwhile(lambda line: line[:1] == " ", lines[last:])))


def _generate(course: Course, draft: CourseDirectory, name: str) -> dict[str, Notebook]:
    """Run nbgrader's own pipeline. Return each notebook as it stood with its hidden tests."""
    draft.assignment_id = name
    keep, errors, log = _CellKeeper(), _ErrorCauses(), logging.Logger("generate")
    log.addHandler(errors)
    config = copy.deepcopy(course.config)
    # The draft is generated elsewhere, and these name files in the course's own folder.
    for section, key in [("IncludeHeaderFooter", "header"), ("IncludeHeaderFooter", "footer")]:
        if config[section].get(key):
            config[section][key] = str(course.root / config[section][key])
    if (course.root / "autotests.yml").is_file():
        shutil.copy(course.root / "autotests.yml", draft.root)
    converter = GenerateAssignment(coursedir=draft, config=config, log=log, no_database=True)
    converter.preprocessors = [
        keep if step is SaveCells else step for step in converter.preprocessors
    ]
    try:
        converter.start()
    except (NbGraderException, nbformat.ValidationError) as error:
        raise CourseError(
            f"nbgrader cannot generate {name}: {(errors.causes or [error])[0]}"
        ) from error
    return keep.notebooks


def _prove(course: Course, assignment: Assignment, source: Path, judges: Judges) -> Release:
    name, answers = assignment.name, answer_texts(source, assignment.templates)
    jobs = [
        ("reference", submission_of(assignment, answers)),
        ("blank", submission_of(assignment, {})),
    ]
    graded = dict(judges.grade(assignment, jobs))
    reference = graded["reference"]
    refusal = f"{name} is not released: the reference"
    if problem := difference_from_stock(course, assignment, answers, reference):
        raise CourseError(f"{refusal} {problem}")
    marks = [mark for result in reference.results for mark in result.marks]
    outcome = Release(assignment, sum(mark.points for mark in marks))
    for short in shortfalls(reference):
        if short.mark.cases:
            raise CourseError(f"{refusal} {short}")
        if name not in course.settings.partial_reference:
            raise CourseError(
                f"{refusal} {short} It does no better under stock nbgrader. Mend the notebook or "
                f"install what it lacks; or if this is meant, add {name!r} to the list "
                "c.Grader.partial_reference"
            )
        outcome.points -= short.mark.points - (short.mark.score or 0)
        outcome.warnings.append(f"the reference {short}")
    outcome.warnings += [f"no test needs the cell that raises {t}" for t in barred_calls(reference)]
    for mark in (mark for result in graded["blank"].results for mark in result.marks if mark.score):
        problem = f"the blank notebook earns {mark.score:g} points in {mark.cell}"
        if mark.cases:
            raise CourseError(f"{name} is not released: {problem}")
        outcome.blank_points += mark.score or 0
        outcome.warnings.append(problem)
    return outcome
