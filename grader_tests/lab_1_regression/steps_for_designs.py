from typing import Any, TypeAlias

import numpy as np

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_1_regression as solutions

from ._simulator import three_regressions

sweep = Model(solutions.steps_for_designs, seconds=35)
sweep.example(
    "all nine steps are good on the practice problems",
    """
    problems, good = practice_problems(), 0
    for (rows, targets), step in zip(problems, steps_for_designs(problems), strict=True):
        exact = np.mean((rows @ np.linalg.lstsq(rows, targets, rcond=None)[0] - targets) ** 2)
        with np.errstate(all="ignore"):
            good += MiniBatchRegressor(step, seed=1).fit(rows, targets).losses_[-1] <= 1.3 * exact
    good >= 9
    """,
)
# For each kind of design, three ranges of sizes. Both extremes occur under every seed.
SIZES = [
    [(0.01, 0.012), (1, 10), (80, 100)],
    [(0.01, 0.012), (0.1, 1), (80, 100)],
    [(0.02, 0.05), (0.2, 2), (5, 10)],
]
Problems: TypeAlias = list[tuple[Array, Array]]


def final_loss(X: Array, y: Array, step: float, **settings: int) -> float:
    with np.errstate(all="ignore"):
        return solutions.MiniBatchRegressor(step, **settings).fit(X, y).losses_[-1]


def top_curvature(X: Array) -> float:
    return np.linalg.eigvalsh(2 * X.T @ X / len(X))[-1]


def hidden_problems(rng: Rng) -> Problems:
    problems = [
        (rng.uniform(*sizes) * X, 10 ** rng.uniform(-1, 2) * y)
        for ranges in zip(*SIZES, strict=True)
        for (X, y), sizes in zip(three_regressions(rng), ranges, strict=True)
    ]
    return [problems[n] for n in rng.permutation(len(problems))]


def fault_of(X: Array, step: float) -> str:
    told = f"On {X.shape[1]} columns with entries of about {X.std():.2g}, your step of {step:.2g}"
    if step * top_curvature(X) > 1:
        return (
            f"{told} is too large. Do you try small enough steps for each design, and ignore "
            "runs that end in NaN?"
        )
    return f"{told} is too small to converge in 10 epochs. Do you try large enough steps?"


@sweep.scored(points=14, nothing_at=5, full_at=9, simulated=True)
def near_the_exact_loss(rng: Rng) -> Script:
    """The number of good steps, on nine hidden problems."""
    problems, faults = hidden_problems(rng), []
    steps = yield construct(problems)
    assert (steps > 0).all(), "Each step must be positive."
    for (X, y), step in zip(problems, steps, strict=True):
        exact = np.mean((X @ np.linalg.lstsq(X, y, rcond=None)[0] - y) ** 2)
        if not final_loss(X, y, step, seed=int(rng.integers(1, 10**6))) <= 1.3 * exact:
            faults.append(fault_of(X, step))
    return len(problems) - len(faults), " ".join(faults[:1])


def swept(problems: Problems, steps: Any, pick: Any = np.nanargmin, epochs: int = 10) -> Any:
    return [steps[pick([final_loss(X, y, s, epochs=epochs) for s in steps])] for X, y in problems]


@sweep.mistake
def same_everywhere(problems: Problems) -> Any:
    """One step cannot suit every design. Larger entries need a much smaller step."""
    return [0.1] * len(problems)


@sweep.mistake
def from_the_size_alone(problems: Problems) -> Any:
    """The size of the entries is not enough. Correlated columns also raise the curvature."""
    return [0.1 / np.mean(X**2) for X, _ in problems]


@sweep.mistake
def narrow_sweep(problems: Problems) -> Any:
    """If the best step is at an end of your grid, a better one may be outside it. Widen it."""
    return swept(problems, [0.001, 0.01, 0.1, 1.0], lambda losses: np.argsort(losses)[0])


@sweep.mistake
def nan_wins(problems: Problems) -> Any:
    """A run that diverges can end in NaN, and `np.argmin` treats a NaN as the smallest value."""
    return swept(problems, np.logspace(-6, 4, 11), np.argmin)


@sweep.mistake
def timid(problems: Problems) -> Any:
    """Your steps are stable, but much too small to converge in 10 epochs."""
    return [0.01 / top_curvature(X) for X, _ in problems]


@sweep.also_right
def from_the_curvature(problems: Problems) -> Any:
    return [1 / top_curvature(X) for X, _ in problems]


@sweep.also_right
def from_the_trace(problems: Problems) -> Any:
    return [len(X) / (2 * np.sum(X**2)) for X, _ in problems]


@sweep.also_right
def short_runs_by_tens(problems: Problems) -> Any:
    return swept(problems, np.logspace(-6, 4, 11), epochs=3)
