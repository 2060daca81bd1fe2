"""`mlcourse schedule` and `mlcourse publish`, and what follows from them with no server."""

import pytest
from term.term_course import Disk

from support.course import PLAIN, TINY

PAST, FUTURE = "2001-01-10 12:00 UTC", "2999-01-10 12:00 UTC"


@pytest.fixture
def course(released_course, tmp_path):
    return released_course.copy_to(tmp_path / "course")


def state(course, *options):
    return course.mlcourse("schedule", TINY, *options).split(TINY)[1].split()[0]


def stored(course):
    return [course.query(f"SELECT * FROM {table}") for table in ("mlcourse_schedule", "assignment")]


def test_a_due_date_that_cannot_be_saved_is_one_clear_error(course):
    before, disk = stored(course), Disk(course.root)
    with disk.watched(), disk.failing(after=0, stays_full=True):
        output = course.mlcourse("schedule", TINY, "--due", FUTURE, status=1)
    assert "cannot use the gradebook" in output and "disk is full" in output
    assert stored(course) == before


def test_dates_take_an_assignment_from_draft_to_closed_and_back(course):
    assert state(course) == "draft"
    assert state(course, "--opens", FUTURE) == "hidden"
    assert state(course, "--opens", PAST) == "open"
    assert state(course, "--due", PAST) == "closed"
    assert state(course, "--closes", FUTURE) == "open"
    before = stored(course)
    assert state(course, "--closes", FUTURE) == "open" and stored(course) == before
    assert state(course, "--opens", "none", "--due", "None", "--closes", "none") == "draft"
    assert course.mlcourse("schedule").count("draft") == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("schedule", "--due", PAST), "name the assignment"),
        (("schedule", "01-tin", "--due", PAST), f"did you mean {TINY}?"),
        (("schedule", TINY, "--due", "soon"), "cannot read the time 'soon'"),
        (("schedule", TINY, "--due", ""), "cannot read the time"),
        (("schedule", TINY, "--opens", "2027-02-01 09:00"), "needs a zone"),
        (("schedule", TINY, "--opens", FUTURE, "--due", PAST), "which is before `opens`"),
        (("schedule", TINY, "--due", FUTURE, "--closes", PAST), "which is before `due`"),
        (("schedule", PLAIN, "--due", PAST, "--opens", PAST), "c.Server.opens in nbgrader_config"),
        (("publish", PLAIN), "c.Server.published in nbgrader_config"),
        (("publish", PLAIN, "--undo"), "c.Server.published in nbgrader_config"),
        (("publish", "01-tin"), f"did you mean {TINY}?"),
    ],
)
def test_what_is_refused_changes_nothing(course, arguments, words):
    course.configure(
        f"c.Server.opens = {{{PLAIN!r}: 'never'}}", f"c.Server.published = [{PLAIN!r}]"
    )
    before = stored(course)
    assert words in course.mlcourse(*arguments, status=1)
    assert stored(course) == before


def test_a_command_overrules_the_configs_default_and_a_named_value_overrules_the_command(course):
    course.configure("c.Server.opens = 'never'")
    assert state(course, "--opens", PAST) == "open"
    course.configure(f"c.Server.opens = {{{TINY!r}: {FUTURE!r}}}")
    assert state(course) == "hidden"


def test_a_time_with_no_zone_is_in_the_courses_own_or_is_refused(course):
    course.configure("c.Server.opens = '2027-02-01 09:00'")
    for command in ("schedule", "site"):
        assert "needs a zone" in course.mlcourse(command, status=1)
    course.configure("c.Exchange.timezone = 'America/New_York'")
    listed = course.mlcourse("schedule", TINY, "--due", "2027-02-08 10:00")
    assert "2027-02-01 14:00" in listed and "2027-02-08 15:00" in listed


def test_publishing_waits_for_all_work_and_can_be_repeated_and_undone(course):
    course.mlcourse("schedule", TINY, "--due", PAST)
    course.submit("ann")
    course.submit("bob", b"{")
    course.mlcourse("grade")
    assert "the work of bob needs review" in course.mlcourse("publish", TINY, status=1)
    assert state(course) == "closed"
    course.mlcourse("excuse", TINY, "bob")
    for options, wanted in [((), "published"), (("--undo",), "closed")]:
        for _ in range(2):
            course.mlcourse("publish", TINY, *options)
            assert state(course) == wanted


def test_the_site_leaves_out_what_is_not_open_unless_it_is_named(course):
    def published():
        return {name for name in (TINY, PLAIN) if list(course.root.glob(f"site/{name}/*"))}

    assert "no assignment is open" in course.mlcourse("site", status=1)
    course.mlcourse("schedule", PLAIN, "--due", FUTURE)
    course.mlcourse("schedule", TINY, "--opens", FUTURE, "--due", FUTURE)
    course.mlcourse("site", TINY)
    assert published() == {TINY}
    assert f"Left out, as not open: {TINY}" in course.mlcourse("site")
    assert published() == {PLAIN} and TINY not in (course.root / "site/index.html").read_text()


def test_an_excluded_student_does_not_hold_up_a_freeze(course):
    for student in ("ann", "gone"):
        course.submit(student)
    course.mlcourse("grade")
    course.configure("c.CourseDirectory.student_id_exclude = 'nobody, gone'")
    course.edit("grader_tests/tiny.py", "points=6", "points=5")
    course.mlcourse("release", TINY)
    course.mlcourse("grade")
    assert "is frozen, with 1 grade" in course.mlcourse("freeze", TINY)
    assert course.scores()["ann"] == 9
