from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_1_regression as solutions

forecast = Model(solutions.energy_forecast, seconds=50)
FORECAST = """
past, used, coming, used_later = delivery_firm(2)
forecasts = np.asarray(energy_forecast(past, used, coming))
"""
ERROR = "np.sqrt(np.mean((forecasts - used_later) ** 2))"
forecast.example(
    "a forecast for every new trip, gaps or not",
    FORECAST + "forecasts.shape == (len(coming),) and np.isfinite(forecasts).all()",
)
forecast.example("about as good as the plain fit, at another firm", f"{FORECAST}{ERROR} < 5")
forecast.example("and clearly better than it", f"{FORECAST}{ERROR} < 3.6")
FIRMS = 3


def features(log: pd.DataFrame, table: pd.DataFrame) -> tuple[Array, Array]:
    """Of a tidy table: (its distances, its other columns as numbers with the gaps filled)."""
    numbers = table[["load_kg", "temp_c", "stops"]]
    numbers = numbers.fillna(log[numbers.columns].mean()).to_numpy() / [500, 10, 20]
    vans = table["van"].to_numpy(str)[:, None] == np.array(["chiller", "panel"])
    return table["km"].to_numpy()[:, None] / 100, np.column_stack([numbers, vans])


def with_products(log: pd.DataFrame, table: pd.DataFrame) -> Array:
    km, rest = features(log, table)
    return np.column_stack([km, rest, km * rest, np.ones(len(km))])


def fitted(X: Array, y: Array, X_new: Array) -> Array:
    return X_new @ np.linalg.lstsq(X, y, rcond=None)[0]


def plain_fit(log: pd.DataFrame, kwh: Array, new: pd.DataFrame) -> Array:
    X, X_new = solutions.trip_design(log, new)
    return fitted(X, kwh, X_new)


def best_fit(log: pd.DataFrame, kwh: Array, new: pd.DataFrame) -> Array:
    return fitted(with_products(log, log), kwh, with_products(log, new))


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def gap_closed(rng: Rng, start: str, end: str) -> Script:
    errors = []
    for _ in range(FIRMS):
        trips, kwh, new_trips, truth = solutions.delivery_firm(rng)
        yours = yield construct(trips, kwh, new_trips)
        log, new = solutions.tidy_trips(trips), solutions.tidy_trips(new_trips)
        best = best_fit(log, kwh, new)
        rivals = {"mean": kwh.mean(), "plain fit": plain_fit(log, kwh, new), "best fit": best}
        errors.append([rms(truth - one) for one in (yours, rivals[start], rivals[end])])
    own, first, last = np.mean(errors, axis=0)
    told = f"Your error is {own:.2f} kWh, the {start}'s {first:.2f} and the {end}'s {last:.2f}."
    return (first - own) / (first - last), f"{told} {weakness(yours, best, new_trips, new)}"


def weakness(yours: Array, best: Array, raw: pd.DataFrame, new: pd.DataFrame) -> str:
    """Most answers match no declared mistake, so see where this one leaves the best fit."""
    miss = yours - best
    if np.std(yours) < 0.2 * np.std(best):
        return "Your forecasts hardly differ from trip to trip."
    if np.corrcoef(yours, best)[0, 1] < 0.3:
        return "Your forecasts bear little relation to the trips. Are they in the rows' order?"
    if rms(miss) > np.std(best):
        return "You do worse than a constant. Has a solver blown up, or is the intercept missing?"
    in_miles = raw["distance"].str.endswith("mi").to_numpy(bool)
    if miss[~in_miles].mean() - miss[in_miles].mean() > 3:
        return "You forecast too little for trips that were recorded in miles."
    gappy = new.isna().any(axis=1).to_numpy()
    if rms(miss[gappy]) > 2.5 * rms(miss[~gappy]):
        return "You miss most on trips with a gap or an error code. Fill gaps before multiplying."
    if abs(miss.mean()) > 0.5 * rms(miss):
        return (
            "You are off in one direction. The new trips are colder: does your model see "
            "temperature, free of error codes and on the training rows' scale?"
        )
    km, rest = features(new, new)
    centred = (km - km.mean()) * (rest - rest.mean(axis=0))
    links = [abs(np.corrcoef(miss, column)[0, 1]) for column in centred.T]
    if max(links) > 0.3:
        name = ["load", "temperature", "stops", "van", "van"][np.argmax(links)]
        return f"Your errors follow the {name} and the distance together. Which feature is missing?"
    return "Hold out part of the log, and plot its residuals against each column."


@forecast.scored(points=10, nothing_at=0.1, full_at=0.95, simulated=True)
def as_good_as_the_plain_fit(rng: Rng) -> Script:
    """The share of the gap from the mean to the plain fit that you close, at hidden firms."""
    return (yield from gap_closed(rng, "mean", "plain fit"))


@forecast.scored(points=16, nothing_at=0.1, full_at=0.6, simulated=True)
def better_than_the_plain_fit(rng: Rng) -> Script:
    """The share of the gap from the plain fit to the best fit that you close."""
    return (yield from gap_closed(rng, "plain fit", "best fit"))


@forecast.mistake
def no_new_features(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """This is the plain fit. It charges as much for a heavy load on a short trip as on a long."""
    return plain_fit(solutions.tidy_trips(trips), kwh, solutions.tidy_trips(new_trips))


@forecast.mistake
def miles_kept(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """Some distances are still in miles. Which depot uses them differs from firm to firm."""
    log, new = (
        solutions.tidy_trips(t.assign(distance=t["distance"].str.replace("mi", "km")))
        for t in (trips, new_trips)
    )
    return best_fit(log, kwh, new)


@forecast.mistake
def code_kept(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """A few temperatures of -999 flatten that column's weight, so your model misses the winter."""
    log, new = (solutions.tidy_trips(t).assign(temp_c=t["temp_c"]) for t in (trips, new_trips))
    return best_fit(log, kwh, new)


@forecast.mistake
def own_statistics(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    """Standardised by their own mean, the winter's trips look as mild as the log's."""
    designs = [with_products(t, t) for t in map(solutions.tidy_trips, (trips, new_trips))]
    for X in designs:
        X[:, :-1] = (X[:, :-1] - X[:, :-1].mean(axis=0)) / X[:, :-1].std(axis=0)
    return fitted(designs[0], kwh, designs[1])


@forecast.also_right
def all_pairs(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Any:
    X, X_new = (
        np.column_stack([Z, *(a * b for a, b in combinations(Z.T[:-1], 2))])
        for Z in solutions.trip_design(*map(solutions.tidy_trips, (trips, new_trips)))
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
