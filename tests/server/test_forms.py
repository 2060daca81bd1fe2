"""Any form: a repeat does no harm, typed text is not lost, and a student knows what it will do."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from mlcourse.course.times import utc_now
from mlcourse.web.refilling import refilled
from support.course import MEAN_SQUARE, REPOSITORY, TINY
from support.marking import Marker, fields_of, manual_marks
from support.serving import MIXED, STUDENTS, serving

OPEN = "c.Server.closes = 'never'"
TYPED = "Line one,\r\n<b>and</b> “two” </textarea>"
_unused = iter(STUDENTS[30:])


@pytest.fixture(scope="module")
def _server(graded_class, database, tmp_path_factory):
    course = graded_class.copy_to(tmp_path_factory.mktemp("forms") / "course", database)
    with serving(course) as served:
        yield served


@pytest.fixture
def served(_server):
    _server.set(OPEN)
    return _server


@pytest.fixture
def student(served):
    return Marker(served, next(_unused))


def hand_in(student, form, content=None, name="mine.ipynb"):
    content = content or json.dumps(student.served.course.answered())
    return student.request(
        "POST", form["action"], data=fields_of(form), files={"files": (name, content)}
    )


def soup(reply):
    return BeautifulSoup(reply.text, "html.parser")


def attempts_of(student):
    return len(list(student.served.course.root.glob(f"attempts/{student.id}/{TINY}/server-*")))


def test_every_template_takes_its_guard_from_the_one_macro():
    folder = REPOSITORY / "src/mlcourse/reports/templates"
    assert [p.name for p in folder.rglob("*.html") if "csrf_token" in p.read_text()] == [
        "forms.html"
    ]


def test_publishing_and_withdrawing_in_turn_all_count_though_each_is_sent_twice(served):
    served.set()
    teacher, log = Marker(served, "teacher"), "SELECT words FROM mlcourse_change_log ORDER BY id"
    before = len(served.course.query(log))
    for step in ("publish", "withdraw", "publish", "withdraw"):
        form = teacher.read(f"/staff/assignments/{TINY}").find("form", id=step)
        teacher.submit(form), teacher.submit(form)
    changes = served.course.query(log)[before:]
    assert len(changes) == 4 and changes[0] == changes[2] != changes[1]


def test_a_double_click_hands_in_once_and_a_new_form_or_file_hands_in_again(served, student):
    served.set(OPEN, "c.Server.attempts = 3")
    form = student.read(f"/assignments/{TINY}").find(id="hand-in")
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: hand_in(student, form), range(3)))
    assert len({one.headers["Location"] for one in replies}) == attempts_of(student) == 1
    hand_in(student, form, json.dumps(served.course.answered(), indent=1))
    last = student.read(f"/assignments/{TINY}").find(id="hand-in")
    assert [hand_in(student, last).status_code for _ in range(2)] == [303, 303]
    assert attempts_of(student) == 3


def test_a_repeat_gets_the_first_reply_and_later_is_told_that_it_is_one(served):
    teacher, course = Marker(served, "teacher"), served.course
    course.mlcourse("schedule", TINY, "--opens", "2002-01-01 09:00 UTC")
    form = teacher.read("/staff/changes").select_one("main form")
    changes = len(course.query("SELECT id FROM mlcourse_change_log"))
    teacher.submit(form), teacher.submit(form)
    (notice,) = teacher.read("/staff/changes").select("#done")
    assert notice.text.startswith("Done: Undo")
    records = list(course.root.glob(".mlcourse/server/replies/*"))
    for record in records:
        record.write_text(re.sub(r'^\["\d+', '["2020', record.read_text()))
    teacher.submit(form)
    assert "It was not done again" in teacher.read("/staff/changes").find(id="done").text
    # As a server leaves them that is killed before it replies.
    for record in records:
        record.write_text("")
    assert "Look whether it was done" in teacher.submit(form, 409).text
    assert len(course.query("SELECT id FROM mlcourse_change_log")) == changes + 1


@pytest.mark.exhaustive
def test_a_repeat_after_a_restart_does_no_harm(own_server):
    student = Marker(own_server, "s00")
    form = student.read(f"/assignments/{TINY}").find(id="hand-in")
    first = hand_in(student, form).headers["Location"]
    own_server.stop(), own_server.start()
    assert (hand_in(student, form).headers["Location"], attempts_of(student)) == (first, 1)


def test_signing_in_or_out_twice_is_no_error(served, student):
    form = soup(student.request("GET", "/sign-in")).find(id="sign-in")
    student.submit(form, token=student.token), student.submit(form, token=student.token)
    student.submit(form, 400, token=served.tokens["ann"])
    form = student.read("/").select_one("nav form")
    student.submit(form), student.submit(form)
    assert student.request("GET", "/").status_code == 401


@pytest.mark.parametrize("in_between", ["nobody", "ann", "bo"])
def test_what_was_typed_comes_back_after_signing_in_and_only_for_that_person(served, in_between):
    ann, who = Marker(served, "ann"), {"nobody": "s01", "ann": "s02", "bo": "s03"}[in_between]
    path = ann.path_to(who)
    form = ann.read(path).find(id="mark")
    ann.post("/sign-out")
    if in_between != "nobody":
        ann.token = served.tokens[in_between]
        ann.sign_in()
    reply = ann.request("POST", path, data=fields_of(form) | {"item": [1, 3], "comment": TYPED})
    assert manual_marks(served.course)[who] == (None, None) and "Line one" not in reply.text
    if in_between != "ann":
        assert "comes back when" in reply.text
        bo, ann = Marker(served, "bo"), Marker(served, "ann")
        assert "was not saved" not in bo.page("/marking")
        # In another tab or browser, every page leads to it.
        address = ann.read("/marking").find("a", string="Open it, with what you typed")["href"]
        assert "Line one" not in bo.page(address)
        reply = ann.post("/sign-in", token=ann.token)
    page = ann.read(reply.headers["Location"])
    assert "was not saved" in page.find(id="draft").text and not page.select("#draft textarea")
    assert "was not saved" not in ann.page("/marking")
    ann.submit(page.find(id="mark"))
    assert manual_marks(served.course)[who] == (3, TYPED.replace("\r", ""))
    assert "was not saved" not in ann.page(reply.headers["Location"])


def test_a_form_that_comes_back_does_not_overwrite_a_mark_given_since(served):
    ann, bo = Marker(served, "ann"), Marker(served, "bo")
    form = ann.read(ann.path_to("s04")).find(id="mark")
    ann.sign_in()
    address = ann.request("POST", form["action"], data=fields_of(form) | {"other": "1"})
    bo.mark("s04", other="2")
    assert (
        "bo gave it 2"
        in ann.submit(ann.read(address.headers["Location"]).find(id="mark"), 409).text
    )


def test_each_kind_of_box_is_filled_and_text_with_no_box_is_still_shown():
    form = """<details><form action="/a%20b"><input type="hidden" name="form" value="{}">
        <input name="n" value="old"><input name="n"><input type="checkbox" name="t" checked>
        <select name="s"><option selected>x<option value="y">Y</select></form></details>"""
    html = f"<main>{form.format('one')}{form.format('two')}</main>"

    def filled(name):
        fields = [("form", name), ("n", "1"), ("n", "2"), ("s", "y"), ("why", "Mine.")]
        text = refilled(html, "/a b", fields, lambda _, left: f"<p>{dict(left)}</p>")
        return BeautifulSoup(text, "html.parser")

    first, second = (page := filled("two")).select("form")
    assert fields_of(first) == {"form": ["one"], "n": ["old", ""], "t": ["on"]}
    assert fields_of(second) == {"form": ["two"], "n": ["1", "2"]}
    assert second.select_one("[selected]")["value"] == "y" and second.parent.has_attr("open")
    assert page.p.text == "{'why': 'Mine.'}" and "'s': 'y'" in filled("gone").p.text


def test_a_refused_hand_in_names_the_file_that_was_sent_and_offers_the_form(served, student):
    form = student.read(f"/assignments/{TINY}").find(id="hand-in")
    page = soup(hand_in(student, form, b"%PDF-1.7", "My report.pdf"))
    assert page.title.text == "Not handed in" and "tiny.ipynb" not in page.text
    assert "My report.pdf cannot be read" in page.find(role="alert").text
    assert "the file cannot be read" in student.send(b"%PDF-1.7", status=400)["error"]
    assert hand_in(student, page.find(id="hand-in")).status_code == 303
    served.set()
    page = soup(hand_in(student, form))
    assert "has closed" in page.text and not page.find(id="hand-in")


@pytest.mark.parametrize("path", ["/nothing", "/staff", f"/assignments/{MIXED}/attempts"])
def test_a_refusal_is_in_plain_words(served, path):
    page = soup(Marker(served, "s01").sign_in().request("GET", path))
    assert page.title.text == page.h1.text and page.h1.text.startswith("That ")
    assert "URL" not in page.text and page.main.a["href"] == "/"


def test_the_form_says_what_lateness_costs_before_and_after_the_deadline(served, student):
    served.set("c.LatePolicy.percent_per_day = 10", "c.LatePolicy.slip_days = 1")

    def note(hours):
        due = f"{utc_now() + timedelta(hours=hours):%Y-%m-%d %H:%M} UTC"
        served.course.mlcourse("extend", TINY, student.id, "--until", due)
        found = student.read(f"/assignments/{TINY}").find(id="late-cost")
        assert student.read(found["data-source"]).text.split() == found.text.split()
        return found.text

    assert "it will be late. It will then use 1 slip day and lose no points." in note(1)
    assert re.search("It will use 1 slip day and lose 10% of its score.*lose 20%", note(-30), re.S)


def test_a_student_chooses_an_attempt_until_closing_and_learns_no_score(served, student):
    served.set(OPEN, "c.Server.feedback = 'none'", "c.Server.counts = 'best'")
    course, path = served.course, f"/assignments/{TINY}"
    course.mlcourse("extend", TINY, student.id, "--until", "2999-01-01 09:00 UTC")
    student.attempt({"mean_square": MEAN_SQUARE}), student.attempt()

    def counted():
        course.mlcourse("grade", TINY, "--student", student.id)
        return course.scores()[student.id]

    second, first = student.read(path).select("#attempts form")
    assert "cannot count" in student.submit(first, 400, attempt="another").text
    student.submit(first)
    page = student.read(path)
    assert page.find(id="done").text == "You chose attempt 1." and "/ 10" not in page.text
    assert "You chose attempt 1" in page.find(id="choice").text and counted() == 4
    student.submit(page.find(id="by-rule"))
    assert not student.read(path).select("#choice, .own") and counted() == 10
    teacher, place = Marker(served, "teacher").sign_in(), f"/staff/students/{student.id}/choice"
    wanted = {"form": "choice", "assignment": TINY, "attempt": fields_of(first)["attempt"]}
    agreed = soup(teacher.post(place, **wanted)).find(attrs={"name": "agreed"})["value"]
    teacher.post(place, **wanted, agreed=agreed, why="They asked.")
    served.set("c.Server.closes = 'due'", "c.Server.counts = 'best'")
    course.mlcourse("extend", TINY, student.id, "--until", "2026-01-11 09:00 UTC")
    page = student.submit(second, 400)
    assert "has closed" in page.find(id="refused").text and not page.select("main form")
    assert "Your best attempt counts" in page.find(id="rule").text
    assert "Your instructor chose attempt 1" in page.find(id="choice").text
