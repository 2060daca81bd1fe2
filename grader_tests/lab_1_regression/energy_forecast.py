from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import PolynomialFeatures

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_1_regression as solutions

from ._rivals import features, fitted, physical_fit, plain_fit, with_products
from ._simulator import VANS, delivery_firm

forecast = Model(solutions.energy_forecast, seconds=250)
forecast.example(
    "your error is at most 1.15 times that of the plain fit",
    'error_ratio(energy_forecast, "plain_fit") <= 1.15',
)
forecast.example(
    "your error is at most 1.3 times that of the physical fit",
    'error_ratio(energy_forecast, "physical_fit") <= 1.3',
)
forecast.example(
    "where the load is missing, your error is at most 1.7 times that of the physical fit",
    'error_ratio(energy_forecast, "physical_fit", missing_load=True) <= 1.7',
)
forecast.example(
    "with a log of 40 trips, your error is at most 2 times that of the physical fit",
    'error_ratio(energy_forecast, "physical_fit", short_logs=True) <= 2',
)
NEW_ROWS = 1500
RIVALS = {"plain fit": plain_fit, "physical fit": physical_fit}


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def ratio_of(errors: list[list[float]], rival: str, advice: str) -> tuple[float, str]:
    """Each row of `errors` has the answer's error and then the rival's."""
    own, other = np.mean(errors, axis=0)
    return own / other, f"Your error is {own:.2f} kWh, and the {rival} has {other:.2f}. {advice}"


def on_all_trips(rng: Rng, firms: int, rival: str) -> Script:
    errors = []
    for _ in range(firms):
        trips, kwh, new_trips, truth = delivery_firm(rng, NEW_ROWS)
        yours = yield construct(trips, kwh, new_trips)
        log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
        errors.append([rms(truth - yours), rms(truth - RIVALS[rival](log, kwh, new))])
    advice = weakness(yours, physical_fit(log, kwh, new), new_trips, log, new)
    return ratio_of(errors, rival, advice)


def weakness(
    yours: Array, physical: Array, raw: pd.DataFrame, log: pd.DataFrame, new: pd.DataFrame
) -> str:
    """Most answers match no declared mistake, so compare this one with the physical fit."""
    miss = yours - physical
    if np.std(yours) < 0.05 * np.std(physical):
        return "Your forecasts are almost the same for every trip."
    if np.corrcoef(yours, physical)[0, 1] < 0.1:
        return "Your forecasts are almost unrelated to the trips. Are they in the rows' order?"
    in_miles = raw["distance"].str.endswith("mi").to_numpy(bool)
    if miss[~in_miles].mean() - miss[in_miles].mean() > 0.15 * physical.mean():
        return "Your forecasts are too low for trips that were recorded in miles."
    km, rest = features(new, new)
    longer = km[:, 0] > log["km"].max() / 100
    slopes = [np.polyfit(km[longer, 0], one[longer], 1)[0] for one in (yours, physical)]
    if slopes[0] < 0.4 * slopes[1] and rms(miss[longer]) > 2 * rms(miss[~longer]):
        return (
            "Your forecasts almost stop rising at the longest distance in the log. Trees, nearest "
            "neighbours and kernel methods do that. Use a model that can extrapolate."
        )
    if rms(miss) > np.std(physical):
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


@forecast.scored(points=7, nothing_at=2.7, full_at=1.15, simulated=True)
def as_good_as_the_plain_fit(rng: Rng) -> Script:
    """Your error divided by that of the plain fit."""
    return (yield from on_all_trips(rng, 2, "plain fit"))


@forecast.scored(points=10, nothing_at=1.8, full_at=1.3, simulated=True)
def better_than_the_plain_fit(rng: Rng) -> Script:
    """Your error divided by that of the physical fit."""
    return (yield from on_all_trips(rng, 4, "physical fit"))


