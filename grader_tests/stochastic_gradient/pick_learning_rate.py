import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader_tests._agreement import close
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import stochastic_gradient as solutions

pick = Exercise(solutions.pick_learning_rate, rtol=1e-12, atol=0)
pick.example(
    "a slow, a noisy and a diverging run",
    """
    rates = np.array([0.01, 0.1, 1.0])
    losses = np.array([[8.0, 7.0, 6.0, 5.0], [8.0, 2.0, 3.0, 1.0], [8.0, 90.0, np.inf, np.inf]])
    pick_learning_rate(rates, losses)
    """,
)
pick.example("more slack", "pick_learning_rate(rates, losses, slack=1.0)")
pick.example("no curve is smooth", "pick_learning_rate(rates[1:], losses[1:])")


def contest(rng: Rng, *rivals: Sequence[float], **options: float) -> Any:
    """Shuffled curves: a smooth one at the lowest rate, and the rivals at rising rates."""
    rates = np.sort(10 ** rng.uniform(-5, 1, len(rivals) + 1))
    losses = np.array([np.geomspace(8, 0.1, len(rivals[0])), *rivals])
    order = rng.permutation(len(rates))
    # A power of two changes the scale and keeps the ties exact.
    return call(rates[order], losses[order] * 2.0 ** rng.choice([-40, 0, 0, 30]), **options)


@pick.case(points=2.1)
def largest_smooth_rate(rng: Rng) -> Calls:
    """Several smooth curves, in any order, where the largest rate may not have the lowest final
    loss."""
    losses = np.array([[8.0, 7, 6], [8, 2, 1], [8, 4, 3]])
    for order in ([0, 1, 2], [2, 1, 0], [1, 2, 0]):
        yield np.sort(rng.uniform(0.01, 1, 3))[order], losses[order]
    yield rng.uniform(0.01, 1, 1), np.array([[2.0, 1.0]])
    yield rng.uniform(0.01, 1, 2), np.array([[2.0, 1.0], [2.0, 1.0]]) * 1e-12
    yield contest(rng, [8, 1, 4, 2], [8, 4, 2, 1], [8, 20, 4, 1])
    yield rng.uniform(0.01, 1, 1), np.array([[2e100, 1e100]])


@pick.case(points=2.1)
def bumps(rng: Rng) -> Calls:
    """Rises that are small, large, gradual or exactly at the limit, for several values of
    `slack`."""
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
    """Among the smooth curves you choose the one with the lowest final loss. The rule asks for the
    largest rate."""
    good = [r for r, curve in enumerate(losses) if falls(curve, slack)]
    return rates[min(good, key=lambda r: losses[r, -1])] if good else None


