"""The two fits with which a forecast is compared. Their tables are tidy ones."""

import numpy as np
import pandas as pd

from mlcourse.exercises import Array
from solutions.lab_1_regression import trip_design


def features(log: pd.DataFrame, table: pd.DataFrame) -> tuple[Array, Array]:
    """The table's distances, and its other columns as numbers with missing values filled."""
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
    X, X_new = trip_design(log, new)
    return fitted(X, kwh, X_new)


def physical_fit(log: pd.DataFrame, kwh: Array, new: pd.DataFrame) -> Array:
    return fitted(with_products(log, log), kwh, with_products(log, new))
