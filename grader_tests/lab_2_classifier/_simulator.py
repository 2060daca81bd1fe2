"""The simulated clinics, scanners and mailboxes. Students get only tables drawn from these."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit
from scipy.stats import multivariate_normal
from sklearn.datasets import load_digits

from mlcourse.exercises import Array, Rng

PAST_MESSAGES, IMAGES_PER_CLASS = 4000, 50


class Clinic:
    """A blood test with two markers, which are strongly correlated only in healthy people."""

    study_size = 1000

    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        link, angle = rng.choice([-1, 1]) * rng.uniform(0.86, 0.92), rng.uniform(0, 2 * np.pi)
        centre = 0.3 * np.array([np.cos(angle), np.sin(angle)])
        self.healthy = multivariate_normal([0, 0], [[1, link], [link, 1]])
        self.ill = multivariate_normal(centre, rng.uniform(2.6, 3.2))
        self.unit = np.array([0.001, 40]) * rng.uniform(0.5, 2, 2)
        self.offset = rng.uniform(9, 11, 2)

    def people(self, count: int, share_ill: float) -> tuple[Array, Array, Array]:
        """Their markers, who is ill, and the true probability of illness given the markers."""
        ill = (self.rng.permutation(count) < round(share_ill * count)).astype(int)
        Z = np.where(ill[:, None], self.ill.rvs(count, self.rng), self.healthy.rvs(count, self.rng))
        true_risk = expit(self.ill.logpdf(Z) - self.healthy.logpdf(Z) + logit(share_ill))
        return (Z + self.offset) * self.unit, ill, true_risk

    def study(self, share_ill: float) -> tuple[Array, Array]:
        return self.people(self.study_size, share_ill)[:2]


class WeakClinic(Clinic):
    """A weak test with a large study. The markers' correlation has opposite signs in the classes.

    The weights are small, so a default penalty does no harm, and a model with the right features
    comes much closer to the true risk than a general model does.
    """

    study_size = 3000

    def __init__(self, rng: Rng) -> None:
        super().__init__(rng)
        link = rng.choice([-1, 1]) * rng.uniform(0.52, 0.58)
        self.healthy = multivariate_normal([0, 0], [[1, link], [link, 1]])
        self.ill = multivariate_normal(self.ill.mean, [[1, -link], [-link, 1]])


@dataclass(frozen=True)
class Quality:
    """The noise in each pixel, and how much of the variation in handwriting is kept."""

    noise: float
    handwriting: float


# The best penalties for CLEAN and NOISY are far apart, so no fixed penalty suits both.
CLEAN, ORDINARY, NOISY = Quality(1, 0.45), Quality(3, 1), Quality(13, 1)


@cache
def written_digits() -> tuple[Array, Array, Array]:
    """The centred images, the mean image of the class of each, and their digits."""
    images, digits = load_digits(return_X_y=True)
    images = images - images.mean(axis=0)
    means = np.array([images[digits == k].mean(axis=0) for k in range(10)])
    return images, means[digits], digits


def scanner(rng: Rng, quality: Quality, unit: float) -> tuple[Array, Array, Array, Array]:
    """(X, labels, X_new, labels_new), where `unit` is the standard deviation of the values.

    The images are public, so all that identifies one is drawn again: pixels, noise and codes.
    """
    images, means, digits = written_digits()
    seen = means + quality.handwriting * (images - means)
    mixing = np.linalg.qr(rng.normal(size=(64, 64)))[0]
    X = (seen + rng.normal(0, quality.noise, seen.shape)) @ mixing + rng.normal(0, 5, 64)
    X, labels = X * unit / X.std(), rng.permutation(10)[digits]
    chosen = [rng.choice(np.flatnonzero(labels == k), IMAGES_PER_CLASS, False) for k in range(10)]
    known = rng.permutation(np.concatenate(chosen))
    new = rng.permutation(np.setdiff1d(np.arange(len(X)), known))
    return X[known], labels[known], X[new], labels[new]


def messages(rng: Rng, count: int, bias: float) -> tuple[Array, Array, Array]:
    """An overconfident filter's logits, which messages are spam, and the true probabilities.

    A positive `bias` moves the filter towards "spam".
    """
    share, gap = rng.uniform(0.35, 0.55), rng.uniform(2.1, 2.4)
    spam = (rng.random(count) < share).astype(int)
    true_logit = gap * rng.normal(gap * (spam - 0.5)) + logit(share)
    return np.clip(rng.uniform(2.2, 2.8) * (true_logit + bias), -30, 30), spam, expit(true_logit)
