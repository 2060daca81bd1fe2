"""Feedback must open as the kind of file that the student gave Canvas."""

import io
import json
import zipfile

import mistune
import nbformat
import pytest
from bs4 import BeautifulSoup

from mlcourse.lms.canvas_feedback import feedback_file
from mlcourse.lms.page_text import page_parts
from mlcourse.records import lms as records
from mlcourse.reports.rendering import markdown
from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED


@pytest.fixture
def desk(desk, made_once, tmp_path):
    def grade(folder):
        course = desk
        desk.roster("canvas")
        work = json.dumps(course.answered({**RIGHT, "mean_square": SUMMED}))
        desk.collect(
            {
                "leeann_101_900_my work-1.ipynb": work,
                "leeann_101_901_helpers.py": "",
                "núñezjosé_102_910_all.ZIP": desk.zip({"hw/tiny.ipynb": work}).read_bytes(),
                "kimsam_103_920_tiny.ipynb.txt": work,
                "kimsam_104_930_tiny.pdf": "%PDF",
            }
        )
        wrong = course.answered({**PLAIN_RIGHT, "double": "double = lambda n: 2"}, PLAIN)
        desk.mlcourse("collect", PLAIN, desk.zip({"leeann_101_940_plain.ipynb": json.dumps(wrong)}))
        desk.mlcourse("grade")
        course.comment("ann", "mean_square", "Divide by the length.")
        course.copy_to(folder)

    return type(desk)(made_once("canvas", grade)).copy_to(tmp_path / "graded")


def hand_back(desk, assignment="01-tiny"):
    output = desk.mlcourse("feedback", assignment, "--zip", "back.zip")
    with zipfile.ZipFile(desk.root / "back.zip") as archive:
        return output, {name: archive.read(name) for name in archive.namelist()}


def notebook_text(content):
    notebook = nbformat.reads(content.decode(), as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    return "\n\n".join(cell.source for cell in notebook.cells)


def shown(text):
    return BeautifulSoup(mistune.html(text), "html.parser")


def test_each_student_gets_the_kind_of_file_that_they_gave(desk):
    output, files = hand_back(desk)
    assert sorted(files) == [
        "kim2/01-tiny/tiny.html",
        "kimsam_103_920_feedback.txt",
        "leeann_101_900_feedback.ipynb",
        "núñezjosé_102_910_feedback.zip",
    ]
    assert "send kim2/01-tiny/ in the zip yourself" in output
    words = shown(notebook_text(files["leeann_101_900_feedback.ipynb"])).get_text()
    for expected in (
        "6 of 10",
        "A mean divides by the number of entries.",
        "Divide by the length.",
    ):
        assert expected in words
    assert "6 of 10" in files["kimsam_103_920_feedback.txt"].decode()
    with zipfile.ZipFile(io.BytesIO(files["núñezjosé_102_910_feedback.zip"])) as archive:
        assert archive.read("tiny_feedback.html").decode() == desk.feedback("00123")
    assert hand_back(desk)[1] == files


def test_the_notebook_says_all_that_the_page_does_and_holds_no_hidden_test(desk):
    (content,) = hand_back(desk, PLAIN)[1].values()
    page = BeautifulSoup(desk.feedback("ann", PLAIN), "html.parser").body
    words = shown(notebook_text(content)).get_text()
    assert "test_double" in words
    assert [word for word in page.get_text(" ").split() if word not in words] == []
    assert b"4321" not in content


def test_a_resubmission_takes_the_feedback_to_its_own_upload(desk):
    desk.collect({"kimsam_103_999_tiny.ipynb": json.dumps(desk.answered())})
    desk.collect({"kimsam_103_920_tiny.ipynb.txt": b"older"})
    assert "kimsam_103_999_feedback.ipynb" in hand_back(desk)[1]


def test_work_that_an_earlier_version_collected(desk):
    with desk.gradebook() as gradebook:
        records.canvas_uploads.drop(gradebook.engine)
    output, files = hand_back(desk)
    assert "núñezjosé_102_910_feedback.zip" in files
    assert "send ann/01-tiny/ in the zip yourself: which upload is which" in output
    work = desk.work("ann")["my work-1.ipynb"]
    desk.collect({"leeann_101_900_my work-1.ipynb": work, "leeann_101_901_helpers.py": ""})
    assert "leeann_101_900_feedback.ipynb" in hand_back(desk)[1]


def page(body):
    return f"<html><body><section>{body}</section></body></html>".encode()


@pytest.mark.parametrize(
    "text",
    [
        "w**2 + b**2 and a_1 _x_ ~~y~~",
        "<script>alert(1)</script> <img src=x> &amp;",
        "![a](http://example.org/a.png) [b](javascript:c)",
        "# no heading",
        "- no list",
        "1. no list",
        r"$5 or $6, \(x\) and `ticks`",
    ],
)
def test_text_stays_text(text):
    escaped = text.replace("&", "&amp;").replace("<", "&lt;")
    (part,) = page_parts(page(f"<p>{escaped}</p><pre>```\n{escaped}</pre><code>{escaped}</code>"))
    result = shown(part)
    assert {tag.name for tag in result.find_all(True)} <= {"p", "span", "pre", "code"}
    blocks = [tag.get_text().strip() for tag in result.find_all(("p", "pre"))]
    assert blocks == [text, f"```\n{text}", text]


@pytest.mark.parametrize(
    ("source", "formula"),
    [
        (r"$\frac{1}{n}\sum_i x_i^2$", r"$\frac{1}{n} {\sum }_{i} {x}_{i}^{2}$"),
        (r"$\hat{w} < \sqrt{\log p}$", r"$\hat{w} \lt  \sqrt{\operatorname{log} p}$"),
        (r"$a\,b$", r"$a \, b$"),
        (
            r"$$\begin{matrix}a&b\\c&d\end{matrix}$$",
            r"$$\begin{matrix}a & b \\ c & d\end{matrix}$$",
        ),
    ],
)
def test_mathematics_is_latex_again(source, formula):
    assert page_parts(page(markdown(source))) == [formula]


def test_several_notebooks_share_one_file():
    pages = {"a.html": page("<p>First</p>"), "b.html": page("<p>Second</p>")}
    assert notebook_text(feedback_file(".ipynb", pages)).endswith("First\n\nSecond")
    assert feedback_file(".py", pages).endswith(b"# First\n# \n# Second\n")
