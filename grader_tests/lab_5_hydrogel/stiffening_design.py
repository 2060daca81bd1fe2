from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_5_hydrogel as solutions

design = Exercise(solutions.stiffening_design)
design.example("two terms, in compression", "stiffening_design(np.array([0.8, 0.5, 0.4]), 2)")


@design.case(points=7)
def squeezed_and_stretched(rng: Rng) -> Calls:
    """Two or more terms, in compression and in tension."""
    yield rng.uniform(0.4, 0.9, 2), 3
    yield rng.uniform(1.2, 3, 3), 2
    yield rng.uniform(0.2, 4, 60), 8


@design.corner(points=2)
def edges(rng: Rng) -> Calls:
    """Integer stretches, a stretch of exactly 1, one term, and one reading."""
    yield rng.permutation([1, *rng.integers(2, 5, 6)]), 3
    yield rng.uniform(0.4, 0.9, 4), 1
    yield rng.uniform(0.4, 0.9, 1), 4


@design.mistake
def power_not_brought_down(stretch: Array, terms: int) -> Any:
    """The derivative of $x^k$ has a factor of $k$."""
    return solutions.stiffening_design(stretch, terms) / np.arange(1, terms + 1)


@design.mistake
def power_not_lowered(stretch: Array, terms: int) -> Any:
    """Differentiating $x^k$ lowers the power. Your first column should be the neo-Hookean one."""
    return solutions.stiffening_design(stretch, terms) * (stretch**2 + 2 / stretch - 3)[:, None]


@design.mistake
def no_chain_rule(stretch: Array, terms: int) -> Any:
    """That is $dW/dx$. The stress is $dW/ds$, so the chain rule gives one more factor."""
    x = stretch**2 + 2 / stretch - 3
    return np.column_stack([k * x ** (k - 1) for k in range(1, terms + 1)])


@design.mistake
def whole_powers(stretch: Array, terms: int) -> Any:
    """NumPy refuses negative powers of integers. Write `1 / s**2`."""
    x = stretch**2 + 2 / stretch - 3
    return np.column_stack([2 * (stretch - stretch**-2) * (k + 1) * x**k for k in range(terms)])


@design.also_right
def by_vandermonde(stretch: Array, terms: int) -> Any:
    powers = np.vander((stretch - 1) ** 2 * (stretch + 2) / stretch, terms, increasing=True)
    return np.outer(2 * stretch - 2 / stretch**2, range(1, terms + 1)) * powers


@design.also_right
def by_complex_step(stretch: Array, terms: int) -> Any:
    s = stretch + 1e-20j
    return np.transpose([((s * s + 2 / s - 3) ** (k + 1)).imag * 1e20 for k in range(terms)])
