"""Feedback opens as the kind of file that the student gave Canvas, and says what the page says."""

import io
import re
import zipfile
from dataclasses import replace

import mistune
import nbformat
import pytest
from bs4 import BeautifulSoup

from mlcourse.judging.results import CaseResult, Criterion, Mark, NotebookResult
from mlcourse.lms.canvas_feedback import feedback_file
from mlcourse.lms.markup import Markdown, fenced
from mlcourse.notebook_kit.faults import FailingExample, Fault
from mlcourse.records.findings import CellGrade, Findings, RubricLine
from mlcourse.records.people import Person
from mlcourse.records.standing import Grade
from mlcourse.reports.feedback import feedback_page

PICTURE = "data:image/png;base64,AAAA"
STANDING = Grade("hw", None, 30, Person("ann", "Ann", "Lee"), status="graded", raw_score=11)
WRONG = Mark(
    *("test_mean", "mean", "function", "The `mean` of w**2", 4, 1),
    problem="It raised ValueError.",
    line="return x.sum()",
    hint="A mean divides.",
    hint_lines="total = 0",
    answer="def mean(x): ...",
    cases=[CaseResult("Short input", 1, 1), CaseResult("Long", 3, 0, Fault("value"), "You had 7.")],
    example=FailingExample("value", "entry 0 differs", "mean([1, 3])", "4", "2"),
)
ESSAY = Mark(
    *("why", "why", "written", "", 3, None),
    question="Why square?",
    answer="Since signs cancel.",
    rubric=[Criterion("Names the signs", 3)],
)
TICKED = [
    *(RubricLine("Clear", 2, True), RubricLine("Complete", 1, False)),
    *(RubricLine("Too long", -1, True), RubricLine("Copied", -2, False)),
]


def findings(name="tiny", review=""):
    """One item in each state."""
    choice = [CaseResult("Pick one", 1, 0, Fault("value"))]
    graded = [
        (WRONG, CellGrade(2.5, 4, 2, 0.5, False)),
        (
            Mark("test_pick", "pick", "choice", "", 1, 0, cases=choice),
            CellGrade(0, 1, None, 0, False),
        ),
        (
            Mark("test_sum", "sum", "test", "", 2, 2, answer="s = 1"),
            CellGrade(2, 2, None, 0, False),
        ),
        (Mark("test_no", "no", "test", "", 2, 0, False, "Unseen"), CellGrade(0, 2, None, 0, False)),
        (ESSAY, CellGrade(2, 3, 2, None, False)),
        (replace(ESSAY, cell="b"), CellGrade(1.5, 3, 1.5, 0, False, rubric=TICKED, other=0.5)),
        (replace(ESSAY, cell="c"), CellGrade(1, 3, 1, 0, True, outdated=True)),
        (
            Mark("held", "held", "choice", "", 9, None),
            CellGrade(0, 9, None, 0, False, withheld=True),
        ),
    ]
    marks = [mark for mark, _ in graded]
    return Findings(
        NotebookResult(name, marks, ["We used `my_1.ipynb`."], review=review, libraries="colab"),
        {mark.cell: grade for mark, grade in graded},
        {"mean": "Divide by the length.", "scratch": "Tidy this."},
    )


def shown(markdown):
    return BeautifulSoup(mistune.html(markdown), "html.parser")


def notebook_words(standing, *notebooks):
    content = feedback_file(".ipynb", standing, notebooks)
    notebook = nbformat.reads(content.decode(), as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    return " ".join(shown(cell.source).get_text() for cell in notebook.cells)


def words(text):
    return set(re.findall(r"[a-z_]+|[+-]?\d+(?:\.\d+)?", text.lower()))


@pytest.mark.parametrize(
    ("review", "changes"),
    [
        ("", {}),
        ("", {"seconds_late": 90_000, "penalty": 1.25, "slip_days": 1, "excused": True}),
        ("", {"seconds_late": 60, "max_score": 27}),
        ("it is a PDF", {"status": "needs_review"}),
        *(
            ("", {"status": "needs_review", "cause": cause})
            for cause in ("newer_work", "newer_tests", "old_mark", "due_date")
        ),
    ],
)
def test_the_notebook_and_the_text_say_what_the_page_says_and_no_more(review, changes):
    standing, found = replace(STANDING, **changes), findings(review=review)
    html = feedback_page(standing, found).replace("<wbr>", "")
    page = words(BeautifulSoup(html, "html.parser").body.get_text(" "))
    opening = words(feedback_file(".txt", standing, []).decode())
    for text in notebook_words(standing, found), feedback_file(".txt", standing, [found]).decode():
        assert words(text) | opening == page | opening | {"what", "was", "tested"}


def test_the_rubric_is_not_given_before_a_person_has_marked_the_answer():
    found = Findings(NotebookResult("tiny", [ESSAY]), {"why": CellGrade(0, 3, None, None, True)})
    assert "Names the signs" not in notebook_words(STANDING, found)


def test_several_notebooks_share_one_file_of_each_kind():
    both = [findings("first"), findings("second")]
    pages = {f"{one.result.name}_feedback.html": feedback_page(STANDING, one) for one in both}
    assert re.findall(r"about (\w+)", notebook_words(STANDING, *both)) == ["first", "second"]
    assert feedback_file(".html", STANDING, both).decode() == "".join(pages.values())
    with zipfile.ZipFile(io.BytesIO(feedback_file(".zip", STANDING, both))) as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == pages
    assert {line[:2] for line in feedback_file(".py", STANDING, both).splitlines()} == {b"# "}


@pytest.mark.parametrize(
    "text",
    [
        "w**2 + b**2 and a_1 _x_ ~~y~~",
        "<script>alert(1)</script> <img src=x> &amp;",
        "![a](http://example.org/a.png) [b](javascript:c)",
        "# no heading",
        "- no list",
        "1. no list",
        r"$5 or $6, \(x\) and a `tick",
    ],
)
def test_text_stays_text(text):
    result = shown("\n\n".join([Markdown().text(text), Markdown().comment(text)]))
    assert {tag.name for tag in result.find_all(True)} <= {"p", "span"}
    assert [tag.get_text() for tag in result.find_all("p")] == [text, text]
    assert shown(fenced(f"```\n{text}")).pre.get_text().strip() == f"```\n{text}"


def test_a_comment_keeps_its_lines_its_code_and_its_mathematics():
    formula = r"$\frac{1}{n}\sum_i x_i^2$"
    assert Markdown().comment(f"a_1\n  `b_2` {formula}") == f"a\\_1  \n\xa0\xa0`b_2` {formula}"


def test_an_answer_shows_its_own_pictures_and_loads_nothing():
    text = "*So* w**2 + b**2 ![](attachment:a.png) ![](http://x.org/b.png) <img src=c> `a<b` $a<b$"
    result = shown(Markdown().answer(text, {"a.png": PICTURE}))
    assert [picture["src"] for picture in result.find_all("img")] == [PICTURE]
    assert result.em.get_text() == "So"
    assert "w**2 + b**2" in result.get_text() and "a<b $a<b$" in result.get_text()
    found = findings()
    found.result.marks[4] = replace(ESSAY, answer=text + "\ud83d", pictures={"a.png": PICTURE})
    assert b"(a picture)" in feedback_file(".txt", STANDING, [found])
    assert PICTURE.encode() in feedback_file(".ipynb", STANDING, [found])