@pick.mistake
def assumed_sorted(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You choose the last smooth curve, but the rates may be in any order."""
    good = [rate for rate, curve in zip(rates, losses, strict=True) if falls(curve, slack)]
    return good[-1] if good else None


@pick.mistake
def against_previous(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You compare each loss only with the previous loss, so you accept a slow, long rise. Compare
    it with the lowest loss before it."""
    calm = np.all(losses[:, 1:] <= (1 + slack) * losses[:, :-1], axis=1)
    return max(rates[calm & (losses[:, -1] < losses[:, 0])], default=None)


@pick.mistake
def nan_unnoticed(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You accept a curve with a NaN in the middle. Every `>` comparison with a NaN is False, so
    your test for a rise does not find it."""
    bumpy = np.any(losses > (1 + slack) * np.minimum.accumulate(losses, axis=1), axis=1)
    return max(rates[~bumpy & (losses[:, -1] < losses[:, 0])], default=None)


@pick.mistake
def flat_accepted(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You accept a curve that ends exactly where it began. It has to end strictly lower."""
    calm = np.all(losses <= (1 + slack) * np.minimum.accumulate(losses, axis=1), axis=1)
    return max(rates[calm & (losses[:, -1] <= losses[:, 0])], default=None)


@pick.mistake(margin=[1e-6, 1e-9, 1e-12])
def slack_padded(rates: Array, losses: Array, slack: float = 0.25, margin: float = 1e-9) -> Any:
    """You accept a rise that is slightly above the limit. Allow only `slack`, with no extra
    margin."""
    return max(rates[[falls(curve, slack + margin) for curve in losses]], default=None)


def largest_of(rates: Array, losses: Array, ceilings: Any) -> Any:
    """The largest rate whose curve ends lower than it began and stays under the ceilings."""
    good = np.all(losses <= ceilings, axis=1) & (losses[:, -1] < losses[:, 0])
    return max(rates[good], default=None)


@pick.mistake
def against_the_first(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You compare each loss with the first loss, so you accept a large rise after a fall. Compare
    it with the lowest loss before it."""
    return largest_of(rates, losses, (1 + slack) * losses[:, :1])


@pick.mistake
def against_the_overall_lowest(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You compare each loss with the lowest loss of the whole curve, including later losses. Use
    only the lowest loss before it."""
    return largest_of(rates, losses, (1 + slack) * losses.min(axis=1, keepdims=True))


@pick.mistake
def slack_added(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You add `slack` to the lowest loss. It is a fraction of that loss, so the rule does not
    depend on the units."""
    return largest_of(rates, losses, slack + np.minimum.accumulate(losses, axis=1))


@pick.mistake
def no_rise_allowed(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You reject every curve that rises at all. Small rises are normal in SGD, and `slack` allows
    them."""
    return largest_of(rates, losses, np.minimum.accumulate(losses, axis=1))


@pick.mistake
def index_returned(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You return the position of the rate in `rates`. Return the rate itself."""
    best = solutions.pick_learning_rate(rates, losses, slack)
    return None if best is None else rates.tolist().index(best)


@pick.mistake
def smallest_rate(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You choose the smallest rate with a smooth curve. The rule asks for the largest, which learns
    fastest."""
    return min(rates[[falls(curve, slack) for curve in losses]], default=None)


@pick.mistake
def stops_at_the_first_failure(rates: Array, losses: Array, slack: float = 0.25) -> Any:
    """You stop at the first rate whose curve is not smooth. A larger rate can still have a smooth
    curve, so test every rate."""
    chosen = None
    for r in np.argsort(rates):
        if not falls(losses[r], slack):
            break
        chosen = rates[r]
    return chosen


def accepts(curve: Sequence[float], scale: float = 1) -> Script:
    """Whether this curve's rate is chosen over a smaller one whose curve is smooth and ends
    higher."""
    losses = scale * np.array([np.linspace(8, 7.9, len(curve)), curve])
    return close((yield construct(np.array([0.01, 0.1]), losses)), 0.1)


@pick.probe
def largest_rate_wins(rng: Rng) -> Script:
    """When every curve falls at every update, you do not return the largest rate. All such curves
    are smooth. Neither the final loss nor the order of the rates matters."""
    rates = np.sort(rng.uniform(0.01, 1, 3))[[0, 2, 1]]
    losses = np.array([[8.0, 7.5, 7], [8, 7, 6], [8, 6.9, 5.9]])
    return close((yield construct(rates, losses)), rates[1])


@pick.probe
def rise_is_relative(rng: Rng) -> Script:
    """Your choice changes when all the losses are multiplied by the same number. `slack` is a
    fraction of the lowest earlier loss, not a fixed amount."""
    curve = [8, 4, rng.uniform(4.2, 4.8), 2]
    return (yield from accepts(curve, 1e-3)) == (yield from accepts(curve, 1e3))


@pick.probe
def small_rise_is_allowed(rng: Rng) -> Script:
    """You reject a curve whose only rise is smaller than `slack` allows. Compare each loss with
    `1 + slack` times the lowest loss before it."""
    return (yield from accepts([8, 4, rng.uniform(4.2, 4.8), 2]))


@pick.probe
def gradual_rise_is_rejected(rng: Rng) -> Script:
    """You accept a curve that rises, over several updates, far above its lowest earlier loss.
    Compare each loss with the lowest loss before it, and not with the previous or the first
    loss."""
    return not (yield from accepts([8, 4, 4.6, 5.3, rng.uniform(5.8, 6.2), 2]))


@pick.probe
def must_end_lower(rng: Rng) -> Script:
    """You accept a curve that ends higher than it began. A smooth curve must also end strictly
    below its first loss."""
    return not (yield from accepts([8, 8.2, rng.uniform(8.3, 9)]))


@pick.probe
def must_be_finite(rng: Rng) -> Script:
    """You accept a curve that contains NaN or infinity. Such a run has diverged, so reject its
    whole curve."""
    for lost in (np.nan, np.inf):
        if (yield from accepts([8, 4, lost, rng.uniform(1, 3)])):
            return False
    return True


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
