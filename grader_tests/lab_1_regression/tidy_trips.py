from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import Calls, Exercise, Rng
from solutions import lab_1_regression as solutions

tidy = Exercise(solutions.tidy_trips)
tidy.example(
    "two trips, written in two ways",
    """
    rows = [["Canal", "box", "40 km", "250 kg", 8.5, 12],
            ["Market", "Panel ", "25 mi", "0.6 t", -999.0, 9]]
    tidy_trips(pd.DataFrame(rows, columns=["depot", "van", "distance", "load", "temp_c", "stops"]))
    """,
)
FACTORS = {"km": 1, "mi": 1.609344, "kg": 1, "t": 1000}


def log(rng: Rng, n: int) -> pd.DataFrame:
    """However short, it has each unit, a capital, a stray space, a frost and an error code."""

    def in_turn(*options: Any) -> Any:
        return rng.permutation(np.resize(options, n))

    loads = zip(rng.integers(50, 999, n), in_turn("kg", "t"), strict=True)
    distances = zip(rng.integers(50, 999, n) / 10, in_turn("km", "mi"), strict=True)
    temps = in_turn(-1, 0, 1) * rng.integers(1, 80, n) / 2
    return pd.DataFrame(
        {
            "depot": rng.choice(["Canal", "Harbour", "Market", "Station"], n),
            "van": in_turn("Box", "panel ", " CHILLER", "box", "high roof"),
            "distance": [f"{number:g} {unit}" for number, unit in distances],
            "load": [f"{kg / FACTORS[unit]:g} {unit}" for kg, unit in loads],
            "temp_c": np.where(temps == 0, -999, temps),
            "stops": rng.integers(3, 40, n),
        }
    )


@tidy.case(points=8)
def mixed_habits(rng: Rng) -> Calls:
    """Both units of each kind, several spellings, and the error code."""
    for n in (3, 5, 60):
        yield (log(rng, n),)


@tidy.corner(points=1.8)
def gaps(rng: Rng) -> Calls:
    """Missing loads and temperatures, and a day at exactly 0 degrees."""
    for n in (4, 40):
        table = log(rng, n)
        table.loc[1, "load"], table.loc[2, "temp_c"], table.loc[3, "temp_c"] = np.nan, np.nan, 0
        yield (table,)


@tidy.corner(points=1.2)
def any_index(rng: Rng) -> Calls:
    """A table whose index is not 0, 1, 2, ..., and a single trip."""
    for n in (3, 1, 30):
        yield (log(rng, n).set_axis(rng.choice(500, n, replace=False)),)


@tidy.mistake
def miles_kept(trips: pd.DataFrame) -> Any:
    """You take the number and ignore its unit. Not every distance is in kilometres."""
    return solutions.tidy_trips(trips.assign(distance=trips["distance"].str.replace("mi", "km")))


@tidy.mistake
def miles_divided(trips: pd.DataFrame) -> Any:
    """A mile is longer than a kilometre, so the number should become larger."""
    table = solutions.tidy_trips(trips)
    table.loc[trips["distance"].str.endswith("mi"), "km"] /= FACTORS["mi"] ** 2
    return table


@tidy.mistake
def code_kept(trips: pd.DataFrame) -> Any:
    """-999 is an error code, not a temperature. Replace it with NaN."""
    return solutions.tidy_trips(trips).assign(temp_c=trips["temp_c"])


@tidy.mistake
def frost_removed(trips: pd.DataFrame) -> Any:
    """A temperature below zero can be real. Only -999 is the error code."""
    return solutions.tidy_trips(trips).assign(temp_c=trips["temp_c"].mask(trips["temp_c"] < 0))


@tidy.mistake
def spaces_kept(trips: pd.DataFrame) -> Any:
    """Some names have a space at one end, which is hard to see when they are printed."""
    return solutions.tidy_trips(trips).assign(van=trips["van"].str.lower())


@tidy.mistake
def rows_dropped(trips: pd.DataFrame) -> Any:
    """Keep every row. A trip with a missing value still needs a forecast."""
    return solutions.tidy_trips(trips).dropna()


@tidy.also_right
def cell_by_cell(trips: pd.DataFrame) -> Any:
    def amount(text: Any) -> float:
        return np.nan if pd.isna(text) else float(text.split()[0]) * FACTORS[text.split()[1]]

    table = trips.rename(columns={"distance": "km", "load": "load_kg"})
    table["van"] = [van.lower().strip() for van in trips["van"]]
    table["km"], table["load_kg"] = trips["distance"].map(amount), trips["load"].map(amount)
    table["temp_c"] = np.where(trips["temp_c"] < -100, np.nan, trips["temp_c"])
    return table


@tidy.also_right
def by_masks(trips: pd.DataFrame) -> Any:
    table = trips[["depot"]].assign(van=trips["van"].str.lower().str.strip())
    for old, new, unit in [("distance", "km", "mi"), ("load", "load_kg", "t")]:
        table[new] = trips[old].str.rstrip("kmigt ").astype(float)
        table.loc[trips[old].str.endswith(unit, na=False), new] *= FACTORS[unit]
    return table.assign(temp_c=trips["temp_c"].where(trips["temp_c"] != -999), stops=trips["stops"])
