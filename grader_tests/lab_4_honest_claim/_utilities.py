"""Parts that the cases and the declared answers share."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline

from mlcourse.exercises import Array, Rng

UTILITIES = 12
SENSORS = ["age_years", "vibration_m_s", "bearing_c"]


def on_columns(columns: list[str], *steps: Any) -> Pipeline:
    return make_pipeline(make_column_transformer((SimpleImputer(), columns)), *steps)


def numeric_columns(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes("number"))


def inspections(rng: Rng, pumps: int, most: int) -> Array:
    """The pump of each row, in no order. Pumps differ in their numbers of rows."""
    ids = rng.choice(900, pumps, replace=False)
    return rng.permutation(np.repeat(ids, 1 + rng.permutation(pumps) % most))


def require_labels(predicted: Array) -> None:
    assert np.isin(predicted, [0, 1]).all(), "Each prediction must be 0 or 1."
