from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import capstone as solutions

by_group = Exercise(solutions.errors_by_group)
by_group.example(
    "one airline that is large enough, and two that are not",
    """
    airlines = pd.Series(["UA", "HA", "UA", "AS", "UA"])
    errors_by_group(np.array([4.0, -2.0, -9.0, 6.0, 2.0]), airlines, 2)
    """,
)
AIRLINES = ["9E", "AA", "AS", "B6", "DL", "EV", "F9", "HA", "MQ", "UA", "US", "WN"]


def groups(rng: Rng, sizes: list[int], missing: int = 0) -> tuple[Array, pd.Series]:
    names = np.repeat(rng.choice(AIRLINES, len(sizes), replace=False), sizes).tolist()
    group = pd.Series(names + [None] * missing).sample(frac=1, random_state=rng)
    return rng.normal(2, 15, len(group)).round(1), group


@by_group.case(points=3)
def large_groups(rng: Rng) -> Calls:
    """Groups that are all large enough."""
    yield *groups(rng, [3, 4]), 2
    yield *groups(rng, [40, 12, 25, 70]), 10


@by_group.case(points=3)
def small_groups(rng: Rng) -> Calls:
    """Groups with more than, exactly and fewer than `fewest` flights."""
    yield *groups(rng, [3, 2, 1]), 3
    yield *groups(rng, [30, 10, 9, 4, 1, 11]), 10
    yield *groups(rng, [8, 2]), 5


@by_group.corner(points=2)
def missing(rng: Rng) -> Calls:
    """Flights with no group, both many and few."""
    yield *groups(rng, [3, 1], missing=3), 2
    yield *groups(rng, [5, 2], missing=1), 3


def summed_up(error: Array, names: pd.Series) -> pd.DataFrame:
    rows = pd.Series(error).groupby(names.to_numpy())
    mae = rows.apply(lambda errors: errors.abs().mean())
    return pd.DataFrame({"flights": rows.size(), "bias": rows.mean(), "mae": mae})


def pooled(names: pd.Series, fewest: int) -> pd.Series:
    counts = names.value_counts()
    return names.replace(list(counts.index[counts < fewest]), "other")


@by_group.mistake
def drops_the_missing(error: Array, group: pd.Series, fewest: int) -> Any:
    """`groupby` drops rows with no group, without a warning. Give them a name first."""
    return summed_up(error, pooled(group, fewest))


@by_group.mistake
def pools_one_too_many(error: Array, group: pd.Series, fewest: int) -> Any:
    """A group of exactly `fewest` flights keeps its name."""
    return summed_up(error, pooled(group.fillna("unknown"), fewest + 1))


@by_group.mistake
def drops_the_small(error: Array, group: pd.Series, fewest: int) -> Any:
    """Small groups are merged and not dropped, so that every flight is counted."""
    return summed_up(error, group.fillna("unknown")).query(f"flights >= {fewest}")


@by_group.mistake
def size_of_the_mean(error: Array, group: pd.Series, fewest: int) -> Any:
    """Positive and negative errors cancel in your `mae`. Take absolute values before the mean."""
    table = summed_up(error, pooled(group.fillna("unknown"), fewest))
    return table.assign(mae=table["bias"].abs())


@by_group.also_right
def by_replacing(error: Array, group: pd.Series, fewest: int) -> Any:
    return summed_up(error, pooled(group.fillna("unknown"), fewest))


@by_group.also_right
def by_loop(error: Array, group: pd.Series, fewest: int) -> Any:
    given = ["unknown" if pd.isna(name) else name for name in group]
    names = np.array([name if given.count(name) >= fewest else "other" for name in given])
    parts = {name: error[names == name] for name in sorted(set(names.tolist()))}
    rows = [(len(part), part.mean(), abs(part).mean()) for part in parts.values()]
    return pd.DataFrame(rows, index=list(parts), columns=["flights", "bias", "mae"])
