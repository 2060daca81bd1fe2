"""The class server in Chromium, with an LMS beside it."""

import json

from browser.driving import SCROLLS_SIDEWAYS

from support.commands import wait_until
from support.course import RIGHT, SUMMED, TINY
from support.lms import INSTRUCTOR, running_lms
from support.notebooks import save
from support.serving import serving

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def test_a_student_mends_an_answer_and_the_export_and_the_lms_show_it(window, with_class, tmp_path):
    course = with_class.copy_to(tmp_path / "course")
    with serving(course) as served, running_lms(served.url) as lms:
        served.set(*lms.settings)
        lms.enrol("teacher", INSTRUCTOR), lms.enrol("user-0", email="s00@example.org")
        teacher = window(served, also=[lms])
        teacher.page.goto(f"{lms.url}/framed/teacher/new")
        frame = teacher.page.frame_locator("iframe")
        frame.get_by_label("A tiny assignment").check()
        frame.get_by_role("button", name="Add it to the LMS").click()
        frame.get_by_text("The link is in the LMS.").wait_for()
        live = teacher.page
        live.goto(f"{served.url}/sign-in#{served.tokens['teacher']}")
        live.get_by_role("link", name="A tiny assignment", exact=True).click()
        live.get_by_text("0 of 40").wait_for()

        phone = window(served, width=360, also=[lms])
        phone.page.goto(f"{lms.url}/framed/user-0/0")
        with phone.context.expect_page() as opened:
            phone.page.frame_locator("iframe").get_by_role("button").click()
        page, errors = opened.value, []
        # Listens early: Playwright starts to catch the dialog some time after it is asked to.
        page.on("filechooser", lambda _: None)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        with page.expect_download() as download:
            page.get_by_text("Download the notebook").click()
        assert download.value.path().read_bytes() == course.released().read_bytes()
        wrong = json.dumps(course.answered(RIGHT | {"mean_square": SUMMED}))
        page.wait_for_load_state()
        page.evaluate(DROP, ["tiny.ipynb", wrong])
        assert "A mean divides" in page.locator(".hint").inner_text()
        assert "Attempt 1 was received on" in page.locator(".receipt").inner_text()
        assert not page.evaluate(SCROLLS_SIDEWAYS)
        live.locator("#mistakes", has_text="A mean divides").wait_for()

        # From here on, by keyboard.
        page.get_by_role("link", name="Hand in again").press("Enter")
        page.keyboard.press("Tab")
        with page.expect_file_chooser() as chooser:
            page.keyboard.press("Space")
        chooser.value.set_files(save(tmp_path / "tiny (1).ipynb", course.answered()))
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.locator(".score", has_text="10 of 10").wait_for()
        page.get_by_role("link", name="All your attempts").press("Enter")
        assert "Attempt 2" in page.locator("tr", has_text="counts").inner_text()

        course.mlcourse("grade", TINY)
        served.set(*lms.settings, f"c.Server.published = [{TINY!r}]")
        assert course.scores()["s00"] == 10
        assert wait_until(lambda: lms.score(0, "user-0"), "the score")["scoreGiven"] == 10
        page.reload()
        assert "10 / 10" in page.locator("#final").inner_text()
        assert not page.evaluate(SCROLLS_SIDEWAYS)

        # Somebody else's link takes over no session unasked.
        page.goto(f"{served.url}/sign-in#{served.tokens['s01']}")
        page.get_by_role("link", name="Go on as that").click()
        page.get_by_text("Final 10 / 10").wait_for()
        assert errors == [] and phone.blocked == teacher.blocked == []
