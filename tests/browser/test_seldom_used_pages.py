"""The pages that test_whole_term.py does not meet must pass the same checks."""

import io
import json
import zipfile

import pytest
from browser.test_whole_term import Visitor

from support.course import PLAIN, RIGHT, SUMMED, TINY
from support.launching import add_link
from support.lms import running_lms
from support.serving import MIXED, serving


@pytest.mark.exhaustive
@pytest.mark.parametrize(("width", "colours"), [(360, "dark"), (1280, "light")])
def test_they_pass_axe_and_fit_the_screen(window, with_class, tmp_path, width, colours):
    course, Visitor.faults = with_class.copy_to(tmp_path / "course"), {}
    course.mlcourse("schedule", TINY, "--due", "2999-01-01 09:00 UTC")
    with serving(course) as served, running_lms(served.url) as lms:
        served.set(*lms.settings, "c.Server.leaderboard = True")
        add_link(served, lms, TINY)
        for answers in RIGHT, RIGHT | {"mean_square": SUMMED}, RIGHT:
            served.student().attempt(answers)
        link = f"{served.url}/sign-in#{served.tokens['teacher']}"
        staff = Visitor(window(served, width=width, color_scheme=colours), link, tmp_path)
        page, assignment = staff.page, f"{served.url}/staff/assignments/{TINY}"

        page.goto(assignment)
        page.get_by_role("button", name="Publish the grades").wait_for()
        for button, made in [
            ("Make the report", "The class report"),
            ("Compare the answers", "Similar pairs"),
            ("Make the solutions", "Worked solutions"),
            ("Make a preview", "See whose marks would move"),
        ]:
            if button == "Make a preview":
                course.edit("grader_tests/tiny.py", "points=6", "points=7")
            staff.press(button)
            staff.follow(made)
            staff.look(made)
            page.goto(assignment)

        with zipfile.ZipFile(download := io.BytesIO(), "w") as archive:
            archive.writestr("s05/plain.ipynb", json.dumps(course.answered({}, PLAIN)))
        page.goto(f"{served.url}/staff/assignments/{PLAIN}")
        staff.choose_file(staff.unfold("Collect work"), "download.zip", download.getvalue())
        staff.press("Preview the work")
        staff.look("collecting")

        page.goto(f"{served.url}/staff/students/s00")
        staff.unfold("Change the id").get_by_label("New id").fill("s01")
        staff.press("Change the id")
        staff.look("merging")

        for path in [
            *("/staff/lms", f"/assignments/{MIXED}/leaderboard", "/sign-in", "/nowhere"),
            *(f"/staff/students/s00/{one}" for one in ("view/", f"feedback/{TINY}")),
        ]:
            page.goto(served.url + path)
            staff.look(path)
    assert {kind: found for kind, found in Visitor.faults.items() if found} == {}
