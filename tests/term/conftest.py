import pytest

from support.marking import CLASS
from support.serving import MIXED


@pytest.fixture(scope="session")
def marked_class(made_once, graded_class):
    """Every written answer has 4. So MIXED is 12, or 7 for every fourth student."""

    def make(folder):
        course = graded_class.copy_to(folder)
        (folder / "marks.csv").write_text("id,mark\n" + "".join(f"{one},4\n" for one in CLASS))
        course.mlcourse("marks", MIXED, "--from", "marks.csv")
        course.configure("c.LatePolicy.percent_per_day = 10")

    return type(graded_class)(made_once("marked-class", make))


@pytest.fixture
def course(marked_class, tmp_path):
    return marked_class.copy_to(tmp_path / "course")
