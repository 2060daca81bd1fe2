"""Forms in Chromium, on a phone: double clicks, an ended session, the clock, and long words."""

import json
from datetime import timedelta

import pytest
from browser.driving import SCROLLS_SIDEWAYS

from mlcourse.course.times import utc_now
from support.course import TINY
from support.marking import Marker, manual_marks
from support.serving import serving

pytestmark = pytest.mark.exhaustive
NAME, LONG = "Wolfeschlegelstein", "x" * 300
# The number of lines that each occurrence of a word takes.
LINES = """(word) => {
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const found = [];
    while (texts.nextNode()) {
        const start = texts.currentNode.data.indexOf(word), range = new Range();
        if (start < 0) continue;
        range.setStart(texts.currentNode, start);
        range.setEnd(texts.currentNode, start + word.length);
        found.push(range.getClientRects().length);
    }
    return found;
}"""


@pytest.fixture(scope="module")
def served(chromium_path, graded_class, tmp_path_factory):
    course = graded_class.copy_to(tmp_path_factory.mktemp("forms") / "course")
    (course.root / "roster.csv").write_text(f"id,last_name\ns01,{NAME}\ns02,{LONG[:120]}\n")
    course.mlcourse("roster", "roster.csv")
    course.configure("c.LatePolicy.percent_per_day = 10")
    with serving(course) as served:
        yield served


def sign_in(page, served, name, has_script=True):
    page.goto(f"{served.url}/sign-in#{served.tokens[name] if has_script else ''}")
    if not has_script:
        page.get_by_label("Or paste").fill(served.tokens[name])
        page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for()
    return page


def extend(served, student, **length):
    until = f"{utc_now() + timedelta(**length):%Y-%m-%d %H:%M:%S} UTC"
    served.course.mlcourse("extend", TINY, student, "--until", until)


def test_a_double_click_with_no_script_makes_one_attempt(window, served, tmp_path):
    extend(served, "s30", days=1)
    page = sign_in(window(served, java_script_enabled=False).page, served, "s30", False)
    page.goto(f"{served.url}/assignments/{TINY}")
    (tmp_path / "mine.ipynb").write_text(json.dumps(served.course.answered()))
    page.set_input_files("#files", tmp_path / "mine.ipynb")
    page.get_by_role("button", name="Hand in").dblclick(delay=10)
    page.get_by_text("Attempt 1 was received").wait_for()
    assert len(list(served.course.root.glob(f"attempts/s30/{TINY}/server-*"))) == 1


def test_an_open_page_learns_that_the_deadline_has_passed(window, served):
    page = sign_in(window(served, width=360).page, served, "s31")
    extend(served, "s31", hours=1)
    page.clock.install()
    page.goto(f"{served.url}/assignments/{TINY}")
    assert "It will then lose 10% of its score" in page.inner_text("#late-cost")
    extend(served, "s31", hours=-1)
    page.clock.fast_forward("02:00:00")
    page.get_by_text("It will lose 10% of its score.").wait_for()


def test_a_comment_comes_back_in_the_tab_that_signs_in(window, served):
    view = window(served, width=360)
    page = sign_in(view.page, served, "ann")
    page.goto(served.url + Marker(served, "ann").path_to("s03"))
    page.get_by_label("Names the squared error").check()
    page.get_by_label("Comment for the student").fill(f"First line.\n{LONG}")
    view.context.clear_cookies()
    page.get_by_role("button", name="Save and next").click()
    page.get_by_text("what you typed is kept").wait_for()
    other = sign_in(view.context.new_page(), served, "ann")
    other.get_by_text("What you sent was not saved").wait_for()
    other.get_by_role("button", name="Save and next").click()
    other.locator("#progress", has_text="1 of 30").wait_for()
    assert manual_marks(served.course)["s03"] == (2, f"First line.\n{LONG}")


def test_names_stay_whole_and_rubric_boxes_show_all_their_text(window, served):
    page = sign_in(window(served, width=360).page, served, "teacher")
    page.goto(served.url + (question := Marker(served, "teacher").question()))
    page.get_by_label("Words of item 3").fill("Says when the median is the better choice. " * 5)
    page.get_by_role("button", name="Save the rubric").click()
    page.get_by_text("The rubric is saved").wait_for()
    page.goto(f"{served.url}{question}?names=1")
    boxes = page.locator("#rubric textarea")
    assert boxes.evaluate_all("all => all.every(box => box.scrollHeight <= box.clientHeight + 1)")
    for place in (f"{question}?names=1", "/staff/students"):
        page.goto(served.url + place)
        assert page.evaluate(LINES, NAME) == [1] and not page.evaluate(SCROLLS_SIDEWAYS), place
    page.goto(f"{served.url}/staff/students/s02")
    assert LONG[:120] in page.inner_text("h1") and not page.evaluate(SCROLLS_SIDEWAYS)
