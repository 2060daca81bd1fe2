"""What `make check-course` runs, on a copy of the course and with one assignment audited."""

import re

from mlcourse.authoring.scaffold import make_course
from support.course import CourseFolder
from support.real import ASSIGNMENTS


def copy_of_the_course(folder, assignments=()):
    make_course(folder / "course", assignments)
    return CourseFolder(folder / "course")


def test_every_release_is_current_and_its_reference_earns_all_that_is_automatic(tmp_path):
    output = copy_of_the_course(tmp_path).mlcourse("release", "--check")
    assert (
        re.findall(r"(?m)^(\S+): the reference scores .* and the blank 0\.", output) == ASSIGNMENTS
    )


def test_every_stated_value_is_reproduced(tmp_path):
    output = copy_of_the_course(tmp_path).mlcourse("values")
    assert re.search(r"(?m)^([1-9]\d\d) of \1 stated values are reproduced", output)


def test_an_assignment_passes_the_audit(tmp_path):
    course = copy_of_the_course(tmp_path, ASSIGNMENTS[:1])
    assert ": 0 failed." in course.mlcourse("audit", "--quick", "--strict", "--jobs", 1)
