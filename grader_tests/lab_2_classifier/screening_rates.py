from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_2_classifier as solutions

rates = Exercise(solutions.screening_rates)
rates.example(
    "a town in which one person in ten is ill",
    """
    p, ill = np.array([0.9, 0.8, 0.3, 0.7, 0.4, 0.2, 0.1]), np.array([1, 1, 1, 0, 0, 0, 0])
    screening_rates(p, ill, 0.5, 0.1)
    """,
)


def study(rng: Rng, n: int) -> tuple[Array, Array]:
    """Each class has somebody on either side of any threshold from 0.3 to 0.7."""
    ill = np.r_[1, 1, 0, 0, rng.random(n - 4) < 0.4].astype(int)
    p = np.r_[0.9, 0.2, 0.8, 0.1, rng.beta(2 + ill[4:], 3 - ill[4:])] + rng.uniform(0, 0.01)
    order = rng.permutation(n)
    return p[order].clip(0, 0.99), ill[order]


@rates.case(points=5)
def rare_illness(rng: Rng) -> Calls:
    """Towns in which the illness is rarer than in the study."""
    for n in (7, 10, 300):
        yield *study(rng, n), rng.uniform(0.3, 0.7), rng.uniform(0.01, 0.2)


@rates.corner(points=1)
def edges(rng: Rng) -> Calls:
    """People exactly at the threshold, nobody invited, and labels as True and False."""
    p, ill = study(rng, 7)
    yield p, ill, p[ill == 1].min(), rng.uniform(0.01, 0.2)
    yield p, ill.astype(bool), p[ill == 0].max(), rng.uniform(0.01, 0.2)
    yield p, ill, 1.0, rng.uniform(0.01, 0.2)


@rates.mistake
def precision_in_the_study(p: Array, ill: Array, threshold: float, prevalence: float) -> Any:
    """That is the precision in the study. Weight each class by its share of the town."""
    return solutions.screening_rates(p, ill, threshold, float(np.mean(ill)))


@rates.mistake
def false_positive_rate(p: Array, ill: Array, threshold: float, prevalence: float) -> Any:
    """Specificity is the share of the healthy people who are *not* invited."""
    sensitivity, specificity, precision = solutions.screening_rates(p, ill, threshold, prevalence)
    return sensitivity, 1 - specificity, precision


@rates.mistake
def strictly_above(p: Array, ill: Array, threshold: float, prevalence: float) -> Any:
    """Somebody exactly at the threshold is invited."""
    return solutions.screening_rates(p, ill, np.nextafter(threshold, 2), prevalence)


@rates.also_right
def by_counts(p: Array, ill: Array, threshold: float, prevalence: float) -> Any:
    (tn, fp), (fn, tp) = confusion_matrix(ill == 1, p >= threshold, normalize="true")
    return tp, tn, tp / (tp + fp * (1 / prevalence - 1)) if tp else 0


@rates.also_right
def by_weights(p: Array, ill: Array, threshold: float, prevalence: float) -> Any:
    sick, called = ill.astype(bool), p >= threshold
    weight = np.where(sick, prevalence / sick.sum(), (1 - prevalence) / (~sick).sum())
    precision = np.average(sick[called], weights=weight[called]) if called.any() else 0.0
    return called[sick].mean(), 1 - called[~sick].mean(), precision
