"""The Assignment page keeps itself up to date in Chromium, and gets in nobody's way."""

import shutil

import pytest

from support.course import PLAIN, TINY
from support.serving import serving

pytestmark = pytest.mark.exhaustive
FOCUSED = "document.activeElement.getAttribute('href')"


@pytest.fixture
def served(chromium_path, with_class, tmp_path):
    with serving(with_class.copy_to(tmp_path / "course")) as served:
        yield served


def opened(window, served, name):
    page = window(served).page
    page.goto(f"{served.url}/sign-in#{served.tokens['teacher']}")
    page.get_by_role("button", name="Sign out").wait_for()
    page.goto(f"{served.url}/staff/assignments/{name}")
    return page


def await_an_update(page):
    """The second request is made only when the reply to the first is in the page."""
    for _ in range(2):
        page.wait_for_event("request", lambda request: request.url.endswith("/live"))


def test_updates_keep_the_focus_and_the_button_and_say_when_they_fail(window, served):
    page, link = opened(window, served, TINY), "/staff/students/s39"
    page.focus(f"#no-work a[href='{link}']")
    for count in (1, 2):
        served.student().attempt()
        page.locator("#handed-in summary", has_text=f"{count} student").wait_for()
        assert page.evaluate(FOCUSED) == link

    page.get_by_text("All work so far is graded").wait_for()
    served.stop()
    page.get_by_text("the server cannot be reached").wait_for()
    served.start()
    page.locator("#stale").wait_for(state="hidden")

    await_an_update(page)
    button = page.get_by_role("button", name="Publish the grades").element_handle()
    button.hover()
    page.mouse.down()
    await_an_update(page)
    assert button.evaluate("button => button.isConnected")
    page.mouse.up()
    page.get_by_role("button", name="Publish now").click()
    page.get_by_text(f"{TINY} is published").wait_for()


def test_the_dates_are_offered_when_the_release_is_done(window, served):
    source = served.course.root / "source"
    shutil.copytree(source / PLAIN, source / "04-new")
    page = opened(window, served, "04-new")
    page.get_by_role("button", name="Release it").click()
    page.get_by_role("link", name="Set its dates").click()
    page.get_by_role("button", name="Save the dates and rules").wait_for()
    assert "10 points" in page.inner_text("header")
