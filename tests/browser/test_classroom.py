"""A student and an instructor, each in a JupyterLab of their own, with the exchange between."""

import os
import re
from datetime import datetime

import pytest
from browser.driving import jupyterlab, wait_until
from exchange.students import student_of

from support.course import MEAN_SQUARE, TINY

# Right, but it warns on stderr, which stock Validate takes for a failure.
WARNS = (
    "def running_total(x):\n    np.log(0 * x)\n    return [sum(x[: i + 1]) for i in range(len(x))]"
)


def choose(page, entry):
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.locator(".lm-Menu").get_by_text(entry, exact=True).click()


def press(formgrader, button):
    """Press a button of Formgrader's, see that it reports success, and close the report."""
    button.click()
    report = formgrader.locator(".modal.in")
    report.wait_for()
    assert report.get_attribute("id") == "success-modal", report.inner_text()
    text = report.inner_text()
    report.locator(".modal-footer button").click()
    formgrader.locator(".modal-backdrop").wait_for(state="detached")
    return text


def validate(page):
    page.locator(".jp-NotebookPanel-toolbar").get_by_text("Validate", exact=True).click()
    dialog = page.locator(".jp-Dialog")
    text = dialog.inner_text()
    dialog.get_by_role("button", name="OK").click()
    dialog.wait_for(state="detached")
    return text


def fill_in(page, function, source):
    editor = page.locator(".jp-CodeCell .cm-content", has_text=f"def {function}(")
    editor.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source)


def see_the_late_penalty(view, course):
    with course.gradebook() as gradebook:
        late = gradebook.find_submission_notebook("tiny", TINY, "byhand").id
    summary = view.visit(f"/formgrader/submissions/{late}/").inner_text("#standing")
    assert "Final score: 8 of 10" in summary
    assert "The marks come to 10, less a late penalty of 2" in summary


def follow_the_reports_links(page, server, course):
    course.mlcourse("report")
    page.goto(f"{server.url}/lab/tree/report.html")
    report = page.frame_locator(".jp-HTMLViewer iframe")
    with page.expect_response(re.compile("/feedback/byhand/")) as response:
        report.locator(".late a").click()
    assert response.value.status == 200
    assert report.locator(".score").inner_text().startswith("8 of 10")

    # Only feedback is let through without a referrer, and only with the login.
    def status(path):
        return page.request.get(f"{server.url}/files/{path}", max_redirects=0).status

    feedback = f"feedback/ada/{TINY}/tiny.html"
    others = ["report.html", "solutions/tiny.py", f"feedback/ada/{TINY}/submission_secret.txt"]
    assert [status(path) for path in (feedback, *others)] == [200, 403, 403, 403]
    page.context.clear_cookies()
    assert status(feedback) == 302


@pytest.mark.exhaustive
def test_from_release_to_feedback(window, course):
    home = student_of(course, "ada")
    course.configure("c.LatePolicy.percent_per_day = 10")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(TINY, duedate=datetime(2126, 3, 2, 12))
    course.submit("byhand", timestamp="2126-03-03 14:30 UTC")
    as_root = ["--allow-root"] if os.geteuid() == 0 else []
    with (
        jupyterlab(course, "mlcourse", "lab") as ours,
        jupyterlab(home, "jupyter-lab", *as_root) as theirs,
    ):
        instructor = window(ours).visit("/lab")
        choose(instructor, "Formgrader")
        formgrader = instructor.frame_locator("iframe[src*=formgrader]")
        assignment = formgrader.locator("#main-table tr", has_text=TINY)
        press(formgrader, assignment.locator(".release a"))
        # Twice, since one JupyterLab must see each edit of the course's modules.
        for old, new in [("The mean of the squares", "Wrong"), ("Wrong", "The average square")]:
            course.edit("solutions/tiny.py", old, new)
            assert "still in the exchange" in press(formgrader, assignment.locator(".assign a"))
            assert new in course.released().read_text()
        course.mlcourse("release", TINY)

        student = window(theirs).visit("/lab")
        choose(student, "Assignment List")
        student.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
        fetched = student.locator("#fetched_assignments_list")
        fetched.get_by_text(TINY).click()
        fetched.get_by_text("tiny", exact=True).click()
        student.get_by_text(re.compile(r"\| Idle")).wait_for()
        student.get_by_text("The average square").wait_for()
        assert validate(student).count("Not written yet") == 2
        fill_in(student, "mean_square", MEAN_SQUARE)
        fill_in(student, "running_total", WARNS)
        assert "Success!" in validate(student)
        student.get_by_role("tab", name="Assignments").click()
        fetched.get_by_role("button", name="Submit").click()
        submitted = student.locator("#submitted_assignments_list")
        submitted.get_by_text(TINY).wait_for()

        press(formgrader, assignment.locator(".collect a"))
        course.mlcourse("grade", "--student", "byhand")
        assignment.locator(".num-submissions a").click()
        assert "before late penalties" in formgrader.locator("#about-scores").inner_text()
        submission = formgrader.locator("#main-table tr", has_text="ada")
        assert "10 of 10" in press(formgrader, submission.locator(".autograde a"))
        submission.get_by_text("10 / 10").wait_for()
        submission.locator(".student-name a").click()
        formgrader.get_by_role("link", name="tiny", exact=True).click()
        mark = formgrader.locator("#test_running_total[placeholder='6']")
        assert formgrader.locator("#test_mean_square").bounding_box()["y"] < 1000
        assert "_PACKED" in formgrader.locator(".folded", has_text="toolkit").text_content()
        mark.fill("4.5")
        mark.blur()
        wait_until(lambda: course.query("SELECT * FROM grade WHERE manual_score"), "the mark")
        comment = formgrader.locator("#running_total-comment[placeholder]")
        comment.fill("This takes $n^2$ steps, as does w**2 + b**2.")
        comment.blur()
        wait_until(
            lambda: course.query("SELECT * FROM comment WHERE manual_comment > ''"), "the comment"
        )
        row = course.export()["ada"]
        assert (float(row["score"]), row["status"]) == (8.5, "graded")

        formgrader.get_by_role("link", name="Manual Grading").click()
        formgrader.get_by_role("link", name="Manage Assignments").click()
        press(formgrader, assignment.locator(".generate-feedback a"))
        released = press(formgrader, assignment.locator(".release-feedback a"))
        assert "No feedback to fetch for byhand: the work did not come" in released

        submitted.get_by_role("button", name="Fetch Feedback").click()
        submitted.get_by_text("view feedback").click()
        student.locator(".jp-DirListing-item", has_text="tiny.html").dblclick()
        feedback = student.frame_locator(".jp-HTMLViewer iframe")
        assert feedback.locator(".score").inner_text().startswith("8.5 of 10")
        assert "as does w**2 + b**2." in feedback.locator("body").inner_text()
        feedback.locator("math").wait_for()
        feedback.locator(".overview a").last.click()
        feedback.locator("#item-test_running_total:target").wait_for()

        see_the_late_penalty(window(ours), course)
        follow_the_reports_links(instructor, ours, course)
