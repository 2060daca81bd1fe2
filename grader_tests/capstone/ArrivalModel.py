from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import HuberRegressor, LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from mlcourse.exercises import Model, Rng, Script, Share, construct
from solutions import capstone as solutions

from ._answer_parts import OnColumns, as_they_come, with_slack, with_the_leak
from ._checks import check_every_step
from ._years import Conditions, Year, clock, years

model = Model(solutions.ArrivalModel, seconds=120)
check_every_step(model)
model.example(
    "a first step, and not yet full marks: a gain above 0.8 minutes with 3% of flights disrupted",
    """
    known, late_by = arrived(flights)
    late_by = other_year(known, late_by, disrupted=0.03)
    yours, rule = (rehearse(one, known, late_by) for one in (ArrivalModel, BoardRule))
    np.mean(abs(late_by - rule)) - np.mean(abs(late_by - yours)) > 0.8
    """,
)
# Disruptions pull the mean far from the median. `weakness` probes the last year, which has none.
CONDITIONS = [Conditions(disrupted=share) for share in (0.06, 0.03, 0)]


@model.scored(points=42, nothing_at=0.4, full_at=1.25)
def gain(rng: Rng) -> Script:
    """The rule's mean absolute error minus yours, in minutes, over three hidden years."""
    gains, medians = [], []
    for year in years(rng, CONDITIONS):
        fitted = yield construct()
        yield fitted.fit(year.past, year.delay)
        predicted = yield fitted.predict(year.new)
        gains.append(abs(year.overrun(year.rule)).mean() - abs(year.overrun(predicted)).mean())
        medians.append(np.median(year.overrun(predicted)))
    findings = [(yield from weakness(fitted, year, predicted))]
    if medians[0] < -4 and medians[0] < medians[-1] - 2:
        findings.append(
            "When some flights are disrupted, it predicts too late for most of the others. "
            "Which loss is minimised by the median?"
        )
    fallback = "It uses the main effects. Try a stronger penalty, the airline or the weather."
    return np.mean(gains), " ".join(filter(None, findings)) or fallback


@model.scored(points=8)
def each_flight_alone(rng: Rng) -> Script:
    """Predictions that are better than the rule's, and do not depend on the other new flights."""
    (year,) = years(rng, [Conditions(disrupted=0.03)])
    fitted = yield construct()
    yield fitted.fit(year.past, year.delay)
    together = yield fitted.predict(year.new)
    # Similar flights are grouped, so that a group's statistics differ from the whole table's.
    spare_minutes = solutions.timetable_minutes(year.new) - year.new["distance"].to_numpy() / 8
    apart = np.zeros(len(together))
    for rows in np.array_split(np.argsort(spare_minutes, kind="stable"), 3):
        apart[rows] = yield fitted.predict(year.new.iloc[rows].reset_index(drop=True))
    if abs(apart - together).max() > 0.01:
        return Share(0, "A prediction changes with the other new flights. Learn only in `fit`.")
    if abs(year.overrun(together)).mean() >= abs(year.overrun(year.rule)).mean():
        return Share(0, "Your mean absolute error is not lower than the rule's.")
    return Share(1, "")


def weakness(fitted: Any, year: Year, predicted: Any) -> Script:
    """Most answers match no declared mistake, so see what this one's predictions depend on."""
    new, overrun = year.new, year.overrun(predicted)

    def moved_by(**columns: Any) -> Script:
        return (yield fitted.predict(new.assign(**columns))) - predicted

    if np.mean(abs((yield from moved_by(air_time=30.0, arr_time=1200.0)))) > 1:
        return "It uses a column that is not known until the flight has landed."
    if abs(np.median(overrun)) > 6:
        return "Its predictions are biased. Does it learn from the delays given to `fit`?"
    blanked = year.past.assign(air_time=np.nan, arr_time=np.nan)
    if np.mean(abs(year.delay - (yield fitted.predict(blanked)))) < 0.85 * abs(overrun).mean():
        return "It overfits: it is much better on its training flights than on new flights."
    later = clock(new["sched_dep_time"], new["dep_delay"] + 200)
    moved = yield from moved_by(dep_delay=new["dep_delay"] + 200, dep_time=later)
    if np.mean(abs(moved - 200)) > 20:
        return "It does not follow long departure delays. Predict the change in delay instead."
    due = clock(new["sched_arr_time"], np.full(len(new), 10)).astype(int) % 2400
    if np.mean((yield from moved_by(sched_arr_time=due))) > -3:
        return "Its prediction changes too little if the timetable allows ten more minutes."
    if np.mean((yield from moved_by(yesterday_minutes=new["yesterday_minutes"] + 10))) < 3:
        return "It makes too little use of yesterday's time. Compare that with the time allowed."
    return ""


@model.mistake
def leaks() -> Any:
    """The time in the air is unknown at departure, so in production it is always missing."""
    return OnColumns(with_the_leak, LinearRegression())


@model.mistake
def clocks_as_numbers() -> Any:
    """A linear model cannot compute the minutes between two clock times. Add that feature."""
    return OnColumns(as_they_come, HuberRegressor())


@model.mistake
def forest_on_the_delay() -> Any:
    """Your trees use most of their splits to copy `dep_delay`. Let them predict the change."""
    forest = RandomForestRegressor(8, min_samples_leaf=5, random_state=0)
    return OnColumns(as_they_come, forest, change=False)


@model.mistake
def squared_loss() -> Any:
    """Squared loss aims at the mean, which very late flights increase. You are scored by MAE."""
    return OnColumns(with_slack, LinearRegression())


@model.mistake
def default_boosting() -> Any:
    """Default boosting uses squared loss, and overfits 2,000 noisy flights. Change both."""
    return OnColumns(with_slack, HistGradientBoostingRegressor(random_state=0))


@model.mistake
class LooksUp:
    """The delay of the most similar flight is mostly noise. Average over many flights."""

    def fit(self, past: pd.DataFrame, delay: Any) -> Any:
        self.nearest = OnColumns(with_slack, KNeighborsRegressor(1)).fit(past, delay)
        return self

    def predict(self, new: pd.DataFrame) -> Any:
        return self.nearest.predict(new)


@model.mistake
class FittedInAdvance:
    """These numbers were learnt from 2013. Each hidden year differs, so learn them in `fit`."""

    def fit(self, past: pd.DataFrame, delay: Any) -> Any:
        return self

    def predict(self, new: pd.DataFrame) -> Any:
        return (new["dep_delay"] - 3 - 0.55 * with_slack(new)["slack"].fillna(7)).to_numpy()


@model.mistake
class ScaledAgain(OnColumns):
    """You take statistics from the new flights. Fill and scale them with the values from `fit`."""

    def __init__(self) -> None:
        super().__init__(with_slack, HuberRegressor(max_iter=500))

    def predict(self, new: pd.DataFrame) -> Any:
        self.mean.update(with_slack(new).mean(numeric_only=True))
        return super().predict(new)


@model.also_right
def robust_line() -> Any:
    return OnColumns(with_slack, HuberRegressor(max_iter=500))


@model.also_right
def boosted_median() -> Any:
    trees = HistGradientBoostingRegressor(loss="absolute_error", max_depth=2, max_iter=120)
    return OnColumns(with_slack, trees)


@model.also_right
def support_vectors() -> Any:
    return OnColumns(with_slack, SVR(C=30, gamma=0.02, epsilon=6))
