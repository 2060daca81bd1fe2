"""A diagnosis is given when every result bears it out, and only then."""

import numpy as np
import pytest

from mlcourse.exercises import Choice, Exercise
from mlcourse.exercises.judged import AnswerKey
from support.real import Judged


def moments(X):
    """The mean product of each column with the square of each."""
    return X.T @ X**2 / len(X)


def colours():
    """Name each colour."""
    return {"sky": "blue", "grass": "green", "blood": "red"}


def diagnosis(exercise, answer):
    answer_key = AnswerKey(exercise, 0)
    return exercise.diagnose(answer_key, answer_key.try_trusted(answer))


@pytest.fixture(scope="module")
def exercise():
    declared = Exercise(moments)

    @declared.case(points=1)
    def tables(rng):
        """Tables of several sizes."""
        yield from (rng.normal(size=(rows, 3)) for rows in (4, 7, 12))

    @declared.mistake
    def unsquared(X):
        """Square one factor."""
        return X.T @ X / len(X)

    return declared


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda X: np.einsum("ni,nj->ij", X, X) / len(X), "Square one factor."),
        (lambda X: moments(X.astype(np.float32)), "not within the tolerance"),
        (lambda X: X.T @ X / len(X) if len(X) < 10 else 1 / 0, "Square one factor."),
        (lambda X: -moments(X), "opposite sign"),
        (lambda X: moments(X) / 2, "always 0.5 times"),
        (lambda X: moments(X).T, "transposed"),
        (lambda X: moments(X) * len(X), "Should a sum be a mean?"),
        (lambda X: moments(X) / len(X), "Should a mean be a sum?"),
        (lambda X: moments(X).ravel(), "wrong shape"),
        (lambda X: moments(X) + 1, "always 1 too large"),
        (lambda X: 1 - moments(X), "1 minus"),
        (lambda X: moments(X) ** 2, "Is a square root missing?"),
        (lambda X: moments(X) * len(X) / (len(X) - 1), "`len(X) / (len(X) - 1)`"),
        (lambda X: moments(X) / np.sqrt(len(X)), "`1 / sqrt(len(X))`"),
        (lambda X: moments(X)[1:], "lacks the first"),
        (lambda X: moments(X - X.mean(axis=0)), "as if `X` were `X - X.mean(axis=0)`"),
        (lambda X: X.T @ X / (len(X) + 1e-3), "Square one factor."),
    ],
)
def test_a_clear_pattern_is_named(exercise, answer, words):
    assert words in diagnosis(exercise, answer)


@pytest.mark.parametrize(
    "answer",
    [
        moments,
        lambda X: moments(X) + X[0, 0],
        lambda X: moments(X) * (2 if len(X) < 10 else 3),
        lambda X: X.T @ X / len(X) if len(X) < 10 else moments(X),
        lambda X: np.zeros((3, 3)),
        lambda X: 1 / 0,
    ],
)
def test_nothing_is_claimed_on_thin_evidence(exercise, answer):
    assert diagnosis(exercise, answer) == ""


def spread(x, scale=1.0):
    """The least, the greatest and the scaled variance."""
    return x.min(), x.max(), np.var(x) + scale


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (
            lambda x, s=1.0: (x.max(), x.min(), np.var(x) + s),
            "Part 1 and part 2 of your result are",
        ),
        (
            lambda x, s=1.0: (x.min(), -x.max(), np.var(x) + s),
            "Part 2 of your result has the right",
        ),
        (lambda x, s=1.0: spread(x), "`scale` has no effect"),
        (lambda x, s=1.0: spread(x, s**2), "as if `scale` were `scale**2`"),
    ],
)
def test_each_part_and_each_argument_is_looked_at(answer, words):
    declared = Exercise(spread)

    @declared.case(points=1)
    def samples(rng):
        """Samples of several sizes."""
        yield from ((rng.normal(size=n), rng.uniform(2, 5)) for n in (3, 4, 5, 9))

    assert words in diagnosis(declared, answer)


STABLE = """def sigmoid(z):
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)
def bce_with_logits(z, y):
    p = {}
    return -(y * np.log(p{pad}) + (1 - y) * np.log(1 - p{pad}))"""


@pytest.mark.parametrize(
    ("p", "pad", "words"),
    [
        ("sigmoid(z)", "", "The probability rounds to 0 or 1"),
        ("sigmoid(np.clip(z, -88, 88))", "", "The probability rounds to 0 or 1"),
        ("sigmoid(z)", " + 3e-5", "A small number added inside the logarithm"),
        ("np.clip(sigmoid(z), 1e-13, 1 - 1e-13)", "", "Clipping the probability"),
    ],
)
def test_a_known_mistake_is_recognised_although_details_differ(p, pad, words):
    assert words in Judged(STABLE.format(p, pad=pad)).hint


def test_a_placeholder_is_taken_for_no_mistake():
    source = "def expected_calibration_error(p, y, n_bins=10):\n    return 0.0"
    assert (
        Judged(source, "07-metrics-calibration").hint
        == "Your result does not depend on the arguments."
    )


def test_each_wrong_pick_gets_its_hint_whatever_the_other_picks():
    choice = Choice(colours, options=["red", "green", "blue"])
    for key in colours():
        choice.question(key, 1, key)

    @choice.mistake
    def sunset():
        """Think of noon."""
        return colours() | {"sky": "red"}

    assert diagnosis(choice, lambda: sunset() | {"grass": "blue"}) == "Think of noon."
    assert diagnosis(choice, lambda: colours() | {"sky": "green"}) == ""


@pytest.mark.parametrize(("indices", "fault"), [(False, None), (True, "type")])
def test_whole_floats_pass_as_counts_but_not_as_indices(indices, fault):
    def positions(n):
        """The first n positions."""
        return np.arange(n)

    declared = Exercise(positions, indices=indices)

    @declared.case(points=1)
    def three(rng):
        """Three of them."""
        return 3

    answer_key = AnswerKey(declared, 0)
    assert answer_key.try_trusted(lambda n: np.arange(float(n)))[0][0].fault == fault
    assert answer_key.try_trusted(lambda n: list(range(n)))[0][0].fault is None
