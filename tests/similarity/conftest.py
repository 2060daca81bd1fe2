import pytest
from similarity.samples import LAB

from benchmarks import ASSIGNMENT
from benchmarks.similarity_class import synthetic_class
from mlcourse.authoring.scaffold import make_course
from support.course import CourseFolder


@pytest.fixture(scope="session")
def real_course(made_once):
    return CourseFolder(made_once("similar", lambda root: make_course(root, [ASSIGNMENT, LAB])))


@pytest.fixture
def real(real_course, tmp_path):
    """A lesson and a lab as they ship, with no gradebook."""
    return real_course.copy_to(tmp_path / "real")


@pytest.fixture(scope="session")
def honest():
    """The answers of 25 synthetic students, none of whom copied."""
    return synthetic_class(25, 7, planted=()).students
