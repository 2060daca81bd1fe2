"""The site and worked solutions in a browser, and sliders in JupyterLab."""

import os

import pytest
from browser.driving import SCROLLS_SIDEWAYS, jupyterlab, wait_until

from support.course import CourseFolder
from support.notebooks import save


def test_pages_fit_a_phone_and_need_no_network_or_script(window, illustrated):
    view = window(width=360, offline=True)
    paths = [*illustrated.root.glob("site/**/*.html"), *illustrated.root.glob("worked-*/*/*.html")]
    assert len(paths) == 5
    for path in paths:
        page = view.visit(path)
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert not page.evaluate(SCROLLS_SIDEWAYS), path
        assert page.evaluate("[...document.images].every(picture => picture.naturalWidth)")
    page = window(offline=True, java_script_enabled=False).visit(
        illustrated.root / "site/index.html"
    )
    page.get_by_text("A tiny assignment").click()
    above, below = (part.bounding_box() for part in page.locator("mfrac > *").all())
    assert 0 < above["y"] + above["height"] <= below["y"]
    assert view.blocked == []


@pytest.mark.exhaustive
def test_a_slider_redraws_its_figure_and_shows_an_error(window, illustrated, tmp_path):
    home = CourseFolder(save(tmp_path / "home" / "tiny.ipynb", illustrated.answered()).parent)
    as_root = ["--allow-root"] if os.geteuid() == 0 else []
    with jupyterlab(home, "jupyter-lab", *as_root) as server:
        page = window(server).visit("/lab/tree/tiny.ipynb")
        # The toolbar's indicator is idle before there is a kernel, too.
        page.get_by_text("(ipykernel) | Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        figure = page.locator(".widget-html-content", has_text="Mean square: 0.5")
        first = figure.locator("img").get_attribute("src")
        handle = page.locator(".noUi-handle").first
        handle.press("ArrowRight")
        moved = page.locator(".widget-html-content", has_text="Mean square: 1.66")
        assert moved.locator("img").get_attribute("src") != first
        for _ in range(3):
            handle.press("ArrowLeft")
        wait_until(page.get_by_text("ZeroDivisionError").count, "the error")
