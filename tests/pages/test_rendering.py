import re
import time

import pytest
from pages.reading import parse, text

from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.pictures import gather_pictures
from mlcourse.judging.sanitising import sanitised_bundle, sanitised_markdown
from mlcourse.reports.rendering import inline_markdown, lesson_markdown, markdown, scrollable
from mlcourse.reports.typed import keep_operators
from support.course import REPOSITORY


@pytest.mark.parametrize(
    "source",
    [
        r"so $\frac{a}{b}$ holds",
        r"so $ \frac{a}{b} $ holds",
        "so\n$$\n\\frac{a}{b}\n$$\nholds",
        "so $$x =\n\\frac{a}{b}$$ holds",
        "\\begin{align}\nx &= \\frac{a}{b} \\\\\n&= 1\n\\end{align}",
        "$$\\begin{aligned} x &= \\frac{a}{b} \\\\ &= 1 \\end{aligned}$$",
    ],
)
def test_mathematics_as_jupyter_users_write_it(source):
    page = parse(markdown(source))
    assert page.select("math mfrac")
    assert not set(text(page)) & set("$\\&")


def test_prices_and_broken_mathematics_stay_readable():
    assert text(parse(markdown("from $5 to $10"))) == "from $5 to $10"
    assert "x^" in text(parse(markdown("$x^$")))
    assert text(parse(markdown(r"$\text{a<b}$ follows"))) == "a<b follows"
    assert text(parse(markdown("half an emoji \ud83d"))) == "half an emoji ?"


@pytest.mark.parametrize("assignment", sorted(p.name for p in REPOSITORY.glob("source/*-*")))
def test_the_courses_hints_and_cases_typeset(assignment):
    for exercise in load_exercises(REPOSITORY, assignment):
        for words in [m.hint for m in exercise.mistakes] + [c.label for c in exercise.cases]:
            assert not set(text(parse(inline_markdown(words)))) & set("$\\"), words


@pytest.mark.parametrize("piece", ["`", "~~~ ", "](", "<", "\n    ", "![", "<img "])
def test_long_runs_are_sanitised_in_linear_time(piece):
    started = time.process_time()
    sanitised_markdown(piece * 100_000)
    keep_operators(piece * 100_000)
    gather_pictures(piece * 100_000, {})
    assert time.process_time() - started < 2


def test_ordinary_work_survives_being_sanitised():
    answer = "**Yes**, as $a < b$ and $\\left[x\\right]^2 > 0$.<br>See https://example.org/a."
    assert sanitised_markdown(answer) == answer
    table = "<table><tbody><tr><td>1</td></tr></tbody></table>"
    assert sanitised_bundle({"text/html": table}) == {"text/html": table}


def test_what_may_scroll_gets_a_tab_stop_and_nothing_else_changes():
    html = lesson_markdown("Short $x$.\n\nLong $(" + "x+" * 30 + "y)$.\n\n    a <pre> b")
    found = scrollable(html)
    assert re.findall(r"<(\w+) tabindex=0", found) == ["p", "pre"]
    assert str(found).replace(" tabindex=0", "") == html
