"""Gels, and the rigs that test them. Students get only a file of readings and true values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlcourse.exercises import Array, Rng

# Where the forecasts from quick tests are measured.
QUICK_STRETCHES = np.array([0.6, 0.7, 0.8, 0.9])


@dataclass(frozen=True)
class Gel:
    """Its stress is the neo-Hookean one times 1 + a x + b x^2, until it cracks."""

    c1: float
    a: float
    b: float

    def stress(self, stretch: Array) -> Array:
        x = stretch**2 + 2 / stretch - 3
        intact = np.interp(stretch, [0.35, 0.39], [0.25, 1])
        return 2 * self.c1 * (stretch - 1 / stretch**2) * (1 + self.a * x + self.b * x**2) * intact

    def limits(self, allowances: Array) -> Array:
        """The stretches at which the stress exceeds the neo-Hookean one by these fractions."""
        x = (np.sqrt(self.a**2 + 4 * self.b * allowances) - self.a) / (2 * self.b)
        grid = np.linspace(1, 0.4, 1201)
        return np.interp(x, grid**2 + 2 / grid - 3, grid)


class Readings(NamedTuple):
    stretch: Array
    stress: Array
    sigma: Array


def random_gel(rng: Rng) -> Gel:
    return Gel(*np.exp(rng.uniform(np.log([2, 0.03, 0.2]), np.log([40, 1.5, 0.5]))))


def undisturbed_sigma(gel: Gel, stretch: Array, noise: float) -> Array:
    return noise * gel.c1 * (0.6 + 2 * (1 / stretch**2 - stretch))


def compressed(
    rng: Rng, gel: Gel, count: int = 40, reach: float = 0.55, noise: float = 0.012
) -> Readings:
    """A test on a rig with no faults. `noise` is about a reading's relative error."""
    stretch = np.linspace(0.99, reach, count).round(3)
    sigma = undisturbed_sigma(gel, stretch, noise)
    # Vibration disturbs some readings so much that a fit must weight them.
    sigma[rng.permutation(count)[: count // 6]] *= 25
    return Readings(stretch, rng.normal(gel.stress(stretch), sigma), sigma)


def own_test(rng: Rng) -> tuple[Gel, Readings]:
    gel = random_gel(rng)
    return gel, compressed(rng, gel, noise=rng.uniform(0.005, 0.01))


def supplier_test(rng: Rng, number: int) -> tuple[Gel, Readings]:
    """Even numbers have little noise. The stated sigma is too small in 0, 1, 4, 5, ..."""
    gel = random_gel(rng)
    noise = (0.012 if number % 2 else 0.003) * rng.uniform(0.7, 1.3)
    stretch, stress, sigma = compressed(rng, gel, int(rng.integers(30, 61)), noise=noise)
    zero_error = gel.c1 * rng.uniform(0.04, 0.15) * rng.choice([-1, 1])
    factor = rng.uniform(0.25, 0.5) if number % 4 < 2 else rng.uniform(1.5, 3)
    return gel, Readings(stretch, stress + zero_error, factor * sigma)


def quick_tests(rng: Rng, repeats: int) -> tuple[Gel, list[Readings]]:
    """One supplier repeats a test of one gel, with few more readings than a fit has constants."""
    gel, stretch = random_gel(rng), np.linspace(0.99, 0.55, 7).round(3)
    sigma = undisturbed_sigma(gel, stretch, noise=0.006)
    mean = gel.stress(stretch) + gel.c1 * rng.uniform(0.04, 0.15) * rng.choice([-1, 1])
    stated = rng.uniform(0.25, 0.5) * sigma
    return gel, [Readings(stretch, rng.normal(mean, sigma), stated) for _ in range(repeats)]


def random_allowances(rng: Rng) -> Array:
    return rng.uniform([0.03, 0.08, 0.17], [0.04, 0.12, 0.2]).round(3)


def new_stretches(rng: Rng) -> Array:
    """Four beyond the last reading, and then four within the tested range.

    Three are at small strain, where the uncertainty of the zero error matters most.
    """
    low = [0.45, 0.467, 0.485, 0.502, 0.58, 0.88, 0.92, 0.94]
    high = [0.467, 0.485, 0.502, 0.52, 0.88, 0.92, 0.94, 0.95]
    return rng.uniform(low, high).round(3)