@forecast.scored(points=4, nothing_at=1.8, full_at=1.7, simulated=True)
def where_the_load_is_missing(rng: Rng) -> Script:
    """Your error divided by that of the physical fit, on trips whose load is missing."""
    errors = []
    for _ in range(4):
        # Few loads are missing, so a steady score needs many trips.
        trips, kwh, new_trips, truth = delivery_firm(rng, 4 * NEW_ROWS)
        yours = yield construct(trips, kwh, new_trips)
        missing = new_trips["load"].isna().to_numpy()
        log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)[missing]
        forecasts = yours[missing], physical_fit(log, kwh, new)
        errors.append([rms(truth[missing] - one) for one in forecasts])
    advice = "Do you fill a missing load with a typical value, before you build features from it?"
    return ratio_of(errors, "physical fit", advice)


@forecast.scored(points=5, nothing_at=2.15, full_at=2, simulated=True)
def from_a_short_log(rng: Rng) -> Script:
    """Your error with a log of 40 trips, divided by that of the physical fit with 600."""
    errors = []
    for _ in range(5):
        trips, kwh, new_trips, truth = delivery_firm(rng, 500)
        log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
        rival = rms(truth - physical_fit(log, kwh, new))
        logs = [slice(start, None, 15) for start in range(15)]
        # No method can learn about a kind of van from two or three trips.
        fair = [one for one in logs if (log["van"][one].value_counts() >= 6).sum() == len(VANS)]
        for rows in fair[:4]:
            yours = yield construct(trips[rows].reset_index(drop=True), kwh[rows], new_trips)
            errors.append([rms(truth - yours), rival])
    advice = (
        "With 40 trips, keep the features that matter and omit the others. If you use SGD, "
        "check that it converges: an epoch now has very few batches."
    )
    return ratio_of(errors, "physical fit", advice)


def standardised_products(trips: pd.DataFrame, new_trips: pd.DataFrame) -> tuple[Array, Array]:
    log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
    return solutions.trip_design(*(pd.DataFrame(with_products(log, t)[:, :-1]) for t in (log, new)))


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
    return physical_fit(log, kwh, new)


@forecast.mistake
def code_kept(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """A few temperatures of -999 make that column's weight almost zero. Treat them as missing."""
    log, new = (solutions.tidy_trips(t).assign(temp_c=t["temp_c"]) for t in (trips, new_trips))
    return physical_fit(log, kwh, new)


@forecast.mistake
def own_statistics(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """You standardise the new trips with their own statistics. Use those of the log."""
    designs = [with_products(t, t) for t in map(solutions.tidy_trips, (trips, new_trips))]
    for X in designs:
        X[:, :-1] = (X[:, :-1] - X[:, :-1].mean(axis=0)) / X[:, :-1].std(axis=0)
    return fitted(designs[0], kwh, designs[1])


@forecast.mistake
def zero_for_missing(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """You replace missing values with 0. A van whose load was not recorded is not empty."""
    log, new = (solutions.tidy_trips(t).fillna(0) for t in (trips, new_trips))
    return physical_fit(log, kwh, new)


@forecast.mistake
def every_product(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """A short log is too small for every product. Keep those that the residuals show you need."""
    X, X_new = map(PolynomialFeatures(2).fit_transform, tidy_designs(trips, new_trips))
    return Ridge().fit(X, kwh).predict(X_new)


@forecast.also_right
def default_ridge(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    X, X_new = standardised_products(trips, new_trips)
    return Ridge().fit(X, kwh).predict(X_new)


@forecast.also_right
def energy_per_km(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
    return plain_fit(log, kwh / log["km"].to_numpy(), new) * new["km"]


@forecast.also_right
def by_sgd(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    X, X_new = standardised_products(trips, new_trips)
    # The step shrinks with each epoch, so repeat a short log to get enough steps in each.
    rows = np.arange(1200) % len(X)
    return solutions.MiniBatchRegressor(0.2, epochs=20).fit(X[rows], kwh[rows]).predict(X_new)
