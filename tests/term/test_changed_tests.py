"""A dry run shows what a changed test would do, and a frozen assignment is safe from it."""

from support.course import PLAIN, RIGHT, SUMMED, TINY
from support.notebooks import find
from support.serving import MIXED


def change_the_reference(course):
    """So that the mean of the squares is wrong, and 1 more than it is right."""
    course.edit(
        "solutions/tiny.py", "mean(secret_reference_name)", "mean(secret_reference_name) + 1"
    )


def files(course):
    paths = [p for p in course.root.rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    return {path: path.read_bytes() for path in paths}


def test_a_dry_run_changes_nothing_and_foretells_what_grading_does(course):
    course.configure("c.LatePolicy.percent_per_day = 0")
    plus_one = "def mean_square(x):\n    return (x**2).mean() + 1"
    course.submit("s08", course.answered({"mean_square": plus_one}))
    course.mlcourse("grade", TINY)
    course.mark_by_hand("s01", "test_mean_square", manual_score=3)
    assert "0 would rise, 0 would fall, 9 would stay." in course.mlcourse(
        "grade", TINY, "--dry-run"
    )
    course.submit("s09", course.answered(RIGHT | {"mean_square": SUMMED}))
    change_the_reference(course)
    before = files(course)
    output = course.mlcourse("grade", TINY, "--dry-run")
    assert files(course) == before
    assert "1 would rise, 7 would fall, 1 would stay, 1 not yet graded." in output
    lines = {line[:3]: " ".join(line.split()[1:]) for line in output.splitlines()}
    assert lines["s08"] == "mean_square 0 -> 4 0 4 +4"
    assert lines["s01"] == "mean_square 4 -> 0 (the mark by hand stands) 9 9 +0"
    course.mlcourse("release", TINY)
    course.mlcourse("grade", TINY)
    scores = course.scores()
    assert all(scores[one] == float(lines[one].split()[-2]) for one in (f"s0{n}" for n in range(9)))
    assert scores["s09"] == float(lines["s09"].split()[-1])
    record = " ".join(course.mlcourse("student", "s03").split())
    assert (
        "test_mean_square 4 0" in record and "the tests, the seed or the grader changed" in record
    )


def test_a_dry_run_sees_an_ordinary_test_that_is_not_yet_released(course):
    def stricter(book):
        find(book, "test_double")["source"] += "\nassert 'factor' in double.__code__.co_names"

    course.edit_source(PLAIN, stricter)
    output = course.mlcourse("grade", PLAIN, "--dry-run")
    assert "double 2 -> 0" in output and f"mlcourse release {PLAIN}" in output


def test_frozen_grades_stand_until_they_are_thawed(course):
    course.configure("c.LatePolicy.slip_days = 2")
    course.submit("s20", b"%PDF")
    assert "s20 needs review" in course.mlcourse("freeze", MIXED, TINY, status=1)
    assert "Frozen: nothing" in course.mlcourse("freeze")
    course.submit("s20")
    course.mlcourse("grade", TINY)
    assert "with 9 grades" in course.mlcourse("freeze", TINY)
    assert "frozen already" in course.mlcourse("freeze", TINY)
    before = course.export()

    change_the_reference(course)
    course.configure("c.LatePolicy.slip_days = 1", "c.LatePolicy.percent_per_day = 50")
    course.mlcourse("accommodate", "s04", "--days", 1)
    course.submit("s02"), course.submit("s21")
    course.mark_by_hand("s01", "test_mean_square", manual_score=0)
    output = course.mlcourse("grade", TINY, "--force")
    assert "s02, s21: the assignment is frozen, so work that came since is not graded" in output
    assert "s01: the assignment is frozen, so a mark that was changed since" in output
    assert "frozen" in course.nbgrader("autograde", TINY)
    (course.root / "marks.csv").write_text("id,question,mark\ns03,mean_square,1\n")
    for refused in (
        *(["release", TINY], ["extend", TINY, "s03", "--days", 1], ["collect", TINY, "upload"]),
        ["marks", TINY, "--from", "marks.csv"],
    ):
        assert f"mlcourse freeze {TINY} --undo" in course.mlcourse(*refused, status=1)
    assert "frozen" in course.nbgrader("generate_assignment", TINY, "--force", status=1)
    assert course.export() == before
    # s04's one slip day stays with the frozen work, which would now need none.
    assert course.scores(MIXED)["s04"] == 0

    course.mlcourse("freeze", TINY, "--undo")
    assert "have changed" in course.scores()["s03"] and course.scores(MIXED)["s04"] == 3.5


def test_a_students_record(course):
    course.mlcourse("extend", MIXED, "s04", "--days", 1)
    course.mlcourse("excuse", PLAIN, "s04", "--why", "Away \x1b[2J")
    course.comment("s04", "why", "Well\nput.", MIXED)
    record = course.mlcourse("student", "S04@example.org")
    words = " ".join(record.split())
    for fact in (
        "id: s04, last name: <b>Synthetic</b>, email: s04@example.org, section: A",
        f"{MIXED} graded 2026-01-18 12:00 2026-01-19 14:00 1 d 2 h 1.4 5.6 12",
        *(f"{PLAIN}: excused. Away ?[2J", f"{MIXED}: an extension of 1 d"),
        *("running_total not attempted 0 / 6", "why right 4 / 4 Well put."),
        *("imported from marks.csv", f"so far: {100 * 9.2 / 22:.2f}%"),
    ):
        assert fact in words
    assert "trend" not in record and "trend" in course.mlcourse("student", "s04", MIXED)
    assert "no student has the id 's99'" in course.mlcourse("student", "s99", status=1)
