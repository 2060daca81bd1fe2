"""Lab 4: from a log of pump inspections to a claim about accuracy in production."""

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


def read_utility(number: int) -> tuple[pd.DataFrame, Array, pd.DataFrame, Array]:
    """Read one utility from the data file. Returns (log, failed, service, outcomes).

    number: HOME, 1 to 12 for a normal practice utility, or 101 to 112 for a small one.
    """
    table = pd.read_csv("pump_inspections.csv.gz")
    rows = table[table.pop("utility") == number].sort_values(["month", "pump"])
    in_log = rows.pop("part") == "log"
    log, service = rows[in_log].reset_index(drop=True), rows[~in_log].reset_index(drop=True)
    failed, outcomes = log.pop("failed").to_numpy(), service.pop("failed").to_numpy()
    return log, failed, service, outcomes


def interval_score(low: Any, high: Any, truth: Any) -> Any:
    """The score of a 95% interval: its width, plus 40 times the distance by which it misses."""
    miss = np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
    return high - low + 40 * miss


def late_columns(log: pd.DataFrame, service: pd.DataFrame) -> list[str]:
    """Find the columns that have not been filled in yet at the time of the prediction.

    log, service: tables with the same columns.
    A column is late if it has two or more different values in log, and fewer than two in service.
    Returns a list of the names of the late columns, in the order of the log's columns.

    >>> log = pd.DataFrame({"age": [3, 9, 4], "bill": [0, 80, 0]})
    >>> late_columns(log, pd.DataFrame({"age": [5, 6], "bill": [0, 0]}))
    ['bill']

    Details
    -------
    Columns may hold numbers or text, and service may have them in another order. A missing
    value does not count as a value. There may be any number of late columns, or none.
    Tolerance: none, the names must match.
    """
    return [name for name in log if log[name].nunique() > 1 and service[name].nunique() < 2]


def pump_model(log: pd.DataFrame, service: pd.DataFrame) -> Pipeline:
    """Build a model that will work in production, on pumps that it has never seen.

    log, service: the tables of one utility, which you may use to choose columns.
    Returns an unfitted scikit-learn estimator, such as a Pipeline. The grader calls
    model.fit(log, failed) and then model.predict(service), so the model must take whole tables.

    Details
    -------
    The score is the mean accuracy in production at 12 hidden utilities. Points begin at 0.735
    and are full at 0.765.
    The hidden utilities are like practice utilities 1 to 12. They can differ from the home
    utility in the quality of their sensors, in which column is late, and in how they number
    their pumps. All 12 together have 120 s of CPU time.
    """
    # The number, power and head identify a pump, but say nothing about its wear.
    useless = [*late_columns(log, service), "month", "pump", "rated_kw", "head_m"]
    numbers = [name for name in log.select_dtypes("number") if name not in useless]
    choose = make_column_transformer(("passthrough", numbers))
    return make_pipeline(choose, SimpleImputer(), StandardScaler(), LogisticRegression())


def why_97_became_71() -> str:
    """Cross-validation never tests on a row that it trained on, but it still gave 97%. In three
    or four sentences, explain why it could not detect the problem. Also explain why the accuracy in
    production was almost exactly 71%, and not some other number.
    """
    return """
    One work-order column is filled in after the repair, so in the log it is almost a copy of the
    label. Every fold comes from the log, so the held-out rows also contain that copy. Splitting
    protects against testing on training rows, but not against a column that will be empty. In
    production the column is still 0, and the model has learnt that 0 means "no failure". So it
    predicts "no failure" for almost every row, and that is correct for 71% of the rows.
    """


def splits_like_service(log: pd.DataFrame, service: pd.DataFrame) -> list[tuple[Array, Array]]:
    """Split the log into training and test sets that imitate production.

    log, service: tables with the columns "pump" and "month". The months in service are later than
    the months in the log. Either all the pumps in service are in the log, or all of them are new.
    Your function must find out which is true.
    Returns a list of (train, test) pairs. Each pair is two arrays of row positions in the log.
    This is the form that scikit-learn accepts as cv=.

    Details
    -------
    Any splits with the following properties are correct. You may use scikit-learn's splitters.
    - If the pumps are new: no pump is in both the training set and the test set of a split.
    - If the pumps are the same: every test month is later than every training month, and every
      test pump is also in the training set.
    - There are at least three splits. Each training set has at least a tenth of the log's rows.
      At least a third of the log's rows are in one or more of the test sets.
    The log has at least 6 months and at least 20 pumps. The first month may be any number. The
    rows may be in any order, and the index may be anything.
    """
    if not service["pump"].isin(log["pump"]).any():
        return list(GroupKFold(5).split(log, groups=log["pump"]))
    # TimeSeriesSplit counts rows and would divide a month, so split the months instead.
    months = np.unique(log["month"])
    return [
        (
            np.flatnonzero(log["month"].isin(months[before])),
            np.flatnonzero(log["month"].isin(months[after])),
        )
        for before, after in TimeSeriesSplit(3).split(months)
    ]


def paired_gap(right_a: Array, right_b: Array, pump: Array) -> tuple[float, float]:
    """How much more accurate model A is than model B, and the standard error of that gap.

    right_a, right_b: (N,) whether each model was right on each held-out row.
    pump: (N,) the pump of each row.
    For each pump, take A's accuracy on its rows minus B's accuracy on its rows. Returns
    (gap, error): the mean of those differences, and the standard error of that mean.

    >>> pump = np.array([7, 7, 8, 9])
    >>> np.round(paired_gap(np.array([1, 1, 1, 0]), np.array([0, 1, 1, 0]), pump), 3)
    array([0.167, 0.167])

    Details
    -------
    The inputs are arrays; the first two are bool, or 0 and 1. There are at least two pumps. They
    may have different numbers of rows, in any order. The sample variance divides by n - 1.
    Tolerance: 1e-9.
    """
    by_pump = pd.Series(right_a.astype(float) - right_b).groupby(pump).mean()
    return by_pump.mean(), by_pump.sem()


