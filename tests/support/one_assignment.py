"""A course of one declared assignment, whose code is a folder of tests/kinds/."""

import shutil

from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, notebook, save


def write_course(root, code, assignment, setup, files=None, *more_cells):
    """Not yet released. `files` lie beside the notebook."""
    clutter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "tests/kinds" / code, root, ignore=clutter)
    shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    for package in ("solutions", "grader_tests"):
        (root / package / "__init__.py").touch()
    course, folder = CourseFolder(root), root / "source" / assignment
    course.configure('c.Grader.preload = ["numpy"]', 'c.Grader.libraries = {"colab": None}')
    book = notebook(cell("# Title", kind="markdown"), cell(setup, "locked", "setup"), *more_cells)
    save(folder / f"{assignment.partition('-')[2]}.ipynb", book)
    for name, content in (files or {}).items():
        save(folder / name, content)
    return course
