"""Lab 1: from an untidy table of van trips to a forecast of the energy that each will use."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from solutions import Array


def firm_trips(firm: int) -> tuple[pd.DataFrame, Array, pd.DataFrame, Array]:
    """Read firm 1, 2, 3 or 4. Returns (trips, kwh, new_trips, new_kwh): autumn, then winter."""
    rows = pd.read_csv("van_trips.csv").query(f"firm == {firm}")
    autumn, winter = (
        rows[rows["season"] == season].reset_index(drop=True) for season in ["autumn", "winter"]
    )
    names = ["depot", "van", "distance", "load", "temp_c", "stops"]
    return autumn[names], np.array(autumn["kwh"]), winter[names], np.array(winter["kwh"])


def tidy_trips(trips: pd.DataFrame) -> pd.DataFrame:
    """Convert a table of trips to one set of units and spellings.

    trips: a table with the six columns of the firm's log.
    Returns a new table with the same rows and index, and these columns, in this order:
        depot     unchanged
        van       in lower case, with no spaces at either end
        km        the distance in kilometres (a mile is 1.609344 km)
        load_kg   the load in kilograms (a tonne is 1000 kg), or NaN where it is missing
        temp_c    unchanged, except that the thermometer's error code, -999, becomes NaN
        stops     unchanged

    >>> row = ["Canal", "Box ", "10 mi", "0.4 t", -999.0, 7]
    >>> names = ["depot", "van", "distance", "load", "temp_c", "stops"]
    >>> tidy_trips(pd.DataFrame([row], columns=names))
       depot  van        km  load_kg  temp_c  stops
    0  Canal  box  16.09344    400.0     NaN      7

    Details
    -------
    A distance or a load is a number, one space and a unit: km, mi, kg or t. Any row may use any
    of them. Only loads and temperatures can be missing, and at least one load is known. Real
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
        numbers   Fill missing values with the training mean. Then standardise, with the mean and
                  the standard deviation (divisor N) of the filled training column.
        text      Sort the training categories. Make a column of 0 and 1 for each except the first.
    A column of ones comes last.

    >>> train = pd.DataFrame({"km": [10, 30], "van": ["panel", "box"]})
    >>> trip_design(train, pd.DataFrame({"km": [50, np.nan], "van": ["box", "panel"]}))[1]
    array([[3., 0., 1.],
           [0., 1., 1.]])

    Details
    -------
    The columns may have any names, and each has at least two different values in train. Text is
    never missing. new may have a single row, and need not contain every category. A category
    that is not in train gets 0 in all the columns for that text.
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
    np.linalg.cholesky and solve_triangular are allowed. So is cho_solve, which does the same two
    triangular solves. Leave the arguments unchanged. Tolerance: 1e-6, absolute or relative.
    Banned: solve, inv, pinv and lstsq, from NumPy or SciPy; scikit-learn, statsmodels and seaborn.
    """
    L = np.linalg.cholesky(X.T @ X)
    halfway = solve_triangular(L, X.T @ y, lower=True)
    return solve_triangular(L.T, halfway), L


def reply_to_the_manager() -> str:
    """Reply to the manager in three or four sentences. Do Harbour's drivers need the course? Say
    why they seemed to waste energy, why two other depots seemed to save energy, and what we know
    now.
    """
    return """
    No. Harbour records its distances in miles, and the first model read them as kilometres. So
    Harbour's trips seemed to have 62% of their real length, and their fitted energy was too low.
    Least squares with an intercept makes the residuals sum to zero, so it raised the fitted values
    of all the depots, and those of Canal and Station became too high. On the tidy table, Harbour's
    excess falls from 30% to 2%, and every depot is within 3% of the fit.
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
    means one batch. You need not stop a run that diverges. Tolerance: 1e-9.
    Banned: scikit-learn, statsmodels and seaborn.
    """

    def __init__(self, step: float, epochs: int = 10, batch_size: int = 32, seed: int = 0) -> None:
        """Store the settings. Nothing is learnt here."""
        self.step, self.epochs, self.batch_size, self.seed = step, epochs, batch_size, seed

    def fit(self, X: Array, y: Array) -> "MiniBatchRegressor":
        """Train from zero weights, even if the model was fitted before, and return self.

        Make rng = np.random.default_rng(self.seed) once. In epoch k = 1, 2, ..., slice
        rng.permutation(N) into batches. For each batch, take the gradient of its mean squared
        error, multiply it by self.step / k, and subtract the result from the weights.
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


def stored_design(name: str, size: float) -> tuple[Array, Array]:
    """Read regression "a", "b" or "c" as (X, y). The entries of X have a typical size of `size`."""
    table = pd.read_csv("sgd_designs.csv")
    return size * table.filter(like=f"{name}_x").to_numpy(), np.array(table[f"{name}_y"])


def practice_problems() -> list[tuple[Array, Array]]:
    """Nine regressions (X, y) that are like the nine hidden ones."""
    sizes = {"a": [0.01, 2, 100], "b": [0.01, 0.2, 100], "c": [0.03, 0.5, 10]}
    return [stored_design(name, size) for name in sizes for size in sizes[name]]


