"""A student who leaves or changes id, beside a server that is running."""

import pytest

from support.commands import wait_until
from support.course import PLAIN, PLAIN_RIGHT, TINY, read_csv
from support.launching import Teacher, add_link, enrolled, launch

WRITTEN = PLAIN_RIGHT | {"essay": "It is even."}


@pytest.mark.both_databases
def test_a_dropped_student_loses_access_holds_nothing_up_and_can_come_back(served, lms):
    course, link = served.course, add_link(served, lms, TINY)
    (gone, member), (stays, other) = enrolled(served, lms), enrolled(served, lms)
    receipt = gone.sign_in().attempt()
    stays.attempt()
    course.submit(gone.id, course.answered(WRITTEN, PLAIN), PLAIN)
    course.mlcourse("grade")
    assert gone.id in course.mlcourse("publish", PLAIN, status=1)

    assert "Dropped" in course.mlcourse("student", gone.id, "--drop")
    assert "already" in course.mlcourse("student", gone.id, "--drop")
    assert gone.request("GET", "/").status_code == 401
    assert gone.api("GET", receipt["url"]).status_code == 401
    assert launch(served, lms, member)[1].status_code == 403
    assert "dropped" in course.mlcourse("links", "--student", gone.id, status=1)
    assert f"is {gone.id}, who was dropped" in course.mlcourse("roster", "roster.csv")
    for name in PLAIN, TINY:
        course.mlcourse("publish", name)
    staff = Teacher(served, lms)
    staff.fetch()
    staff.reads("was dropped here")
    wait_until(lambda: lms.grade(link, other) == 10, "the other student's score")
    assert not lms.score(link, member)

    def exported(*options):
        course.mlcourse("export", "--to", "grades.csv", *options)
        return (course.root / "grades.csv").read_text()

    for options in ["--final"], ["--format", "moodle", "--missing-as-zero"]:
        assert stays.id in (text := exported(*options)) and gone.id not in text
    exported()
    kept = [row for row in read_csv(course.root / "grades.csv") if row["student_id"] == gone.id]
    assert {row["assignment"]: row["raw_score"] for row in kept} == {TINY: "10.0", PLAIN: "5.0"}

    course.mlcourse("student", gone.id, "--drop", "--undo")
    assert gone.api("GET", receipt["url"]).status_code == 200
    wait_until(lambda: lms.grade(link, member) == 10, "their score")
    for name in PLAIN, TINY:
        course.mlcourse("publish", name, "--undo")
