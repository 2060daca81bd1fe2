"""Where a course lies, and who shares it."""

import shutil
import stat

import pytest

from support.course import TINY, read_csv


def beside(course):
    return {path.name for path in course.root.parent.iterdir()} - {course.root.name, "jupyter"}


@pytest.mark.parametrize(
    "name", ["why? #1 50%41 é", pytest.param("100%25", marks=pytest.mark.exhaustive)]
)
def test_a_course_uses_its_own_gradebook_wherever_it_lies(released_course, tmp_path, name):
    course = released_course.copy_to(tmp_path / name)
    course.nbgrader("db", "student", "add", "bo")
    course.submit("ann")
    course.mlcourse("grade")
    assert course.scores() == {"ann": 10, "bo": "missing"}
    assert set(course.marks()) == {"ann"}
    assert beside(course) == set()


@pytest.mark.exhaustive
def test_so_does_a_course_whose_settings_say_nothing_of_it(released_course, tmp_path):
    course = released_course.copy_to(tmp_path / "why? not")
    course.configure("del c.CourseDirectory['db_url']")
    course.submit("ann")
    (course.root / "gradebook.db").rename(tmp_path / "why")
    assert f"may have kept one at {tmp_path / 'why'}" in course.mlcourse("grade", status=1)
    (tmp_path / "why").unlink()
    course.mlcourse("grade")
    course.nbgrader("export", "--assignment", TINY)
    assert [row["score"] for row in read_csv(course.root / "grades.csv")] == ["10.0"]
    assert beside(course) == set()


def test_all_that_is_written_in_a_shared_course_is_open_to_the_group(released_course, tmp_path):
    course = released_course.copy_to(tmp_path / "course")
    course.configure("c.CourseDirectory.groupshared = True")
    shutil.rmtree(course.root / "release" / TINY)
    course.mlcourse("release", TINY)
    course.submit("ann", timestamp="2026-01-01 10:00 UTC")
    for command in ("grade", "feedback", "report"):
        course.mlcourse(command)
    course.mlcourse("export", "--to", tmp_path / "outside.csv")
    written = ["autograded", "feedback", f"release/{TINY}", ".mlcourse"]
    tops = [course.root / name for name in (*written, "report.html", f"upload/{TINY}.zip")]
    for path in (path for top in tops for path in (top, *top.rglob("*"))):
        mode = stat.S_IMODE(path.stat().st_mode)
        assert mode & 0o2770 == 0o2770 if path.is_dir() else mode == 0o664, path
    assert stat.S_IMODE((course.root / ".mlcourse").stat().st_mode) == 0o2770
    assert stat.S_IMODE((course.root / "gradebook.db").stat().st_mode) == 0o660
    assert not tmp_path.stat().st_mode & stat.S_ISGID
