"""Find the work in a folder from outside the class: an earlier term, notebooks or modules."""

import os
from collections.abc import Iterator
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE
from mlcourse.course.limits import MB
from mlcourse.course.listing import listing
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.decode import decode_notebook
from mlcourse.judging.repair.folder import printable
from mlcourse.reports.similarity.parts import Passage
from mlcourse.reports.similarity.reading import Author, Reader, cell_passage, module, own_cells

_NOT_WORK = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}


def read_outside(reader: Reader, place: Path, seen: set[Path]) -> list[Author]:
    """The sources under `place`, named by path. `seen` gains each, so that none counts twice."""
    if not place.exists():
        raise CourseError(f"there is no folder {place} to compare against")
    skipped: list[str] = []
    authors, is_repeated = [], False
    for path, passages in _sources(reader, place, skipped):
        if (author := reader.author(str(path), passages, is_outside=True)).parts:
            if path.resolve() in seen:
                is_repeated = True
            else:
                authors.append(author)
            seen.add(path.resolve())
    if not (authors or is_repeated):
        why = f" (skipped {listing(skipped, 3)})" if skipped else ""
        raise CourseError(
            f"{place} holds nothing to compare with {reader.assignment}: no answered notebook of "
            f"it and no .py file, apart from this class's own work{why}"
        )
    if skipped:
        reader.notes.append(f"skipped under {printable(str(place))}: {listing(skipped, 5)}")
    return authors


def _sources(
    reader: Reader, place: Path, skipped: list[str]
) -> Iterator[tuple[Path, list[Passage]]]:
    course = reader.course
    submitted = course.directory.submitted_directory
    own = (course.root / submitted).resolve()
    others = set(course.assignments()) - {reader.assignment}
    walk = [(str(place.parent), [], [place.name])] if place.is_file() else os.walk(place)
    for where, folders, files in walk:
        folder = Path(where)
        if folder.resolve().is_relative_to(own):
            folders.clear()
            continue
        if place.is_dir() and (CONFIG_FILE in files or submitted in folders):
            # The rest of a course is its own solutions, and graded copies of the same work.
            folders[:] = [name for name in sorted(folders) if name in (submitted, "archive")]
            continue
        if folder.name == reader.assignment and place not in (folder, folder.parent):
            passages, problems = reader.submission(folder)
            if not problems:
                folders.clear()
                yield folder, passages
                continue
        folders[:] = [n for n in sorted(set(folders) - others - _NOT_WORK) if n[0] != "."]
        for path in (folder / name for name in sorted(files) if name[0] != "."):
            try:
                if path.suffix.lower() in (".py", ".ipynb") and path.is_file():
                    yield path, _loose_file(reader, path)
            except (Unreadable, OSError) as problem:
                skipped.append(f"{printable(str(path.relative_to(place.parent)))}, as {problem}")


def _loose_file(reader: Reader, path: Path) -> list[Passage]:
    limits = reader.course.settings.limits
    if path.stat().st_size > limits.notebook_mb * MB:
        raise Unreadable(f"it is larger than {limits.notebook_mb} MB")
    if path.suffix.lower() == ".py":
        return [module(path.name, path.read_bytes())]
    work, readings, refusal = decode_notebook(path.read_bytes(), limits), [], None
    for template in reader.templates.values():
        try:
            readings.append(own_cells(work, template))
        except Unreadable as problem:
            refusal = problem
    if readings:
        # Its own template accounts for most of its cells.
        return min(readings, key=len)
    if refusal and (work.assignment or any(cell.grade_id for cell in work.cells)):
        raise refusal
    return [cell_passage(cell.kind, cell.source) for cell in work.cells]
