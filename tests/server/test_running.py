"""What happens beside the server and to it: kills, releases, other commands and endless loops."""

import signal
from contextlib import suppress
from operator import itemgetter
from unittest.mock import patch

import filelock
import pytest

from support.commands import wait_until
from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED, TINY
from support.notebooks import save
from support.serving import User, serving

WRONG = RIGHT | {"mean_square": SUMMED}
LOOPS = RIGHT | {"mean_square": "def mean_square(x):\n    while True:\n        pass"}
SLEEPS = RIGHT | {"mean_square": "def mean_square(x):\n    import time\n    time.sleep(999)"}
PATIENT = "c.Grader.wall_seconds = c.Grader.exercise_seconds = 240"


def work_of(served, student):
    return served.course.root / "submitted" / student.id / TINY / "tiny.ipynb"


def holds(served, student, content):
    with suppress(FileNotFoundError):
        return content in work_of(served, student).read_bytes()


def test_a_receipt_outlasts_a_kill_and_its_time_decides_lateness(own_server):
    served, course = own_server, own_server.course
    settings = "c.Server.counts = 'best'", "c.LatePolicy.percent_per_day = 50"
    served.set(*settings, "c.LatePolicy.grace_minutes = 0", PATIENT)
    student = served.student().sign_in()
    # The first keeps the second waiting, so neither has been judged at the kill.
    receipts = [student.send(SLEEPS), student.send()]
    assert student.api("GET", receipts[1]["url"]).json()["status"] == "queued"
    assert served.stop(signal.SIGKILL) == -signal.SIGKILL
    served.set(*settings, "c.LatePolicy.grace_minutes = 0")
    course.mlcourse("release", TINY, "--due", receipts[1]["received"])
    assert "not yet known which attempt counts" in course.scores()[student.id]
    served.start()
    assert [student.result(receipt)["score"] for receipt in receipts] == [6, 10]
    late = student.attempt()
    assert (late["score"], late["late_penalty"], late["number"]) == (5, 5, 3)
    assert "Attempt 2 is the one that counts" in student.page(late["page"])
    course.mlcourse("grade", TINY)
    assert course.scores()[student.id] == 10
    assert course.export()[student.id]["timestamp"] == receipts[1]["received"][:-1].replace(
        "T", " "
    )

    course.mlcourse("extend", TINY, student.id, "--days", 1)
    assert "with your extension" in student.page("/")
    later = "10.0", late["received"][:-1].replace("T", " ")
    marks = itemgetter("score", "timestamp")
    wait_until(lambda: marks(course.export()[student.id]) == later, "the later one to be graded")
    served.set("c.Server.published = True", "c.LatePolicy.grace_minutes = 0")
    assert "has closed" in served.student().send(status=403)["error"]
    student.send()
    assert served.stop() == 0


def test_endless_work_holds_up_nobody_else(own_server):
    own_server.set(PATIENT)
    first, second, other = (own_server.student() for _ in range(3))
    endless = [(first, first.send(LOOPS)), (first, first.send(LOOPS))]
    assert other.attempt()["score"] == 10
    endless.append((second, second.send(SLEEPS)))
    assert other.attempt()["score"] == 10
    statuses = [who.api("GET", receipt["url"]).json()["status"] for who, receipt in endless]
    assert statuses == ["grading", "queued", "grading"]


def test_a_new_release_is_picked_up_and_broken_files_lose_nothing(own_server):
    served, course = own_server, own_server.course
    served.set("c.Server.counts = 'best'")
    student, staff = served.student(), served.staff()
    first = student.attempt(WRONG)
    student.attempt({"mean_square": RIGHT["mean_square"]})
    assert "It is the one that counts" in student.page(first["page"])
    course.edit("grader_tests/tiny.py", "points=6", "points=(")
    waiting = student.send({"mean_square": SUMMED})
    wait_until(lambda: f"Attempts at {TINY} wait" in staff.page("/staff"), "the staff to be told")
    course.edit("grader_tests/tiny.py", "points=(", "points=1")
    course.mlcourse("release", TINY)
    assert student.result(waiting)["max_score"] == 5
    download = student.request("GET", f"/assignments/{TINY}/download")
    assert download.content == course.released().read_bytes()
    wait_until(lambda: "Attempt 2 is the one" in student.page(first["page"]), "a new best")

    served.set(f"c.Server.opens = {{{TINY!r}: 'never'}}")
    student.send(status=404)
    served.set("c.Server.open = None")
    student.send(status=404)
    assert "did you mean opens?" in staff.page("/staff")


