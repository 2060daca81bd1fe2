"""The class server in Chromium, behind nginx as docs/deploying.md sets it up."""

import socket

import pytest
from browser.driving import PATIENCE, SCROLLS_SIDEWAYS

from mlcourse.course.limits import MB
from support.course import TINY
from support.lms import running_lms
from support.nginx import serving_for_proxy
from support.notebooks import save

REFUSAL = "Nothing was handed in. That is more than the limit of 20 MB."


@pytest.fixture(scope="module")
def deployed(with_class, tmp_path_factory):
    course = with_class.copy_to(tmp_path_factory.mktemp("tls") / "course")
    with serving_for_proxy(course) as (served, proxy), proxy.passing_to(served.url):
        yield served, proxy


def hand_in(page, path):
    page.locator("#files").set_input_files(path)
    page.get_by_role("button", name="Hand in").click()


def file_of(megabytes, folder):
    with (path := folder / f"{megabytes}.ipynb").open("wb") as file:
        file.truncate(int(megabytes * MB))
    return path


@pytest.mark.parametrize(
    "sizes", [[43], pytest.param([20.001, 21, 500], marks=pytest.mark.exhaustive)], ids=str
)
def test_a_student_signs_in_hands_in_and_meets_the_size_limit(window, deployed, tmp_path, sizes):
    served, proxy = deployed
    own, posted = window(proxy, ignore_https_errors=True), []
    page = own.page
    page.goto(f"{proxy.url}/sign-in#{served.student().token}")
    page.get_by_role("link", name="A tiny assignment").click()
    page.wait_for_load_state()
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    for megabytes in sizes:
        posted.clear()
        hand_in(page, file_of(megabytes, tmp_path))
        page.get_by_role("alert").get_by_text(REFUSAL).wait_for()
        assert posted == []
        # This passes the script by, as a browser without scripts does.
        page.locator("#hand-in").evaluate("form => form.submit()")
        page.get_by_role("heading").filter(has_text="Not handed in").wait_for()
        assert REFUSAL in page.get_by_role("alert").first.inner_text()
        page.get_by_role("link", name="Back to the assignment").click()
        page.wait_for_url(f"{proxy.url}/assignments/{TINY}")

    hand_in(page, save(tmp_path / "tiny.ipynb", served.course.answered()))
    page.locator(".score", has_text="10 of 10").wait_for()
    assert "Attempt 1 was received on" in page.locator(".receipt").inner_text()
    assert [cookie["secure"] for cookie in own.context.cookies()] == [True]
    assert own.blocked == []


def test_a_student_launches_from_a_frame_of_another_site(window, deployed, tmp_path):
    served, proxy = deployed
    with running_lms(proxy.url) as lms:
        served.set(*lms.settings)
        lms.enrol("user-39", email="s39@example.org")
        own = window(proxy, also=[lms], ignore_https_errors=True)
        with own.page.expect_request(f"{proxy.url}/lti/login*") as login:
            own.page.goto(f"{lms.url}/framed/user-39/menu")
        with own.context.expect_page() as opened:
            own.page.frame_locator("iframe").get_by_role("button").click()
        page = opened.value
        page.get_by_role("link", name="A tiny assignment").click()
        assert login.value.header_value("Sec-Fetch-Site") == "cross-site"
        hand_in(page, save(tmp_path / "tiny.ipynb", served.course.answered()))
        page.locator(".score", has_text="10 of 10").wait_for()
    assert page.url.startswith(proxy.url) and own.blocked == []
    assert len(list((served.course.root / "attempts/s39" / TINY).glob("server-*"))) == 1


def test_staff_see_the_result_of_a_new_check_without_reloading(window, deployed):
    served, proxy = deployed
    page = window(proxy, width=360, ignore_https_errors=True).page
    page.goto(f"{proxy.url}/sign-in#{served.staff().token}")
    page.get_by_role("button", name="Check again").click()
    page.wait_for_url("**#checks")
    page.locator("#checking").wait_for(state="detached")
    page.get_by_text("its certificate is not accepted").wait_for()
    assert not page.evaluate(SCROLLS_SIDEWAYS)
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.settimeout(PATIENCE)
        served.set(f"c.Server.url = 'http://127.0.0.1:{other.getsockname()[1]}'")
        page.get_by_role("button", name="Check again").click()
        page.get_by_text("Checking now").wait_for()
        other.accept()[0].close()
    page.get_by_text("the request failed").wait_for()
    assert page.get_by_text("Checking now").count() == 0
