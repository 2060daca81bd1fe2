from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, KFold, TimeSeriesSplit

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_4_honest_claim as solutions

splits = Model(solutions.splits_like_service)
NEW_PUMPS, SAME_PUMPS = 'later.eval("month = month + 4")', 'past.eval("month = month + 6")'
SHUFFLED = """
past, _, later, _ = read_utility(3)
past = past.sample(frac=1, random_state=0).eval("month = month + 4")
later = {}
pairs = [(past.iloc[train], past.iloc[test]) for train, test in splits_like_service(past, later)]
"""
splits.example(
    "for new pumps, no pump is in both the training set and the test set",
    SHUFFLED.format(NEW_PUMPS) + 'not any(b["pump"].isin(a["pump"]).any() for a, b in pairs)',
)
splits.example(
    "for the same pumps, test months come after training months",
    SHUFFLED.format(SAME_PUMPS) + 'all(a["month"].max() < b["month"].min() for a, b in pairs)',
)
splits.example(
    "for the same pumps, every test pump is also in the training set",
    SHUFFLED.format(SAME_PUMPS) + 'all(b["pump"].isin(a["pump"]).all() for a, b in pairs)',
)
splits.example(
    "there are enough splits, and their training and test sets are large enough",
    SHUFFLED.format(SAME_PUMPS)
    + "tested = pd.concat([b for a, b in pairs]).index.nunique()\n"
    + "len(pairs) >= 3 and min(len(a) for a, b in pairs) >= 240 and tested >= 800",
)


def fault_in(pairs: Any, log: pd.DataFrame, same_pumps: bool) -> str:
    if len(pairs) < 3:
        return "There are fewer than three splits."
    if not all(len(pair) == 2 for pair in pairs):
        return "Each split must be a pair (train, test)."
    tested: set[int] = set()
    for pair in pairs:
        sides = [np.asarray(side) for side in pair]
        if not all(
            s.ndim == 1 and s.dtype.kind != "b" and np.isin(s, range(len(log))).all() for s in sides
        ):
            return "A split must hold row positions, from 0 to N - 1, not index labels or a mask."
        train, test = (log.iloc[np.unique(side).astype(int)] for side in sides)
        if 10 * len(train) < len(log) or not len(test):
            return "A split trains on less than a tenth of the log, or tests nothing."
        known = test["pump"].isin(train["pump"])
        if not same_pumps and known.any():
            return "Production has new pumps, but a split trains and tests on the same pump."
        if same_pumps and not known.all():
            return "Production has the logged pumps, but a test pump is not in the training set."
        if same_pumps and train["month"].max() >= test["month"].min():
            return "Production comes later, but a test month is not later than all training months."
        tested |= set(test.index)
    return "" if 3 * len(tested) >= len(log) else "Your test sets cover under a third of the log."


def verdict_on(rng: Rng, same_pumps: bool) -> Script:
    for months in (6, 7, 12):
        ids, first = (
            rng.choice(5000, 2 * (n := rng.integers(20, 40)), replace=False),
            rng.integers(9),
        )
        log = grid(ids[:n], first + np.arange(months)).sample(frac=1, random_state=rng)
        service = grid(ids[: n - 3] if same_pumps else ids[n:], first + months + np.arange(2))
        pairs = yield construct(log.set_axis(log.index + 5000), service)
        if fault := fault_in(pairs, log, same_pumps):
            return Share(0, fault)
    return Share(1)


def grid(pumps: Array, months: Array) -> pd.DataFrame:
    return pd.MultiIndex.from_product([pumps, months], names=["pump", "month"]).to_frame(False)


@splits.scored(points=6, any_shape=True, simulated=True)
def new_pumps(rng: Rng) -> Script:
    """Production on pumps that are not in the log."""
    return (yield from verdict_on(rng, False))


@splits.scored(points=6, any_shape=True, simulated=True)
def same_pumps(rng: Rng) -> Script:
    """Production on the logged pumps, in later months."""
    return (yield from verdict_on(rng, True))


@splits.mistake
def shuffled_rows(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """`KFold` treats each row as an independent case. Here the rows have pumps and months."""
    return list(KFold(5).split(log))


@splits.mistake
def always_by_pump(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Holding out pumps is right only for new pumps. Check which pumps are in `service`."""
    return list(GroupKFold(5).split(log, groups=log["pump"]))


@splits.mistake
def rows_as_time(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """`TimeSeriesSplit` does not read the months. It assumes that the rows are in time order."""
    if service["pump"].isin(log["pump"]).any():
        return list(TimeSeriesSplit(5).split(log))
    return list(GroupKFold(5).split(log, groups=log["pump"]))


@splits.also_right
def month_by_month(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    if set(service["pump"]).isdisjoint(log["pump"]):
        return GroupShuffleSplit(6, test_size=0.3, random_state=0).split(log, groups=log["pump"])
    month = log["month"].to_numpy()
    return [(np.where(month < m)[0], np.where(month == m)[0]) for m in np.unique(month)[2:]]


@splits.also_right
def by_lists(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    rows = log.reset_index(drop=True)
    if service["pump"].iloc[0] in set(rows["pump"]):
        tests = [rows["month"] >= cut for cut in sorted(set(rows["month"]))[2:5]]
    else:
        tests = [rows["pump"].rank(method="dense") % 3 == fold for fold in range(3)]
    return [[list(rows.index[~test]), list(rows.index[test])] for test in tests]
