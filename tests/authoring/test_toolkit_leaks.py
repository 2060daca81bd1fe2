"""The audit finds a solution in the code that a toolkit carries, however that is written."""

from dataclasses import replace

import pytest

from mlcourse.authoring.leaks import leak_problems
from mlcourse.authoring.toolkit_cell import drawn_in
from mlcourse.course.notebooks import read_notebook
from mlcourse.exercises.loading import load_exercises
from mlcourse.notebook_kit.calling.snippets import Snippet
from support.course import REPOSITORY, TINY
from support.notebooks import find
from support.real import Judged

STEPS, SPLIT = ("03-gradient-descent", "steps_to_tolerance"), ("11-model-tour", "best_split")
PLATT = "07-metrics-calibration", "fit_platt"
OLD_STEPS = """
def accepts(got, expected, kappa, shrink=1e-06):
    exact = 1 if kappa == 1 else math.log(shrink) / math.log1p(-2 / (kappa + 1))
    low, high = (1, 1) if kappa == 1 else np.ceil(exact * np.array([1 - 1e-09, 1 + 1e-09]))
    return bool(got == np.round(got) and low <= got <= high)"""
OLD_SPLIT = """
def midpoints(column):
    values = np.unique(column)
    return (values[:-1] + values[1:]) / 2
def variance_gain(y, left):
    return y.var() - left.mean() * y[left].var() - (~left).mean() * y[~left].var()
def accepts(got, expected, X, y):
    feature, threshold, gain = map(float, got)
    if feature not in range(X.shape[1]):
        return False
    column = X[:, int(feature)]
    if not np.any(np.abs(midpoints(column) - threshold) <= 1e-09 * np.abs(column).max()):
        return False
    gains = np.array([gain, variance_gain(y, column <= threshold)])
    return np.all(np.abs(gains - expected[2]) <= 1e-09 * np.mean(y ** 2))"""
ANOTHER_FORMULA = """
def accepts(a, b, c, d=1e-06):
    return c == 1 or 0 <= a - np.log2(d) / np.log2((c - 1) / (c + 1)) < 1"""
ONLY_THE_GAIN = """
def spread(v):
    return np.sum((v - np.average(v)) ** 2)
def accepts(a, b, A, v):
    m = A[:, int(a[0])] <= a[1]
    return np.isclose((spread(v) - spread(v[m]) - spread(v[~m])) / len(v), b[2])"""
LOSS_IN_HELPERS = """
def mapped(p, s):
    return p[0] * s + p[1]
def each(u, t):
    return np.logaddexp(0, u) - t * u
def accepts(a, b, s, t):
    return each(mapped(a, s), t).mean() <= each(mapped(b, s), t).mean() + 1e-6"""


def released(assignment, name):
    book = read_notebook(next((REPOSITORY / "release" / assignment).glob("*.ipynb")))
    return drawn_in(find(book, "toolkit")["source"])[name]


def problems(assignment, name, drawn):
    return " ".join(leak_problems(name, drawn, load_exercises(REPOSITORY, assignment), {}))


def with_judge(exercise, judge):
    drawn = released(*exercise)
    drawn.options["accepts"] = f"import math\nimport numpy as np{judge}\naccepts"
    return drawn


@pytest.mark.parametrize(
    ("exercise", "judge"),
    [
        (STEPS, OLD_STEPS),
        (STEPS, ANOTHER_FORMULA),
        (SPLIT, OLD_SPLIT),
        (SPLIT, ONLY_THE_GAIN),
        (PLATT, LOSS_IN_HELPERS),
    ],
    ids=["old steps", "another formula", "old split", "only the gain", "loss in helpers"],
)
def test_a_judge_that_holds_the_solution_is_found(exercise, judge):
    assert f"gives away {exercise[1]}:" in problems(*exercise, with_judge(exercise, judge))


def test_a_judge_that_only_compares_is_not():
    judge = "\ndef accepts(a, b, *args, **kwargs):\n    return abs(a - b) <= np.ceil(1e-9 * b)"
    assert problems(*STEPS, with_judge(STEPS, judge)) == ""


def test_an_input_that_solves_another_exercise_is_found():
    drawn = released(STEPS[0], "descent_path")
    code = "f = lambda a, b: int(np.ceil(np.log(b) / np.log1p(-2 / (a + 1))))"
    drawn.checks[0] = replace(drawn.checks[0], snippet=Snippet(code, "descent_path(f)"))
    assert "gives away steps_to_tolerance: an input" in problems(STEPS[0], "descent_path", drawn)


def test_the_judge_of_splits_takes_any_tie_and_no_other_split():
    answer = """def best_split(X, y):
    from solutions.model_tour import best_split
    feature, threshold, gain = best_split(-X[:, ::-1], y)
    return {}, -threshold, gain"""
    assert Judged(answer.format("X.shape[1] - 1 - feature"), SPLIT[0]).share == 1
    assert Judged(answer.format("feature"), SPLIT[0]).share == 0


@pytest.mark.exhaustive
def test_the_audit_fails_on_a_released_leak(course):
    with (course.root / "grader_tests" / "tiny.py").open("a") as file:
        file.write(
            "\n\n@mean_square.judge\ndef recomputed(got, expected, x):\n"
            "    return abs(got - x @ x / len(x)) < 1e-9\n"
        )
    course.mlcourse("release", TINY)
    assert "the toolkit gives away mean_square" in course.mlcourse("audit", "--quick", status=1)
