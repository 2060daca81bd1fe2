"""What a check cell tells of grading: libraries, imports, time and code that is left over."""

import pytest

from mlcourse.course.naming import SUMMARY
from mlcourse.notebook_kit.versions import loaded_versions, records_in
from support.course import REPOSITORY, CourseFolder
from support.notebooks import find
from support.real import LOGISTIC
from support.toolkit import Checking

RIGHT = "def sigmoid(z):\n    {}\n    return np.exp(-np.logaddexp(0, -z))"
SLOPE = """def sigmoid_slope(z, p):
    a, b, c = -sp.exp(-z), -p**2, p - p**2
    raise NotImplementedError()
    return a, b, c"""


def opened(assignment):
    return Checking(CourseFolder(REPOSITORY).answered({}, assignment))


@pytest.fixture
def notebook():
    return opened(LOGISTIC)


def test_each_check_and_the_summary_print_the_versions(notebook):
    right, wrong = (notebook.check("sigmoid", RIGHT.format(line)) for line in ("pass", "z = -z"))
    for printed in (right, wrong, notebook.run(find(notebook.book, SUMMARY)["source"])):
        assert records_in(printed.out) == [loaded_versions()]
    assert "⚠" not in right.out + wrong.out


@pytest.mark.parametrize(
    "answer",
    [
        "import hypothesis as h\n" + RIGHT.format("h.given"),
        "from hypothesis import assume\ndef helper(): assume\n" + RIGHT.format("helper()"),
        RIGHT.format("import hypothesis.strategies"),
    ],
)
def test_an_answer_that_uses_another_library_fails_its_check(notebook, answer):
    assert "Your answer uses `hypothesis`" in notebook.check("sigmoid", answer).failures


def test_another_library_that_no_answer_uses_draws_only_a_warning(notebook):
    imports = "import hypothesis, json\nfrom tqdm import tqdm\n"
    out, failures = notebook.check("sigmoid", imports + RIGHT.format("tqdm, json"))
    assert failures == "" and out.count("⚠") == 1
    assert "The notebook imports `hypothesis`" in out


def test_an_answer_that_looks_too_slow_passes_with_a_warning(notebook, monkeypatch):
    monkeypatch.setattr("time.perf_counter", lambda: notebook.namespace["clock"])
    slow = RIGHT.format("global clock; clock += 2")
    out, failures = notebook.check("sigmoid", f"clock = 0\n{slow}")
    assert failures == "" and "may be too slow" in out and "It allows 10 s" in out
    quick = RIGHT.format("global clock; clock += 0.01")
    assert "⚠" not in notebook.check("sigmoid", quick).out


@pytest.mark.parametrize(
    ("name", "answer"),
    [("sigmoid", RIGHT.format("p = 1\n    raise NotImplementedError()")), ("sigmoid_slope", SLOPE)],
)
def test_code_above_a_leftover_raise_is_not_called_unwritten(notebook, name, answer):
    failures = notebook.check(name, answer).failures
    assert "reaches NotImplementedError on line 3" in failures and "Not written" not in failures


def test_an_answer_that_calls_an_unwritten_one_names_it(notebook):
    stub = find(notebook.book, "softmax")["source"]
    failures = notebook.check("sigmoid", f"{stub}\n{RIGHT.format('softmax(z)')}").failures
    assert "It calls `softmax`, which is not written yet" in failures


def test_a_figure_asks_only_for_the_answers_that_are_missing(notebook):
    notebook.check("sigmoid", RIGHT.format("pass"))
    stub = find(notebook.book, "softmax")["source"]
    out, _ = notebook.run(f"{stub}\nwith needs('sigmoid', 'softmax'):\n    softmax(0)")
    assert out.startswith("Write softmax first")
