"""Any file that we ever shipped is recognised, with or without the course's own record."""

import lzma
import tarfile

import pytest

from mlcourse import __version__
from mlcourse.authoring.scaffold import bundled_files, rows_without
from mlcourse.authoring.upkeep.bases import SHIPPED, find_base, record_base, shipped_courses
from mlcourse.authoring.upkeep.edits import differing, is_same
from mlcourse.authoring.upkeep.places import assignments_in
from mlcourse.course.folder import Course
from support.course import CourseFolder
from support.notebooks import save

SQUARES, TABLE = "02-least-squares", "grader_tests/stated_values.csv"
NOTEBOOK, SOLUTIONS = f"source/{SQUARES}/least_squares.ipynb", "solutions/least_squares.py"
# Between the first release and the first that keeps a record.
BETWEEN = "735dcde"


def written(folder, files, only=None):
    for name, content in files.items():
        if not (only and name.startswith("source/")) or only in name:
            save(folder / name, content)
    return Course.open(folder)


def test_the_archive_was_remade_for_this_version():
    with tarfile.open(fileobj=lzma.open(SHIPPED)) as archive:
        made_for = archive.extractfile("version").read().decode()
    assert made_for == __version__, "run tests/upkeep/make_shipped.py"


def test_a_course_with_no_record_gets_its_own_originals_even_of_edited_files(tmp_path):
    then = shipped_courses()[BETWEEN]
    edited = {SOLUTIONS: then[SOLUTIONS] + b"# Mine.\n"}
    base = find_base(written(tmp_path, then | edited, SQUARES), {})
    assert base[SOLUTIONS] == then[SOLUTIONS]
    assert is_same(NOTEBOOK, base[NOTEBOOK], then[NOTEBOOK])
    assert assignments_in(base) == assignments_in(then)


def test_what_init_only_left_out_does_not_count_as_deleted(tmp_path):
    then = shipped_courses()[BETWEEN]
    table = rows_without(then[TABLE], [name for name in assignments_in(then) if name != SQUARES])
    base = find_base(written(tmp_path, then | {TABLE: table}, SQUARES), {})
    assert (base[TABLE], assignments_in(base)) == (table, [SQUARES])


def test_a_later_file_than_the_record_is_no_edit_but_an_earlier_one_is(first_release, tmp_path):
    first, later = (
        {SOLUTIONS: one[SOLUTIONS]} for one in (first_release, shipped_courses()[BETWEEN])
    )
    assert first != later
    for recorded, yours in (first, later), (later, first):
        record_base(tmp_path, recorded)
        course = written(tmp_path, yours | {"nbgrader_config.py": b"c.Grader.threads = 4"})
        assert find_base(course, {}) == later


@pytest.mark.exhaustive
@pytest.mark.parametrize("commit", list(shipped_courses())[::8])
def test_an_unedited_course_upgrades_with_no_conflict(commit, tmp_path, contents):
    course = written(tmp_path, shipped_courses()[commit])
    output = CourseFolder(tmp_path).mlcourse("upgrade")
    assert "conflict" not in output and "left as it is" not in output
    new = bundled_files(course.assignments())
    unlike = differing(new, {name: one for name, one in contents(tmp_path).items() if name in new})
    assert {name for name in unlike if not name.startswith("release/")} <= {TABLE}
