"""A lab that a student fetched from the last release is graded in full under today's tests."""

import json
import tarfile

import pytest

from mlcourse.authoring.scaffold import make_course
from support.course import REPOSITORY, CourseFolder
from support.real import LABS, exercises_of
from support.tables import results

HELD = REPOSITORY / "tests" / "stored" / "held-labs-d1b60ec.tar.xz"
IN_EVERY_RUN = "lab-3-capacity"


def held_notebook(lab):
    with tarfile.open(HELD) as archive:
        (member,) = (one for one in archive if one.name.startswith(f"{lab}/"))
        return json.load(archive.extractfile(member))


@pytest.mark.parametrize(
    "lab",
    [
        lab if lab == IN_EVERY_RUN else pytest.param(lab, marks=pytest.mark.exhaustive)
        for lab in LABS
    ],
)
def test_the_answers_of_that_release_keep_all_their_points(lab, tmp_path):
    make_course(tmp_path / "course", [lab])
    course = CourseFolder(tmp_path / "course")
    course.submit("ann", held_notebook(lab), lab)
    course.mlcourse("grade")
    marks = [mark for mark in results(course)["ann"]["marks"] if mark["cases"]]
    assert [m["answer_cell"] for m in marks] == [e.name for e in exercises_of(lab)]
    assert [(m["answer_cell"], m["cases"]) for m in marks if m["score"] < m["points"]] == []
