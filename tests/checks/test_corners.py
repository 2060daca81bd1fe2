"""The main idea carries the marks, and a slip is paid for once."""

import pytest

from mlcourse.exercises import Exercise
from mlcourse.exercises.corners import CAPPED, PAID
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.loading import load_exercises
from mlcourse.notebook_kit.checking.clues import clues_in
from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.traits import traits_of
from mlcourse.notebook_kit.faults import Fault
from support.course import REPOSITORY
from support.real import ASSIGNMENTS, Judged, answer_key

SIGMOID = "def sigmoid(z):\n    return {}"
PCA = """def principal_components(X, k):
    values, vectors = np.linalg.eigh(np.cov(X.T))
    top = np.argsort(-values)[:k]
    return vectors.T[top], values[top] / values.sum(), (X - X.mean(0)) @ vectors[:, top]"""


def test_a_clipped_sigmoid_pays_for_the_tails_alone():
    judged = Judged(SIGMOID.format("1 / (1 + np.exp(-np.clip(z, -500, 500)))"))
    assert [one.note for one in judged.credits] == ["", "", PAID, ""]
    assert 0.7 < judged.share < 1


def test_a_corner_inside_a_main_case_costs_little_and_is_named():
    judged = Judged(PCA, "11-model-tour")
    assert judged.share == 0.85
    assert "only where `X` has a single column" in judged.hint


def test_two_slips_cost_more_than_one():
    clipped = "1 / (1 + np.exp(-np.clip(z, -500, 500)))"
    one, two = (
        Judged(SIGMOID.format(text)).share for text in (clipped, f"np.atleast_1d({clipped})")
    )
    assert 0.7 <= two < one


def test_a_corner_that_is_the_lesson_costs_in_full():
    naive = "def bce_with_logits(z, y):\n    return np.log(1 + np.exp(z)) - y * z"
    assert Judged(naive).share == 0.5


def test_a_wrong_idea_is_forgiven_nothing():
    assert Judged(SIGMOID.format("1 / (1 + np.exp(z))")).share == 0


SPLIT = """def best_split(X, y):
    found = []
    for j, column in enumerate(X.T):
        values = np.unique(column)
        for t in (values[:-1] + values[1:]) / 2:
            a, b = y[column <= t], y[column > t]
            gain = y.var() - (len(a) * a.var() + len(b) * b.var()) / len(y)
            found.append(({}, j, t, gain))
    return max(found)[1:]"""


@pytest.mark.parametrize(
    "criterion",
    ["-a.var() - b.var()", "abs(a.mean() - b.mean())", "-len(a) * a.std() - len(b) * b.std()"],
)
def test_a_split_by_the_wrong_criterion_is_a_wrong_idea(criterion):
    judged = Judged(SPLIT.format(criterion), "11-model-tour")
    assert judged.share <= 0.3
    assert not any(one.note for one in judged.credits)


def share_of_mistake(assignment, name, mistake):
    key = answer_key(assignment, name)
    form = next(form for one, form in key.exercise.wrong_forms() if one.name == mistake)
    return round(sum(key.earned(key.try_trusted(form))) / key.exercise.points, 6)


def test_wrong_values_on_ordinary_inputs_of_several_cases_are_no_corner():
    assert share_of_mistake("10-honest-evaluation", "nested_cv", "another_summary") < 0.5


@pytest.mark.parametrize(
    "slip",
    [
        ("07-metrics-calibration", "regression_metrics", "padded_baseline"),
        ("09-regularisation", "soft_threshold", "dtype_from_first_entry"),
        ("10-honest-evaluation", "wald_interval", "clipped_ends"),
        ("10-honest-evaluation", "cluster_bootstrap_interval", "cluster_ends_clipped"),
    ],
)
def test_a_slip_that_shows_in_several_cases_keeps_seven_tenths(slip):
    assert share_of_mistake(*slip) == 0.7


def total(x):
    """The sum."""
    return x.sum()


def declared(kind):
    exercise = Exercise(total)
    for name, points, add in [("main", 7, exercise.case), ("ints", 1.5, kind(exercise))]:

        def draw(rng, name=name):
            """Some numbers."""
            for n in (3, 4, 5, 1):
                yield rng.normal(size=n) if name == "main" else rng.integers(1, 9, n + 1)

        draw.__name__ = name
        add(points=points)(draw)

    @kind(exercise)(points=1.5)
    def huge(rng):
        """Huge numbers."""
        return 1e9 * rng.normal(size=3)

    return AnswerKey(exercise, 0)


def three_slips(x):
    return None if len(x) == 1 or x.dtype == int or abs(x).max() > 1e3 else x.sum()


def test_all_corners_together_cost_at_most_three_tenths():
    key = declared(lambda exercise: exercise.corner)
    credits = key.credit(key.try_trusted(three_slips))
    assert [one.points for one in credits] == [7, 0, 0]
    assert credits[0].note == CAPPED


def test_without_corners_each_case_is_all_or_nothing():
    key = declared(lambda exercise: exercise.case)
    assert key.earned(key.try_trusted(three_slips)) == [0, 0, 0]


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_function_of_the_course_has_corners(assignment):
    functions = [e for e in load_exercises(REPOSITORY, assignment) if e.kind == "function"]
    assert [e.name for e in functions if not e.has_corners] == []


def test_an_optional_argument_is_blamed_before_its_type():
    given = traits_of({"x": 2.5, "n_bins": 4})
    seen = [Seen(None, 1.0, 1.0, traits=traits_of({"x": 2.5}))] * 3
    seen += [Seen(Fault.VALUE, got, 1.0, traits=given) for got in (2.0, 3.0)]
    assert clues_in(seen) == "It fails only where `n_bins` is passed."
