from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import capstone as solutions

from ._answer_parts import OnColumns, WithMargin, with_slack
from ._checks import check_every_step
from ._years import Conditions, years

promise = Model(solutions.ArrivalPromise, seconds=120)
check_every_step(promise)
promise.example(
    "a cost reduction of at least 42% on held-out days, with a scale of 2 (one of the two scores)",
    """
    known, late_by = arrived(flights)
    late_by, held = other_year(known, late_by, scale=2), (known["day"] > 20).to_numpy()
    later = known[held].reset_index(drop=True).assign(air_time=np.nan, arr_time=np.nan)
    costs = []
    for fitted in (ArrivalPromise(), BoardRule()):
        fitted.fit(known[~held].reset_index(drop=True), late_by[~held])
        over = late_by[held] - fitted.predict(later)
        costs.append(np.mean(np.maximum(9 * over, -over)))
    100 * (1 - costs[0] / costs[1]) >= 42
    """,
)
# No fixed margin suits both years.
CONDITIONS = [Conditions(scale=0.5), Conditions(scale=2)]
BEST_SHARE_BROKEN = 1 / (9 + 1)


def cost(overrun: Array) -> float:
    return np.maximum(9 * overrun, -overrun).sum()


def promised(rng: Rng) -> Script:
    """For each year, the cost reduction in per cent and the share of broken promises."""
    rows = []
    for year in years(rng, CONDITIONS):
        fitted = yield construct()
        yield fitted.fit(year.past, year.delay)
        overrun = year.overrun((yield fitted.predict(year.new)))
        reduction = 100 * (1 - cost(overrun) / cost(year.overrun(year.rule)))
        rows.append((reduction, np.mean(overrun > 0)))
    return np.array(rows).T


@promise.scored(points=6, nothing_at=30, full_at=42)
def cost_reduction(rng: Rng) -> Script:
    """The percentage by which your cost is below the rule's, in two hidden years."""
    reductions, broken = yield from promised(rng)
    return reductions.mean(), weakness(broken)


@promise.scored(points=8, nothing_at=5, full_at=3.5)
def share_error(rng: Rng) -> Script:
    """The distance of your share of broken promises from the best share, in percentage points."""
    _, broken = yield from promised(rng)
    return 100 * np.mean(abs(broken - BEST_SHARE_BROKEN)), weakness(broken)


def weakness(broken: Array) -> str:
    calm, stormy = broken
    told = f"You break {calm:.0%} of your promises with a scale of 0.5, and {stormy:.0%} with 2."
    if stormy - calm > 0.1:
        return f"{told} Does your margin depend on the delays that `fit` is given?"
    if broken.mean() > 0.13:
        return f"{told} That is too many. Check your quantile, and that you use held-out errors."
    if broken.mean() < 0.07:
        return f"{told} At these costs, that is too careful."
    return f"{told} On average that is about right, so improve the prediction for each flight."


@promise.mistake
def no_margin() -> Any:
    """About half of the flights arrive after your prediction. That is the expensive error."""
    return OnColumns(with_slack, Ridge())


@promise.mistake
def wrong_tail() -> Any:
    """Your margin has the wrong sign. The expensive error is an arrival after the promise."""
    return WithMargin(OnColumns(with_slack, Ridge()), lambda errors: np.quantile(errors, 0.1))


@promise.mistake
def training_errors() -> Any:
    """A flexible model's training errors are too small. Take the margin from held-out flights."""
    tree = DecisionTreeRegressor(min_samples_leaf=2, random_state=0)
    return WithMargin(OnColumns(with_slack, tree), lambda errors: np.quantile(errors, 0.9))


@promise.mistake
def nearly_never_late() -> Any:
    """An arrival before the promise has a cost too. Your margin is too large."""
    return WithMargin(OnColumns(with_slack, Ridge()), lambda errors: np.quantile(errors, 0.99))


@promise.mistake
def fixed_margin() -> Any:
    """The size of the errors differs between years, so learn the margin in `fit`."""
    return WithMargin(OnColumns(with_slack, Ridge()), lambda errors: 20)


@promise.mistake
def default_quantile_boosting() -> Any:
    """The quantile is right, but the trees overfit, so too many new flights arrive late."""
    trees = HistGradientBoostingRegressor(loss="quantile", quantile=0.9, random_state=0)
    return OnColumns(with_slack, trees)


@promise.also_right
def boosted_quantile() -> Any:
    trees = HistGradientBoostingRegressor(loss="quantile", quantile=0.9, max_depth=2, max_iter=60)
    return OnColumns(with_slack, trees)


@promise.also_right
def normal_errors() -> Any:
    return WithMargin(OnColumns(with_slack, Ridge()), lambda errors: 1.28 * errors.std())
