import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, call
from solutions import stochastic_gradient as solutions

pick = Exercise(solutions.pick_learning_rate, rtol=1e-12, atol=0)
pick.example(
    "slow, bumpy and diverging",
    """
    rates = np.array([0.01, 0.1, 1.0])
    losses = np.array([[8.0, 7.0, 6.0, 5.0], [8.0, 2.0, 3.0, 1.0], [8.0, 90.0, np.inf, np.inf]])
    pick_learning_rate(rates, losses)
    """,
)
pick.example("more slack", "pick_learning_rate(rates, losses, slack=1.0)")
pick.example("no rate will do", "pick_learning_rate(rates[1:], losses[1:])")


def contest(rng: Rng, *rivals: Sequence[float], **options: float) -> Any:
    """Shuffled curves: a smooth one at the lowest rate, and the rivals at rising rates."""
    rates = np.sort(10 ** rng.uniform(-5, 1, len(rivals) + 1))
    losses = np.array([np.geomspace(8, 0.1, len(rivals[0])), *rivals])
    order = rng.permutation(len(rates))
    # A power of two changes the scale and keeps the ties exact.
    return call(rates[order], losses[order] * 2.0 ** rng.choice([-40, 0, 0, 30]), **options)


@pick.case(points=2.1)
def largest_smooth_rate(rng: Rng) -> Calls:
    """Several smooth curves, in any order, where the largest rate need not end lowest."""
    losses = np.array([[8.0, 7, 6], [8, 2, 1], [8, 4, 3]])
    for order in ([0, 1, 2], [2, 1, 0], [1, 2, 0]):
        yield np.sort(rng.uniform(0.01, 1, 3))[order], losses[order]
    yield rng.uniform(0.01, 1, 1), np.array([[2.0, 1.0]])
    yield rng.uniform(0.01, 1, 2), np.array([[2.0, 1.0], [2.0, 1.0]]) * 1e-12
    yield contest(rng, [8, 1, 4, 2], [8, 4, 2, 1], [8, 20, 4, 1])
    yield rng.uniform(0.01, 1, 1), np.array([[2e100, 1e100]])


@pick.case(points=2.1)
def bumps(rng: Rng) -> Calls:
    """Rises that are small, large, gradual or exactly at the limit, under several slacks."""
    for curve in ([8, 4, 5, 2], [8, 4, 5.0001, 2], [8, 10, 4, 2], [8, 11, 4, 2], [8, 4, 2, 3]):
        yield contest(rng, curve)
    yield contest(rng, [8, 4, 4.6, 5.3, 2])
    yield contest(rng, [8, *np.linspace(4, 5.1, 30), 2])
    yield contest(rng, [8, 4, 5 + 1e-12, 2])
    yield np.sort(rng.uniform(0.01, 1, 2)), np.array([[8, 4, 2, 1], [8, 2, 4, 1]]) * 1e-30
    for slack in (0, 0.5, 2.0):
        yield contest(rng, [8, 2, 2 * (1 + slack), 1], [8, 2, 2.01 * (1 + slack), 1], slack=slack)


@pick.corner(points=1.8)
def failed_runs(rng: Rng) -> Calls:
    """Curves that end no lower than they began or are not finite, and no smooth curve at all."""
    for curve in ([8, 8, 8], [8, 7, 8], [8, 8.5, 9], [8, 8, 7.9999], [8, 7, 7.5], [8, 4, np.inf]):
        yield contest(rng, curve)
    for curve in ([8, np.nan, 2], [8, 4, np.nan], [8, np.inf, 2], [8, 8, 8 - 1e-12]):
        yield contest(rng, curve)
    yield rng.uniform(0.01, 1, 2), np.array([[1.0, 3.0], [1.0, np.nan]])


def falls(curve: Array, slack: float) -> bool:
    lowest = curve[0]
    for loss in curve:
        if not math.isfinite(loss) or loss > (1 + slack) * lowest:
            return False
        lowest = min(lowest, loss)
    return curve[-1] < curve[0]


@pick.mistake
def lowest_final_loss(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """Among the smooth curves you take the one that ends lowest. The rule asks for another."""
    good = [r for r, curve in enumerate(losses) if falls(curve, slack)]
    return rates[min(good, key=lambda r: losses[r, -1])] if good else None


@pick.mistake
def assumed_sorted(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You take the last smooth curve, but the rates may come in any order."""
    good = [rate for rate, curve in zip(rates, losses, strict=True) if falls(curve, slack)]
    return good[-1] if good else None


@pick.mistake
def against_previous(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You compare each loss with the one just before, so a slow climb gets through."""
    calm = np.all(losses[:, 1:] <= (1 + slack) * losses[:, :-1], axis=1)
    return max(rates[calm & (losses[:, -1] < losses[:, 0])], default=None)


@pick.mistake
def nan_unnoticed(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """Every `>` with a NaN is False, so a NaN in mid-curve slips past your test for a rise."""
    bumpy = np.any(losses > (1 + slack) * np.minimum.accumulate(losses, axis=1), axis=1)
    return max(rates[~bumpy & (losses[:, -1] < losses[:, 0])], default=None)


@pick.mistake
def flat_accepted(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You accept a curve that ends exactly where it began. It has to end strictly lower."""
    calm = np.all(losses <= (1 + slack) * np.minimum.accumulate(losses, axis=1), axis=1)
    return max(rates[calm & (losses[:, -1] <= losses[:, 0])], default=None)


@pick.mistake(margin=[1e-6, 1e-9, 1e-12])
def slack_padded(rates: Array, losses: Array, slack: float = 0.25, margin: float = 1e-9) -> Any:
    """You forgive a rise that is just past the limit. `slack` is the only allowance."""
    return max(rates[[falls(curve, slack + margin) for curve in losses]], default=None)


@pick.also_right
def pick_by_loop(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    for r in np.argsort(-rates):
        if falls(losses[r], slack):
            return rates[r]
    return None


@pick.also_right
def by_highest_later_loss(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    later = np.maximum.accumulate(losses[:, ::-1], axis=1)[:, ::-1]
    good = ((later / losses).max(axis=1) - 1 <= slack) & (losses[:, -1] < losses[:, 0])
    return max(rates[good], default=None)
