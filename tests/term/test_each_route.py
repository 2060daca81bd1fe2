"""Which work counts, whichever way it came. One class hands in, and each test reads its part.

A student's id is their case and their route. Both assignments were due 12 days ago. The server and
the exchange tell the time themselves, so their students have an extension that ends between their
first hand-in and their second.
"""

import json
import zipfile
from datetime import timedelta

import pytest
from stored.synthetic_term import mixed
from term.term_course import Disk

from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.records.attempts import Attempt, Route, staging, store
from support.course import RIGHT, TINY, CourseFolder, read_csv
from support.notebooks import save
from support.routes import ROUTES, collect_from_moodle, submit_to_exchange, table, upload
from support.serving import MIXED, User, serving

SETTINGS = f"""
c.LatePolicy.percent_per_day = 5
c.LatePolicy.zero_after_days = 3
c.LatePolicy.grace_minutes = 0
c.Server.counts = {{"{MIXED}": "best"}}
"""
CASES = {"again": TINY, "blank": TINY, "copied": TINY, "reports": MIXED, "tie": MIXED}
LIVE = ("server", "exchange")
each_route = pytest.mark.parametrize("route", ROUTES)


def hand_in(served, work, days_ago):
    """`work` goes by case. Return the server's replies."""
    course, replies = served.course, {}
    stamp = f"{utc_now() - timedelta(days=days_ago):%F %T} UTC"
    for case, content in work.items():
        name = CASES[case]
        replies[case] = upload(served, f"{case}-server", content, name).json()
        submit_to_exchange(course, f"{case}-exchange", content, name)
        course.submit(f"{case}-inbox", content, name, timestamp=stamp)
    for name in {CASES[case] for case in work}:
        own = {f"{case}-collect": work[case] for case in work if CASES[case] == name}
        collect_from_moodle(course, own, name, days_ago)
        course.nbgrader("collect", name, "--update")
    return replies


def extend(course, cases, until):
    rows = [f"{case}-{route},{CASES[case]},{until} UTC" for case in cases for route in LIVE]
    course.mlcourse("extend", "--from", table(course, "student_id,assignment,until", *rows))


def play(course, worked_solutions):
    def work(answers, name=TINY):
        return json.dumps(course.answered(answers, name)).encode()

    course.configure(SETTINGS)
    rows = [f"{case}-{route},{case}-{route}@example.org" for case in CASES for route in ROUTES]
    course.mlcourse("roster", table(course, "id,email", *rows))
    course.mlcourse("links", "--to", "links.csv")
    for name in (TINY, MIXED):
        course.mlcourse("schedule", name, "--due", f"{utc_now() - timedelta(days=12)} UTC")
        course.nbgrader("release_assignment", name)
    for route in ROUTES:
        course.mlcourse("accommodate", f"tie-{route}", "--slip-days", 20)
    extend(course, CASES, utc_now() + timedelta(days=1))
    right, full = work(RIGHT), work(mixed(why=""), MIXED)
    with serving(course) as served:
        hand_in(served, {"again": right, "blank": right, "reports": full, "tie": full}, 13)
        extend(course, ["again", "tie"], utc_now())
        blank, reports = course.released().read_bytes(), work(mixed(0.75), MIXED)
        replies = hand_in(
            served, {"blank": blank, "copied": worked_solutions, "reports": reports}, 12.5
        )
        replies |= hand_in(served, {"again": right, "tie": full}, 0)
        for case in ("again", "reports", "tie"):
            User(served, f"{case}-server").result(replies[case])
        served.stop()
    course.mlcourse("grade")
    course.mlcourse("export", "--to", "grades.csv")
    course.mlcourse("export", "--final", "--to", "final.csv")
    course.mlcourse("marks", MIXED, "--names", "--to", "marks.csv")
    save(course.root / "replies.json", replies)


@pytest.fixture(scope="module")
def played(made_once, with_class, illustrated):
    worked = (illustrated.root / "worked-solutions" / TINY / "tiny-solutions.ipynb").read_bytes()
    folder = made_once("each-route", lambda to: play(with_class.copy_to(to / "course"), worked))
    return CourseFolder(folder / "course")


def row_of(course, case, route, file="grades.csv"):
    rows = [row for row in read_csv(course.root / file) if row["student_id"] == f"{case}-{route}"]
    (row,) = [row for row in rows if row.get("assignment", CASES[case]) == CASES[case]]
    return row


