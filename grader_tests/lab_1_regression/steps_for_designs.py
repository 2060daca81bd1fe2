from typing import Any, TypeAlias

import numpy as np

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_1_regression as solutions

sweep = Model(solutions.steps_for_designs, seconds=30)
for seed, size in [(1, 0.01), (2, 1), (3, 100)]:
    sweep.example(
        f"at most 1.3 times the exact loss, on entries of about {size}",
        f"""
        rows, targets = practice_design({seed}, {size})
        (step,) = steps_for_designs([(rows, targets)])
        reached = MiniBatchRegressor(step).fit(rows, targets).losses_[-1]
        exact = np.linalg.lstsq(rows, targets, rcond=None)[0]
        reached / np.mean((rows @ exact - targets) ** 2) < 1.3
        """,
    )
DESIGNS = 8
Problems: TypeAlias = list[tuple[Array, Array]]


def final_loss(X: Array, y: Array, step: float, **settings: int) -> float:
    with np.errstate(all="ignore"):
        return solutions.MiniBatchRegressor(step, **settings).fit(X, y).losses_[-1]


def top_curvature(X: Array) -> float:
    return np.linalg.eigvalsh(2 * X.T @ X / len(X))[-1]


@sweep.scored(points=14, nothing_at=1.5, full_at=1.1, simulated=True)
def near_the_exact_loss(rng: Rng) -> Script:
    """The loss that your step reaches, over the exact solution's, on eight hidden designs."""
    # The sizes are spread evenly, so that every seed is as hard.
    sizes = 10 ** (4 * (rng.permutation(DESIGNS) + rng.random(DESIGNS)) / DESIGNS - 2)
    problems, results = [solutions.practice_design(rng, size) for size in sizes], []
    steps = yield construct(problems)
    assert (steps > 0).all(), "Each step must be positive."
    for (X, y), size, step in zip(problems, sizes, steps, strict=True):
        exact = np.mean((X @ np.linalg.lstsq(X, y, rcond=None)[0] - y) ** 2)
        ratio = np.fmin(final_loss(X, y, step, seed=int(rng.integers(1, 10**6))) / exact, 2)
        results.append((ratio, size, step, step * top_curvature(X) > 1))
    _, size, step, is_large = max(results)
    finding = f"On entries of about {size:.2g}, your step of {step:.2g} was too " + (
        "large. Does your search reach low enough, and pass over runs that end in NaN?"
        if is_large
        else "small to arrive in 10 epochs. Does your search reach high enough?"
    )
    return np.mean([ratio for ratio, *_ in results]), finding


def swept(problems: Problems, steps: Any, pick: Any = np.nanargmin, epochs: int = 10) -> Any:
    return [steps[pick([final_loss(X, y, s, epochs=epochs) for s in steps])] for X, y in problems]


@sweep.mistake
def same_everywhere(problems: Problems) -> Any:
    """One step cannot suit every design: entries ten times as large need a hundredth of it."""
    return [0.1] * len(problems)


@sweep.mistake
def narrow_sweep(problems: Problems) -> Any:
    """When the best step is at an end of your grid, a better one may lie beyond. Widen it."""
    return swept(problems, [0.001, 0.01, 0.1, 1.0], lambda losses: np.argsort(losses)[0])


@sweep.mistake
def nan_wins(problems: Problems) -> Any:
    """A run that blows up ends in NaN, and `np.argmin` takes a NaN for the smallest of all."""
    return swept(problems, np.logspace(-6, 4, 11), np.argmin)


@sweep.mistake
def timid(problems: Problems) -> Any:
    """Your steps are safe, and far too small to arrive in 10 epochs."""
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
