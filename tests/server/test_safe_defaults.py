"""What a live class meets on default settings: drafts, closing, publishing, links and mishaps."""

import json
import re
import signal
from datetime import timedelta

import pytest
from stored.synthetic_term import FOUR, SHORT_ONLY, SIX, mixed

from mlcourse.course.times import utc_now
from support.commands import wait_until
from support.course import PLAIN, PLAIN_RIGHT, RIGHT, TINY, read_csv
from support.marking import Marker
from support.notebooks import save
from support.routes import collect, submit_to_exchange, table, upload
from support.serving import MIXED, User, serving


def exhaustive(value):
    return pytest.param(value, marks=pytest.mark.exhaustive)


def in_days(days):
    return f"{utc_now() + timedelta(days=days)} UTC"


def work(course, answers, name=TINY):
    return json.dumps(course.answered(answers, name)).encode()


def offered(student):
    return set(re.findall(r'href="/assignments/([^/"]*)"', student.page("/")))


def works(user):
    return user.api("GET", "/api/attempts/none").status_code != 401


def test_a_new_assignment_is_a_draft_until_it_is_set(served):
    course, student = served.course, served.student()
    course.mlcourse("new", "09-exam")
    course.mlcourse("release", "09-exam")
    assert offered(student) == {TINY, PLAIN, MIXED}
    assert student.request("GET", "/assignments/09-exam/download").status_code == 404
    student.send(b"{}", "09-exam", status=404)
    course.mlcourse("schedule", "09-exam", "--due", in_days(7))
    assert "09-exam" in offered(student)


def test_a_new_term_offers_nothing_of_the_last(own_course):
    own_course.mlcourse("schedule", TINY, "--due", in_days(7))
    own_course.configure(f"c.Server.opens = {{{PLAIN!r}: '2001-01-01 09:00 UTC'}}")
    own_course.mlcourse("new-term")
    own_course.mlcourse("roster", table(own_course, "id", "s00"))
    own_course.mlcourse("links", "--to", "links.csv")
    with serving(own_course) as served:
        assert offered(student := served.student()) == set()
        student.send(status=404)
        own_course.mlcourse("release", TINY, "--due", in_days(7))
        assert offered(student) == {TINY}


def test_with_no_late_policy_it_closes_at_each_students_own_deadline(own_server):
    course, late, extended = own_server.course, own_server.student(), own_server.student()
    course.mlcourse("schedule", TINY, "--due", in_days(-13))
    course.mlcourse("extend", TINY, extended.id, "--days", 14)
    assert "has closed" in late.send(status=403)["error"]
    extended.send()
    own_server.set("c.LatePolicy.percent_per_day = 5")
    assert late.attempt()["late_penalty"] == 7


@pytest.mark.parametrize("between", ["server", exhaustive("exchange"), "inbox"])
def test_a_collected_file_does_not_displace_newer_work(served, between):
    course, student = served.course, served.student()
    collect(course, {student.id: work(course, FOUR)}, days_ago=5)
    if between == "server":
        student.attempt()
    elif between == "exchange":
        course.nbgrader("release_assignment", TINY)
        submit_to_exchange(course, student.id, work(course, RIGHT))
        course.nbgrader("collect", TINY, "--update")
    else:
        course.submit(student.id, timestamp=in_days(0))
    collect(course, {student.id: work(course, SIX)}, days_ago=3)
    course.mlcourse("grade", TINY, "--student", student.id)
    assert course.scores()[student.id] == 10


@pytest.mark.parametrize("route", ["server", exhaustive("collect")])
def test_an_attempt_counts_though_its_copy_could_not_be_written(own_server, route):
    """A file in the way of the copy's folder fails that one write, as a nearly full disk does."""
    course, student = own_server.course, own_server.student()
    course.submit(student.id, course.answered(FOUR), timestamp=in_days(-1))
    course.mlcourse("grade")
    obstacle = save(course.root / "submitted" / student.id / f".new.{TINY}", b"")
    if route == "server":
        with course.locked():
            student.attempt()
            staff = own_server.staff()
            wait_until(lambda: "is not in submitted/ yet" in staff.page("/staff"), "the notice")
            own_server.stop(signal.SIGKILL)
    else:
        own_server.stop(signal.SIGKILL)
        assert "not in submitted/ yet" in collect(
            course, {student.id: work(course, RIGHT)}, status=1
        )
    assert "has not been graded yet" in course.scores()[student.id]
    assert "needs review" in course.mlcourse("freeze", TINY, status=1)
    obstacle.unlink()
    course.mlcourse("grade")
    assert course.scores()[student.id] == 10
    assert (obstacle.with_name(TINY) / "tiny.ipynb").read_bytes() == work(course, RIGHT)


