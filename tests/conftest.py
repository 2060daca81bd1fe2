import os
import shutil
import sys

import filelock
import pytest
from hypothesis import settings

from mlcourse.confinement.support import ONE_THREAD

os.environ.update(ONE_THREAD)
# As the `mlcourse` command does; see support/unneeded/.
sys.modules.setdefault("rfc3987_syntax", None)
pytest.register_assert_rewrite("support")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

from support.course import CourseFolder, write_tiny_course  # noqa: E402


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """`made_once(name, make)` calls `make(folder)` once for all of pytest's workers."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent

    def made(name, make):
        folder, done = shared / name, shared / f"{name}.done"
        with filelock.FileLock(shared / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                make(folder)
                done.touch()
        return folder

    return made


@pytest.fixture(scope="session")
def released_course(made_once):
    """The tiny course, released. Copy it before changing anything."""
    return CourseFolder(made_once("tiny", lambda root: write_tiny_course(root).mlcourse("release")))


@pytest.fixture
def course(released_course, tmp_path):
    return released_course.copy_to(tmp_path / "course")
