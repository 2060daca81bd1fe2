"""Hints and examples from the real judge, on answers that match no declared mistake."""

import pytest

from mlcourse.authoring.toolkit_cell import drawn_in
from mlcourse.notebook_kit.calling.snippets import value_of
from support.course import TINY, CourseFolder
from support.kinds import findings
from support.notebooks import find, load
from support.toolkit import Checking

HANGS = """def mean_square(x):
    while x.min() < 0:
        pass
    return (x**2).mean()"""
BUGS = {
    "index": ("def mean_square(x):\n    total = 0\n    for i in range(1, len(x)):\n"
              "        total += x[i] ** 2\n    return total / len(x)", 3, "a wrong index"),
    "helper": ("def square(v):\n    return v * 2\n\ndef mean_square(x):\n"
               "    return np.mean([square(v) for v in x])", 2, "a wrong operator"),
    "loop": ("def mean_square(x):\n    i = total = 0\n    while i < len(x) - 1:\n"
             "        total += x[i] ** 2\n        i += 1\n    return total / len(x)", 3,
             "a comparison"),
    "early": ("def mean_square(x):\n    total = 0\n    for v in x:\n        total += v * v\n"
              "        return total / len(x)  # `<b>`", 5, "indented wrongly"),
}  # fmt: skip
OTHERS = {
    "two": "def mean_square(x):\n    squares = x[1:] ** 2\n    return squares.sum()",
    "hopeless": "def mean_square(x):\n    return np.sin(x[0]) + np.cos(len(x)) ** 3",
    "changes": "def mean_square(x):\n    x **= 2\n    return x.mean()",
    "raises": "def mean_square(x):\n    return x.square().mean()",
    "generator": "def running_total(x):\n    yield from x[::-1] * x[0]",
    "hangs": HANGS,
}


@pytest.fixture(scope="module")
def graded(released_course, made_once):
    def make(folder):
        course = released_course.copy_to(folder)
        course.edit("grader_tests/tiny.py", "case(points=2)\ndef neg", "corner(points=1)\ndef neg")
        course.edit("grader_tests/tiny.py", "case(points=2)", "case(points=3)")
        course.configure("c.Grader.exercise_seconds = 0.25")
        course.mlcourse("release", TINY)
        drawn = drawn_in(find(load(course.released()), "toolkit")["source"])["mean_square"]
        known = {}
        for check in drawn.checks:
            value_of(check.snippet.inputs, names := {})
            known[tuple(names["x"].tolist())] = float(check.wanted())
        copied = f"def mean_square(x):\n    return {known | {(1, 3): 5}}.get(tuple(x.tolist()), 0)"
        answers = {name: bug[0] for name, bug in BUGS.items()} | OTHERS | {"copies": copied}
        for student, source in answers.items():
            name = "running_total" if "running_total" in source else "mean_square"
            course.submit(student, course.answered({name: source}))
        course.mlcourse("grade", "--jobs", 1)
        course.mlcourse("feedback")

    return CourseFolder(made_once("bugs", make))


def mark_of(graded, student):
    return next(mark for mark in findings(graded, TINY)[student].values() if mark["attempted"])


@pytest.mark.parametrize("student", BUGS)
def test_one_small_bug_is_pointed_to_and_never_mended(graded, student):
    source, line, kind = BUGS[student]
    mark = mark_of(graded, student)
    assert mark["hint_lines"] == f"line {line}: {source.splitlines()[line - 1].strip()}"
    assert kind in mark["hint"]
    assert "`" not in mark["hint"].replace("`x`", "the argument")
    assert mark["score"] == 0
    assert "<b>`" not in graded.feedback(student)


def test_one_of_two_bugs_is_pointed_to_if_the_other_is_a_known_mistake(graded):
    mark = mark_of(graded, "two")
    assert "Look closely at the line below" in mark["hint"]
    assert mark["hint_lines"] == "line 2: squares = x[1:] ** 2"


def test_nothing_is_pointed_to_where_no_small_edit_helps(graded):
    assert mark_of(graded, "hopeless")["hint_lines"] == ""


@pytest.mark.parametrize("student", [*BUGS, "hopeless", "changes", "raises", "generator"])
def test_the_example_gives_what_it_shows(graded, student):
    mark = mark_of(graded, student)
    example = mark["example"]
    exec(f"import numpy as np\n{mark['answer']}", namespace := {})
    try:
        shown = repr(value_of(example["inputs"], namespace))
    except AttributeError as error:
        shown = f"AttributeError: {error}"
    assert shown == example["got"] != example["expected"]
    assert len(example["inputs"]) < 100


def test_a_hang_on_a_corner_leaves_the_main_idea_its_marks(graded):
    mark = mark_of(graded, "hangs")
    assert [(case["earned"], case["fault"]) for case in mark["cases"]] == [
        (3, None),
        (0, "timeout"),
    ]


def test_copying_the_public_checks_passes_them_and_earns_nothing(graded):
    mark = mark_of(graded, "copies")
    assert Checking(load(graded.released())).check("mean_square", mark["answer"]).failures == ""
    assert mark["score"] == 0
