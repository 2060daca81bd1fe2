"""What a student sees on running the check cells of the released notebooks."""

import ast
import re

import pytest

from mlcourse.authoring.kit import carried_modules, kit_source
from mlcourse.authoring.toolkit_cell import LOADER, drawn_in
from mlcourse.course.naming import PACKED_LINE, SUMMARY
from mlcourse.exercises.loading import load_exercises
from mlcourse.exercises.sources import definition_of
from support.course import REPOSITORY, CourseFolder
from support.notebooks import find, load
from support.real import ASSIGNMENTS, LOGISTIC, Judged
from support.toolkit import Checking, code_in

SIGMOID = "def sigmoid(z):\n    return {}"
RIGHT = SIGMOID.format("np.exp(-np.logaddexp(0, -z))")
SLOPE = "def sigmoid_slope(z, p):\n    return -sp.exp(-z), -p**2, {}"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def released(assignment):
    return load(CourseFolder(REPOSITORY).released(assignment))


@pytest.fixture
def notebook():
    return Checking(released(LOGISTIC))


def test_a_failed_check_names_its_corner_with_an_example_and_a_hint(notebook):
    out, failures = notebook.check(
        "sigmoid", SIGMOID.format("1 / (1 + np.exp(-z.clip(-500, 500)))")
    )
    assert "✓ Logits from tiny to moderate" in out
    assert "✗ Logits far from zero" in failures
    assert "Hint: You clip the logit, so your result is constant" in out
    code, yours = re.search(r"run:\n\n(.*)\n\n  yours: +(.*)\n  expected", failures, re.S).groups()
    *above, last = code.split("\n")
    assert notebook.run("\n".join([*above, f"print(repr({last}))"])).out.strip() == yours


def test_a_right_answer_prints_nothing_that_fails_validate(notebook):
    noisy = "def sigmoid(z):\n    print('mine')\n    return 1 / (1 + np.exp(-z))"
    out, failures = notebook.check("sigmoid", noisy)
    assert failures == ""
    assert out.count("mine") == 4, "once for each check that the cell shows"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (SIGMOID.format("expit(z)"), "`scipy.special.expit`, which this exercise bans"),
        (SLOPE.format("sp.diff(1 / (1 + sp.exp(-z)), z)"), "SymPy was asked for a derivative"),
        ("def sigmoid(z):\n    z *= -1\n    return 1 / (1 + np.exp(z))", "changed an argument"),
        (SIGMOID.format("z.missing"), "in sigmoid, line 2"),
    ],
)
def test_what_the_judge_would_punish_shows_here(notebook, answer, words):
    assert words in notebook.check(re.match(r"def (\w+)", answer)[1], answer).failures
    assert notebook.check("sigmoid", RIGHT).failures == ""


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("p - p**2", ""),
        ("[[p * (1 - p)]]", ""),
        ("'p * (1 - p)'", "it is text"),
        ("sp.Eq(sp.Symbol('d'), p * (1 - p))", "it is an equation"),
        ("sp.Symbol('u')", "not one of the given symbols"),
        ("None", "not written yet"),
        ("0.18737", "but not everywhere"),
        ("sp.Matrix([p, p])", "its shape is (2, 1)"),
    ],
)
def test_a_step_passes_here_just_if_it_passes_the_judge(notebook, step, words):
    failures = notebook.check("sigmoid_slope", SLOPE.format(step)).failures
    assert words in failures
    assert (not failures) == (not words) == (Judged(SLOPE.format(step)).share == 1)


def test_the_last_cell_sums_up_and_figures_wait(notebook):
    book = notebook.book
    assert "Not written yet" in notebook.check("softmax", find(book, "softmax")["source"]).failures
    notebook.check("sigmoid", SIGMOID.format("z[0]"))
    assert (
        "Make sigmoid pass first" in notebook.run(find(book, "show_sigmoid_figure")["source"]).out
    )
    notebook.check("sigmoid_slope", SLOPE.format("p * (1 - p)"))
    notebook.run(RIGHT)
    assert book["cells"][-1] is find(book, SUMMARY)
    assert notebook.run(book["cells"][-1]["source"]).out.split("\n")[:3] == [
        "✓ sigmoid_slope",
        "✗ sigmoid: fails a check, defined again after its check ran",
        "○ loss_from_logit: its check has not been run",
    ]


