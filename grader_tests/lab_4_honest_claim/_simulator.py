"""Simulated water utilities. Students get only the tables that `_handout.py` makes from these."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm

from mlcourse.exercises import Array, Rng

WORK_ORDER = ["labour_hours", "parts_used", "downtime_hours"]
LOG_PUMPS, LOG_MONTHS = 400, 6
NEW_PUMPS, NEW_MONTHS = 2000, 2
SMALL_PUMPS, SMALL_MONTHS = 20, 24
FIRST_NEW_ID = 1001
CANDIDATE_LOGS = 30


class Utility(NamedTuple):
    log: pd.DataFrame
    failed: Array
    service: pd.DataFrame
    outcomes: Array


@dataclass(frozen=True)
class Conditions:
    """How utilities differ.

    `clarity`, from 0 to 1, is how well the sensors measure wear, and `sturdiness`, from 0 to 1, is
    how much wear the pumps bear. `deeper` says whether production has more deep pumps than the log.
    With `worst_first`, the pumps that fail most were the first to be logged and have low numbers.
    """

    clarity: float
    sturdiness: float
    deeper: bool
    late: str
    worst_first: bool


@dataclass(frozen=True)
class Pumps:
    """`deep` has an entry for each pump. The other arrays are (months, pumps)."""

    deep: Array
    age: Array
    shake: Array
    heat: Array
    wear: Array
    failed: Array
    # Whether the best rule that reads only the sensors would have been right.
    foreseen: Array

    def in_order(self, order: Array) -> "Pumps":
        return Pumps(*(values[..., order] for values in vars(self).values()))


def draw_pumps(rng: Rng, at: Conditions, count: int, months: int, deep_share: float) -> Pumps:
    deep = rng.random(count) < deep_share
    age = np.tile(rng.normal(size=count), (months, 1))
    shake, heat = 0.8 * rng.normal(size=(2, 1, count)) + 0.6 * rng.normal(size=(2, months, count))
    # What no sensor sees, such as grit in the well, changes slowly.
    unseen = rng.normal(size=(months, count))
    for month in range(1, months):
        unseen[month] = 0.95 * unseen[month - 1] + 0.31 * unseen[month]
    strength = np.where(deep, 0.25, 1.2) * 5.5**at.clarity
    wear = 0.67 * shake + 0.57 * heat + 0.47 * age
    seen = strength * wear
    limit = (0.05 + 0.55 * at.sturdiness) * np.hypot(strength, 1)
    failed = seen + unseen > limit
    return Pumps(deep, age, shake, heat, wear, failed, failed == (seen > limit))


def table_of(rng: Rng, pumps: Pumps, late: str, first_id: int, first_month: int) -> pd.DataFrame:
    """One row for each inspection, month by month."""
    month, pump = np.indices(pumps.failed.shape).reshape(2, -1)
    count, n = len(pumps.deep), len(pump)
    heat = (58 + 7 * pumps.heat.ravel()).round(1)
    columns = {
        "pump": first_id + pump,
        "month": first_month + month,
        "kind": np.where(pumps.deep, "deep", "surface")[pump],
        "rated_kw": rng.uniform(5, 90, count).round(1)[pump],
        "head_m": rng.uniform(10, 200, count).round()[pump],
        "age_years": (12 + 3 * pumps.age.ravel()).clip(0.5).round(1),
        "vibration_m_s": (0.0045 + 0.001 * pumps.shake.ravel()).clip(2e-4).round(5),
        "bearing_c": np.where(rng.random(n) < 0.04, np.nan, heat),
    }
    for name in WORK_ORDER:
        chance = rng.random(n)
        worked = pumps.failed.ravel() ^ (chance < 0.03) if name == late else chance < 0.4
        columns[name] = np.ceil(worked * rng.gamma(9, 1, n))
    return pd.DataFrame(columns)


def luck_of(logged: Pumps, new: Pumps) -> Array:
    """How many standard errors better two rules do on the logged pumps than on the new ones.

    One is the best rule for each kind, and the other a linear rule that is fitted to both kinds.
    Sound models lie between them, so they have much the same luck where these two agree.
    """
    slope, intercept = np.polyfit(logged.wear.ravel(), logged.failed.ravel(), 1)

    def right(pumps: Pumps) -> Array:
        linear = pumps.failed == (slope * pumps.wear + intercept > 0.5)
        return np.stack([pumps.foreseen, linear]).mean(axis=1)

    accuracies, estimate, variance = right(logged), np.zeros(2), np.zeros(2)
    for deep in (False, True):
        share, of_kind = np.mean(new.deep == deep), accuracies[:, logged.deep == deep]
        estimate += share * of_kind.mean(axis=1)
        variance += share**2 * of_kind.var(axis=1) / of_kind.shape[1]
    return np.asarray((estimate - right(new).mean(axis=1)) / np.sqrt(variance))


def utility(rng: Rng, at: Conditions, luck: float, new_pumps: int = NEW_PUMPS) -> Utility:
    """A utility whose log is about `luck` standard errors easier to predict than production."""
    deep_before, deep_after = (0.3, 0.9) if at.deeper else (0.7, 0.1)
    new = draw_pumps(rng, at, new_pumps, NEW_MONTHS, deep_after)
    logs = [draw_pumps(rng, at, LOG_PUMPS, LOG_MONTHS, deep_before) for _ in range(CANDIDATE_LOGS)]
    logged = min(logs, key=lambda one: float(abs(luck_of(one, new) - luck).max()))
    if at.worst_first:
        trouble = logged.failed.mean(axis=0) + 0.25 * rng.normal(size=LOG_PUMPS)
        logged = logged.in_order(np.argsort(-trouble))
    log = table_of(rng, logged, at.late, 1, 1)
    service = table_of(rng, new, at.late, FIRST_NEW_ID, LOG_MONTHS + 1).assign(**{at.late: 0.0})
    return Utility(log, logged.failed.ravel().astype(int), service, new.failed.ravel().astype(int))


def utilities(rng: Rng, count: int, new_pumps: int = NEW_PUMPS) -> Iterator[Utility]:
    """An even number of utilities. Those with an odd index have more deep pumps in production.

    All that moves a score is spread evenly, luck included, so that every seed is equally hard.
    """
    half = count // 2
    # Less than 1, because a fitted model adds some luck of its own to that of the two rules.
    lucks = 0.8 * rng.permutation(norm.ppf((np.arange(count) + 0.5) / count))
    lates = rng.permutation(np.resize(WORK_ORDER, count))
    for n in range(count):
        step = (n // 2 + 0.5) / half
        # Steps of the golden ratio cover the range evenly, and do not follow the clarity.
        sturdiness = (n + 0.5) * 0.618 % 1
        at = Conditions(0.2 + 0.6 * step, sturdiness, bool(n % 2), str(lates[n]), worst_first=True)
        yield utility(rng, at, lucks[n], new_pumps)


def small_utility(rng: Rng) -> Utility:
    """Few pumps, whose sensors say nothing about failure, so that even a linear model overfits.

    Production repeats the log's rows, so the accuracy on `outcomes` is the training accuracy.
    """
    order, shape = rng.permutation(SMALL_PUMPS), (SMALL_MONTHS, SMALL_PUMPS)
    deep, faulty = order % 2 == 1, order < SMALL_PUMPS // 2
    # With so few pumps, sensors can match the failures by chance. Take a draw where they do not.
    draws = rng.normal(size=(5, 3, SMALL_PUMPS))
    usual = min(draws, key=lambda one: float(np.linalg.norm(one @ (faulty - 0.5))))
    age = np.tile(usual[0], (SMALL_MONTHS, 1))
    shake, heat = usual[1:, None] + 0.03 * rng.normal(size=(2, *shape))
    # A few exceptions, so that almost any training set has both classes.
    failed = faulty ^ (rng.random(shape) < 0.01)
    late = str(rng.choice(WORK_ORDER))
    pumps = Pumps(deep, age, shake, heat, np.zeros(shape), failed, foreseen=failed)
    log = table_of(rng, pumps, late, 1, 1)
    # Nearly every column is constant for each pump, so that any model has just 20 cases.
    others = [name for name in WORK_ORDER if name != late]
    log[others] = log.groupby("pump")[others].transform("first")
    service = log.assign(pump=log["pump"] + FIRST_NEW_ID - 1, month=log["month"] + SMALL_MONTHS)
    labels = failed.ravel().astype(int)
    return Utility(log, labels, service.assign(**{late: 0.0}), labels)
