from typing import Any

import numpy as np

from grader_tests._agreement import close
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import stochastic_gradient as solutions

schedule = Exercise(solutions.decaying_steps, atol=0)
schedule.example("the default power", "decaying_steps(0.1, 2, 5)")
schedule.example("a slower decay", "decaying_steps(1.0, 1.0, 4, power=0.5)")


@schedule.case(points=2)
def default_power(rng: Rng) -> Calls:
    """The default power, for runs from no updates to thousands."""
    for n in (4, 1, 0, 5000):
        yield rng.uniform(0.01, 1), rng.uniform(1.5, 50), n


@schedule.case(points=1.5)
def other_powers(rng: Rng) -> Calls:
    """Powers from 0 to 2."""
    for power in (0.5, 0.0, 2.0, rng.uniform(0.5, 1), rng.uniform(1, 2)):
        yield call(rng.uniform(0.01, 1), rng.uniform(1.5, 50), 5, power=power)


@schedule.corner(points=1.5)
def schedule_scales(rng: Rng) -> Calls:
    """Integer arguments, and values of `initial` and `tau` from very small to very large."""
    for power in (0, 1, 2):
        yield int(rng.integers(1, 9)), int(rng.integers(2, 5)), 6, power
    for initial in (1e-6, 1e6):
        for tau in (1e-6, 1e6):
            yield initial, tau, 20, rng.uniform(1, 2)
    yield 1e-6, 1e-6, 20, 2.0


@schedule.mistake
def counted_from_one(initial: float, tau: float, n_updates: int, power: float = 1) -> Array:
    """Your first step size has already decayed. Which $t$ does the first update have?"""
    return initial / (1 + np.arange(1, n_updates + 1) / tau) ** power


@schedule.mistake
def power_on_everything(initial: float, tau: float, n_updates: int, power: float = 1) -> Array:
    """Your power also applies to `initial`, so the first step size changes with the power."""
    return (initial / (1 + np.arange(n_updates) / tau)) ** power


@schedule.mistake
def power_inside(initial: float, tau: float, n_updates: int, power: float = 1) -> Array:
    r"""Your power applies only to $t/\tau$. It must apply to the whole bracket."""
    return initial / (1 + (np.arange(n_updates) / tau) ** power)


@schedule.mistake
def compounded(initial: float, tau: float, n_updates: int, power: float = 1) -> Array:
    """You divide the previous step size each time, so the decay is repeated. Compute every step
    size from `initial`."""
    return initial / np.cumprod((1 + np.arange(n_updates) / tau) ** power)


@schedule.mistake(least=[1e-8, 1e-12, 1e-15])
def steps_floored(
    initial: float, tau: float, n_updates: int, power: float = 1, least: float = 1e-12
) -> Array:
    """Your step sizes stop shrinking at a small value. This schedule has no lower limit."""
    return np.maximum(initial / (1 + np.arange(n_updates) / tau) ** power, least)


@schedule.mistake
def staircase(initial: float, tau: float, n_updates: int, power: float = 1.0) -> Any:
    """Your step size changes only after every `tau` updates. Use ordinary division, so that it
    changes at every update."""
    return initial / (1 + np.arange(n_updates) // tau) ** power


@schedule.mistake(base=[2.0, 2.718281828459045])
def exponential(
    initial: float, tau: float, n_updates: int, power: float = 1.0, base: float = 2.0
) -> Any:
    """Your step sizes decay exponentially. This schedule decays like a power of $t$, which is much
    slower."""
    return initial * base ** (-power * np.arange(n_updates) / tau)


@schedule.probe
def starts_at_initial(rng: Rng) -> Script:
    """Your first step size is not `initial`. The first update has $t = 0$, so nothing has decayed
    yet."""
    initial = rng.uniform(0.1, 0.5)
    return close((yield construct(initial, 4.0, 3, 0.5))[0], initial)


@schedule.also_right
def schedule_by_loop(initial: float, tau: float, n_updates: int, power: float = 1) -> Any:
    return [initial * (tau / (tau + t)) ** power for t in range(n_updates)]


@schedule.also_right
def schedule_in_logs(initial: float, tau: float, n_updates: int, power: float = 1) -> Array:
    return initial * np.exp(-power * np.log1p(np.arange(n_updates) / tau))
