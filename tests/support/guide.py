"""The assignment that docs/authoring.md builds, made by following that page."""

import re
import shlex
import subprocess

from mlcourse.authoring.scaffold import make_course
from support.course import REPOSITORY, CourseFolder
from support.illustrated import experiment
from support.notebooks import find

PUMPS = "12-pumps"


def follow_authors_guide(folder):
    """Return what its `mlcourse` commands print."""
    make_course(folder, ["02-least-squares"])
    course, printed = CourseFolder(folder), []
    course.configure("c.Grader.libraries = {'colab': None}")
    page = (REPOSITORY / "docs" / "authoring.md").read_text()
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "py":
            continue  # It belongs to another assignment.
        if language == "python":
            _add(course, *block.removeprefix("# ").split("\n", 1))
            continue
        for line in block.splitlines():
            if line.startswith("mlcourse "):
                printed.append(course.mlcourse(*shlex.split(line)[1:]))
            else:
                subprocess.run(["bash", "-ec", line], cwd=folder, check=True)
    return "".join(printed)


def _add(course, place, code):
    if place == "the cell `setup`":
        course.edit_source(PUMPS, lambda book: find(book, "setup").update(source=code))
    elif new := re.fullmatch(r"a new cell `show_(\w+)`", place):
        course.edit_source(PUMPS, lambda book: book["cells"].insert(-1, experiment(new[1], code)))
        course.mlcourse("release", PUMPS)
    else:
        with (course.root / place).open("a") as file:
            file.write(f"\n\n{code}" if file.tell() else code)
