"""When the tests run as root, do the main job once more as a user without privileges."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from support.course import REPOSITORY, CourseFolder
from support.environments import link_or_copy
from support.messy_class import ROWS, THEFTS

NOBODY = 65534
pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="all tests run as an ordinary user")


@pytest.fixture
def home():
    """Holds a copy of Python and its packages, since ours may lie where only root can read."""
    with tempfile.TemporaryDirectory() as name:
        folder, stdlib = Path(name), Path(sysconfig.get_path("stdlib"))
        folder.chmod(0o755)
        library = folder / "python" / "lib" / stdlib.name
        packages = library / "site-packages"
        for source, target, unwanted in [
            (stdlib, library, ("site-packages", "test")),
            (sysconfig.get_path("purelib"), packages, ("*mlcourse*", "playwright", "mypy")),
            (REPOSITORY / "src" / "mlcourse", packages / "mlcourse", ()),
        ]:
            ignore = shutil.ignore_patterns(*unwanted)
            shutil.copytree(source, target, ignore=ignore, copy_function=link_or_copy)
        for shared in Path(sys.base_prefix, "lib").glob("libpython*"):
            shutil.copy(shared, library.parent)
        (folder / "python" / "bin").mkdir()
        shutil.copy(sys.executable, folder / "python" / "bin" / "python")
        yield folder


@pytest.mark.parametrize("with_doctor", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_an_ordinary_user_grades_under_the_same_confinement(released_course, home, with_doctor):
    root = released_course.copy_to(home / "work" / "course").root
    course = CourseFolder(root, scripts=home / "python" / "bin")
    root.chmod(0o700)
    course.submit("right-00")
    for student in THEFTS:
        ROWS[student].hand_in(course, student)
    subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", root.parent], check=True)
    packages = str(next(home.glob("python/lib/*/site-packages")))
    environment = {"HOME": str(root.parent), "LD_LIBRARY_PATH": str(home / "python" / "lib")}
    options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    options |= {"env": environment | {"PYTHONPATH": packages}}
    if with_doctor:
        assert "FAIL" not in course.run("python", "-m", "mlcourse", "doctor", **options)
    course.run("python", "-m", "mlcourse", "grade", "--jobs", 1, **options)
    scores = {student: sum(marks.values()) for student, marks in course.marks().items()}
    assert scores == {"right-00": 10, **dict.fromkeys(THEFTS, 0)}
    assert (root / ".mlcourse" / "seed").stat().st_uid == NOBODY