def test_after_a_corrected_test_attempts_are_judged_again_and_students_are_told(own_server):
    course, student = own_server.course, own_server.student()
    receipt, pages = student.attempt(SHORT_ONLY), ["/", f"/assignments/{TINY}"]
    pages.append(receipt["page"])
    assert receipt["score"] == 10
    assert not any("judged again" in student.page(page) for page in pages)
    course.edit("grader_tests/tiny.py", "rng.normal(size=9)", "rng.normal(size=12)")
    course.mlcourse("release", TINY)
    wait_until(lambda: "10 / 10" not in student.page("/"), "the old score to go")
    assert student.result(receipt)["score"] < 10
    assert all("judged again" in student.page(page) for page in pages)
    own_server.stop()
    own_server.start()
    assert student.result(receipt)["score"] < 10 and "judged again" in student.page("/")


def test_what_is_held_back_waits_for_publishing_and_not_for_the_due_date(own_server):
    course, student, other = own_server.course, own_server.student(), own_server.student()
    settings = "c.Server.closes = 'due'", f"c.Server.feedback = {{{TINY!r}: 'none'}}"
    own_server.set(*settings, "c.LatePolicy.grace_minutes = 0")
    choices, hidden = student.attempt(mixed(why=""), MIXED), student.attempt(SIX)

    def seen():
        return [student.api("GET", one["url"]).json().get("score") for one in (choices, hidden)]

    for name in (TINY, MIXED):
        course.mlcourse("schedule", name, "--due", in_days(0))
        course.mlcourse("extend", name, other.id, "--days", 2)
    course.mlcourse("grade")
    assert "has closed" in student.send(status=403)["error"]
    assert seen() == [5, None] and "A mean divides" not in student.page(hidden["page"])
    for name in (TINY, MIXED):
        assert other.id in course.mlcourse("publish", name)
    assert seen() == [8, 6] and "A mean divides" in student.page(hidden["page"])
    assert other.attempt(mixed(why=""), MIXED)["score"] == 5
    course.mlcourse("publish", MIXED, "--undo")
    assert seen() == [5, 6]


def test_a_leaderboard_holds_figures_back_with_the_feedback(served):
    student, path = served.student(), f"/assignments/{MIXED}/leaderboard"
    settings = "c.Server.leaderboard = True", "c.Server.feedback = 'none'"
    served.set(*settings)
    student.attempt(mixed(700), MIXED)
    assert "(you)" not in student.page(path)
    served.set(*settings, "c.Server.published = True")
    assert "(you)" in student.page(path)


def test_publishing_keeps_the_closing_date_that_slip_days_promised(own_server):
    course, student, spent = own_server.course, own_server.student(), own_server.student()
    course.mlcourse("schedule", TINY, "--due", in_days(-1))
    course.mlcourse("accommodate", student.id, "--slip-days", 3)

    def dates():
        return re.findall(r"Closes .*", student.page(f"/assignments/{TINY}"))

    promised = dates()
    course.mlcourse("publish", TINY)
    assert promised and dates() == promised
    assert student.attempt()["late_penalty"] == 0
    spent.send(status=403)


@pytest.mark.parametrize("line", ["import sys; sys.exit()", "c.server.opens = 'never'"])
def test_a_live_server_keeps_its_last_good_settings_and_tells_the_staff(served, line):
    student = served.student()
    served.set(f"c.Server.opens = {{{TINY!r}: 'never'}}")
    student.send(status=404)
    served.set(line)
    student.send(status=404)
    student.send(PLAIN_RIGHT, PLAIN)
    assert re.search(r"nbgrader_config.py, line \d+", served.staff().page("/staff"))


