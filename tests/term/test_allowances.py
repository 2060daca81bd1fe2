"""Slip days, accommodations and excusals.

s03 is 30 hours late with TINY. s04 is 20 hours late with it, and 50 with MIXED. s05 is 100 hours
late with MIXED.
"""

from datetime import UTC, datetime, timedelta

from support.course import TINY, read_csv
from support.serving import MIXED, User, serving


def penalties(course):
    """Those that there are, which nbgrader's own table must have too."""
    course.mlcourse("export", "--to", "grades.csv")
    rows = read_csv(course.root / "grades.csv")
    found = {(r["student_id"], r["assignment"]): float(r["late_submission_penalty"]) for r in rows}
    found = {work: penalty for work, penalty in found.items() if penalty}
    course.mlcourse("freeze")
    stored = course.query("SELECT late_submission_penalty FROM submitted_notebook")
    assert sorted(penalty for (penalty,) in stored if penalty) == sorted(found.values())
    return found


def test_slip_days_go_to_late_work_in_the_order_of_its_due_dates(course):
    assert penalties(course) == {
        ("s03", TINY): 2,
        ("s04", TINY): 0.4,
        ("s04", MIXED): 2.1,
        ("s05", MIXED): 6,
    }
    course.configure("c.LatePolicy.slip_days = 3")
    assert penalties(course) == {("s04", MIXED): 0.7, ("s05", MIXED): 2.4}
    course.mlcourse("feedback", MIXED)
    assert "late, which used 2 of your slip days" in course.feedback("s04", MIXED)
    assert "Slip days left: 1 of 3" in course.mlcourse("student", "s03")
    course.mlcourse("excuse", TINY, "s04")
    assert ("s04", MIXED) not in penalties(course)
    course.configure("c.LatePolicy.slip_days_at_once = 1")
    assert penalties(course)["s03", TINY] == 1


def test_slip_days_are_not_wasted_on_work_that_they_cannot_save(course):
    course.configure("c.LatePolicy.slip_days = 1", "c.LatePolicy.zero_after_days = 2")
    assert penalties(course)["s05", MIXED] == 12
    assert "Slip days left: 1 of 1" in course.mlcourse("student", "s05")


def test_an_accommodation_holds_everywhere_unless_an_extension_is_longer(course):
    course.mlcourse("accommodate", "s04", "--days", 1, "--why", "Letter on file")
    assert {work: n for work, n in penalties(course).items() if "s04" in work} == {
        ("s04", MIXED): 1.4
    }
    assert "accommodation gives them until" in course.mlcourse("extend", TINY, "s04", "--days", 0.5)
    course.mlcourse("extend", MIXED, "s04", "--days", 2)
    assert penalties(course)["s04", MIXED] == 0.7
    course.mlcourse("accommodate", "s04", "--slip-days", 1)
    assert ("s04", MIXED) not in penalties(course)
    assert course.mlcourse("accommodate").split()[4:] == ["s04", "1", "1", "Letter", "on", "file"]
    course.mlcourse("accommodate", "s04", "--days", 0, "--slip-days", 0)
    assert "There are none" in course.mlcourse("accommodate")
    assert "no student has the id" in course.mlcourse("accommodate", "x", "--days", 1, status=1)


def test_an_excusal_reaches_each_export_and_can_be_undone(course):
    assert "no student has the id 'x'" in course.mlcourse("excuse", TINY, "s01", "x", status=1)
    assert "There are none" in course.mlcourse("excuse")
    course.mlcourse("excuse", TINY, "s01", "s20", "--why", "Ill")
    assert course.export()["s20"]["status"] == "missing"
    for layout, excused in ("canvas", "EX"), ("moodle", ""):
        course.mlcourse("export", TINY, "--to", "lms.csv", "--format", layout, "--missing-as-zero")
        cells = [row[TINY] for row in read_csv(course.root / "lms.csv")][-40:]
        assert [cells[number] for number in (0, 1, 20, 21)] == ["4", excused, excused, "0"]
    course.mlcourse("excuse", TINY, "s01", "--undo")
    assert course.mlcourse("excuse").split()[3:] == [TINY, "s20", "Ill"]


def test_the_server_stays_open_for_those_with_longer(course):
    due = f"{datetime.now(UTC) - timedelta(hours=5):%Y-%m-%d %H:%M} UTC"
    course.mlcourse("release", TINY, "--due", due)
    course.configure("c.Server.closes = 'due'")
    course.mlcourse("accommodate", "s20", "--days", 1)
    course.mlcourse("accommodate", "s21", "--slip-days", 2)
    with serving(course) as served:
        User(served, "s22").send(status=403)
        assert User(served, "s20").attempt()["seconds_late"] == 0
        result = (slipping := User(served, "s21")).attempt()
        assert (result["score"], result["seconds_late"] > 0) == (10, True)
        assert "Slip days left: 1 of 2" in slipping.page("/")
