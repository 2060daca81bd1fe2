"""Lab 4: from a log of pump inspections to a claim about accuracy in service."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from solutions import Array


def utility(
    seed: Any,
    clarity: float | None = None,
    deeper: bool | None = None,
    same_pumps: bool = False,
    sturdiness: float | None = None,
) -> tuple[pd.DataFrame, Array, pd.DataFrame, Array]:
    """Simulate one water utility. Returns (log, failed, service, failed_in_service).

    Reading this cell spoils the lab, and you do not need to. Each seed gives another utility.
    clarity, from 0 to 1, is how well its sensors tell wear, and deeper says whether the pumps in
    service stand deeper than the logged ones. sturdiness, from 0 to 1, is how much wear its pumps
    bear. Left out, each is drawn at random.
    The service rows are of new pumps, or with same_pumps of the logged ones in later months.
    """
    rng = np.random.default_rng(seed)
    clarity = rng.uniform() if clarity is None else clarity
    deeper = rng.random() < 0.5 if deeper is None else deeper
    deep_before, deep_after = (0.3, 0.9) if deeper else (0.7, 0.1)
    signal = {"surface": 1.2 * 5.5**clarity, "deep": 0.25 * 5.5**clarity}
    breaking_point = 0.05 + (0.6 - 0.05) * (rng.random() if sturdiness is None else sturdiness)
    late = str(rng.choice(work_order := ["labour_hours", "parts_used", "downtime_hours"]))

    def inspect(first_id: int, pumps: int, deep_share: float, months: range) -> pd.DataFrame:
        rows = pd.MultiIndex.from_product([months, range(pumps)], names=["month", "pump"])
        table, n = rows.to_frame(index=False)[["pump", "month"]], len(rows)
        pump = table["pump"].to_numpy().copy()
        kind = np.where(rng.random(pumps) < deep_share, "deep", "surface")[pump]
        age, shake, heat = rng.normal(size=(3, pumps))[:, pump]
        shake = 0.8 * shake + 0.6 * rng.normal(size=n)
        heat = 0.8 * heat + 0.6 * rng.normal(size=n)
        # What no sensor sees, such as grit in the well, changes slowly.
        unseen = [rng.normal(size=pumps)]
        for _ in months[1:]:
            unseen.append(0.95 * unseen[-1] + 0.31 * rng.normal(size=pumps))
        strength = np.where(kind == "deep", signal["deep"], signal["surface"])
        wear = 0.67 * shake + 0.57 * heat + 0.47 * age
        risk = (strength * wear + np.concatenate(unseen)) / np.hypot(strength, 1)
        failed = risk > breaking_point
        table["pump"] += first_id
        table["kind"] = kind
        table["rated_kw"] = rng.uniform(5, 90, pumps).round(1)[pump]
        table["head_m"] = rng.uniform(10, 200, pumps).round()[pump]
        table["age_years"] = (12 + 3 * age).clip(0.5).round(1)
        table["vibration_m_s"] = (0.0045 + 0.001 * shake).clip(2e-4).round(5)
        table["bearing_c"] = np.where(rng.random(n) < 0.04, np.nan, (58 + 7 * heat).round(1))
        for name in work_order:
            worked = failed ^ (rng.random(n) < 0.025) if name == late else rng.random(n) < 0.4
            table[name] = np.ceil(worked * rng.gamma(9, 1, n))
        return table.assign(failed=failed.astype(int))

    past = inspect(1, 400, deep_before, range(1, 9))
    log, service = past[past["month"] <= 6], past[past["month"] > 6]
    if not same_pumps:
        service = inspect(1001, 2000, deep_after, range(7, 9))
    log, service = log.copy(), service.reset_index(drop=True).assign(**{late: 0.0})
    failed, failed_in_service = log.pop("failed").to_numpy(), service.pop("failed").to_numpy()
    return log, failed, service, failed_in_service


def late_columns(log: pd.DataFrame, service: pd.DataFrame) -> list[str]:
    """Find the columns that have not been filled in yet when a prediction is wanted.

    log, service: tables with the same columns.
    Returns a list, in the log's order, of the names of those that take two or more different
    values in the log, and fewer than two in service.

    >>> log = pd.DataFrame({"age": [3, 9, 4], "bill": [0, 80, 0]})
    >>> late_columns(log, pd.DataFrame({"age": [5, 6], "bill": [0, 0]}))
    ['bill']

    Details
    -------
    Columns may hold numbers or text, and service may have them in another order. A missing
    value is no value. There may be any number of such columns, or none.
    Tolerance: none, the names must match.
    """
    return [name for name in log if log[name].nunique() > 1 and service[name].nunique() < 2]


def pump_model(log: pd.DataFrame, service: pd.DataFrame) -> Pipeline:
    """Build a model that will still work in service, on pumps that it has never seen.

    log, service: one utility's tables, to choose columns by.
    Returns an unfitted scikit-learn estimator, such as a Pipeline. It will be fitted with
    model.fit(log, failed) and asked model.predict(service), so it takes whole tables.

    Details
    -------
    Scored by its mean accuracy in service at 12 hidden utilities, with a clarity from 0.45
    to 0.65: nothing at 0.70, and full marks at 0.77. All 12 together have 120 s of CPU.
    """
    # The id, rating and head tell which pump it is, and nothing of its wear.
    useless = [*late_columns(log, service), "month", "pump", "rated_kw", "head_m"]
    numbers = [name for name in log.select_dtypes("number") if name not in useless]
    choose = make_column_transformer(("passthrough", numbers))
    return make_pipeline(choose, SimpleImputer(), StandardScaler(), LogisticRegression())


def why_97_became_71() -> str:
    """Cross-validation never tests on a row that it trained on, and yet it promised 97%. Say in
    three or four sentences why it could not see the trouble, and why the model then scored almost
    exactly 71% in service and not some other figure.
    """
    return """
    One work-order column is filled in after the repair, so in the log it is nearly a copy of the
    label. Every fold comes from the log, so the held-out rows carry that copy too: splitting
    guards against reusing rows, not against a column that will be missing. In service the column
    is still 0, which the model has learnt to read as "no failure". It then says that of nearly
    every pump, and is right as often as pumps do not fail, which is 71% of the time.
    """


def splits_like_service(log: pd.DataFrame, service: pd.DataFrame) -> list[tuple[Array, Array]]:
    """Split the log so that each test set stands to its training set as service does to the log.

    log, service: tables with the columns "pump" and "month". Service comes later than the log.
    Its pumps are either all in the log or all new, and you must see which.
    Returns a list of (train, test) pairs, each two arrays of row positions in the log, which is
    what scikit-learn takes as cv=.

    Details
    -------
    Any splits will do that have these properties, and scikit-learn's splitters are allowed.
    - New pumps: no pump is on both sides of a split.
    - The same pumps: every test month is later than every training month, and the test
      pumps are among those trained on.
    - There are at least three splits, each trains on at least a tenth of the log, and between
      them they test at least a third of its rows.
    The log has 6 to 12 months, which need not begin at 1, and at least 20 pumps. Its rows come
    in any order, and its index may be anything.
    """
    if not service["pump"].isin(log["pump"]).any():
        return list(GroupKFold(5).split(log, groups=log["pump"]))
    # TimeSeriesSplit counts rows and would cut through a month, so split the months instead.
    months = np.unique(log["month"])
    return [
        (
            np.flatnonzero(log["month"].isin(months[before])),
            np.flatnonzero(log["month"].isin(months[after])),
        )
        for before, after in TimeSeriesSplit(3).split(months)
    ]


def paired_gap(right_a: Array, right_b: Array, pump: Array) -> tuple[float, float]:
    """How much more accurate model A is than model B, and the standard error of that.

    right_a, right_b: (N,) whether each model was right on each held-out row.
    pump: (N,) the pump of each row.
    Each pump gives one figure: A's accuracy on its rows, less B's. Returns (gap, error), the
    mean of those figures and its standard error.

    >>> pump = np.array([7, 7, 8, 9])
    >>> np.round(paired_gap(np.array([1, 1, 1, 0]), np.array([0, 1, 1, 0]), pump), 3)
    array([0.167, 0.167])

    Details
    -------
    The inputs are arrays; the first two are bool, or 0 and 1. There are at least two pumps, whose
    rows may differ in number and come in any order. The sample variance divides by n - 1.
    Tolerance: 1e-9.
    """
    by_pump = pd.Series(right_a.astype(float) - right_b).groupby(pump).mean()
    return by_pump.mean(), by_pump.sem()


def which_model() -> str:
    """The utility will run one of the two models on new pumps. Which do you recommend? Give the gap
    and its interval from the cell above, and explain why the two ways of splitting disagree.
    """
    return """
    The logistic regression. With whole pumps held out it is 4.0 points ahead of the forest, and
    the 95% interval, 2.5 to 5.4, leaves out zero. With shuffled rows the forest seems 1.2 points
    ahead, because the id, rating and head let it recognise a pump whose other months it has trained
    on, and a pump that failed once tends to fail again. New pumps offer nothing to recognise, so
    only the split by pump resembles service. (Another pipeline gives other figures. If its
    interval holds zero, "no clear difference" is right.)
    """


def accuracy_in_mix(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> tuple[float, float]:
    """Estimate the accuracy in service, where the kinds of pump come in other proportions.

    right: (N,) whether the model was right on each row of the log, when its pump was held out.
    log, service: tables. The log has the columns "pump" and "kind", and service has "kind".
    Each logged pump gives one figure, the accuracy on its rows. Each kind weighs as its share of
    the rows in service. Returns (estimate, error), by the two formulas above this cell.

    >>> log = pd.DataFrame({"pump": [1, 2, 3, 4], "kind": ["a", "a", "b", "b"]})
    >>> service = pd.DataFrame({"kind": ["a", "b", "b", "b"]})
    >>> np.round(accuracy_in_mix(np.array([1, 1, 1, 0]), log, service), 3)
    array([0.625, 0.375])

    Details
    -------
    right is an array, bool or 0 and 1, in the order of the log's rows; the log's index may be
    anything. A pump has one kind, and any number of rows. Every kind has at least two logged
    pumps, and may be absent from service. The sample variance divides by n - 1.
    Tolerance: 1e-9.
    """
    by_pump = log.assign(right=right).groupby(["kind", "pump"])["right"].mean()
    by_kind, share = by_pump.groupby("kind"), service["kind"].value_counts(normalize=True)
    return (share * by_kind.mean()).sum(), np.sqrt(((share * by_kind.sem()) ** 2).sum())


def service_claim(
    log: pd.DataFrame, failed: Array, service: pd.DataFrame
) -> tuple[Array, float, float]:
    """Predict for a utility's new pumps, and claim how accurate those predictions will prove.

    log, failed, service: as from `utility`, with new pumps in service.
    Returns (predicted, low, high): a 0 or 1 for each row of service, and a 95% interval for the
    share of those that will turn out right.

    Details
    -------
    Tried at 20 hidden utilities, whose sensors range from poor to excellent. Three shares are
    multiplied, and each runs in a straight line:
                                              nothing at    full at
        claims that cover the truth               9         13 of 20
        mean of high - low                       0.14         0.10
        mean accuracy in service                 0.66         0.72
    An honest 95% interval covers about 19; the slack is so that bad luck costs you nothing.
    A mean width under 0.06 is bolder than these logs justify, and gets less slack: 13 and 18.
    The same claim at every utility earns nothing. All 20 together have 250 s of CPU.
    """
    model = pump_model(log, service)
    held_out = cross_val_predict(model, log, failed, cv=splits_like_service(log, service))
    estimate, error = accuracy_in_mix(held_out == failed, log, service)
    predicted = model.fit(log, failed).predict(service)
    return predicted, estimate - 1.96 * error, estimate + 1.96 * error


def small_print() -> str:
    """Write the note that goes to the home utility's manager with your model, in at most 120 words.
    State the claim, put it beside what they could get with no model, and name two things that
    could happen in service and would void it.
    """
    return """
    On the new pumps we expect 72% to 82% of the monthly calls to be right (a 95% interval, from
    unseen pumps, weighted to your mix of deep and surface ones). Saying "no failure" every time
    would be right about 70% of the time, but would catch no failure. The claim
    assumes that the new pumps of each kind behave like the logged ones. It is void if that
    changes: if sensors are replaced or recalibrated, say, or if crews act on our warnings and so
    prevent the failures that we predict. It is also void if the mix of kinds moves again. Please
    record outcomes, so that we can check it.
    """
