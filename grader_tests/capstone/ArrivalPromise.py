from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import QuantileRegressor, Ridge
from sklearn.tree import DecisionTreeRegressor

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import capstone as solutions

from ._answer_parts import OnColumns, WithMargin, with_slack
from ._checks import check_every_step
from ._years import Conditions, years

promise = Model(solutions.ArrivalPromise, seconds=120)
check_every_step(promise)
# Both checks find the best margin by a search, so that they do not show which quantile it is.
promise.example(
    "a first step, and not yet full marks: a cost reduction above 1.5% in a stormy year",
    """
    known, late_by = arrived(flights)
    late_by, held = other_year(known, late_by, scale=2), (known["day"] > 20).to_numpy()
    later = known[held].reset_index(drop=True).assign(air_time=np.nan, arr_time=np.nan)
    fitted = ArrivalPromise()
    fitted.fit(known[~held].reset_index(drop=True), late_by[~held])
    over = late_by[held] - np.asarray(fitted.predict(later))
    change = late_by[held] - later["dep_delay"].to_numpy()
    baseline = min(np.maximum(9 * (change - m), m - change).mean() for m in change)
    100 * (1 - np.maximum(9 * over, -over).mean() / baseline) > 1.5
    """,
)
promise.example(
    "a share error of at most 3.5 percentage points on your held-out days (grading uses others)",
    """
    known, late_by = arrived(flights)
    held, share_errors = (known["day"] > 20).to_numpy(), []
    later = known[held].reset_index(drop=True).assign(air_time=np.nan, arr_time=np.nan)
    for kind in ({"disrupted": 0.04}, {"tailwind": 0.2}):
        changed, fitted = other_year(known, late_by, scale=0.5, **kind), ArrivalPromise()
        fitted.fit(known[~held].reset_index(drop=True), changed[~held])
        over = changed[held] - np.asarray(fitted.predict(later))
        best = over[np.argmin([np.maximum(9 * (over - m), m - over).mean() for m in over])]
        share_errors.append(abs(np.mean(over > 0) - np.mean(over > best)))
    100 * np.mean(share_errors) <= 3.5
    """,
)
# No fixed margin suits both of these years.
CALM_AND_STORMY = [Conditions(scale=0.5), Conditions(scale=2)]
# The errors have a long tail on one side, so their size does not tell where their quantile is.
SKEWED = [Conditions(scale=0.5, disrupted=0.04), Conditions(scale=0.5, tailwind=0.2)]
BEST_SHARE_BROKEN = 1 / (9 + 1)


def cost(overrun: Array) -> float:
    return np.maximum(9 * overrun, -overrun).sum()


def promised(rng: Rng, conditions: list[Conditions]) -> Script:
    """For each year, the cost reduction in per cent and the share of broken promises."""
    rows = []
    for year in years(rng, conditions):
        fitted = yield construct()
        yield fitted.fit(year.past, year.delay)
        overrun = year.overrun((yield fitted.predict(year.new)))
        by_rule = year.overrun(year.rule)
        baseline = cost(by_rule - np.quantile(by_rule, 1 - BEST_SHARE_BROKEN))
        rows.append((100 * (1 - cost(overrun) / baseline), np.mean(overrun > 0)))
    return np.array(rows).T


@promise.scored(points=6, nothing_at=0, full_at=3)
def cost_reduction(rng: Rng) -> Script:
    """The percentage by which your cost is below the baseline's, in a calm and a stormy year."""
    reductions, (calm, stormy) = yield from promised(rng, CALM_AND_STORMY)
    told = f"You break {calm:.0%} of your promises in the calm year, and {stormy:.0%} in the other."
    if stormy - calm > 0.1:
        advice = "Does your margin depend on the delays that `fit` is given?"
    else:
        advice = on_the_share((calm + stormy) / 2) or (
            "That is about right, so improve the prediction for each flight."
        )
    return reductions.mean(), f"{told} {advice}"


@promise.scored(points=8, nothing_at=5, full_at=3.5)
def share_error(rng: Rng) -> Script:
    """The distance of your share of broken promises from the best share, in two skewed years."""
    _, broken = yield from promised(rng, SKEWED)
    told = "You break {:.0%} of your promises with disruptions, and {:.0%} with tailwinds."
    advice = on_the_share(broken.mean()) or "Does your margin suit the errors of each year?"
    return 100 * np.mean(abs(broken - BEST_SHARE_BROKEN)), f"{told.format(*broken)} {advice}"


def on_the_share(broken: float) -> str:
    if broken > 0.13:
        return "That is too many. Check your quantile, and that you use held-out errors."
    if broken < 0.07:
        return "That is too few. Check your quantile, and do not assume that errors are symmetric."
    return ""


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


@promise.mistake
def absolute_errors() -> Any:
    """An early arrival does not break a promise. Keep the signs of the errors."""
    model = OnColumns(with_slack, Ridge())
    return WithMargin(model, lambda errors: np.quantile(abs(errors), 0.9))


@promise.mistake
def normal_errors() -> Any:
    """The errors are not Gaussian, so their standard deviation does not give their quantile."""
    return WithMargin(OnColumns(with_slack, Ridge()), lambda errors: 1.28 * errors.std())


@promise.mistake
def rule_with_a_margin() -> Any:
    """The rule with a margin is the baseline. Start from a better prediction for each flight."""
    return WithMargin(solutions.BoardRule(), lambda errors: np.quantile(errors, 0.9))


@promise.also_right
def boosted_quantile() -> Any:
    trees = HistGradientBoostingRegressor(loss="quantile", quantile=0.9, max_depth=2, max_iter=60)
    return OnColumns(with_slack, trees)


@promise.also_right
def linear_quantile() -> Any:
    return OnColumns(with_slack, QuantileRegressor(quantile=0.9, alpha=0.003, solver="highs-ipm"))