@pytest.mark.parametrize("more", [["--reissue"], []])
def test_one_person_has_one_role(served, more):
    def link(*options):
        user = User(served)
        user.token = re.search(r"#(\w+)", served.course.mlcourse("links", *options))[1]
        return user

    as_staff = link("--staff", "ada")
    as_staff.page("/staff")
    as_marker = link("--marker", "ada", *more)
    assert not works(as_staff) and as_staff.request("GET", "/staff").status_code == 401
    as_marker.page("/marking")
    assert as_marker.request("GET", "/staff").status_code in (403, 404)


@pytest.mark.parametrize("back_by", ["grade", exhaustive("roster")])
def test_a_removed_students_link_has_ended_for_good(served, back_by):
    course, student = served.course, served.student().sign_in()
    student.attempt()
    course.mlcourse("grade", TINY, "--student", student.id)
    course.nbgrader("db", "student", "remove", student.id, "--force")
    if back_by == "grade":
        course.mlcourse("grade", TINY, "--student", student.id)
    else:
        course.mlcourse("roster", table(course, "id,last_name", f"{student.id},Another"))
    assert course.query(f"SELECT count(*) FROM student WHERE id = '{student.id}'") == [(1,)]
    assert not works(student) and student.request("GET", "/").status_code == 401


def test_one_students_link_joins_the_file_of_the_class(own_course):
    before = read_csv(own_course.root / "links.csv")
    own_course.mlcourse("links", "--student", "s06", "--to", "links.csv")
    after = read_csv(own_course.root / "links.csv")
    assert after[:-1] == [row for row in before if row["student_id"] != "s06"]
    assert after[-1]["student_id"] == "s06" and after[-1] not in before
    roster = (own_course.root / "roster.csv").read_bytes()
    assert "no file of links" in own_course.mlcourse("links", "--to", "roster.csv", status=1)
    assert (own_course.root / "roster.csv").read_bytes() == roster


def test_a_marked_answer_that_comes_back_blank_gets_0_and_stays_in_view(served):
    course, student, marker = served.course, served.student(), Marker(served, "teacher")
    student.attempt(mixed(), MIXED)
    course.mlcourse("grade", MIXED, "--student", student.id)
    marker.mark(student.id, other="1.5", comment="Say why it is least.")
    assert course.scores(MIXED)[student.id] == 9.5
    student.attempt(mixed(why=""), MIXED)
    course.mlcourse("grade", MIXED, "--student", student.id)
    assert "was given the mark" in course.scores(MIXED)[student.id]
    marker.mark(student.id)
    assert course.scores(MIXED)[student.id] == 8
    assert marker.path_to(student.id) in marker.page(marker.question())


def test_a_hand_in_to_a_draft_counts_for_nobody(own_course):
    course, students = own_course, ["s00", "s01", "s02"]
    course.mlcourse("schedule", TINY, "--due", in_days(-1))
    course.mlcourse("schedule", MIXED, "--opens", "none")
    for student in students:
        course.submit(student, timestamp=in_days(-2))
    stray = work(course, mixed(why=""), MIXED)
    with serving(course) as served:
        assert upload(served, "s00", stray, MIXED).status_code == 404

    def finals():
        course.mlcourse("grade")
        course.mlcourse("export", "--final", "--to", "final.csv")
        return [row["percent"] for row in read_csv(course.root / "final.csv")[:3]]

    assert finals() == ["100.0"] * 3
    collect(course, {"s00": stray}, MIXED)
    course.submit("s01", stray, MIXED)
    course.mlcourse("grade")
    refusal = course.mlcourse("export", "--final", "--to", "final.csv", status=1)
    assert f"mlcourse schedule {MIXED} --due" in refusal
    groups = {"set": {"assignments": [TINY], "weight": 100}}
    groups["rest"] = {"assignments": [MIXED], "weight": 0}
    course.configure(f"c.FinalGrade.groups = {groups}")
    assert finals() == ["100.0"] * 3