def steps_for_designs(problems: list[tuple[Array, Array]]) -> Array:
    """Choose, for each of several regressions, the step with which to train MiniBatchRegressor.

    problems: a list of pairs (X, y), like that of practice_problems(). Each X has 600 to 800 rows
    and 3 to 28 columns, which may be strongly correlated. The typical size of its entries is
    between 0.01 and 100.
    Returns a list or an array with one positive step for each pair. Any method is allowed.

    Details
    -------
    Grading trains a correct MiniBatchRegressor with each step, for 10 epochs in batches of 32,
    with another seed.
    A step is good if the final loss is at most 1.3 times the loss of the exact solution. Of nine
    hidden problems, five good steps or fewer earn nothing, and each further one earns a quarter
    of the points.
    The time limit is 35 s of CPU for all nine together.
    """
    steps = np.logspace(-6, 4, 21)
    with np.errstate(all="ignore"):
        losses = [[MiniBatchRegressor(s).fit(X, y).losses_[-1] for s in steps] for X, y in problems]
    return steps[np.nanargmin(losses, axis=1)]


def where_the_error_went() -> str:
    """A colleague wants to spend next week tuning the SGD regressor, to improve the forecast. Use
    the errors in the figure above to say how much that could gain, and explain why. Then name one
    situation in which you would choose SGD instead of Cholesky.
    """
    return """
    Almost nothing. SGD and Cholesky minimise the same convex loss, so a perfectly tuned SGD only
    reaches the weights that Cholesky already gives. After ten epochs, its error on the new trips
    is 11.76 kWh, and Cholesky's is 11.72. Tidying the table reduced the error from 17.50 to 11.72.
    The remaining error comes from the features and the noise, which no solver changes. SGD is the
    better choice when there are so many columns that the p by p matrix is too expensive to compute
    and factorise, or when there is no formula for the minimum of the loss.
    """


def error_ratio(
    forecast: Any, rival: str, missing_load: bool = False, short_logs: bool = False
) -> float:
    """Your root mean squared error in winter divided by a rival's, at the four practice firms.

    rival: "plain_fit" or "physical_fit". The file holds their forecasts.
    missing_load: count only the winter trips whose load is missing.
    short_logs: give your function only 40 trips of the log, and do that five times for each firm.
    """
    winter, errors = pd.read_csv("van_trips.csv").query("season == 'winter'"), []
    logs = [slice(start, None, 15) for start in range(5)] if short_logs else [slice(None)]
    for firm, rows in winter.groupby("firm"):
        trips, kwh, new_trips, new_kwh = firm_trips(firm)
        counted = rows["load"].isna().to_numpy() if missing_load else slice(None)
        for log in logs:
            past = trips[log].reset_index(drop=True)
            yours = np.asarray(forecast(past, kwh[log].copy(), new_trips.copy()))
            if yours.shape != new_kwh.shape or not np.isfinite(yours).all():
                raise ValueError("Return a 1-D array with one finite forecast for each new trip.")
            misses = np.array([yours, rows[rival]]) - new_kwh
            errors.append(np.sqrt(np.mean(misses[:, counted] ** 2, axis=1)))
    own, other = np.mean(errors, axis=0)
    return float(own / other)


def energy_forecast(trips: pd.DataFrame, kwh: Array, new_trips: pd.DataFrame) -> Array:
    """Learn from one firm's autumn log, and forecast the energy of its winter trips.

    trips, kwh, new_trips: like those from firm_trips, so not yet tidied. The new trips are colder
    than the trips in the log, and many are longer than any trip in the log.
    Returns one forecast in kWh for each row of new_trips, in their order. Any method is allowed.

    Details
    -------
    Each score is your root mean squared error at hidden firms divided by the error of a rival, so
    lower is better. Both rivals are exact least squares on the whole log. The plain fit uses the
    six columns of the tidy table. The physical fit uses features that match how vans use energy.

        your log    winter trips      rival          points   they begin at   full at
        600 trips   all               plain fit         7         2.7         1.15 or less
        600 trips   all               physical fit     10         1.8         1.3 or less
        600 trips   load is missing   physical fit      4         1.8         1.7 or less
        40 trips    all               physical fit      5         2.15        2 or less

    The function is called 30 times, with 250 s of CPU time in total.
    """
    tidy, new_tidy = tidy_trips(trips), tidy_trips(new_trips)
    usual = tidy[["load_kg", "temp_c"]].mean()

    def with_products(table: pd.DataFrame) -> pd.DataFrame:
        # Fill missing values first, so that their products still depend on the distance.
        table = table.fillna(usual)
        for name in ["load_kg", "temp_c"]:
            table[f"km x {name}"] = table["km"] * table[name]
        for van in sorted(set(tidy["van"]))[1:]:
            table[f"km x {van}"] = table["km"] * (table["van"] == van)
        return table

    X, X_new = trip_design(with_products(tidy), with_products(new_tidy))
    return X_new @ cholesky_weights(X, kwh)[0]


def enough_charge() -> str:
    """The planner proposes to charge each van with exactly its forecast. In at most 120 words, say
    what would happen and why, using numbers from the cell above. Recommend a rule with which fewer
    than 1% of the trips fail, and say why you chose a percentage or a fixed amount. Name one kind
    of trip on which you would not trust your rule.
    """
    return """
    About half the vans would run out of energy (53% of the winter trips), because least squares
    estimates the mean, and the errors are on both sides of it. Charge the forecast plus 14%. Then
    0.4% of the trips fail. The reserve should be a percentage, because longer trips have larger
    errors. With a fixed reserve of the same mean size, 2.5% of the trips fail, and all of those
    have large forecasts. I chose 14% on these same trips, so it should be checked on next month's.
    I would not trust it on a trip whose load is missing, or on a new kind of van.
    """
