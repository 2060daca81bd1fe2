import numpy as np
import pandas as pd


def daily_sales(sales):
    """Total `sold` for each local `day` in Paris and each `shop`, as columns in that order.

    The tolerance is 1e-9.
    """
    day = sales["at"].dt.tz_convert("Europe/Paris").dt.normalize()
    return sales.assign(day=day).groupby(["day", "shop"])["sold"].sum().reset_index()


def filled(sold: pd.Series):
    """The series with its median in place of what is missing.

    The tolerance is 1e-9.
    """
    return sold.fillna(sold.median())


def used_columns(counts):
    """The set of columns that hold an entry, and the sparse matrix of their co-occurrences.

    The tolerance is 1e-9.
    """
    return set(counts.nonzero()[1]), counts.T @ counts


def slope(f, x):
    """The central difference of `f` at `x`, with a step of 0.5.

    The tolerance is 1e-9.
    """
    return np.subtract(f(x + 0.5), f(x - 0.5))