def which_model() -> str:
    """The utility will use one of the two models on new pumps. Which one do you recommend? Give the
    gap and its interval from the cell above. Explain why the two ways of splitting give different
    results.
    """
    return """
    The logistic regression. With whole pumps held out, it is 2.5 percentage points more accurate
    than the forest, and the 95% interval, 1.3 to 3.8, does not contain 0. With shuffled rows the
    forest seems 2.0 points better. The number, power and head let it recognise a pump whose other
    months it has trained on, and a pump that failed once often fails again. The forest cannot
    recognise new pumps, so only the split by pump is like production. (Another pipeline gives other
    numbers. If its interval contains zero, "no clear difference" is correct.)
    """


def accuracy_in_mix(right: Array, log: pd.DataFrame, service: pd.DataFrame) -> tuple[float, float]:
    """Estimate the accuracy in production, where the kinds of pump have other proportions.

    right: (N,) whether the model was right on each row of the log, when its pump was held out.
    log, service: tables. The log has the columns "pump" and "kind", and service has "kind".
    Each logged pump gives one number: the accuracy on its rows. The weight of a kind is its share
    of the rows of service. Returns (estimate, error), by the two formulas above this cell.

    >>> log = pd.DataFrame({"pump": [1, 2, 3, 4], "kind": ["a", "a", "b", "b"]})
    >>> service = pd.DataFrame({"kind": ["a", "b", "b", "b"]})
    >>> np.round(accuracy_in_mix(np.array([1, 1, 1, 0]), log, service), 3)
    array([0.625, 0.375])

    Details
    -------
    right is an array, bool or 0 and 1, in the order of the log's rows; the log's index may be
    anything. A pump has one kind, and any number of rows. Every kind has at least two logged
    pumps. A kind may have no rows in service. The sample variance divides by n - 1.
    Tolerance: 1e-9.
    """
    by_pump = log.assign(right=right).groupby(["kind", "pump"])["right"].mean()
    by_kind, share = by_pump.groupby("kind"), service["kind"].value_counts(normalize=True)
    return (share * by_kind.mean()).sum(), np.sqrt(((share * by_kind.sem()) ** 2).sum())


def twenty_pumps(log: pd.DataFrame, failed: Array) -> tuple[pd.DataFrame, Array]:
    """Shorten a normal utility's log to 10 pumps of each kind. Returns (log, failed)."""
    of_kind = log.groupby("kind")["pump"].unique()
    chosen = [pumps[np.linspace(0, len(pumps) - 1, 10).astype(int)] for pumps in of_kind]
    kept = log["pump"].isin(np.concatenate(chosen)).to_numpy()
    return log[kept].reset_index(drop=True), failed[kept]


def service_claim(
    log: pd.DataFrame, failed: Array, service: pd.DataFrame
) -> tuple[Array, float, float]:
    """Predict for a utility's new pumps, and claim how accurate those predictions will be.

    log, failed, service: as `read_utility` returns them. The pumps in service are new.
    Returns (predicted, low, high). predicted has a 0 or 1 for each row of service, from a model
    that can predict both classes. low to high is a 95% interval for the accuracy of that model
    on pumps that it has never seen, with the same mix of kinds as service.

    Details
    -------
    There are four separate scores. Each is a mean over hidden utilities that are like the
    practice utilities: normal ones have 400 logged pumps, and small ones have 20.
    - 10 points: at normal utilities, your error rate plus your interval score. Points begin at
      0.48 and are full at 0.42 or less.
    - 8 points: at small utilities, your model's training accuracy minus the middle of your
      interval. Points begin at 0.04 and are full at 0.08 or more.
    - 7 points: the width of your interval at small utilities minus its width at normal ones.
      Points begin at 0.18 and are full at 0.22 or more.
    - 5 points: at normal utilities whose log is shortened by twenty_pumps, the difference between
      the mean middle of your intervals and the mean true accuracy. Points begin at 0.16 and are
      full at 0.14 or less, in either direction.
    The function is called 44 times, with 600 s of CPU time in total.
    """
    model = pump_model(log, service)
    held_out = cross_val_predict(model, log, failed, cv=splits_like_service(log, service))
    estimate, error = accuracy_in_mix(held_out == failed, log, service)
    predicted = model.fit(log, failed).predict(service)
    return predicted, estimate - 1.96 * error, estimate + 1.96 * error


def small_print() -> str:
    """Write a note of at most 120 words to the home utility's manager, to send with your model.
    State your claim, and compare it with the accuracy that they could get with no model. Name two
    things that could happen in production and would make the claim invalid.
    """
    return """
    On the new pumps we expect 71% to 81% of the monthly predictions to be correct. That is a 95%
    interval, from held-out pumps, weighted for your mix of deep and surface pumps. Always
    predicting "no failure" would be correct about 70% of the time, but would find no failure. The
    claim assumes that new pumps of each kind behave like the logged ones. It is invalid if sensors
    are replaced or recalibrated, or if crews act on our warnings and prevent the failures that we
    predict. It is also invalid if the mix of kinds changes again. Please record the outcomes, so
    that we can check the claim.
    """