@pytest.mark.both_databases
def test_it_works_while_the_course_and_the_gradebook_are_locked(served):
    student, root = served.student(), served.course.root
    with filelock.FileLock(root / ".mlcourse" / "lock"):
        assert student.attempt()["score"] == 10
        with served.course.locked_gradebook():
            receipt = student.send(WRONG)
            assert student.result(receipt)["score"] == 6
    wait_until(lambda: holds(served, student, b'(x**2).sum()"'), "the attempt to be filed")


def test_work_from_elsewhere_is_kept_and_an_instructors_repair_stays(served):
    student, course = served.student(), served.course
    course.submit(student.id, b"sent by email")
    student.attempt()
    wait_until(lambda: holds(served, student, b"cells"), "the attempt to be filed")
    (kept,) = (course.root / "attempts" / student.id / TINY).glob("inbox-*/tiny.ipynb")
    assert kept.read_bytes() == b"sent by email"
    save(work_of(served, student), b"mended")
    served.set("c.Server.attempts = 9")
    assert "may have mended or replaced it" in student.page(f"/assignments/{TINY}")
    student.attempt(PLAIN_RIGHT, PLAIN)
    assert work_of(served, student).read_bytes() == b"mended"
    student.send()
    wait_until(lambda: holds(served, student, b"cells"), "the attempt to be filed")
    assert [p.read_bytes() for p in kept.parents[1].glob("mended-*/tiny.ipynb")] == [b"mended"]


def test_a_fresh_clone_is_served_and_a_taken_port_or_course_is_named(own_course, served, database):
    port = served.url.rpartition(":")[2]
    assert "Address already in use" in own_course.mlcourse("serve", "--port", port, status=1)
    assert "being served already" in served.course.mlcourse("serve", "--port", 0, status=1)
    if database:
        own_course.use_postgresql(database.new_database())
    else:
        (own_course.root / "gradebook.db").unlink()
    for name in (".mlcourse/seed", "staff.csv"):
        (own_course.root / name).unlink()
    own_course.configure("c.Server.opens = '2001-01-01 09:00 UTC'")
    own_course.mlcourse("roster", "roster.csv")
    own_course.mlcourse("links", "--to", "links.csv")
    with serving(own_course) as fresh:
        assert User(fresh, "s00").attempt()["score"] == 10


def test_it_refuses_to_start_without_confinement(own_course):
    with patch("landlock.landlock_abi_version", side_effect=OSError("not supported")):
        assert "only in confinement" in own_course.mlcourse("serve", "--port", 0, status=1)
    own_course.configure("c.Grader.sandbox = False")
    assert "only in confinement" in own_course.mlcourse("serve", "--port", 0, status=1)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("opens = 'tomorrow'", "c.Server.opens: cannot read the time 'tomorrow'"),
        ("opens = '2027-02-01 09:00'", "needs a zone"),
        ("closes = {'01-tin': 'due'}", "did you mean 01-tiny?"),
        ("attempts = 0", "0 is not a whole number above 0"),
        ("attempts = True", "True is not a whole number"),
        ("feedback = 'hints'", "'hints' is none of 'full'"),
        ("published = '01-tiny'", "give True, False or a list"),
        ("url = 'ml.example.org'", "is no address such as"),
        ("url = 'https://example.org/ml'", "a host name of its own"),
        ("lti = [{'issuer': 'x'}]", "needs the key 'client_id'"),
        ("lti = [{'isuer': 'x'}]", "did you mean issuer?"),
    ],
)
def test_a_wrong_setting_is_named(own_course, setting, words):
    own_course.configure(f"c.Server.{setting}")
    assert words in own_course.mlcourse("serve", "--port", 0, status=1)
