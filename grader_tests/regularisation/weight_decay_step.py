from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import regularisation as solutions

decay = Exercise(solutions.weight_decay_step)
decay.example(
    "the last weight is free",
    """
    penalised = np.array([True, True, False])
    weight_decay_step(np.array([2.0, -1.0, 4.0]), np.array([0.5, 1.0, -2.0]), penalised, 0.1, 0.3)
    """,
)
decay.example(
    "decay alone", "weight_decay_step(np.array([1, 2, 3]), np.array([0, 0, 0]), penalised, 0.1, 1)"
)


@decay.case(points=3.5)
def free_weights(rng: Rng) -> Calls:
    """Free weights in any position, and all or none of them free."""
    for mask in ([1, 0], [0, 1, 1], [1, 1], [0, 0], [1], [0], rng.random(30) < 0.6):
        w, gradient = rng.normal(size=(2, len(mask)))
        yield w, gradient, np.array(mask, bool), rng.uniform(0.05, 0.4), rng.uniform(0.1, 0.9)


@decay.corner(points=0.8)
def decay_strengths(rng: Rng) -> Calls:
    """Steps and penalties from tiny to unstable, and no penalty."""
    for step in ladder(rng, 1e-6, 10, 2).tolist():
        for lam in [0.0, *ladder(rng, 1e-6, 100, 2).tolist()]:
            yield *rng.normal(0, 5, (2, 3)), rng.permutation([True, True, False]), step, lam
    w, gradient = rng.uniform(1, 2, (2, 3)) * [[1, 1e-7, 1e4], [0, 0, -1e4]]
    yield w, gradient, np.ones(3, bool), rng.uniform(0.2, 0.4), rng.uniform(0.5, 0.9)


@decay.corner(points=0.7)
def decay_integers(rng: Rng) -> Calls:
    """Integer weights and gradients."""
    for lam in (rng.uniform(0.1, 0.9), 2):
        w, gradient = whole_numbers(rng, 2, 3)
        yield w, gradient, rng.permutation([True, True, False]), rng.uniform(0.05, 0.2), lam


@decay.mistake
def decay_halved(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    r"""The weights decay too slowly. Differentiate $\lambda w_j^2$ once more."""
    return w - step * (gradient + lam * penalised * w)


@decay.mistake
def all_decay(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """Every weight decays in your step, even those that `penalised` marks as free."""
    return w - step * (gradient + 2 * lam * w)


@decay.mistake
def decay_afterwards(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """You shrink the weights after moving them. Both gradients belong to the old weights."""
    return (w - step * gradient) * (1 - 2 * step * lam * penalised)


@decay.mistake
def decay_unstepped(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """The step size multiplies the whole gradient, the penalty's part included."""
    return w - step * gradient - 2 * lam * penalised * w


@decay.mistake
def flat_skipped(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """Where the loss is flat you leave the weight alone. The penalty still has a slope there."""
    return np.where(gradient == 0, w, w - step * (gradient + 2 * lam * penalised * w))


@decay.also_right
def decay_by_loop(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Any:
    return [
        weight - step * (slope + 2 * lam * weight if decays else slope)
        for weight, slope, decays in zip(w, gradient, penalised, strict=True)
    ]


@decay.also_right
def full_gradient(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    total = gradient.astype(float)
    total[penalised] += 2 * lam * w[penalised]
    return w - step * total
