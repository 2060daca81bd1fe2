import math
from typing import Any

import numpy as np
from scipy.special import log_expit

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import SHAPES, sweep
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct, direct_value
from solutions import logistic_regression as solutions

bce = Exercise(solutions.bce_with_logits)
bce.example("ordinary logits", "bce_with_logits(np.array([0.0, 2.0, -1.0]), np.array([1, 0, 0]))")
bce.example("a label between 0 and 1", "bce_with_logits(np.array([[1.5]]), np.array([[0.3]]))")
bce.example(
    "confident, with bool labels",
    "bce_with_logits(np.array([900.0, -900.0]), np.array([False, False]))",
)


@bce.case(points=2.5)
def moderate(rng: Rng) -> Calls:
    """Logits from tiny to moderate, and zero, with labels 0 and 1."""
    yield np.r_[rng.normal(0, 2, 3), 0], np.array([1.0, 0.0, 0.0, 1.0])
    z = np.r_[sweep(rng, 1e-12, 0.1, 50), sweep(rng, 0.1, 10)]
    yield z, rng.integers(0, 2, len(z)).astype(float)


@bce.case(points=6)
def saturated(rng: Rng) -> Calls:
    """Confident predictions, right and wrong, with logits up to 10,000 in size."""
    yield rng.uniform(800, 900, 4) * [1, 1, -1, -1], np.array([0.0, 1.0, 0.0, 1.0])
    z = sweep(rng, 10, 1e4)
    yield z, np.zeros(len(z))
    yield z, np.ones(len(z))


@bce.corner(points=1.5)
def soft_labels(rng: Rng) -> Calls:
    """Labels strictly between 0 and 1."""
    yield rng.normal(0, 2, 3), rng.uniform(0.1, 0.9, 3)
    z = sweep(rng, 0.01, 1e4, 60)
    yield z, rng.random(len(z))
    yield whole_numbers(rng, 4, high=3), np.array([1e-7, 0.5, 1 - 1e-7, rng.random()])


@bce.corner(points=1)
def shapes_and_types(rng: Rng) -> Calls:
    """Every shape, with integer logits and with integer or bool labels."""
    for shape in SHAPES:
        labels = np.asarray(rng.random(shape) < 0.5)
        yield np.asarray(rng.normal(0, 3, shape)), labels
        yield np.asarray(whole_numbers(rng, *shape, high=3)), labels.astype(int)
    yield rng.integers(-10_000, 10_001, 12), rng.random(12) < 0.5


@bce.stated(
    points=1,
    values={
        "06.stable_right": lambda loss: loss[0],
        "06.stable_wrong_negative": lambda loss: loss[1],
        "06.stable_wrong_positive": lambda loss: loss[2],
    },
)
def at_forty() -> tuple[Array, Array]:
    """The losses at logits of 40 and -40, as in the course reading."""
    return np.array([40.0, -40.0, 40.0]), np.array([1, 1, 0])


@bce.mistake(mirrored=[False, True], limit=[50, 100, 250, 500, 700])
def naive(z: Array, y: Array, mirrored: bool = False, limit: float = 1e9) -> Array:
    """The probability rounds to 0 or 1 before you take its logarithm. Work from the logit."""
    p = 1 / (1 + np.exp(-np.clip(z, -limit, limit)))
    return -(y * np.log(p) + (1 - y) * np.log(1 / (1 + np.exp(z)) if mirrored else 1 - p))


@bce.mistake(eps=[1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 2**-52])
def clipped(z: Array, y: Array, eps: float = 1e-12) -> Array:
    """Clipping the probability puts an upper limit on the loss. Can you work from the logits?"""
    p = np.clip(1 / (1 + np.exp(-z)), eps, 1 - eps)
    return -(y * np.log(p) + (1 - y) * np.log(1 - p))


@bce.mistake(eps=[1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15])
def padded(z: Array, y: Array, eps: float = 1e-12) -> Array:
    """A small number added inside the logarithm puts an upper limit on the loss. If you work from
    the logit, you need no such number.
    """
    p = 1 / (1 + np.exp(-z))
    return -(y * np.log(p + eps) + (1 - y) * np.log(1 - p + eps))


@bce.mistake
def literal_softplus(z: Array, y: Array) -> Array:
    """$e^z$ overflows near $z = 710$, although its logarithm is not large. Avoid computing $e^z$
    for large $z$.
    """
    return np.log1p(np.exp(z)) - y * z


@bce.mistake
def mirrored_softplus(z: Array, y: Array) -> Array:
    """Your form is safe for large $z$, but $e^{-z}$ overflows below about $z = -710$."""
    return np.log1p(np.exp(-z)) + (1 - y) * z


