import numpy as np
import pytest
from pages.graded_class import LATE
from pages.reading import parse, rows, text, texts

from mlcourse.notebook_kit.calling.snippets import value_of
from support.course import PLAIN, SUMMED, TINY


@pytest.fixture
def page(graded):
    def read(student, assignment=TINY):
        (path,) = (graded.root.parent / "from_mlcourse" / student / assignment).glob("*.html")
        return parse(path.read_text())

    return read


def card(page, test):
    return page.find(id=f"item-{test}")


@pytest.mark.parametrize(
    ("student", "score", "first", "second"),
    [
        ("ada", "10 of 10", "Right · 4 / 4", "Right · 6 / 6"),
        ("ben", "8 of 10", "Partly right · 2 / 4", "Right · 6 / 6"),
        ("cy", "0 of 10", "Wrong · 0 / 4", "Not attempted · 0 / 6"),
        ("ed", "0 of 10", "Not attempted · 0 / 4", "Not attempted · 0 / 6"),
        ("flo", "10 of 10", "Partly right · 3 / 4", "Right · 7 / 6"),
        ("kit", "7 of 10", "Right · 4 / 4", "Partly right · 3 / 6"),
    ],
)
def test_score_and_states(page, student, score, first, second):
    shown = page(student)
    assert texts(shown, ".score") == [score]
    assert texts(card(shown, "test_mean_square"), ".state") == [first]
    assert texts(card(shown, "test_running_total"), ".state") == [second]


def test_overview_keeps_the_notebooks_order_and_lost_points_come_first(page):
    shown = page("ivy")
    assert texts(shown, ".overview li") == ["✓ mean_square 4 / 4", "✗ running_total 0 / 6"]
    assert texts(shown, ".tally span") == ["✓ 1 right", "✗ 1 wrong"]
    assert texts(shown, "h3") == ["running_total", "mean_square"]
    assert all(shown.find(id=link["href"][1:]) for link in shown.select(".overview a"))


def test_the_student_is_named(page):
    assert "Feedback for Ada Synthetic" in text(page("ada"))
    assert "Feedback for ben" in text(page("ben"))


def test_cases_are_in_words(page):
    assert rows(card(page("ben"), "test_mean_square"), ".cases") == [
        ["✓", "Positive numbers.", "2 / 2"],
        ["✗", "Negative numbers. Wrong values.", "0 / 2"],
    ]


def test_a_mistake_gets_its_own_hint_and_other_work_none(page):
    assert texts(page("ben"), ".hint") == ["Hint. A square is never negative."]
    assert texts(page("cy"), ".hint") == ["Hint. A mean divides by the number of entries."]
    assert page("flo").select(".hint math msubsup")
    assert not page("ada").select(".hint, .example") + page("ed").select(".hint, .example")


def test_the_example_can_be_reproduced(page):
    inputs, yours, expected = (one.get_text() for one in page("cy").select(".example pre"))
    assert repr(value_of(f"{SUMMED}\n{inputs}", names := {})) == yours
    assert eval(expected, names) == pytest.approx(np.mean(names["x"] ** 2), rel=1e-9)


def test_an_error_shows_the_students_own_line(page):
    shown = text(card(page("ivy"), "test_running_total"))
    assert "IndexError" in shown
    assert "line 2: return x[len(x)]" in shown


def test_comment_manual_mark_and_extra_credit(page):
    first, second = (card(page("flo"), f"test_{n}") for n in ("mean_square", "running_total"))
    assert "Your instructor set this mark to 3; the tests gave 0." in text(first)
    assert texts(first, ".comment code") == ["yours"]
    assert first.select_one(".typed").get_text().endswith(", w**2 + b**2.\n    return __x__")
    assert first.select(".comment math")
    assert "extra credit of 1" in text(second)


def test_late_penalty(page):
    shown = text(page(LATE).header)
    assert "4.8 of 10" in shown
    assert "Handed in 1 d 2 h 30 min late. You earned 6, minus a late penalty of 1.2." in shown
    assert "late" not in text(page("ada").header)


def test_repairs_are_noted(page):
    assert "tiny (1).ipynb" in text(page("ivy").select_one(".notes"))
    assert not page("ada").select(".notes")


def test_work_that_needs_review_has_no_score(page):
    shown = page("gus")
    assert texts(shown, ".score") == ["No score yet"]
    assert "PDF" in text(shown)
    assert "This is not a zero" in text(shown)
    assert not shown.select(".state, .overview")


def test_reviewed_work_keeps_its_comment(page):
    assert texts(page("kit"), ".comment") == ["From your instructorMarked from your PDF."]
    assert "the tests gave" not in text(page("kit"))


def test_a_written_answer_before_and_after_its_mark(page):
    waiting, marked = page("ada", PLAIN), page("ben", PLAIN)
    assert texts(waiting, ".score") == ["5 of 10, so far"]
    assert texts(card(waiting, "essay"), ".state") == ["Awaiting a mark · – / 5"]
    assert card(waiting, "essay").select("math[display=block] mfrac")
    assert texts(marked, ".score") == ["9 of 10"]


def test_nbgrader_writes_the_same_files(graded):
    ours, theirs = (
        {path.relative_to(folder): path.read_text() for path in folder.glob("*/*/*")}
        for folder in (graded.root.parent / f"from_{name}" for name in ("mlcourse", "nbgrader"))
    )
    assert sum(path.suffix == ".html" for path in ours) == 11
    assert theirs == ours


def test_pages_are_self_contained_and_hold_no_secret(graded):
    seed = (graded.root / ".mlcourse" / "seed").read_text().strip()
    for path in graded.root.glob("feedback/*/*/*.html"):
        html = path.read_text()
        assert not parse(html).select("script, link, [src]:not(img[src^='data:image/'])")
        for secret in (seed, "secret_reference_name", "4321", "grade_in_kernel"):
            assert secret not in html
