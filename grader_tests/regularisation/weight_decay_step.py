from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions

decay = Exercise(solutions.weight_decay_step)
decay.example(
    "the last weight is not penalised",
    """
    penalised = np.array([True, True, False])
    weight_decay_step(np.array([2.0, -1.0, 4.0]), np.array([0.5, 1.0, -2.0]), penalised, 0.1, 0.3)
    """,
)
decay.example(
    "only decay", "weight_decay_step(np.array([1, 2, 3]), np.array([0, 0, 0]), penalised, 0.1, 1)"
)


@decay.case(points=3.5)
def free_weights(rng: Rng) -> Calls:
    """Unpenalised weights in any position, and all or none of the weights penalised."""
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
    r"""The weights decay too slowly. Check the derivative of $\lambda w_j^2$."""
    return w - step * (gradient + lam * penalised * w)


@decay.mistake
def all_decay(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """Every weight decays in your step, even where `penalised` is False."""
    return w - step * (gradient + 2 * lam * w)


@decay.mistake
def decay_afterwards(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """You shrink the weights after you move them. Both gradients must use the old weights."""
    return (w - step * gradient) * (1 - 2 * step * lam * penalised)


@decay.mistake
def decay_unstepped(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """The step size must multiply the whole gradient, including the gradient of the penalty."""
    return w - step * gradient - 2 * lam * penalised * w


@decay.mistake
def flat_skipped(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Array:
    """You do not change a weight when the gradient of the loss is 0. The penalty still has a slope
    there.
    """
    return np.where(gradient == 0, w, w - step * (gradient + 2 * lam * penalised * w))


@decay.mistake
def unpenalised_frozen(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Any:
    """Your unpenalised weights do not move. They have no decay, but they still follow the gradient
    of the loss.
    """
    return w - step * penalised * (gradient + 2 * lam * w)


@decay.mistake
def mask_inverted(w: Array, gradient: Array, penalised: Array, step: float, lam: float) -> Any:
    """You shrink the weights where `penalised` is False. True marks the weights that decay."""
    return w - step * (gradient + 2 * lam * ~penalised * w)


@decay.mistake
def penalty_not_differentiated(
    w: Array, gradient: Array, penalised: Array, step: float, lam: float
) -> Any:
    r"""You add the penalty $\lambda w_j^2$ itself to the gradient.
    The step needs its derivative.
    """
    return w - step * (gradient + lam * penalised * w**2)


@decay.mistake(factor=[1, 2])
def lasso_slope(
    w: Array, gradient: Array, penalised: Array, step: float, lam: float, factor: float = 1
) -> Any:
    """Your decay uses only the sign of each weight, as the lasso does. The slope of $w_j^2$ grows
    with $w_j$.
    """
    return w - step * (gradient + factor * lam * penalised * np.sign(w))


@decay.mistake
def divided_as_in_ridge(
    w: Array, gradient: Array, penalised: Array, step: float, lam: float
) -> Any:
    """You divide to shrink the weights, as in the exact ridge solution. A gradient step subtracts
    the gradient of the penalty.
    """
    return (w - step * gradient) / (1 + 2 * step * lam * penalised)


@decay.probe
def unpenalised_take_a_plain_step(rng: Rng) -> Script:
    """Where `penalised` is False, your result is not an ordinary gradient step. Those weights
    follow the gradient of the loss and do not decay.
    """
    w, gradient = rng.normal(size=(2, 3))
    new = yield construct(w, gradient, np.array([True, False, True]), 0.1, 0.6)
    return np.allclose(new[1], w[1] - 0.1 * gradient[1])


@decay.probe
def decay_follows_the_step(rng: Rng) -> Script:
    """Your decay does not double when `step` doubles. The gradient of the penalty is part of the
    gradient, so the step size multiplies it too.
    """
    w, penalised = rng.uniform(1, 2, 3), np.ones(3, bool)
    short = yield construct(w, np.zeros(3), penalised, 0.1, 0.6)
    long = yield construct(w, np.zeros(3), penalised, 0.2, 0.6)
    return np.allclose(w - long, 2 * (w - short))


@decay.probe
def penalty_shrinks(rng: Rng) -> Script:
    """When the gradient of the loss is 0, your penalised weights do not move towards zero. The step
    must go against the gradient of the penalty.
    """
    w = rng.uniform(1, 2, 3)
    new = yield construct(w, np.zeros(3), np.ones(3, bool), 0.01, 0.6)
    return bool(np.all(new < w))


@decay.probe
def one_step_on_the_objective(rng: Rng) -> Script:
    r"""For a penalised weight, your result is not one gradient step on the loss plus $\lambda w^2$.
    Both parts of that gradient are computed at the old weights.
    """
    w, gradient = rng.normal(size=(2, 3))
    return (yield from agrees(solutions.weight_decay_step, w, gradient, np.ones(3, bool), 0.1, 0.6))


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
