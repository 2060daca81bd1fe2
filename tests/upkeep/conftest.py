import shutil
import sys

import pytest

import mlcourse.authoring.upkeep.planning  # noqa: F401 (`package` must find its users)
from mlcourse.authoring.scaffold import bundled_course
from support.course import PLAIN, TINY, CourseFolder
from support.notebooks import cell

PROSE = "First line.\n\nSecond line.\n\nThird line.\n\nFourth line."


@pytest.fixture
def package(released_course, tmp_path, monkeypatch):
    """The tiny course, standing in for the one that is installed. Edit it to make a new version."""
    shipped = released_course.copy_to(tmp_path / "package")
    (shipped.root / "grader_tests/stated_values.csv").write_text("id,stated,accept,quantity\n")
    (shipped.root / "autograded").mkdir(exist_ok=True)
    (shipped.root / "autograded/README.md").write_text("Graded copies.\n")
    shutil.rmtree(shipped.root / "release" / PLAIN)
    prose = {"id": "prose", **cell(PROSE, kind="markdown")}
    shipped.edit_source(TINY, lambda book: book["cells"].insert(1, prose))
    for name, module in list(sys.modules.items()):
        if name.startswith("mlcourse.") and vars(module).get("bundled_course") is bundled_course:
            monkeypatch.setattr(module, "bundled_course", lambda: shipped.root)
    return shipped


@pytest.fixture
def mine(package, tmp_path):
    """A course made from `package`."""
    CourseFolder(tmp_path).mlcourse("init", "mine")
    return CourseFolder(tmp_path / "mine")


@pytest.fixture
def contents():
    """Of every file in a folder, by path, less those with one of these parts."""

    def read(folder, *but):
        paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        kept = (path for path in paths if set(but).isdisjoint(path.parts))
        return {path.as_posix(): (folder / path).read_bytes() for path in kept}

    return read
