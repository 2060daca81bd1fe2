import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from grader_tests.likelihood._inputs import distribution
from grader_tests.likelihood._rules import ENTROPIES
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import likelihood as solutions

divergence = Exercise(solutions.cross_entropy_and_kl, banned=ENTROPIES)
divergence.example(
    "two outcomes", "cross_entropy_and_kl(np.array([0.5, 0.5]), np.array([0.9, 0.1]))"
)
divergence.example(
    "one outcome has p = 1",
    "cross_entropy_and_kl(np.array([0, 1, 0]), np.array([0.75, 0.25, 0.0]))",
)
divergence.example(
    "a possible outcome has q = 0",
    "cross_entropy_and_kl(np.array([0.5, 0.5]), np.array([1.0, 0.0]))",
)


@divergence.case(points=5.6)
def overlapping(rng: Rng) -> Calls:
    """Distributions that are different, nearly equal or equal."""
    for k in (3, 2, 1, 300):
        yield distribution(rng, k), distribution(rng, k)
    p = distribution(rng, 4)
    yield p, p.copy()
    yield p, 0.99 * p + 0.01 * distribution(rng, 4)


@divergence.corner(points=1)
def zeros_in_truth(rng: Rng) -> Calls:
    """Outcomes with $p = 0$, both where $q = 0$ and where $q > 0$."""
    p = np.r_[0, distribution(rng, 2)]
    yield p, distribution(rng, 3)
    yield p, np.r_[0, distribution(rng, 2)]
    yield rng.permutation([0, 1, 0]), distribution(rng, 3)
    yield np.array([0, 1]), np.array([0, 1])


@divergence.corner(points=1.4)
def overconfident(rng: Rng) -> Calls:
    """Possible outcomes to which the model gives a tiny or zero probability."""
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
    """You have exchanged the roles of $p$ and $q$, so you average over the model's distribution.
    Which of the two generates the outcomes?
    """
    return with_divergence(q, -xlogy(q, p).sum())


@divergence.mistake
def zeros_unguarded(p: Array, q: Array) -> Any:
    r"""In floats, $0 \times \ln 0$ is NaN. An outcome with $p = 0$ should add nothing."""
    return -np.sum(p * np.log(q)), np.sum(p * np.log(p / q))


@divergence.mistake
def ratio_of_zeros(p: Array, q: Array) -> Any:
    """Where both are zero, `p / q` is NaN before `xlogy` can remove the term."""
    return -xlogy(p, q).sum(), xlogy(p, p / q).sum()


@divergence.mistake
def ruled_out_skipped(p: Array, q: Array) -> Any:
    """You skip outcomes with $q = 0$. If such an outcome can happen, it is the worst error that a
    model can make, and the loss is infinite.
    """
    return with_divergence(p[q > 0], -xlogy(p[q > 0], q[q > 0]).sum())


@divergence.mistake(eps=[1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 1e-300])
def model_floored(p: Array, q: Array, eps: float = 1e-12) -> Any:
    """You replace small values of $q$ by a minimum value. That limits the loss of a confident,
    wrong model, and the loss should have no limit.
    """
    return with_divergence(p, -xlogy(p, np.maximum(q, eps)).sum())


@divergence.mistake(eps=[1e-10, 1e-12, 1e-15, 1e-16])
def model_padded(p: Array, q: Array, eps: float = 1e-12) -> Any:
    """A small number added to $q$ limits the loss of a confident, wrong model. The loss should have
    no limit.
    """
    return with_divergence(p, -xlogy(p, q + eps).sum())


@divergence.mistake(least=[1e-8, 1e-9, 1e-10])
def rare_truths_skipped(p: Array, q: Array, least: float = 1e-8) -> Any:
    """You treat a small $p$ as 0, but its term matters when $q$ is much smaller than $p$."""
    kept = (p > least) | (q == 0)
    return with_divergence(p[kept], -xlogy(p[kept], q[kept]).sum())


@divergence.mistake
def divergence_reversed(p: Array, q: Array) -> Any:
    """Your cross-entropy is right, but your divergence is KL($q$, $p$). KL is not symmetric: its
    average is over the true distribution.
    """
    return -xlogy(p, q).sum(), xlogy(q, q).sum() - xlogy(q, p).sum()


@divergence.mistake
def entropy_of_the_model(p: Array, q: Array) -> Any:
    """You subtract the entropy of the model $q$. KL is the extra loss compared with a perfect
    model, so it needs the entropy of the true distribution.
    """
    return -xlogy(p, q).sum(), xlogy(q, q).sum() - xlogy(p, q).sum()


@divergence.mistake
def entropy_added(p: Array, q: Array) -> Any:
    """Your KL is the cross-entropy plus the entropy. It should be the part of the cross-entropy
    that is not entropy, which is 0 when $q = p$.
    """
    return -xlogy(p, q).sum(), -xlogy(p, q).sum() - xlogy(p, p).sum()


@divergence.mistake
def divergence_symmetrised(p: Array, q: Array) -> Any:
    """You average the divergences in both directions. KL is not symmetric, and only the true
    distribution weights its terms.
    """
    both = xlogy(p, p) - xlogy(p, q) + xlogy(q, q) - xlogy(q, p)
    return -xlogy(p, q).sum(), both.sum() / 2


@divergence.mistake
def mean_over_outcomes(p: Array, q: Array) -> Any:
    """You divide by the number of outcomes. The weights $p_k$ sum to 1, so the sum is already an
    average.
    """
    return -xlogy(p, q).mean(), np.mean(xlogy(p, p) - xlogy(p, q))


@divergence.mistake
def both_in_bits(p: Array, q: Array) -> Any:
    """Your results are in bits. Use natural logarithms, which give nats."""
    return np.divide(with_divergence(p, -xlogy(p, q).sum()), np.log(2))


@divergence.mistake
def binary_formula(p: Array, q: Array) -> Any:
    """You use the yes-or-no formula for each outcome. The $K$ outcomes form one distribution, so
    there is no term with $1 - p_k$.
    """
    cross_entropy = -np.sum(xlogy(p, q) + xlogy(1 - p, 1 - q))
    return with_divergence(p, cross_entropy)


@divergence.probe
def perfect_model(rng: Rng) -> Script:
    """Your KL divergence is not 0 when $q = p$. KL is only the extra loss compared with a perfect
    model: the cross-entropy minus the entropy of $p$.
    """
    p = distribution(rng, 4)
    return abs((yield construct(p, p.copy()))[1]) < 1e-6


@divergence.probe
def certain_outcome(rng: Rng) -> Script:
    r"""When one outcome has $p = 1$, your cross-entropy is not $-\ln$ of that outcome's $q$. The
    true probabilities are the weights, and the model's probabilities are inside the logarithm.
    """
    q = distribution(rng, 3)
    cross_entropy, _ = yield construct(np.array([1 - 2e-9, 1e-9, 1e-9]), q)
    return np.isclose(cross_entropy, -np.log(q[0]))


@divergence.probe
def parts_differ_by_the_entropy(rng: Rng) -> Script:
    """Your cross-entropy minus your KL is not the entropy of $p$. KL is the extra loss from using
    $q$ instead of $p$. All three quantities are expectations under the true distribution $p$, in
    nats.
    """
    p, q = distribution(rng, 4), distribution(rng, 4)
    cross_entropy, kl = yield construct(p, q)
    return np.isclose(cross_entropy - kl, -xlogy(p, p).sum())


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
