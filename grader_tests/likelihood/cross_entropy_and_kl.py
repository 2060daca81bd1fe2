import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from grader_tests.likelihood._inputs import distribution
from grader_tests.likelihood._rules import ENTROPIES
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import likelihood as solutions

divergence = Exercise(solutions.cross_entropy_and_kl, banned=ENTROPIES)
divergence.example(
    "two outcomes", "cross_entropy_and_kl(np.array([0.5, 0.5]), np.array([0.9, 0.1]))"
)
divergence.example(
    "a certain truth", "cross_entropy_and_kl(np.array([0, 1, 0]), np.array([0.75, 0.25, 0.0]))"
)
divergence.example(
    "a model that rules out the truth",
    "cross_entropy_and_kl(np.array([0.5, 0.5]), np.array([1.0, 0.0]))",
)


@divergence.case(points=5.6)
def overlapping(rng: Rng) -> Calls:
    """Distributions that differ, nearly agree or are equal."""
    for k in (3, 2, 1, 300):
        yield distribution(rng, k), distribution(rng, k)
    p = distribution(rng, 4)
    yield p, p.copy()
    yield p, 0.99 * p + 0.01 * distribution(rng, 4)


@divergence.corner(points=1)
def zeros_in_truth(rng: Rng) -> Calls:
    """Outcomes that never happen, whether or not the model allows them."""
    p = np.r_[0, distribution(rng, 2)]
    yield p, distribution(rng, 3)
    yield p, np.r_[0, distribution(rng, 2)]
    yield rng.permutation([0, 1, 0]), distribution(rng, 3)
    yield np.array([0, 1]), np.array([0, 1])


@divergence.corner(points=1.4)
def overconfident(rng: Rng) -> Calls:
    """Outcomes that the model thinks very rare or impossible."""
    yield distribution(rng, 3), np.r_[distribution(rng, 2), 0]
    yield np.array([1, 0]), np.array([0, 1])
    yield np.array([1e-300, 1]), np.array([0.0, 1.0])
    for power in [*range(5, 21), 30, 50, 100, 200, 300]:
        rare = rng.uniform(1, 2) * 10.0**-power
        yield distribution(rng, 2), np.array([rare, 1 - rare])
    rare = rng.uniform(2e-11, 9e-11)
    yield np.array([rare, 1 - rare]), np.array([1e-300, 1])


def with_divergence(p: Array, cross_entropy: Any) -> tuple[Any, Any]:
    return cross_entropy, cross_entropy + xlogy(p, p).sum()


@divergence.mistake
def roles_swapped(p: Array, q: Array) -> Any:
    """You average over the model's distribution. Which of the two generates the outcomes?"""
    return with_divergence(q, -xlogy(q, p).sum())


@divergence.mistake
def zeros_unguarded(p: Array, q: Array) -> Any:
    r"""In floats, $0 \times \ln 0$ is NaN. An outcome with $p = 0$ should add nothing."""
    return -np.sum(p * np.log(q)), np.sum(p * np.log(p / q))


@divergence.mistake
def ratio_of_zeros(p: Array, q: Array) -> Any:
    """Where both are zero, `p / q` is NaN before `xlogy` can drop the term."""
    return -xlogy(p, q).sum(), xlogy(p, p / q).sum()


@divergence.mistake
def ruled_out_skipped(p: Array, q: Array) -> Any:
    """You skip outcomes with $q = 0$, which forgives the worst error that a model can make."""
    return with_divergence(p[q > 0], -xlogy(p[q > 0], q[q > 0]).sum())


@divergence.mistake(eps=[1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 1e-300])
def model_floored(p: Array, q: Array, eps: float = 1e-12) -> Any:
    """Raising $q$ to a floor caps the penalty for being sure and wrong. It should have no cap."""
    return with_divergence(p, -xlogy(p, np.maximum(q, eps)).sum())


@divergence.mistake(eps=[1e-10, 1e-12, 1e-15, 1e-16])
def model_padded(p: Array, q: Array, eps: float = 1e-12) -> Any:
    """A small number added to $q$ caps the penalty for being sure and wrong."""
    return with_divergence(p, -xlogy(p, q + eps).sum())


@divergence.mistake(least=[1e-8, 1e-9, 1e-10])
def rare_truths_skipped(p: Array, q: Array, least: float = 1e-8) -> Any:
    """You treat a small $p$ as 0, but its term counts when $q$ is far smaller still."""
    kept = (p > least) | (q == 0)
    return with_divergence(p[kept], -xlogy(p[kept], q[kept]).sum())


@divergence.also_right
def divergence_by_loop(p: Array, q: Array) -> Any:
    cross_entropy = kl = 0.0
    for truth, model in zip(p, q, strict=True):
        if truth > 0 and model == 0:
            return math.inf, math.inf
        if truth > 0:
            cross_entropy -= truth * math.log(model)
            kl += truth * math.log(truth / model)
    return cross_entropy, kl


@divergence.also_right
def by_masking(p: Array, q: Array) -> Any:
    p, q = p[p > 0], q[p > 0]
    return -p @ np.log(q), p @ (np.log(p) - np.log(q))
