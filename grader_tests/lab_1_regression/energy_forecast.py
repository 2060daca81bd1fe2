from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_1_regression as solutions

from ._rivals import best_fit, features, fitted, plain_fit, with_products
from ._simulator import delivery_firm

forecast = Model(solutions.energy_forecast, seconds=50)
ERRORS = "mean, plain, best, yours = forecast_errors(energy_forecast).mean(axis=1)\n"
forecast.example(
    "at the practice firms, at least 0.95 of the way from the mean to the plain fit",
    ERRORS + "(mean - yours) / (mean - plain) >= 0.95",
)
forecast.example(
    "at the practice firms, at least 0.8 of the way from the plain fit to the best fit",
    ERRORS + "(plain - yours) / (plain - best) >= 0.8",
)
NEW_ROWS = 1500


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def progress(rng: Rng, firms: int, start: str, end: str) -> Script:
    """How far the answer's error is along the way from one rival's error to another's."""
    errors = []
    for _ in range(firms):
        trips, kwh, new_trips, truth = delivery_firm(rng, NEW_ROWS)
        yours = yield construct(trips, kwh, new_trips)
        log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
        best = best_fit(log, kwh, new)
        rivals = {"mean": kwh.mean(), "plain fit": plain_fit(log, kwh, new), "best fit": best}
        errors.append([rms(truth - one) for one in (yours, rivals[start], rivals[end])])
    own, first, last = np.mean(errors, axis=0)
    told = f"Your error is {own:.2f} kWh. The {start} has {first:.2f}, and the {end} {last:.2f}."
    return (first - own) / (first - last), f"{told} {weakness(yours, best, new_trips, log, new)}"


def weakness(
    yours: Array, best: Array, raw: pd.DataFrame, log: pd.DataFrame, new: pd.DataFrame
) -> str:
    """Most answers match no declared mistake, so see where this one differs from the best fit."""
    miss = yours - best
    if np.std(yours) < 0.05 * np.std(best):
        return "Your forecasts are almost the same for every trip."
    if np.corrcoef(yours, best)[0, 1] < 0.1:
        return "Your forecasts are almost unrelated to the trips. Are they in the rows' order?"
    in_miles = raw["distance"].str.endswith("mi").to_numpy(bool)
    if miss[~in_miles].mean() - miss[in_miles].mean() > 0.15 * best.mean():
        return "Your forecasts are too low for trips that were recorded in miles."
    km, rest = features(new, new)
    longer = km[:, 0] > log["km"].max() / 100
    slopes = [np.polyfit(km[longer, 0], one[longer], 1)[0] for one in (yours, best)]
    if slopes[0] < 0.4 * slopes[1] and rms(miss[longer]) > 2 * rms(miss[~longer]):
        return (
            "Your forecasts almost stop rising at the longest distance in the log. Trees, nearest "
            "neighbours and kernel methods do that. Use a model that can extrapolate."
        )
    if rms(miss) > np.std(best):
        return "Your errors are very large. Has a solver diverged, or is the intercept missing?"
    missing = new.isna().any(axis=1).to_numpy()
    if rms(miss[missing]) > 2.5 * rms(miss[~missing]):
        return "Your largest errors are on trips with a missing value. How do you fill those?"
    centred = (km - km.mean()) * (rest - rest.mean(axis=0))
    links = [abs(np.corrcoef(miss, column)[0, 1]) for column in centred.T]
    if max(links) > 0.2:
        name = ["load", "temperature", "number of stops", "van", "van"][np.argmax(links)]
        return (
            f"Your errors depend on the {name} and the distance together. Is that column tidy, "
            "and can your model learn how the two interact?"
        )
    if abs(miss.mean()) > 0.5 * rms(miss):
        return (
            "Most of your errors have the same sign. The new trips are colder and longer. Does "
            "your model extrapolate, and do you scale both tables with the log's statistics?"
        )
    return "Plot your residuals on the winter trips of a practice firm against each column."


@forecast.scored(points=10, nothing_at=0.4, full_at=0.95, simulated=True)
def as_good_as_the_plain_fit(rng: Rng) -> Script:
    """How far your error is along the way from the mean's error to the plain fit's."""
    return (yield from progress(rng, 2, "mean", "plain fit"))


@forecast.scored(points=16, nothing_at=0.5, full_at=0.8, simulated=True)
def better_than_the_plain_fit(rng: Rng) -> Script:
    """How far your error is along the way from the plain fit's error to the best fit's."""
    return (yield from progress(rng, 4, "plain fit", "best fit"))


def tidy_designs(trips: pd.DataFrame, new_trips: pd.DataFrame) -> tuple[Array, Array]:
    return solutions.trip_design(solutions.tidy_trips(trips), solutions.tidy_trips(new_trips))


@forecast.mistake
def default_boosting(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """Trees cannot extrapolate, and many winter trips are longer than any trip in the log."""
    X, X_new = tidy_designs(trips, new_trips)
    return GradientBoostingRegressor(random_state=0).fit(X, kwh).predict(X_new)


@forecast.mistake
def default_neighbours(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """A long winter trip has no near neighbours in the log. Use a model that can extrapolate."""
    X, X_new = tidy_designs(trips, new_trips)
    return KNeighborsRegressor().fit(X, kwh).predict(X_new)


@forecast.mistake
def van_products_only(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """The van is not the only column that interacts with the distance. Plot the residuals again."""
    log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
    X, X_new = (
        np.column_stack([km, rest, km * rest[:, 3:], np.ones(len(km))])
        for km, rest in (features(log, log), features(log, new))
    )
    return fitted(X, kwh, X_new)


@forecast.mistake
def no_new_features(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """This is the plain fit. In it, a load adds the same energy to a short and a long trip."""
    return plain_fit(solutions.tidy_trips(trips), kwh, solutions.tidy_trips(new_trips))


@forecast.mistake
def miles_kept(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """Some distances are still in miles. The depot that uses miles differs between firms."""
    log, new = (
        solutions.tidy_trips(t.assign(distance=t["distance"].str.replace("mi", "km")))
        for t in (trips, new_trips)
    )
    return best_fit(log, kwh, new)


@forecast.mistake
def code_kept(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """A few temperatures of -999 make that column's weight almost zero. Treat them as missing."""
    log, new = (solutions.tidy_trips(t).assign(temp_c=t["temp_c"]) for t in (trips, new_trips))
    return best_fit(log, kwh, new)


@forecast.mistake
def own_statistics(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """You standardise the new trips with their own statistics. Use those of the log."""
    designs = [with_products(t, t) for t in map(solutions.tidy_trips, (trips, new_trips))]
    for X in designs:
        X[:, :-1] = (X[:, :-1] - X[:, :-1].mean(axis=0)) / X[:, :-1].std(axis=0)
    return fitted(designs[0], kwh, designs[1])


@forecast.also_right
def all_pairs(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    X, X_new = (
        np.column_stack([Z, *(a * b for a, b in combinations(Z.T[:-1], 2))])
        for Z in tidy_designs(trips, new_trips)
    )
    return fitted(X, kwh, X_new)


@forecast.also_right
def energy_per_km(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
    return plain_fit(log, kwh / log["km"].to_numpy(), new) * new["km"]


@forecast.also_right
def by_sgd(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
    X, X_new = solutions.trip_design(
        *(pd.DataFrame(with_products(log, t)[:, :-1]) for t in (log, new))
    )
    return solutions.MiniBatchRegressor(0.2, epochs=20).fit(X, kwh).predict(X_new)
