from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import learning_problem as solutions

population = Exercise(solutions.population_risk)
population.example(
    "two inputs, three outcomes",
    """
    joint = np.array([[0.5, 0.2, 0.1], [0.0, 0.1, 0.1]])
    population_risk(np.array([0.5, 2.0]), np.array([0, 1, 3]), joint)
    """,
)
population.example(
    "a fair coin", "population_risk(np.array([0.5]), np.array([0, 1]), np.array([[0.5, 0.5]]))"
)


def joint_table(rng: Rng, k: int, m: int) -> Array:
    return rng.dirichlet(np.ones(k * m)).reshape(k, m)


@population.case(points=5.6)
def table_shapes(rng: Rng) -> Calls:
    """Wide, tall and square tables, including one input or one outcome."""
    for k, m in [(2, 2), (2, 3), (3, 2), (1, 4), (4, 1), (1, 1), (12, 20)]:
        yield rng.normal(0, 2, k), rng.normal(1, 2, m), joint_table(rng, k, m)


@population.corner(points=1.2)
def impossible_events(rng: Rng) -> Calls:
    """Inputs and outcomes that are rare or never occur."""
    for rare in (0, 1e-4, 1e-7, 1e-10):
        joint = joint_table(rng, 3, 3) * [[1], [rare], [1]] * [1, 1, rare]
        yield rng.normal(size=3) - [0, 90, 0], rng.normal(size=3) + [0, 0, 90], joint / joint.sum()
    yield rng.normal(size=2), rng.normal(size=2), np.array([[0.0, 1.0], [0.0, 0.0]])
    rare = rng.uniform(2e-13, 8e-13)
    yield np.array([0.0, 100.0]), np.array([0.0, -100.0]), np.diag([1 - rare, rare])


@population.corner(points=1.2)
def population_values(rng: Rng) -> Calls:
    """Integer predictions and outcomes, and values from small to large."""
    yield whole_numbers(rng, 2, high=9), whole_numbers(rng, 3, high=9), joint_table(rng, 2, 3)
    yield rng.normal(size=3), whole_numbers(rng, 3, high=9), joint_table(rng, 3, 3)
    yield whole_numbers(rng, 3, high=9), rng.normal(size=2), joint_table(rng, 3, 2)
    for scale in (0.01, 100):
        yield *(scale * rng.uniform(-1, 1, (2, 4))), joint_table(rng, 4, 4)


@population.mistake
def averaged_again(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You divide by the number of entries. The probabilities already sum to one, so the weighted
    sum is already a mean."""
    return np.mean(joint * (predictions[:, None] - outcomes) ** 2)


@population.mistake
def equally_likely(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You give every pair of input and outcome the same weight. Some pairs are more probable than
    others."""
    return np.mean((predictions[:, None] - outcomes) ** 2)


@population.mistake
def independent(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You weight by $P(x)\\,P(y)$, as if the output did not depend on the input."""
    return joint.sum(axis=1) @ (predictions[:, None] - outcomes) ** 2 @ joint.sum(axis=0)


@population.mistake
def wrong_axis(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """Your table of losses is transposed. The rows of `joint` are the inputs, and its columns are
    the outcomes."""
    return np.sum(joint * (predictions - outcomes[:, None]) ** 2)


@population.mistake
def empty_row_divided(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You divide by the probability of an input, which may be zero. Do you need to divide?"""
    shares = joint.sum(axis=1)
    return shares @ (joint / shares[:, None] * (predictions[:, None] - outcomes) ** 2).sum(axis=1)


@population.mistake
def integer_losses(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """Your table of losses has the dtype of the predictions. With integer predictions, it loses the
    fractional parts."""
    return np.sum(joint * ((predictions[:, None] - outcomes) ** 2).astype(predictions.dtype))


@population.mistake(floor=[1e-8, 1e-12])
def rare_events_dropped(
    predictions: Array, outcomes: Array, joint: Array, floor: float = 1e-12
) -> Any:
    """You treat very small probabilities as zero, but a rare event can have a large loss."""
    return np.sum(joint * (joint > floor) * (predictions[:, None] - outcomes) ** 2)


def mean_outcomes(outcomes: Array, joint: Array) -> Array:
    return joint @ outcomes / np.maximum(joint.sum(axis=1), 1e-300)


@population.mistake
def against_the_mean_outcome(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You compare each prediction with the mean outcome for its input. That omits the noise.
    Compute the loss of each possible outcome first, then take the expectation."""
    return joint.sum(axis=1) @ (predictions - mean_outcomes(outcomes, joint)) ** 2


@population.mistake(total=[False, True])
def inputs_equally_likely(
    predictions: Array, outcomes: Array, joint: Array, total: bool = False
) -> Any:
    r"""You weight each loss by $P(y \mid x)$ only, so every input counts equally. The risk also
    depends on how probable each input is."""
    given_input = joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300)
    risks = np.sum(given_input * (predictions[:, None] - outcomes) ** 2, axis=1)
    return risks.sum() if total else risks.mean()


@population.mistake
def joint_as_conditional(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You multiply by the probability of the input a second time. `joint` is $P(x, y)$, which
    already includes it."""
    return joint.sum(axis=1) @ np.sum(joint * (predictions[:, None] - outcomes) ** 2, axis=1)


@population.mistake
def expectation_then_square(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You square the expected error, so positive and negative errors cancel. The risk is the
    expectation of the squared error."""
    return np.sum(joint * (predictions[:, None] - outcomes)) ** 2


@population.probe
def noise_counts(rng: Rng) -> Script:
    """Your risk is zero when each prediction equals the mean outcome for its input, although the
    outcomes vary. Compute the loss of each possible outcome before you take the expectation."""
    outcomes, joint = rng.normal(size=3), joint_table(rng, 2, 3)
    found = yield construct(mean_outcomes(outcomes, joint), outcomes, joint)
    return not close(found, 0)


@population.probe
def inputs_are_weighted(rng: Rng) -> Script:
    """Your risk is correct for a single input, but not for several inputs with different
    probabilities. Each pair of input and outcome must be weighted once, by its entry in `joint`."""
    outcomes, right = rng.normal(size=3), solutions.population_risk
    one = yield from agrees(right, rng.normal(size=1), outcomes, joint_table(rng, 1, 3))
    return not one or (
        yield from agrees(right, rng.normal(size=2), outcomes, joint_table(rng, 2, 3))
    )


@population.probe
def is_the_expected_loss(rng: Rng) -> Script:
    """Even for a single input, your risk is not the expected loss. Each possible outcome has its
    own loss, and that loss is weighted by the probability of the outcome.
    """
    outcomes = rng.normal(size=3)
    return (
        yield from agrees(
            solutions.population_risk, rng.normal(size=1), outcomes, joint_table(rng, 1, 3)
        )
    )


@population.also_right
def population_by_loop(predictions: Array, outcomes: Array, joint: Array) -> float:
    total = 0.0
    for k, guess in enumerate(predictions):
        for m, outcome in enumerate(outcomes):
            total += joint[k, m] * (guess - outcome) ** 2
    return total


@population.also_right
def by_moments(predictions: Array, outcomes: Array, joint: Array) -> Any:
    squares = joint.sum(axis=1) @ predictions**2 + joint.sum(axis=0) @ outcomes**2
    return squares - 2 * predictions @ joint @ outcomes
