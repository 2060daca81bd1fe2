"""Delivery firms, and regressions for which to choose a step. Students get only files of these."""

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Rng

DEPOTS = ["Canal", "Harbour", "Market", "Station"]
VANS = ["box", "chiller", "panel"]
SPELLINGS = np.array([[van, van.title(), van.upper(), van + " "] for van in VANS])
LOG_ROWS = 600
DESIGN_ROWS = 800


def written(amounts: Array, other: Array, usual: str, unusual: str, factor: float) -> list[str]:
    return [
        f"{amount / factor:.3g} {unusual}" if is_other else f"{amount:.0f} {usual}"
        for amount, is_other in zip(amounts.tolist(), other.tolist(), strict=True)
    ]


def delivery_firm(
    rng: Rng, new_rows: int, in_miles: str | None = None
) -> tuple[pd.DataFrame, Array, pd.DataFrame, Array]:
    """(trips, kwh, new_trips, new_kwh). `in_miles` names the depot that records miles."""
    in_miles = in_miles or str(rng.choice(DEPOTS))
    in_tonnes = rng.choice([depot for depot in DEPOTS if depot != in_miles])
    per_km = rng.permutation([0.17, 0.26, 0.37]) * rng.uniform(0.8, 1.2)
    per_tonne, per_degree, per_stop = rng.uniform([0.22, 0.005, 0.01], [0.28, 0.007, 0.03])

    def season(n: int, usual_temp: float, longest: int) -> tuple[pd.DataFrame, Array]:
        depot, van = np.sort(rng.choice(DEPOTS, n)), rng.integers(3, size=n)
        km, load, stops = rng.integers([10, 50, 3], [longest, 1100, 40], (n, 3)).T
        temp = rng.normal(usual_temp, 7, n).round(1)
        rate = per_km[van] + per_tonne * load / 1000 + per_degree * (15 - temp)
        kwh = (km * rate + per_stop * stops) * rng.normal(1, 0.05, n)
        table = pd.DataFrame(
            {
                "depot": depot,
                "van": SPELLINGS[van, rng.choice(4, n, p=[0.7, 0.14, 0.08, 0.08])],
                "distance": written(km, depot == in_miles, "km", "mi", 1.609344),
                "load": written(load, depot == in_tonnes, "kg", "t", 1000),
                "temp_c": np.where(rng.random(n) < 0.02, -999, temp),
                "stops": stops,
            }
        )
        for name in ["load", "temp_c"]:
            table[name] = table[name].mask(rng.random(n) < 0.03)
        return table, kwh.round(2)

    # Winter lies partly outside the log, where only a model of the right form stays accurate.
    return *season(LOG_ROWS, 10, 140), *season(new_rows, -1, 250)


def regression(rng: Rng, columns: int, correlation: float) -> tuple[Array, Array]:
    """(X, y), where the entries of X have variance 1 and each two columns have this correlation."""
    shared, own = rng.normal(size=(DESIGN_ROWS, 1)), rng.normal(size=(DESIGN_ROWS, columns))
    X = correlation**0.5 * shared + (1 - correlation) ** 0.5 * own
    # Weights of one sign keep the signal out of the flat directions, which SGD learns too slowly.
    signal = X @ rng.uniform(0.5, 1.5, columns)
    return X, signal / signal.std() + 0.25 * rng.normal(size=DESIGN_ROWS)


def three_regressions(rng: Rng) -> list[tuple[Array, Array]]:
    """One of each kind. At equal size of entries, their top curvatures differ about 25-fold."""
    return [regression(rng, 3, 0), regression(rng, 6, 0.1), regression(rng, 28, 0.9)]
