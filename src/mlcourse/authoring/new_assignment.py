"""Start an assignment with one working exercise, or add one to an assignment that exists."""

import keyword
import unicodedata
from pathlib import Path

from nbformat import v4

from mlcourse.authoring.new_exercise import locked, with_exercise
from mlcourse.authoring.values import TABLE
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course, require_assignment_name
from mlcourse.course.naming import declaration_files, declares, module_names, module_of
from mlcourse.course.notebooks import Notebook, read_notebook
from mlcourse.exercises.course_code import PACKAGES
from mlcourse.records.outside import require_no_scores_called

# Every assignment of a course shares solutions/given.py and the two data/ folders.
_RESERVED = ("given", "data")
_INTRODUCTION = """\
Run the cells in order. Write each answer in the cell that asks for it, then run the check below it.
The checks are a few examples; grading uses other inputs too."""


def add_assignment(
    course: Course, name: str, kind: str = "function", exercise: str | None = None
) -> list[Path]:
    """Return the files to edit. No file that exists is changed."""
    require_assignment_name(name)
    require_no_scores_called(course, name)
    for step in ("source", "release"):
        if (folder := course.path(step, name)).exists() or folder.is_symlink():
            raise CourseError(
                f"{folder} exists already; choose another name, or add to it with --exercise NAME"
            )
    module = _free_module(course, name)
    path = course.path("source", name) / f"{module.strip('_') or 'assignment'}.ipynb"
    return _write(course, with_exercise(course.root, module, path, _notebook(name), kind, exercise))


def add_exercise(course: Course, name: str, kind: str, exercise: str | None) -> list[Path]:
    """Return the files to edit. What they held stays."""
    paths = sorted(course.path("source", name).glob("*.ipynb"))
    if len(paths) != 1:
        raise CourseError(f"{name} must have one notebook to take an exercise, not {len(paths)}")
    root, notebook = course.root, read_notebook(paths[0])
    module = module_of(root, name) if declares(root, name) else _free_module(course, name)
    return _write(course, with_exercise(root, module, paths[0], notebook, kind, exercise))


def _write(course: Course, to_edit: dict[Path, str]) -> list[Path]:
    root = course.root
    # A package that has done without __init__.py gains none, which would unsettle its grades.
    folders = {root / package for package in PACKAGES}
    folders |= {path.parent for path in to_edit if path.suffix == ".py"}
    files = {folder / "__init__.py": "" for folder in folders if not folder.exists()}
    if not (root / TABLE).exists():
        files[root / TABLE] = "id,stated,accept,quantity\n"
    for path, text in (files | to_edit).items():
        write_atomically(path, text)
    return list(to_edit)


def _free_module(course: Course, name: str) -> str:
    """The plainest name that leads to this assignment and to no other."""
    taken = {
        module for other in set(course.assignments()) - {name} for module in module_names(other)
    }
    taken |= {path.stem for package in PACKAGES for path in (course.root / package).glob("*")}
    names = module_names(name)
    for place, module in reversed(list(enumerate(names))):
        importable = module.isidentifier() and unicodedata.is_normalized("NFKC", module)
        free = module not in (*taken, *_RESERVED, *keyword.kwlist)
        hidden = any(declaration_files(course.root, earlier) for earlier in names[:place])
        if importable and free and not hidden and module == module.lower():
            return module
    raise CourseError(
        f"{name!r} would be declared in the module {names[-1] or names[0]}, which is taken or "
        "is no name in Python; choose another name"
    )


def _notebook(name: str) -> Notebook:
    """`release` fills in the table of points."""
    cells = [
        v4.new_markdown_cell(f"# {name}\n\n{_INTRODUCTION}"),
        v4.new_markdown_cell(
            "`mlcourse release` lists the points here.", metadata=locked("points")
        ),
        v4.new_code_cell("import numpy as np", metadata=locked("setup")),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
