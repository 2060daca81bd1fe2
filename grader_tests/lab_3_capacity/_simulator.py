"""The simulated sensors. Students get readings from them in a file, and never this code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from mlcourse.exercises import Array, Rng

# The inputs, the readings, a fine grid of inputs, and the true curve on that grid.
Sensor: TypeAlias = tuple[Array, Array, Array, Array]
GRID = np.linspace(0, 1, 201)
GROUP_SIZE = 40


def sine_sensor(rng: Rng) -> Sensor:
    x = np.linspace(0, 1, 20)
    y = np.sin(2 * np.pi * x) + 0.3 * rng.normal(size=20)
    return x, y, GRID, np.sin(2 * np.pi * GRID)


def wave_sensor(rng: Rng, cycles: float, noise: float, n: int) -> Sensor:
    """The curve is a sum of three waves, and the fastest of them makes this many cycles."""
    x = np.linspace(0, 1, n)
    speeds = cycles * np.r_[1, rng.uniform(0.2, 0.9, 2)]
    angles = 2 * np.pi * (np.outer(np.r_[x, GRID], speeds) + rng.random(3))
    curve = np.sin(angles) @ rng.uniform(0.5, 1, 3)
    curve = rng.normal() + 0.7 * (curve - curve[n:].mean()) / curve[n:].std()
    return x, curve[:n] + noise * rng.normal(size=n), GRID, curve[n:]


def damped_sensor(rng: Rng, cycles: float, noise: float, n: int) -> Sensor:
    """The curve is one wave, which is large at one end of the range and soon becomes flat."""
    x = np.linspace(0, 1, n)
    from_end = abs(np.r_[x, GRID] - rng.integers(2))
    wave = np.sin(2 * np.pi * (cycles * from_end + rng.random()))
    curve = wave * np.exp(-from_end / rng.uniform(0.07, 0.14))
    curve = rng.normal() + 0.7 * (curve - curve[n:].mean()) / curve[n:].std()
    return x, curve[:n] + noise * rng.normal(size=n), GRID, curve[n:]


@dataclass(frozen=True)
class Group:
    """The ranges from which the sensors of one group are drawn."""

    sensor: Callable[[Rng, float, float, int], Sensor]
    cycles: tuple[float, float]
    noise: tuple[float, float]
    readings: tuple[int, int]


# A fit that is too flexible fails on the first group, and one that is too simple on the second.
# On the third, one part of the range says little about another, so unshuffled folds fail.
GROUPS = {
    "simple": Group(wave_sensor, cycles=(0.15, 2), noise=(0.01, 0.5), readings=(20, 200)),
    "detailed": Group(wave_sensor, cycles=(3.8, 4.6), noise=(0.008, 0.03), readings=(60, 200)),
    "damped": Group(damped_sensor, cycles=(3, 5), noise=(0.007, 0.035), readings=(60, 200)),
}


def sensors_of(rng: Rng, name: str) -> list[Sensor]:
    """Every draw covers the group's ranges evenly, so that none is much harder than another."""
    group, sensors = GROUPS[name], []
    low, high = np.transpose([group.cycles, group.noise])
    fewest, most = group.readings
    for i in rng.permutation(GROUP_SIZE):
        place = (i * np.array([1, 7, 17]) % GROUP_SIZE + rng.random(3)) / GROUP_SIZE
        cycles, noise = low * (high / low) ** place[:2]
        n = round(fewest + (most - fewest) * place[2])
        x, y, grid, truth = group.sensor(rng, cycles, noise, n)
        units = 10 ** rng.uniform(-1.5, 1.5)
        sensors.append((x, units * y, grid, units * truth))
    return sensors
