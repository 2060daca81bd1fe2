from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import Calls, Exercise, Rng
from solutions import lab_4_honest_claim as solutions

late = Exercise(solutions.late_columns)
late.example(
    "a bill that comes after the repair",
    """
    past = pd.DataFrame({"age": [3, 9, 4], "bill": [0, 80, 0], "heat": [50, 61, 55]})
    late_columns(past, pd.DataFrame({"age": [5, 6], "bill": [0, 0], "heat": [52, 58]}))
    """,
)
NAMES = ["age", "bill", "crew", "flow", "heat", "load", "noise", "oil", "parts", "speed", "wear"]


def tables(rng: Rng, rows: int, unfilled: list[Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One late column for each of `unfilled`, which is what it holds in service, and two others."""
    names = [str(name) for name in rng.choice(NAMES, len(unfilled) + 2, replace=False)]
    log, service = (
        pd.DataFrame({name: rng.choice(90, n, replace=False) for name in names}) for n in (rows, 2)
    )
    log[names[0]] = np.arange(rows) % 2
    filled = service.assign(**dict(zip(names, unfilled, strict=False)))
    order = [names[n] for n in rng.permutation(len(names))]
    return log[order], filled[order]


@late.case(points=6)
def one_value(rng: Rng) -> Calls:
    """Columns that have the same number in every row of `service`."""
    for unfilled in ([0], [0, 0], [-1], [0, 99, 0, 0, -1]):
        yield tables(rng, 3, unfilled)


@late.corner(points=1)
def missing(rng: Rng) -> Calls:
    """Columns that have missing values or text in `service`."""
    yield tables(rng, 3, [np.nan])
    yield tables(rng, 4, [[np.nan, 0.0], "pending"])


@late.corner(points=1)
def others(rng: Rng) -> Calls:
    """A constant column, columns in another order, and tables with no late column."""
    log, service = tables(rng, 3, [0, 0])
    yield log.assign(site=7), service.assign(site=7)
    yield log, service.iloc[:, ::-1]
    yield tables(rng, 3, [])


@late.mistake
def only_zeros(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """A late column may hold a value other than 0. Count the different values."""
    return [name for name in log if log[name].nunique() > 1 and (service[name] == 0).all()]


@late.mistake
def exactly_one(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """If all of a column's values are missing in `service`, it has 0 values, so it is late."""
    return [name for name in log if log[name].nunique() > 1 and service[name].nunique() == 1]


@late.mistake
def ignores_the_log(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """A column that is also constant in the log is useless, but it is not late."""
    return [name for name in log if service[name].nunique() < 2]


@late.mistake
def counts_missing(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """`unique` counts NaN as a value, and `nunique` does not."""
    return [name for name in log if len(log[name].unique()) > 1 > len(service[name].unique()) - 1]


@late.also_right
def by_masks(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    return log.columns[(log.nunique() >= 2) & (service[log.columns].nunique() <= 1)]


@late.also_right
def by_sets(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    return [c for c in log if len(set(service[c].dropna())) < 2 <= len(set(log[c].dropna()))]
