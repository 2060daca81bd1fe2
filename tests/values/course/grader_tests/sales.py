import functools

import numpy as np
import pandas as pd
from scipy import sparse

from mlcourse.exercises import Exercise
from solutions import sales as solutions

daily_sales = Exercise(solutions.daily_sales)
daily_sales.example(
    "one night",
    """
    at = pd.to_datetime(["2024-06-01 12:00", "2024-06-01 23:00"], utc=True)
    daily_sales(pd.DataFrame({"at": at, "shop": ["a", "a"], "sold": [1.5, 2.0]}))
    """,
)


@daily_sales.case(points=4)
def round_the_clock(rng):
    """Sales at all hours."""
    hours = [23, 12, 12, 13, *rng.integers(0, 48, 2)]
    at = pd.Timestamp("2024-03-30", tz="UTC") + pd.to_timedelta(hours, "h")
    for shops in ("abbaab", "abbcca"):
        yield pd.DataFrame({"at": at, "shop": list(shops), "sold": rng.uniform(1, 9, 6).round(2)})


def totals(sales, zone="Europe/Paris", how="sum"):
    day = sales["at"].dt.tz_convert(zone).dt.normalize().rename("day")
    return sales.groupby([day, "shop"])[["sold"]].agg(how)


@daily_sales.mistake
def in_utc(sales):
    """A day in Paris begins before the day in UTC."""
    return totals(sales, "UTC").reset_index()


@daily_sales.mistake
def averaged(sales):
    """A total is a sum."""
    return totals(sales, how="mean").reset_index()


@daily_sales.mistake
def in_the_index(sales):
    """`groupby` puts its keys in the index."""
    return totals(sales)


@daily_sales.also_right
def with_categories(sales):
    return totals(sales).reset_index().astype({"shop": "category"})


@daily_sales.also_right
def with_nullable_dtypes(sales):
    return totals(sales).reset_index().convert_dtypes()


filled = Exercise(solutions.filled)
filled.example("one gap", "filled(pd.Series([1, None, 2, 9], index=list('zyxw')))")


@filled.case(points=2)
def with_gaps(rng):
    """Labelled values with gaps."""
    for labels in (list("fedcba"), [9, 7, 7, 4, 2, 0]):
        yield pd.Series([np.nan, *rng.normal(size=5)], index=labels)


@filled.mistake
def by_mean(sold):
    """The median is not the mean."""
    return sold.fillna(sold.mean())


@filled.mistake
def dropped(sold):
    """Keep every row."""
    return sold.dropna()


@filled.mistake
def unlabelled(sold):
    """Keep the index."""
    return pd.Series(sold.fillna(sold.median()).to_numpy())


@filled.also_right
def by_where(sold):
    return sold.where(sold.notna(), np.nanmedian(sold))


@filled.also_right
def by_loop(sold):
    return pd.Series([sold.median() if pd.isna(x) else x for x in sold], sold.index)


used_columns = Exercise(solutions.used_columns)
used_columns.example("two rows", "used_columns(sparse.csr_array([[1, 0, 2], [0, 0, 3]]))")


@used_columns.case(points=2)
def wide(rng):
    """Too many columns to make the result dense."""
    for width in (5, 100_000):
        places = [0, 0, 1, 2], rng.choice(width, 4, replace=False)
        yield sparse.csr_array((rng.integers(2, 9, 4), places), shape=(3, width))


@used_columns.mistake
def rows(counts):
    """`nonzero` gives the rows first."""
    return set(counts.nonzero()[0]), counts.T @ counts


@used_columns.mistake
def of_rows(counts):
    """Pair the columns, not the rows."""
    return set(counts.indices), counts @ counts.T


@used_columns.mistake
def flags(counts):
    """Multiply the counts themselves."""
    return set(counts.indices), counts.sign().T @ counts.sign()


@used_columns.also_right
def frozen(counts):
    return frozenset(counts.indices), (counts.T @ counts).tocoo()


@used_columns.also_right
def as_matrix(counts):
    return set(counts.tocoo().col.tolist()), sparse.csc_matrix(counts.T @ counts, dtype=float)


slope = Exercise(solutions.slope)
slope.example("a square", "slope(lambda x: x**2, 3.0)")


class Cubic:
    calls = 0

    def __call__(self, x):
        self.calls += 1
        return x**3


@slope.case(points=2)
def curves(rng):
    """Several kinds of function."""
    rate = round(rng.uniform(1, 2), 2)
    for f in (lambda x: np.exp(rate * x), np.sin, functools.partial(np.power, 2), Cubic()):
        yield f, rng.uniform(1, 2)


@slope.mistake
def forward(f, x):
    """Step both ways."""
    return 2 * (f(x + 0.5) - f(x))


@slope.mistake
def halved(f, x):
    """The two points are 1 apart."""
    return (f(x + 0.5) - f(x - 0.5)) / 2


@slope.mistake
def backwards(f, x):
    """Subtract the left value from the right one."""
    return f(x - 0.5) - f(x + 0.5)


@slope.also_right
def by_minus(f, x):
    return f(x + 0.5) - f(x - 0.5)


@slope.also_right
def by_diff(f, x):
    return np.diff([f(x - 0.5), f(x + 0.5)])[0]
