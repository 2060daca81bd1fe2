"""One slip in a derivation costs its own step, and is named."""

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.exercises import Derivation
from support.real import Judged

CONSTANT = "def best_constant_steps(c, m, q):\n    return {}"
GRADIENT = "def derive_mse_gradient(X, y, w, N):\n    return {}"


@pytest.mark.parametrize(
    ("steps", "earned"),
    [
        ("c**2 - c*m + q, 2*c - m, m / 2, q - m**2 / 4", [0, 2, 2, 3]),
        ("c**2 - c*m + q, 2*c - m, m / 3, q - m**2 / 4", [0, 2, 0, 0]),
        ("c**2 - c*m + q, 2*c - 2*m, m, q - m**2", [0, 2, 2, 3]),
        ("c**2 - 2*c*m + q, 2*c + 2*m, -m, 3*m**2 + q", [3, 0, 2, 3]),
        ("None, 2*c - m, m / 2, q - m**2 / 4", [0, 0, 2, 0]),
        ("0, 0, 0, 0", [0, 0, 0, 0]),
        ("c**2, 2*c, 0, 0", [0, 0, 0, 0]),
    ],
)
def test_a_later_step_counts_if_it_follows_from_a_real_attempt(steps, earned):
    assert Judged(CONSTANT.format(steps), "01-learning-problem").earned == earned


def test_matrices_follow_too():
    steps = "X.T * X * w, X.T * y, (X.T * X * w - 2 * X.T * y) / N"
    judged = Judged(GRADIENT.format(steps), "02-least-squares")
    assert judged.earned == [0, 2, 3]
    assert "follows correctly from your `of_square`" in judged.credits[2].note
    assert judged.hint.startswith("The first wrong step is `of_square`. The weights appear twice")


def test_the_first_wrong_step_is_named_with_the_term_at_fault():
    judged = Judged(CONSTANT.format("c**2 - 2*c*m + q, 2*c + 2*m, -m, 0"), "01-learning-problem")
    assert "first wrong step is `dloss_dc`. It differs" in judged.hint
    assert "a single term in `m`" in judged.hint


def halves(x):
    """Halve twice."""
    half = x / 2
    quarter = x / 4
    return half, quarter


def test_a_rule_that_the_reference_breaks_is_refused():
    derivation = Derivation(halves, symbols={"x": (1, 2)})
    derivation.step("half", 1, "A half.")
    with pytest.raises(CourseError, match="must take an earlier step"):
        derivation.follows("half", lambda quarter: 2 * quarter)
    derivation.follows("quarter", lambda half: half / 3)
    with pytest.raises(CourseError, match="own quarter does not follow"):
        derivation.cells("01-halves", {})
