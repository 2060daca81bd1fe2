"""Add a small working assignment to a course, for its instructor to build on."""

import keyword
import unicodedata
from pathlib import Path

from nbformat import v4

from mlcourse.authoring.values import TABLE
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course, require_assignment_name
from mlcourse.course.naming import declaration_files, module_names
from mlcourse.course.notebooks import Notebook, notebook_text
from mlcourse.exercises.course_code import PACKAGES
from mlcourse.records.outside import require_no_scores_called

STARTER = Path(__file__).with_name("starter")
EXERCISE = "mean_absolute_error.py"
# Every assignment of a course shares solutions/given.py and the two data/ folders.
_RESERVED = ("given", "data")
_INTRODUCTION = """\
Run the cells in order. Write each answer in the cell that asks for it, then run the check below it.
The checks are a few examples; grading uses other inputs too."""
_LESSON = r"""## How far off are the predictions?

A model predicts $\hat y_i$ where the truth is $y_i$. The **mean absolute error** is the average
size of its errors, in the units of $y$:

$$\mathrm{MAE} = \frac{1}{n} \sum_{i=1}^{n} |y_i - \hat y_i|$$

Implement it."""


def add_assignment(course: Course, name: str) -> list[Path]:
    """Return the files to edit. No file that exists is changed."""
    require_assignment_name(name)
    require_no_scores_called(course, name)
    for step in ("source", "release"):
        if (folder := course.path(step, name)).exists() or folder.is_symlink():
            raise CourseError(f"{folder} exists already; choose another name")
    root, module = course.root, _free_module(course, name)
    notebook = course.path("source", name) / f"{module.strip('_') or 'assignment'}.ipynb"
    to_edit = {
        notebook: notebook_text(_notebook(name)),
        root / "solutions" / f"{module}.py": (STARTER / "solutions.py").read_text(),
        root / "grader_tests" / module / EXERCISE: _declaration(module),
    }
    # A package that has done without __init__.py gains none, which would unsettle its grades.
    packages = [root / package for package in (*PACKAGES, f"grader_tests/{module}")]
    files = {folder / "__init__.py": "" for folder in packages if not folder.exists()}
    if not (root / TABLE).exists():
        files[root / TABLE] = "id,stated,accept,quantity\n"
    for path, text in (files | to_edit).items():
        write_atomically(path, text)
    return list(to_edit)


def _free_module(course: Course, name: str) -> str:
    """The plainest name that leads to this assignment and to no other."""
    taken = {module for other in course.assignments() for module in module_names(other)}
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


def _declaration(module: str) -> str:
    """The starter's, importing the course's solutions in place of its own."""
    text = (STARTER / EXERCISE).read_text()
    before, after = text.split("from mlcourse.authoring.starter import solutions\n")
    return before + after.replace("\n", f"\nfrom solutions import {module} as solutions\n", 1)


def _notebook(name: str) -> Notebook:
    """`release` fills in the table of points, and adds each exercise's cells at the end."""

    def locked(grade_id: str) -> dict[str, object]:
        flags = {"grade": False, "locked": True, "solution": False, "task": False}
        return {"nbgrader": {"grade_id": grade_id, "schema_version": 3, **flags}}

    cells = [
        v4.new_markdown_cell(f"# {name}\n\n{_INTRODUCTION}"),
        v4.new_markdown_cell(
            "`mlcourse release` lists the points here.", metadata=locked("points")
        ),
        v4.new_code_cell("import numpy as np", metadata=locked("setup")),
        v4.new_markdown_cell(_LESSON),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