@bce.mistake(limit=[500, 700])
def logits_capped(z: Array, y: Array, limit: float = 500) -> Array:
    """Clipping the logit puts an upper limit on the loss. The loss of a wrong prediction should
    grow with the size of the logit.
    """
    capped = np.clip(z, -limit, limit)
    return np.logaddexp(0, capped) - y * capped


@bce.mistake
def hard_labels_only(z: Array, y: Array) -> Array:
    """You use the label to choose one of two cases, but a label may lie between 0 and 1."""
    return np.logaddexp(0, np.where(y == 1, -z, z))


@bce.mistake
def averaged(z: Array, y: Array) -> Any:
    """You return one average. The docstring asks for the loss of each example."""
    return np.mean(np.logaddexp(0, z) - y * z)


@bce.mistake
def integer_losses(z: Array, y: Array) -> Array:
    """With integer logits your losses are whole numbers. Check the dtype of your result."""
    loss = np.empty_like(z)
    loss[...] = np.logaddexp(0, z) - y * z
    return loss


@bce.mistake
def classes_exchanged(z: Array, y: Array) -> Any:
    """Your loss is small when the model is wrong. A large positive logit predicts the label 1."""
    return np.logaddexp(0, z) - (1 - y) * z


@bce.mistake
def positive_term_only(z: Array, y: Array) -> Any:
    r"""You include only the term $-y\ln p$. A label of 0 also has a loss, from the term with $1 -
    p$.
    """
    return y * np.logaddexp(0, -z)


@bce.mistake
def labels_as_signs(z: Array, y: Array) -> Any:
    """You use the formula for labels $-1$ and $+1$. Here the labels lie between 0 and 1."""
    return np.logaddexp(0, -z * y)


@bce.mistake
def labels_turned_to_signs(z: Array, y: Array) -> Any:
    """You turn the label into a sign inside the logarithm. That is right only for labels 0 and 1.
    For other labels, the loss is a weighted mean of the two cases.
    """
    return np.logaddexp(0, -z * (2 * y - 1))


@bce.probe
def linear_in_the_label(rng: Rng) -> Script:
    """Your loss for a label between 0 and 1 is not the weighted mean of your losses for the labels
    0 and 1. The cross-entropy is linear in $y$.
    """
    z, y = np.full(3, rng.uniform(1, 3)), rng.uniform(0.2, 0.4)
    negative, positive, mixed = yield construct(z, np.array([0, 1, y]))
    return np.isclose(mixed, (1 - y) * negative + y * positive)


@bce.probe
def classes_are_symmetric(rng: Rng) -> Script:
    """Your loss for the logit $z$ and the label 1 differs from your loss for $-z$ and the label 0.
    In both cases the true class has the same probability, so the losses must be equal.
    """
    z = rng.normal(0, 2, 4)
    return np.allclose((yield construct(z, np.ones(4))), (yield construct(-z, np.zeros(4))))


@bce.probe
def ordinary_logits(rng: Rng) -> Script:
    r"""Even for small logits, your loss is not the cross-entropy. For a label of 0 or 1, it is
    $-\ln$ of the probability that the sigmoid gives to the true class.
    """
    return (
        yield from agrees(
            solutions.bce_with_logits, rng.uniform(-3, 3, 4), np.array([0.0, 1.0, 0.0, 1.0])
        )
    )


@bce.probe
def loss_has_no_limit(rng: Rng) -> Script:
    """For a very confident, wrong prediction, your loss is not close to the size of the logit. Work
    from the logit, with no rounded probability, no clipping and no huge exponential.
    """
    z = rng.uniform(800, 900, 2) * [1, -1]
    return np.allclose((yield construct(z, np.array([0.0, 1.0]))), np.abs(z))


@bce.also_right
def by_log_probabilities(z: Array, y: Array) -> Array:
    return -(y * log_expit(z) + (1 - y) * log_expit(-z))


@bce.also_right
def bce_by_loop(z: Array, y: Array) -> Array:
    losses = []
    for score, label in zip(z.ravel().tolist(), y.ravel().tolist(), strict=True):
        losses.append(max(score, 0) - score * label + math.log(1 + math.exp(-abs(score))))
    return np.reshape(losses, z.shape)


@direct_value("06.naive_right")
def naive_right() -> Array:
    return naive(np.array(40.0), np.array(1))


@direct_value("06.naive_wrong_negative")
def naive_wrong_negative() -> Array:
    return naive(np.array(-40.0), np.array(1))


@direct_value("06.naive_wrong_positive")
def naive_wrong_positive() -> Array:
    return naive(np.array(40.0), np.array(0))
