"""The site and worked solutions in a browser, and sliders in JupyterLab."""

import os

import pytest
from browser.driving import SCROLLS_SIDEWAYS, jupyterlab, wait_until

from mlcourse.reports.blocks import Block, Outline
from mlcourse.reports.rendering import lesson_markdown, render
from support.course import TINY, CourseFolder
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


def test_a_notebook_is_downloaded_from_a_site_on_disk(window, course):
    course.mlcourse("site", TINY)
    page = window(offline=True).visit(course.root / "site" / TINY / "tiny.html")
    with page.expect_download() as download:
        page.get_by_text("Download the notebook").click()
    assert download.value.suggested_filename == "tiny.ipynb"
    assert download.value.path().read_bytes() == course.released().read_bytes()


def test_a_long_formula_wraps_on_a_phone_and_bars_hold_their_symbol(window, tmp_path):
    terms = " + ".join(f"w_{n} x_{n}^2" for n in range(9))
    text = f"$$y = {terms}$$\n\nSo $y = {terms}$.\n\nAnd $a|x|b$, or $axb$."
    outline, links = Outline("", "", []), {"above": [], "below": []}
    blocks = [Block(lesson_markdown(text))]
    html = render("lesson.html", outline=outline, blocks=blocks, kind="", **links)
    page = window(width=360, offline=True).visit(save(tmp_path / "page.html", html.encode()))
    cut_off = "parts => parts.filter(part => part.scrollWidth > part.clientWidth + 1).length"
    assert page.locator("p, math[display=block]").evaluate_all(cut_off) == 0
    barred, plain = (part.bounding_box() for part in page.locator("p:last-child math").all())
    assert barred["width"] - plain["width"] < 16


@pytest.mark.exhaustive
def test_a_sliders_figure_is_redrawn_and_is_there_after_reopening(window, illustrated, tmp_path):
    home = CourseFolder(save(tmp_path / "home" / "tiny.ipynb", illustrated.answered()).parent)
    as_root = ["--allow-root"] if os.geteuid() == 0 else []
    with jupyterlab(home, "jupyter-lab", *as_root) as server:
        page = window(server).visit("/lab/tree/tiny.ipynb")
        # The toolbar's indicator is idle before there is a kernel, too.
        page.get_by_text("(ipykernel) | Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        outputs = page.locator(".jp-OutputArea", has=page.locator(".noUi-handle")).first
        outputs.get_by_text("Mean square: 0.5").wait_for()
        first = outputs.locator("img").get_attribute("src")
        handle = page.locator(".noUi-handle").first
        handle.press("ArrowRight")
        outputs.get_by_text("Mean square: 1.66").wait_for()
        assert outputs.locator("img").get_attribute("src") != first
        for _ in range(3):
            handle.press("ArrowLeft")
        wait_until(page.get_by_text("ZeroDivisionError").count, "the error")
        handle.press("ArrowRight")
        outputs.locator("img").wait_for()
        page.keyboard.press("Control+s")
        wait_until(lambda: "image/png" in (home.root / "tiny.ipynb").read_text(), "the save")
    with jupyterlab(home, "jupyter-lab", *as_root) as server:
        page = window(server).visit("/lab/tree/tiny.ipynb")
        ended = page.locator(".jp-OutputArea-output.jupyter-widgets").first
        ended.wait_for(state="attached")
        outputs = page.locator(".jp-OutputArea", has=page.locator(".jupyter-widgets")).first
        outputs.locator("img").wait_for()
        assert ended.evaluate("error => getComputedStyle(error).fontSize") == "0px"
