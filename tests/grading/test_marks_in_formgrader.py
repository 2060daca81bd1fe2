"""The steps that an outdated mark's reason names, taken in the real Formgrader."""

import pytest
from browser.conftest import chromium, chromium_path, window  # noqa: F401
from browser.driving import jupyterlab, wait_until

from support.course import RIGHT, SUMMED


@pytest.mark.exhaustive
def test_a_marker_keeps_the_same_mark_and_the_same_extra_credit(window, course, tmp_path):  # noqa: F811
    course = course.copy_to(tmp_path / "marked")
    course.submit("ann", course.answered({"mean_square": SUMMED}))
    course.mlcourse("grade")
    course.mark_by_hand("ann", "test_mean_square", manual_score=3)
    course.mark_by_hand("ann", "test_running_total", extra_credit=1)
    course.comment("ann", "mean_square", "Nearly there.")
    course.submit("ann", course.answered(RIGHT))
    course.mlcourse("grade")
    reason = course.scores()["ann"]
    assert "press Resolve" in reason
    assert "empty the extra credit box" in reason
    ((notebook,),) = course.query("SELECT id FROM submitted_notebook")

    def saved(condition):
        wait_until(lambda: course.query(f"SELECT sum({condition}) FROM grade") == [(0,)], condition)

    with jupyterlab(course, "mlcourse", "lab") as server:
        view = window(server)
        view.visit("/formgrader/manage_students").locator("#main-table", has_text="ann").wait_for()
        page = view.visit(f"/formgrader/submissions/{notebook}/")
        assert page.locator("#test_mean_square.needs_manual_grade").input_value() == "3"
        assert page.locator("#mean_square-comment[placeholder]").input_value() == "Nearly there."
        page.locator(".mark-graded:visible").click()
        saved("needs_manual_grade AND manual_score IS NOT NULL")
        extra = page.locator("#test_running_total_extra_credit")
        extra.fill("")
        extra.blur()
        saved("needs_manual_grade")
        page.wait_for_function("jQuery.active == 0")
        extra.fill("1")
        extra.blur()
        saved("manual_score IS NULL AND extra_credit IS NULL")
    assert course.scores() == {"ann": 10}
    course.mlcourse("grade", "--force")
    assert course.scores() == {"ann": 10}
