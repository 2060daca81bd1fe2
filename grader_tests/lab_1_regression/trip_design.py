from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_1_regression as solutions

design = Exercise(solutions.trip_design)
design.example(
    "a missing number, and three kinds of van",
    """
    past = pd.DataFrame({"km": [10, np.nan, 40, 70], "van": ["panel", "box", "chiller", "box"]})
    trip_design(past, pd.DataFrame({"km": [np.nan, 90, 20], "van": ["box", "panel", "chiller"]}))
    """,
)
NUMBERS, TEXTS = ["km", "load_kg", "temp_c", "stops", "climb_m"], ["van", "depot", "driver"]
CATEGORIES = ["box", "chiller", "flatbed", "luton", "panel", "tipper"]


def tables(rng: Rng, rows: int, numbers: int, texts: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both have every category, met first out of sorted order, and a gap in one column."""
    train, new = {}, {}
    for n, name in enumerate(rng.choice(NUMBERS, numbers, replace=False).tolist()):
        train[name], new[name] = (rng.choice(900, m, replace=False) for m in (rows, 3))
        if n == 0:
            for one in (train, new):
                one[name] = np.where(rng.permutation(len(one[name])) == 0, np.nan, one[name])
    for name in rng.choice(TEXTS, texts, replace=False).tolist():
        kinds = np.sort(rng.choice(CATEGORIES, 3, replace=False))
        train[name], new[name] = np.resize(kinds[[2, 0, 1]], rows), rng.permutation(kinds)
    order = rng.permutation(list(train)).tolist()
    return pd.DataFrame(train)[order], pd.DataFrame(new)[order]


@design.case(points=8)
def numbers_and_text(rng: Rng) -> Calls:
    """Columns of numbers with missing values, and columns of text, in any order."""
    for sizes in [(4, 1, 1), (5, 2, 1), (5, 2, 0), (80, 4, 2)]:
        yield tables(rng, *sizes)


@design.corner(points=1.8)
def other_categories(rng: Rng) -> Calls:
    """New rows with a category absent or an unknown category, and a single new row."""
    for rows in (4, 40):
        train, new = tables(rng, rows, 1, 1)
        (text,) = set(new) & set(TEXTS)
        yield train, new.assign(**{text: ["cargo bike", *new[text][1:]]})
        yield train, new.dropna().head(1)


@design.corner(points=1.2)
def any_index(rng: Rng) -> Calls:
    """Tables whose indexes are not 0, 1, 2, ..."""
    for rows in (4, 40):
        train, new = tables(rng, rows, 2, 1)
        yield train.set_axis(rng.permutation(rows) + 1), new.set_axis([9, 2, 4])


def coded(
    train: pd.DataFrame, table: pd.DataFrame, number: Any = None, categories: Any = None
) -> Array:
    """`number(training column, column)` and `categories(training column, column)` may go wrong."""
    columns = []
    for name in train:
        known, column = train[name], table[name]
        if not pd.api.types.is_numeric_dtype(known):
            kinds = categories(known, column) if categories else np.unique(known)[1:]
            columns += [column == kind for kind in kinds]
        elif number:
            columns.append(number(known, column))
        else:
            spread = np.sqrt(known.var(ddof=0) * known.notna().mean())
            columns.append((column - known.mean()).fillna(0) / spread)
    return np.array([*columns, np.ones(len(table))], dtype=float).T


def standardised(known: pd.Series, column: pd.Series, filler: float, ddof: int = 0) -> pd.Series:
    known = known.fillna(filler)
    return (column.fillna(filler) - known.mean()) / known.std(ddof=ddof)


@design.mistake
def own_statistics(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    """You standardise the new rows with their own statistics. Use the training table's."""
    return [coded(train, t, lambda _, c: standardised(c, c, c.mean())) for t in (train, new)]


@design.mistake
def filled_with_zero(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    """A 0 would mean an empty van or a freezing day. Fill missing values with the training mean."""
    return [coded(train, t, lambda k, c: standardised(k, c, 0)) for t in (train, new)]


@design.mistake
def sample_spread(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    """In pandas, `std` divides by $N - 1$ unless you pass `ddof=0`."""
    return [coded(train, t, lambda k, c: standardised(k, c, k.mean(), 1)) for t in (train, new)]


@design.mistake
def spread_before_filling(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    """Fill the missing values first, and compute the standard deviation afterwards."""
    return [
        coded(train, t, lambda k, c: (c - k.mean()).fillna(0) / k.std(ddof=0)) for t in (train, new)
    ]


@design.mistake
def every_category(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    """The columns for all the categories sum to the column of ones. Omit the first category."""
    return [coded(train, t, categories=lambda k, _: np.unique(k)) for t in (train, new)]


@design.mistake
def own_categories(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    """Each table gets columns for its own categories. Take the list from the training table."""
    return [coded(train, t, categories=lambda _, c: np.unique(c)[1:]) for t in (train, new)]


@design.also_right
def table_by_table(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    return coded(train, train), coded(train, new)


@design.also_right
def by_library(train: pd.DataFrame, new: pd.DataFrame) -> Any:
    def number(known: pd.Series, column: pd.Series) -> Array:
        steps = make_pipeline(SimpleImputer(), StandardScaler()).fit(known.to_numpy()[:, None])
        return steps.transform(column.to_numpy()[:, None])[:, 0]

    return coded(train, train, number), coded(train, new, number)
