"""The data files that students get."""

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Rng
from solutions.lab_1_regression import tidy_trips

from ._rivals import physical_fit, plain_fit
from ._simulator import delivery_firm, three_regressions

HOME = 1


def firm_rows(rng: Rng, firm: int, new_rows: int, in_miles: str) -> pd.DataFrame:
    trips, kwh, new_trips, new_kwh = delivery_firm(rng, new_rows, in_miles)
    log, new = tidy_trips(trips), tidy_trips(new_trips)
    autumn = trips.assign(kwh=kwh, firm=firm, season="autumn")
    winter = new_trips.assign(
        kwh=new_kwh,
        firm=firm,
        season="winter",
        plain_fit=plain_fit(log, kwh, new).round(1),
        physical_fit=physical_fit(log, kwh, new).round(1),
    )
    return pd.concat([autumn, winter])


def tables(seed: int = HOME) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    # The notebook's story needs Harbour to be the depot that records miles at firm 1.
    firms = [firm_rows(rng, 1, 1000, "Harbour")]
    for firm, depot in enumerate(["Market", "Canal", "Station"], 2):
        firms.append(firm_rows(rng, firm, 500, depot))
    designs: dict[str, Array] = {}
    for name, (X, y) in zip("abc", three_regressions(rng), strict=True):
        designs |= {f"{name}_x{j}": column for j, column in enumerate(X.T, 1)}
        designs[f"{name}_y"] = y
    return {
        "van_trips.csv": pd.concat(firms, ignore_index=True),
        "sgd_designs.csv": pd.DataFrame(designs).round(2),
    }