def test_what_rests_on_a_failing_answer_says_so(notebook):
    notebook.check("sigmoid", SIGMOID.format("1 / (1 + np.exp(z))"))
    uses = "def bce_with_logits(z, y):\n    return -np.log(np.where(y, sigmoid(z), sigmoid(-z)))"
    assert "It calls `sigmoid`, which does not pass" in notebook.check("bce_with_logits", uses).out
    figure = "with needs('sigmoid'):\n    sigmoid(0)"
    assert (
        notebook.run(figure).out == "This output may be wrong until the checks of sigmoid pass.\n"
    )
    notebook.check("sigmoid", RIGHT)
    assert notebook.run(figure).out == ""


def test_a_check_of_a_scored_answer_gives_its_figure(monkeypatch):
    monkeypatch.chdir(REPOSITORY / "release" / "lab-1-regression")
    constant = "def energy_forecast(trips, kwh, new):\n    return np.full(len(new), kwh.mean())"
    failures = Checking(released("lab-1-regression")).check("energy_forecast", constant).failures
    assert float(re.search(r"of the plain fit \(yours: (.*)\)", failures)[1]) > 3


def test_validate_gets_an_error(notebook, monkeypatch):
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    with pytest.raises(notebook.namespace["CheckFailed"], match="Logits from tiny"):
        notebook.check("sigmoid", SIGMOID.format("z"))


def test_a_declared_mistake_gets_its_own_hint_or_none_of_anothers(notebook):
    own = []
    for exercise in load_exercises(REPOSITORY, LOGISTIC):
        for mistake in exercise.mistakes:
            answer = exercise.as_answer(mistake.function, mistake.variants[0])
            out = notebook.check(exercise.name, answer).out
            assert [m for m in exercise.mistakes if m.hint in out and m is not mistake] == []
            own.append(mistake.hint in out)
    assert sum(own) > 0.8 * len(own)


def test_steps_that_a_script_returns_in_nested_lists_are_compared(monkeypatch):
    lab = "lab-2-classifier"
    monkeypatch.chdir(REPOSITORY / "release" / lab)  # The set-up cell reads the data files.
    model = next(e for e in load_exercises(REPOSITORY, lab) if e.name == "LogisticClassifier")
    mistake = model.mistakes[0]
    answer = model.as_answer(mistake.function, mistake.variants[0])
    assert f"✗ {model.cases[0].label}" in Checking(released(lab)).check(model.name, answer).failures


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_toolkit_is_current_and_checks_every_case_without_a_reference(assignment):
    """If this fails after a change to the checking code, run `mlcourse release --new-checks`."""
    source = find(released(assignment), "toolkit")["source"]
    assert code_in(source) == carried_modules()
    assert PACKED_LINE.sub("", source).startswith(PACKED_LINE.sub("", kit_source()))
    (authored,) = (REPOSITORY / "source" / assignment).glob("*.ipynb")
    assert PACKED_LINE.sub("", find(load(authored), "toolkit")["source"]).strip() == LOADER
    drawn = drawn_in(source)
    text = "".join("".join(repr(drawn).replace("\\n", "").split()))
    for exercise in load_exercises(REPOSITORY, assignment):
        body = "".join(
            "".join(map(ast.unparse, definition_of(exercise.reference).body[1:])).split()
        )
        assert body not in text
        labels = {check.label for check in drawn[exercise.name].checks}
        if exercise.kind == "function":
            assert labels >= {case.label for case in exercise.cases if not case.stated}
        if exercise.kind == "choice":
            assert not labels and not drawn[exercise.name].mistakes
