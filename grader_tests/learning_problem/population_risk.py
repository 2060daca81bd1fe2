from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng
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
    """Wide, tall and square tables, down to one input or one outcome."""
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
    """The probabilities already sum to one. Is there anything left to divide by?"""
    return np.mean(joint * (predictions[:, None] - outcomes) ** 2)


@population.mistake
def equally_likely(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You count every pair of input and outcome alike, but some are likelier than others."""
    return np.mean((predictions[:, None] - outcomes) ** 2)


@population.mistake
def independent(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You weight by $P(x)\\,P(y)$, as if the output did not depend on the input."""
    return joint.sum(axis=1) @ (predictions[:, None] - outcomes) ** 2 @ joint.sum(axis=0)


@population.mistake
def wrong_axis(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """Your table of losses is turned against `joint`, whose rows are the inputs."""
    return np.sum(joint * (predictions - outcomes[:, None]) ** 2)


@population.mistake
def empty_row_divided(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """You divide by the probability of an input, which may be zero. Do you need to divide?"""
    shares = joint.sum(axis=1)
    return shares @ (joint / shares[:, None] * (predictions[:, None] - outcomes) ** 2).sum(axis=1)


@population.mistake
def integer_losses(predictions: Array, outcomes: Array, joint: Array) -> Any:
    """A table with the dtype of integer predictions cuts the fractions off the losses."""
    return np.sum(joint * ((predictions[:, None] - outcomes) ** 2).astype(predictions.dtype))


@population.mistake(floor=[1e-8, 1e-12])
def rare_events_dropped(
    predictions: Array, outcomes: Array, joint: Array, floor: float = 1e-12
) -> Any:
    """You treat tiny probabilities as zero, but a rare event can carry a large loss."""
    return np.sum(joint * (joint > floor) * (predictions[:, None] - outcomes) ** 2)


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