def attempts(course, case, route):
    return list(course.root.glob(f"attempts/{case}-{route}/*/[!.]*"))


def reply(course, case):
    return json.loads((course.root / "replies.json").read_text())[case]


@each_route
def test_the_same_file_sent_again_late_costs_nothing(played, route):
    row = row_of(played, "again", route)
    assert (row["status"], row["score"], row["late_submission_penalty"]) == (
        "graded",
        "10.0",
        "0.0",
    )
    assert len(attempts(played, "again", route)) >= 2


@each_route
def test_the_untouched_download_displaces_nothing(played, route):
    assert row_of(played, "blank", route)["score"] == "10.0"
    if route == "server":
        assert "has no answers" in reply(played, "blank")["error"]
        assert len(attempts(played, "blank", route)) == 1


@each_route
def test_the_best_attempt_is_the_one_with_its_written_answers(played, route):
    assert row_of(played, "reports", route)["status"] == "needs_review"
    assert "least squared error" in row_of(played, "reports", route, "marks.csv")["answer"]


@each_route
def test_an_equal_late_attempt_spends_no_slip_day(played, route):
    assert row_of(played, "tie", route)["score"] == "8.0"
    assert row_of(played, "tie", route, "final.csv")["slip_days_used"] == "0"
    assert len(attempts(played, "tie", route)) >= 2


@each_route
def test_the_worked_solutions_earn_nothing(played, route):
    row = row_of(played, "copied", route)
    if route == "server":
        assert "is the worked solutions" in reply(played, "copied")["error"]
        assert (row["status"], attempts(played, "copied", route)) == ("missing", [])
    else:
        assert (row["status"], row["score"]) == ("needs_review", "")
        assert "is the worked solutions" in played.scores()[f"copied-{route}"]


def test_an_upload_that_cannot_be_flushed_leaves_no_attempt(released_course, tmp_path):
    course, now = Course.open(released_course.copy_to(tmp_path / "course").root), utc_now()
    disk, receipt = Disk(course.root), Attempt(TINY, "ann", Route.SERVER, now, now)
    for after in range(9):
        with (
            pytest.raises(OSError, match="No space"),
            staging(course, TINY, "ann") as staged,
            disk.watched(),
            disk.failing(after, stays_full=False),
        ):
            store(course, receipt, staged)
        assert not list(course.root.glob("attempts/ann/*/*")), disk.failure


def test_a_collected_file_keeps_the_time_of_the_work_before_it(with_class, tmp_path):
    """Although newer work has come since. With no time, it would pass for punctual."""
    course = with_class.copy_to(tmp_path / "course")
    for day in (11, 13):
        work = course.answered({"mean_square": f"mean_square = {day}"})
        course.submit("s00", work, timestamp=f"2001-01-{day} 9:00 UTC")
        course.mlcourse("schedule", TINY, "--due", "2001-01-10 9:00 UTC")
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as download:
        entry = zipfile.ZipInfo("s00/tiny.ipynb", (2001, 1, 12, 9, 0, 0))
        download.writestr(entry, json.dumps(course.answered()))
    course.mlcourse("collect", TINY, tmp_path / "work.zip")
    ((time,),) = course.query("SELECT handed_in FROM mlcourse_attempt WHERE route = 'collect'")
    assert str(time).startswith("2001-01-11 09:00")


@pytest.mark.exhaustive
def test_a_lost_gradebook_gets_its_attempts_back_from_their_folders(played, tmp_path):
    course = played.copy_to(tmp_path / "course")
    stored = 'SELECT id, student, route, number, handed_in, "order", is_blank, replaces, digest'
    before = set(course.query(f"{stored} FROM mlcourse_attempt"))
    scores, folders = course.scores(), set(course.root.glob("attempts/*/*/*"))
    course.mlcourse("extend", "--to", "extensions.csv")
    due = row_of(course, "again", "server")["duedate"]
    (course.root / "gradebook.db").unlink()

    course.mlcourse("roster", table(course, "id", *scores))
    course.mlcourse("release", TINY, MIXED, "--due", f"{due} UTC")
    course.mlcourse("extend", "--from", "extensions.csv")
    course.mlcourse("grade", TINY)
    assert set(course.query(f"{stored} FROM mlcourse_attempt")) == before
    assert set(course.root.glob("attempts/*/*/*")) == folders
    assert course.scores() == scores
