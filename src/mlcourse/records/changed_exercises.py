"""Say whose work no longer fits when a release renames, adds or removes an exercise."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from mlcourse.course import exchange
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.course.notebooks import Notebook
from mlcourse.judging.repair.align import defined_names
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import read_submission


@dataclass(frozen=True)
class Asked:
    """What students are asked for: a name to define in code, or else the cell with this id."""

    name: str
    in_code: bool


def asked_for(gradebook: api.Gradebook | None, assignment: str) -> set[Asked]:
    """As the last release registered it. A test's id is not part of it, as tests are put back."""
    stored = gradebook and gradebook.db.query(api.Assignment).filter_by(name=assignment).first()
    asked = set()
    for notebook in stored.notebooks if stored else ():
        stubs = {c.name: c.source for c in notebook.source_cells if c.cell_type == "code"}
        for cell in (*notebook.solution_cells, *notebook.task_cells):
            names = defined_names(stubs.get(cell.name) or "")
            asked |= {Asked(name, True) for name in names} or {Asked(cell.name, False)}
    return asked


def change_warnings(
    course: Course, gradebook: api.Gradebook, assignment: str, before: set[Asked]
) -> list[str]:
    """Call it after a release, with what `asked_for` gave before it."""
    now = asked_for(gradebook, assignment)
    gone, new = before - now, now - before
    if not before or not (gone or new):
        return []
    works = dict(_handed_in(course, assignment))
    affected = [s for s, held in works.items() if (new - held if new else gone & held)]
    # Until someone has the notebook, adding and removing exercises is ordinary authoring.
    if not (affected or (gone and new) or exchange.is_offered(course, assignment)):
        return []
    graded = {found.student_id for found in gradebook.assignment_submissions(assignment)}
    groups = {
        "Already graded": [student for student in affected if student in graded],
        "Handed in, not yet graded": [student for student in affected if student not in graded],
    }
    return [
        f"warning: {assignment}: {_consequence(gone, new)}",
        *(f"  {title} ({len(ids)}): {', '.join(ids)}" for title, ids in groups.items() if ids),
        "  It affects anyone who still hands in a copy of the last version.",
    ]


def _consequence(gone: Collection[Asked], new: Collection[Asked]) -> str:
    old, added = (", ".join(sorted(f"`{one.name}`" for one in group)) for group in (gone, new))
    if gone and new:
        return (
            f"this release drops {old} and adds {added}. Students' notebooks still have the old "
            "name, so their answers may earn nothing under the new one. If this is a renaming, "
            "put the old name back, release and grade again, and the marks return."
        )
    if new:
        return f"this release adds {added}, which counts in the total but is not in older copies."
    return f"this release drops {old}, so the marks earned for it no longer count."


def _handed_in(course: Course, assignment: str) -> Iterator[tuple[str, set[Asked]]]:
    """Each student with work in submitted/ or waiting in the exchange, and what it holds."""
    templates = course.released_notebooks(assignment)
    folders = {s: paths[-1] for s, paths in exchange.handed_in(course, assignment).items()}
    folders |= {s: course.path("submitted", assignment, s) for s in course.submitters(assignment)}
    for student in sorted(filter(is_safe_id, folders)):
        yield student, _held(course, folders[student], templates)


def _held(course: Course, folder: Path, templates: dict[str, Notebook]) -> set[Asked]:
    submission = read_submission(list_folder(folder), templates, course.settings.limits)
    cells = [cell for work in submission.works for cell in work.cells]
    names = {name for cell in cells if cell.kind == "code" for name in defined_names(cell.source)}
    return {Asked(name, True) for name in names} | {Asked(c.grade_id, False) for c in cells}
