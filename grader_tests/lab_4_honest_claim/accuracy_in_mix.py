from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_4_honest_claim as solutions

from ._utilities import inspections

mix = Exercise(solutions.accuracy_in_mix)
mix.example(
    "more deep pumps in production than in the log",
    """
    kinds = ["deep"] * 3 + ["surface"] * 4
    past = pd.DataFrame({"pump": [1, 1, 2, 3, 4, 5, 5], "kind": kinds})
    new = pd.DataFrame({"kind": ["deep", "deep", "deep", "surface"]})
    accuracy_in_mix(np.array([1, 0, 0, 1, 1, 1, 0]), past, new)
    """,
)
KINDS = np.array(["deep", "surface", "booster"])


def tables(rng: Rng, pumps: int, counts: list[int]) -> tuple[Array, pd.DataFrame, pd.DataFrame]:
    """`counts` are the rows of each kind in service."""
    pump = inspections(rng, pumps, 3)
    kind = np.unique(pump, return_inverse=True)[1] % len(counts)
    right = rng.random(len(pump)) < 0.35 + 0.25 * kind
    service = pd.DataFrame({"kind": rng.permutation(np.repeat(KINDS[: len(counts)], counts))})
    return (
        right.astype(int if pumps % 2 else bool),
        pd.DataFrame({"pump": pump, "kind": KINDS[kind]}),
        service,
    )


@mix.case(points=6)
def another_mix(rng: Rng) -> Calls:
    """Two or three kinds, whose proportions differ from those in the log."""
    yield tables(rng, 7, [3, 1])
    yield tables(rng, 8, [1, 4])
    yield tables(rng, 150, [10, 70, 25])


@mix.corner(points=1)
def absent_kind(rng: Rng) -> Calls:
    """A kind that has no rows in `service`."""
    yield tables(rng, 9, [2, 0, 1])
    yield tables(rng, 60, [0, 9])


@mix.corner(points=1)
def any_index(rng: Rng) -> Calls:
    """A log whose index is not in the order 0, 1, 2."""
    for pumps in (7, 60):
        right, log, service = tables(rng, pumps, [1, 3])
        yield right, log.set_axis(rng.permutation(len(log))), service


def by_kind(right: Array, log: pd.DataFrame) -> Any:
    return log.assign(right=right).groupby(["kind", "pump"])["right"].mean().groupby("kind")


@mix.mistake
def logs_mix(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """You weight the kinds by their shares of the log. Use their shares of `service`."""
    kinds, share = by_kind(right, log), log["kind"].value_counts(normalize=True)
    return (share * kinds.mean()).sum(), np.sqrt(((share * kinds.sem()) ** 2).sum())


@mix.mistake
def counts_rows(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """You treat each row as an independent case. Average within each pump first."""
    kinds = log.assign(right=right).groupby("kind")["right"]
    share = service["kind"].value_counts(normalize=True)
    return (share * kinds.mean()).sum(), np.sqrt(((share * kinds.sem()) ** 2).sum())


@mix.mistake
def by_label(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """pandas aligns a Series with a table by index. Match `right` to the rows by position."""
    kinds = pd.Series(right).groupby([log["kind"], log["pump"]]).mean().groupby("kind")
    share = service["kind"].value_counts(normalize=True)
    return (share * kinds.mean()).sum(), np.sqrt(((share * kinds.sem()) ** 2).sum())


@mix.mistake
def adds_errors(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Independent errors partly cancel: add their squares, and take the square root of the sum."""
    kinds, share = by_kind(right, log), service["kind"].value_counts(normalize=True)
    return (share * kinds.mean()).sum(), (share * kinds.sem()).sum()


@mix.mistake
def share_unsquared(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """If you multiply a quantity by a share, its variance is multiplied by the share squared."""
    kinds, share = by_kind(right, log), service["kind"].value_counts(normalize=True)
    return (share * kinds.mean()).sum(), np.sqrt((share * kinds.sem() ** 2).sum())


@mix.also_right
def by_loop(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> Any:
    estimate = variance = 0.0
    for kind in service["kind"].unique():
        pumps = log["pump"][log["kind"] == kind].unique()
        figures = [right[log["pump"].to_numpy() == pump].mean() for pump in pumps]
        share = np.mean(service["kind"] == kind)
        estimate += share * np.mean(figures)
        variance += share**2 * np.var(figures, ddof=1) / len(figures)
    return estimate, variance**0.5


@mix.also_right
def by_aggregates(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> Any:
    table = by_kind(right, log).agg(["mean", "var", "count"])
    share = service.groupby("kind").size().reindex(table.index, fill_value=0) / len(service)
    return share @ table["mean"], np.sqrt(share**2 @ (table["var"] / table["count"]))
