"""A course of one declared assignment, whose code is a folder of tests/kinds/."""

import shutil

from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, notebook, save


def write_course(root, code, assignment, setup, files=None):
    """Not yet released. `files` lie beside the notebook."""
    clutter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "tests/kinds" / code, root, ignore=clutter)
    shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    for package in ("solutions", "grader_tests"):
        (root / package / "__init__.py").touch()
    course, folder = CourseFolder(root), root / "source" / assignment
    course.configure('c.Grader.preload = ["numpy"]', 'c.Grader.libraries = {"colab": None}')
    book = notebook(cell("# Title", kind="markdown"), cell(setup, "locked", "setup"))
    save(folder / f"{assignment.partition('-')[2]}.ipynb", book)
    for name, content in (files or {}).items():
        save(folder / name, content)
    return course


def open_to_a_class(course, assignment):
    """Get it ready for `serving`, with one student and the staff."""
    course.mlcourse("schedule", assignment, "--opens", "2001-01-01 09:00 UTC")
    (course.root / "roster.csv").write_text("id,last_name\ns00,Synthetic\n")
    course.mlcourse("roster", "roster.csv")
    course.mlcourse("links", "--to", "links.csv")
    course.mlcourse("links", "--staff", "teacher", "--to", "staff.csv")
    return course
