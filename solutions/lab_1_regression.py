"""Lab 1: from an untidy table of van trips to a forecast of the energy that each will use."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from solutions import Array


def delivery_firm(seed: Any) -> tuple[pd.DataFrame, Array, pd.DataFrame, Array]:
    """Simulate one delivery firm. Returns (trips, kwh, new_trips, new_kwh).

    Reading this cell spoils the lab, and you do not need to. Each seed gives another firm, with
    its own vans and its own habits of keeping records.
    """
    rng = np.random.default_rng(seed)
    depots, vans = np.array(["Canal", "Harbour", "Market", "Station"]), ["box", "chiller", "panel"]
    in_miles, in_tonnes = rng.choice(depots, 2, replace=False)
    per_km = rng.permutation([0.17, 0.26, 0.37]) * rng.uniform(0.8, 1.2)
    per_tonne, per_degree, per_stop = rng.uniform([0.1, 0.004, 0.03], [0.18, 0.006, 0.1])
    spellings = np.array([[van, van.title(), van.upper(), van + " "] for van in vans])

    def written(
        amounts: np.ndarray, other: np.ndarray, usual: str, unusual: str, factor: float
    ) -> list[str]:
        return [
            f"{amount / factor:.3g} {unusual}" if is_other else f"{amount:.0f} {usual}"
            for amount, is_other in zip(amounts.tolist(), other.tolist(), strict=True)
        ]

    def season(n: int, usual_temp: float) -> tuple[pd.DataFrame, np.ndarray]:
        depot, van = np.sort(rng.choice(depots, n)), rng.integers(3, size=n)
        km, load, stops = rng.integers([10, 50, 3], [170, 1100, 40], (n, 3)).T
        temp = rng.normal(usual_temp, 7, n).round(1)
        rate = per_km[van] + per_tonne * load / 1000 + per_degree * (10 - temp)
        kwh = (km * rate + per_stop * stops) * rng.normal(1, 0.06, n)
        table = pd.DataFrame(
            {
                "depot": depot,
                "van": spellings[van, rng.choice(4, n, p=[0.82, 0.1, 0.04, 0.04])],
                "distance": written(km, depot == in_miles, "km", "mi", 1.609344),
                "load": written(load, depot == in_tonnes, "kg", "t", 1000),
                "temp_c": np.where(rng.random(n) < 0.02, -999, temp),
                "stops": stops,
            }
        )
        for name in ["load", "temp_c"]:
            table[name] = table[name].mask(rng.random(n) < 0.02)
        return table, kwh.round(2)

    return *season(1200, 12), *season(1500, 3)


def tidy_trips(trips: pd.DataFrame) -> pd.DataFrame:
    """Put a table of trips into one set of units and spellings.

    trips: a table with the six columns of the firm's log.
    Returns a new table with the same rows and index, and these columns, in this order:
        depot     as it was
        van       in lower case, with no spaces at either end
        km        the distance in kilometres (a mile is 1.609344 km)
        load_kg   the load in kilograms (a tonne is 1000 kg), or NaN where it is missing
        temp_c    as it was, but NaN where the thermometer's error code, -999, stood
        stops     as it was

    >>> row = ["Canal", "Box ", "10 mi", "0.4 t", -999.0, 7]
    >>> names = ["depot", "van", "distance", "load", "temp_c", "stops"]
    >>> tidy_trips(pd.DataFrame([row], columns=names))
       depot  van        km  load_kg  temp_c  stops
    0  Canal  box  16.09344    400.0     NaN      7

    Details
    -------
    A distance or a load is a number, one space and a unit: km, mi, kg or t. Any row may use any
    of them. Only loads and temperatures have gaps, and at least one load is known. Real
    temperatures lie between -40 and 50. The index may be anything. Leave trips unchanged.
    Tolerance: 1e-9.
    """

    def converted(column: pd.Series, factors: dict[str, float]) -> pd.Series:
        parts = column.str.split(expand=True)
        return parts[0].astype(float) * parts[1].map(factors)

    return pd.DataFrame(
        {
            "depot": trips["depot"],
            "van": trips["van"].str.strip().str.lower(),
            "km": converted(trips["distance"], {"km": 1, "mi": 1.609344}),
            "load_kg": converted(trips["load"], {"kg": 1, "t": 1000}),
            "temp_c": trips["temp_c"].replace(-999, np.nan),
            "stops": trips["stops"],
        }
    )


def trip_design(train: pd.DataFrame, new: pd.DataFrame) -> tuple[Array, Array]:
    """Turn two tables into design matrices, learning everything from the first.

    train, new: tables with the same columns, of N and M rows.
    Returns (X, X_new), float arrays of shapes (N, p) and (M, p). Take the columns in order:
        numbers   Fill each gap with the training mean. Then standardise, by the mean and the
                  standard deviation (divisor N) of the filled training column.
        text      One column of 0 and 1 for each training category but the first, in sorted order.
    A column of ones comes last.

    >>> train = pd.DataFrame({"km": [10, 30], "van": ["panel", "box"]})
    >>> trip_design(train, pd.DataFrame({"km": [50, np.nan], "van": ["box", "panel"]}))[1]
    array([[3., 0., 1.],
           [0., 1., 1.]])

    Details
    -------
    The columns may have any names, and each takes at least two values in train. Text has no gaps.
    new may have a single row, lack a category, or have one that train lacks, which gets zeros.
    The indexes may be anything. Leave both tables unchanged. Tolerance: 1e-9.
    """
    both, columns = pd.concat([train, new]), []
    for name in train:
        if pd.api.types.is_numeric_dtype(train[name]):
            filled = both[name].fillna(train[name].mean()).to_numpy()
            known = filled[: len(train)]
            columns.append((filled - known.mean()) / known.std())
        else:
            columns += [both[name] == category for category in sorted(set(train[name]))[1:]]
    design = np.column_stack([*columns, np.ones(len(both))])
    return design[: len(train)], design[len(train) :]


def cholesky_weights(X: Array, y: Array) -> tuple[Array, Array]:
    """Solve the normal equations by a Cholesky factor and two triangular solves.

    X: (N, p) design, used as given. y: (N,) targets.
    Returns (w, L): the (p,) least-squares weights, and the (p, p) lower-triangular L with a
    positive diagonal for which L @ L.T equals X.T @ X.

    >>> w, L = cholesky_weights(np.array([[3.0, 1.0], [4.0, 3.0]]), np.array([5.0, 10.0]))
    >>> w.round(6), L.round(6)
    (array([1., 2.]), array([[5., 0.], [3., 1.]]))

    Details
    -------
    The arrays hold floats or integers. N >= p >= 1, and X has a condition number of at most 1000.
    np.linalg.cholesky and solve_triangular are allowed. Leave the arguments unchanged.
    Tolerance: 1e-6, absolute or relative.
    Banned: solve, inv, pinv and lstsq, from NumPy or SciPy; scikit-learn, statsmodels and seaborn.
    """
    L = np.linalg.cholesky(X.T @ X)
    halfway = solve_triangular(L, X.T @ y, lower=True)
    return solve_triangular(L.T, halfway), L


def reply_to_the_manager() -> str:
    """Reply to the manager in three or four sentences. Should Harbour's drivers be retrained? Say
    what made them look wasteful, why two other depots looked thrifty, and what we know now.
    """
    return """
    No. Harbour records its distances in miles, and the first model read them as kilometres, so it
    took Harbour's trips for 62% of their real length and forecast too little for them. Least
    squares with an intercept makes the residuals sum to zero, so it raised every forecast to make
    up the difference, and Canal and Station came out below theirs. On the tidy table, Harbour's
    excess falls from 30% to under 1%, and every depot is within about 2% of the fit.
    """


class MiniBatchRegressor:
    """Linear regression by stochastic gradient descent on the mean squared error.

    >>> X, y = np.ones((2, 1)), np.array([3.0, 5.0])
    >>> model = MiniBatchRegressor(step=0.25, epochs=2).fit(X, y)
    >>> model.coef_, model.losses_, model.predict(np.array([[2.0]]))
    (array([2.5]), array([5.  , 3.25]), array([5.]))

    Details
    -------
    X is an (N, p) design, used as given, and y has shape (N,). They hold floats or integers, and
    must come back unchanged. The last batch of an epoch may be short, and a batch size above N
    means one batch. A run that blows up need not be stopped. Tolerance: 1e-9.
    Banned: scikit-learn, statsmodels and seaborn.
    """

    def __init__(self, step: float, epochs: int = 10, batch_size: int = 32, seed: int = 0) -> None:
        """Keep the settings. Nothing is learnt here."""
        self.step, self.epochs, self.batch_size, self.seed = step, epochs, batch_size, seed

    def fit(self, X: Array, y: Array) -> "MiniBatchRegressor":
        """Train from zero weights, whatever was fitted before, and return self.

        Make rng = np.random.default_rng(self.seed) once. In epoch k = 1, 2, ..., slice
        rng.permutation(N) into batches, and for each move by self.step / k times minus the
        gradient of that batch's mean squared error.
        Sets coef_, the (p,) weights, and losses_, the (epochs,) mean squared errors on all the
        rows at the end of each epoch.
        """
        ### BEGIN SOLUTION
        rng, w, losses = np.random.default_rng(self.seed), np.zeros(X.shape[1]), []
        for epoch in range(1, self.epochs + 1):
            order = rng.permutation(len(X))
            for start in range(0, len(X), self.batch_size):
                batch = order[start : start + self.batch_size]
                rows = X[batch]
                w -= self.step / epoch * 2 / len(batch) * ((rows @ w - y[batch]) @ rows)
            losses.append(np.mean((X @ w - y) ** 2))
        self.coef_, self.losses_ = w, np.array(losses)
        return self
        ### END SOLUTION

    def predict(self, X: Array) -> Array:
        """One prediction for each row of X."""
        ### BEGIN SOLUTION
        return X @ self.coef_
        ### END SOLUTION


def practice_design(seed: Any, size: float) -> tuple[Array, Array]:
    """Simulate a regression (X, y) of 800 rows, whose 3 to 8 columns have entries of about size."""
    rng = np.random.default_rng(seed)
    p = rng.integers(3, 9)
    X = rng.normal(size=(800, p)) + rng.uniform(0, 0.4) * rng.normal(size=(800, 1))
    w = rng.normal(size=p)
    y = X @ w / np.linalg.norm(w) + 0.25 * rng.normal(size=800)
    return size * X, y * 10 ** rng.uniform(-1, 2)


def steps_for_designs(problems: list[tuple[Array, Array]]) -> Array:
    """Choose, for each of several regressions, the step with which to train MiniBatchRegressor.

    problems: a list of pairs (X, y) like those of practice_design, of sizes from 0.01 to 100.
    Returns a list or an array with one positive step for each. Any way of finding them is allowed.

    Details
    -------
    Grading trains a correct MiniBatchRegressor with each step, for 10 epochs in batches of 32 and
    with shuffles of its own. It divides the final loss by that of the exact solution, and counts
    anything above 2 as 2. The score is the mean of that ratio over eight hidden designs: nothing
    at 1.5, and full marks at 1.1. All eight together have 30 s of CPU.
    """
    steps = np.logspace(-6, 4, 21)
    with np.errstate(all="ignore"):
        losses = [[MiniBatchRegressor(s).fit(X, y).losses_[-1] for s in steps] for X, y in problems]
    return steps[np.nanargmin(losses, axis=1)]


def where_the_error_went() -> str:
    """A colleague wants to spend next week tuning the SGD regressor, to improve the forecast. Use
    the figures above to say how much that could gain, and why. Then name one circumstance in which
    you would choose SGD over Cholesky.
    """
    return """
    Next to nothing. SGD and Cholesky minimise the same convex loss, so a perfectly tuned SGD only
    arrives at the weights that Cholesky already gives. After ten epochs its error on new trips is
    6.37 kWh against 6.38, while tidying the table took the error from 9.19 to 6.38. What is left
    comes from the features and the noise, which no solver changes. SGD is the better choice when
    there are so many columns that the p by p matrix is too dear to form and factor, or when the
    loss has no closed-form minimum.
    """


def energy_forecast(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Array:
    """Learn from one firm's log, and forecast the energy of its new trips.

    trips, kwh, new_trips: as from delivery_firm, so not yet tidied.
    Returns one forecast in kWh for each row of new_trips, in their order. Any method is allowed.

    Details
    -------
    Scored twice, each time at three hidden firms, by how much of a gap in root mean squared error
    on the new trips your forecasts close. The gaps lie between three rivals:
        the mean      the log's mean energy, for every trip
        the plain fit exact least squares on the tidy table's six columns
        the best fit  exact least squares on features that match how the vans really behave
    From the mean to the plain fit: nothing at 0.1 of the gap, and full marks at 0.95.
    From the plain fit to the best fit: nothing at 0.1, and full marks at 0.6.
    All six firms together have 50 s of CPU.
    """
    tidy, new_tidy = tidy_trips(trips), tidy_trips(new_trips)
    usual = tidy[["load_kg", "temp_c"]].mean()

    def with_products(table: pd.DataFrame) -> pd.DataFrame:
        # Fill the gaps first, so that a product still knows the distance.
        table = table.fillna(usual)
        for name in ["load_kg", "temp_c"]:
            table[f"km x {name}"] = table["km"] * table[name]
        for van in sorted(set(tidy["van"]))[1:]:
            table[f"km x {van}"] = table["km"] * (table["van"] == van)
        return table

    X, X_new = trip_design(with_products(tidy), with_products(new_tidy))
    return X_new @ cholesky_weights(X, kwh)[0]


def enough_charge() -> str:
    """The dispatcher proposes to charge each van with exactly its forecast. In at most 120 words,
    say what would happen, using your figures from the cell above. Recommend a rule that strands
    under 1% of the vans, say why it has that form, and name one kind of trip on which you would not
    trust it.
    """
    return """
    About half the vans would run out (51% on the new trips), because least squares aims at the
    mean, and errors fall on both sides of it. Charge the forecast plus 20%, which strands 0.7%.
    The reserve should be a percentage, since the errors grow with the trip: a flat reserve of the
    same mean size strands 1.3% of the vans, all of them on long trips. I chose 20% on these same
    trips, so check it on next month's. I would not trust it on trips unlike the log's, such as
    one of 300 km or in a new kind of van.
    """
