"""Capstone: from a table of real flights to the time on an arrivals board."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, VotingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import HuberRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from solutions import Array


def arrived(flights: pd.DataFrame) -> tuple[pd.DataFrame, Array]:
    """The flights that have an arrival delay, as (the other columns, that delay)."""
    table = flights.dropna(subset="arr_delay").reset_index(drop=True)
    return table.drop(columns="arr_delay"), table["arr_delay"].to_numpy()


def rehearse(make_model: Callable[[], Any], past: pd.DataFrame, delay: Array) -> Array:
    """Cross-validate: predict each flight by a new make_model() that was not fitted on its week."""
    week = pd.to_datetime(past[["month", "day"]].assign(year=2013)).dt.day_of_year // 7
    # Only the weeks in `past` are counted, so a model can call this inside its own fit.
    folds, predicted = np.unique(week, return_inverse=True)[1] % 5, np.zeros(len(past))
    for fold in range(5):
        held = folds == fold
        model = make_model()
        model.fit(past[~held].reset_index(drop=True), delay[~held])
        new = past[held].reset_index(drop=True).assign(air_time=np.nan, arr_time=np.nan)
        predicted[held] = model.predict(new)
    return predicted


def other_year(
    past: pd.DataFrame, delay: Array, scale: float = 1, disrupted: float = 0, tailwind: float = 0
) -> Array:
    """Simulate the arrival delays of the same flights in a different kind of year.

    Each flight's change in delay, from departure to arrival, is multiplied by `scale`.
    Then the share `disrupted` of the flights, chosen at random, arrive 60 to 120 minutes later.
    Another share, `tailwind`, have a strong wind behind them and arrive 20 to 40 minutes earlier.
    """
    rng, left_late = np.random.default_rng(0), past["dep_delay"].to_numpy()
    place, size = rng.permutation(len(past)), rng.random(len(past))
    extra = np.where(place < round(disrupted * len(past)), 60 + 60 * size, 0)
    extra -= np.where(place >= len(past) - round(tailwind * len(past)), 20 + 20 * size, 0)
    return left_late + scale * (delay - left_late) + extra


class BoardRule:
    """The baseline: the arrival delay is the departure delay plus the median change in delay."""

    def fit(self, past: pd.DataFrame, delay: Array) -> "BoardRule":
        self.change_ = np.median(delay - past["dep_delay"])
        return self

    def predict(self, new: pd.DataFrame) -> Array:
        return new["dep_delay"].to_numpy() + self.change_


def timetable_minutes(table: pd.DataFrame) -> Array:
    """How many minutes the timetable allows each flight, from gate to gate.

    table: has the columns "sched_dep_time", "sched_arr_time" and "hours_ahead", among others.
    Returns (N,), in the order of the rows.

    >>> table = pd.DataFrame({"sched_dep_time": [955], "sched_arr_time": [1110]})
    >>> timetable_minutes(table.assign(hours_ahead=-1))
    array([135])

    Details
    -------
    The columns contain whole numbers, and none is missing. Clock times are local, and go from 0
    to 2359. hours_ahead is from -6 to 1. A flight may continue past midnight, and takes from 20
    minutes to 12 hours. The index may be anything. Do not change the table. Tolerance: none.
    """
    leaves, due, ahead = table[["sched_dep_time", "sched_arr_time", "hours_ahead"]].to_numpy().T
    (hour, minute), (due_hour, due_minute) = divmod(leaves, 100), divmod(due, 100)
    return (60 * (due_hour - ahead - hour) + due_minute - minute) % (24 * 60)


class ArrivalModel:
    """Predict the arrival delay of a flight that has just left its gate. Any method is allowed.

    Details
    -------
    42 points are for the gain: BoardRule's mean absolute error minus yours, in minutes, averaged
    over three hidden years in which 0%, 3% and 6% of the flights are disrupted (see `other_year`).
    It earns no points at 0.40, and full marks at 1.25 or more.
    The other 8 points use a fourth year, with 3% disrupted. Your gain there must be above 0, and a
    flight's prediction must not change by more than 0.01 when `predict` gets other flights with it.
    For each year, grading makes a new ArrivalModel(), fits it on about 2,000 flights, and asks it
    to predict about 1,000 flights from other days. It also asks for some changed flights, but only
    to write your feedback. The four years together have 120 s of CPU time.
    """

    def fit(self, past: pd.DataFrame, delay: Array) -> "ArrivalModel":
        """Learn from past and delay, in the form that `arrived` returns. Return self."""

        def features(table: pd.DataFrame) -> pd.DataFrame:
            allowed, hour = timetable_minutes(table), table["sched_dep_time"] // 100
            kept = ["carrier", "origin", "dest", "month", "distance", "temp", "wind_speed", "visib"]
            return table[kept].assign(
                slack=allowed - table["distance"] / 8,  # a jet covers about 8 miles a minute
                slack_yesterday=(allowed - table["yesterday_minutes"]).clip(-30, 30),
                left_late=table["dep_delay"].clip(0, 30),
                rush=hour.isin([8, 9, 15, 16, 17, 18, 19]).astype(float),
                wet=(table["precip"] > 0).astype(float),
                no_pressure=table["pressure"].isna().astype(float),
            )

        categories = OneHotEncoder(handle_unknown="ignore", min_frequency=30, sparse_output=False)
        numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        line = make_pipeline(
            make_column_transformer(
                (categories, ["carrier", "origin", "dest", "month"]), remainder=numbers
            ),
            HuberRegressor(epsilon=1.2, alpha=4, max_iter=1000),
        )
        trees = make_pipeline(
            make_column_transformer(
                (categories, ["carrier", "origin"]), ("drop", ["dest"]), remainder="passthrough"
            ),
            HistGradientBoostingRegressor(loss="absolute_error", max_depth=3, max_iter=80),
        )
        blend = VotingRegressor([("line", line), ("trees", trees)], weights=[2, 1])
        self.model_ = make_pipeline(FunctionTransformer(features), blend)
        self.model_.fit(past, delay - past["dep_delay"])
        return self

    def predict(self, new: pd.DataFrame) -> Array:
        """Return (N,), each flight's arrival delay in minutes.

        new has the columns of past, but the columns that are unknown at departure are all NaN.
        Any column that can have missing values in past can have them in new. There may be
        airlines or destinations that are not in past.
        """
        return new["dep_delay"].to_numpy() + self.model_.predict(new)


def errors_by_group(error: Array, group: pd.Series, fewest: int) -> pd.DataFrame:
    """Summarise a model's errors for each group of flights.

    error: (N,) each flight's real delay minus the predicted one. group: its group, as text.
    Flights with no group form the group "unknown". Then all groups of fewer than `fewest`
    flights, "unknown" included, are merged into the group "other".
    Returns a table with a row for each remaining group, indexed by name in sorted order.
    Its columns are "flights" (how many), "bias" (the mean error) and "mae".

    >>> errors_by_group(np.array([4.0, -2.0, 9.0]), pd.Series(["AA", "AA", "HA"]), 2)
           flights  bias  mae
    AA           2   1.0  3.0
    other        1   9.0  9.0

    Details
    -------
    error is an array in the order of group's rows, whose index may be anything. A missing group
    is None or NaN. No group is already called "unknown" or "other". "other" may itself be small,
    and has no row if it is empty. Do not change the arguments. Tolerance: 1e-9.
    """
    names = group.fillna("unknown")
    names = names.mask(names.map(names.value_counts()) < fewest, "other")
    rows = pd.DataFrame({"error": error, "size": abs(error)}).groupby(names.to_numpy())
    return rows.agg(flights=("error", "count"), bias=("error", "mean"), mae=("size", "mean"))


class ArrivalPromise:
    """Promise the latest arrival delay of a flight. Any method is allowed.

    Each minute that the flight arrives after the promised time costs 9.
    Each minute that it arrives before the promised time costs 1.

    Details
    -------
    The cost reduction is the percentage by which your mean cost is below the baseline's. The
    baseline promises BoardRule's prediction plus the fixed margin that has the lowest cost.
    The share error is the distance between your share of broken promises and the share that has
    the lowest expected cost, in percentage points.
    Each score is a mean over two hidden years, with these arguments of `other_year`:
                         cost reduction (6 points)   share error (8 points)
        first year       scale=0.5                   scale=0.5, disrupted=0.04
        second year      scale=2                     scale=0.5, tailwind=0.2
        no points at     0                           5
        full marks at    3 or more                   3.5 or less
    For each of the four years, grading makes a new ArrivalPromise(), and gives it tables as for
    ArrivalModel. The four years together have 120 s of CPU time.
    """

    def fit(self, past: pd.DataFrame, delay: Array) -> "ArrivalPromise":
        """Learn from past and delay, as ArrivalModel does. Return self."""
        odd, errors = (past["day"] % 2 == 1).to_numpy(), np.zeros(len(past))
        for held in (odd, ~odd):
            model = ArrivalModel().fit(past[~held], delay[~held])
            errors[held] = delay[held] - model.predict(past[held])
        self.margin_ = np.quantile(errors, 9 / (9 + 1))
        self.model_ = ArrivalModel().fit(past, delay)
        return self

    def predict(self, new: pd.DataFrame) -> Array:
        """Return (N,), the arrival delay in minutes that you promise for each flight."""
        return self.model_.predict(new) + self.margin_


def report_on_the_data() -> str:
    """Suppose that a model used every column, and did very well in ordinary cross-validation. What
    would go wrong later, and why? Name two columns whose missing values have different causes.
    Give your evidence, and say what you did about each column. Name one feature that you built,
    and say why it should help.
    """
    return """
    That model would depend on `air_time` and `arr_time`, which reveal the delay. They are known
    only after landing, so in production they are missing and the model fails. `pressure` is not
    missing at random: 38% of the flights without it left in rain or snow, against 3% of the others.
    So I added a feature that is 1 where it is missing. `seats` is missing mostly for two airlines
    (94% of MQ's flights and 68% of AA's). That only repeats `carrier`, so I dropped the column. My
    main feature is the time that the timetable allows, minus the time that the route took
    yesterday. Winds and congestion last for days. So a flight that has more time than was needed
    yesterday should reduce its delay. (Other columns and features are equally good, with evidence.)
    """


def report_on_the_choice() -> str:
    """Give the cross-validated gains of at least three models that you tried, including your final
    model. Which change mattered most? Is your final model clearly better than the second best? Is
    its cross-validated gain an unbiased estimate of its gain on new flights?
    """
    return """
    All my models predict the change in delay, and I held out whole weeks of the real flights. Least
    squares on the original columns gains 0.38 minutes. With fewer columns, and the time allowed
    minus yesterday's time, it gains 1.06. The Huber loss increases that to 1.23. My final model
    averages a linear Huber model and shallow boosted trees, with a few more features, and gains
    1.36. So on the real flights the features mattered most, and then the loss. The final model is
    0.13 minutes better than the linear Huber model. The paired interval, about 0.05 to 0.2, does
    not include zero, but the difference is only eight seconds. I chose features and settings on
    these same flights, so my numbers are probably a little too high. Only unused flights could give
    an unbiased estimate. (A student's numbers will differ.)
    """


def report_on_the_failures() -> str:
    """For which flights is your model worst? Give the numbers, and say whether the difference could
    be due to chance. Then say which flights are not in your evaluation at all, and how that limits
    what you can claim.
    """
    return """
    It is worst in rain or snow: an MAE of 17.2 minutes on 170 flights, against 11.5 in dry weather.
    The standard error of the first number is about 1.2, or a little more because many of these
    flights are on the same days. So the difference is unlikely to be due to chance. The 67 flights
    with no arrival delay were never scored. Of those, 56 never left, so the board would not need a
    prediction. The other 11 left but have no recorded delay, as happens when a flight is diverted.
    These are probably the worst cases for a passenger, so my numbers are true only for flights that
    reach their destination. They also cover only one year and three airports.
    """


def report_to_the_airline() -> str:
    """Should the airline replace its rule with your model? Write to a manager who knows no
    statistics. Give the gain in minutes, and say how sure you are of it. Explain why the app's
    promise differs from the time on the board. Name one thing to monitor in production.
    """
    return """
    I recommend the change, but expect a small gain. In weeks that the model had not seen, the board
    would have been wrong by 11.9 minutes on average, against 13.2 with today's rule. The true gain
    is very likely between 1.0 and 1.7 minutes for each flight. A flight is equally likely to arrive
    before or after the time on the board. The app promises a time about 20 minutes later, because
    for you a late minute costs nine times as much as an early minute. The promise should be kept
    nine times in ten, and in our test it was. The model depends on each route's times from the day
    before, so check that this data keeps arriving. Keep running the old rule too, and train the
    model again if the gain falls. (Advice to keep the rule is equally good, if the numbers are used
    to support it.)
    """
