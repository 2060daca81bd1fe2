"""Pairs of what a student and a reference return, shared by the judge's and the toolkit's tests."""

import datetime

import numpy as np
import pandas as pd
from scipy import sparse

S, F, T = pd.Series, pd.DataFrame, pd.Timestamp
SALES = F({"shop": ["a", "b", "a"], "day": [1, 1, 2], "sold": [1.5, np.nan, 1 / 3]})
DAYS = S(pd.to_datetime(["2024-03-30", None, "2024-04-02"]))
PARIS = DAYS.dt.tz_localize("Europe/Paris")
GROUPED = SALES.groupby(["shop", "day"]).agg({"sold": ["sum", "count"]})
BINNED = pd.cut(S([1, 5, 9]), 3)
TWICE = F([[1, "x"], [2, "y"]], columns=["a", "a"], index=[7, 7])
EYE = sparse.eye_array(3, format="csr") / 3
HUGE = sparse.coo_array(([1.0], ([5], [10**11])), shape=(10**12, 10**12))
REPEATED = sparse.coo_array(([1, 1, 0], ([0, 0, 1], [1, 1, 0])), shape=(2, 2))

RIGHT = {
    "floats for ints": (SALES.astype({"day": float}), SALES),
    "ints for floats": (S([1, 2]), S([1.0, 2.0])),
    "rounding": (SALES.assign(sold=SALES.sold + 1e-13), SALES),
    "nullable": (SALES.convert_dtypes(), SALES),
    "nullable expected": (S([1, None]), S([1, pd.NA], dtype="Int64")),
    "objects": (SALES.astype(object), SALES),
    "categories": (SALES.astype({"shop": "category", "day": "category"}), SALES),
    "categories expected": (S(["b", "a"]), S(["b", "a"], dtype="category")),
    "missing text": (S(["a", None], dtype=object), S(["a", pd.NA], dtype="string")),
    "all missing": (S([pd.NaT]), S([None])),
    "flags": (S([1, 0]), S([True, False])),
    "nullable flags": (S([True, None]), S([True, pd.NA], dtype="boolean")),
    "names": (S([1], name="x").rename_axis("y"), S([1], name="z")),
    "mixed row": (S({"shop": "a", "day": 2.0, "sold": 1 / 3 + 1e-13}), SALES.iloc[2]),
    "lists in cells": (S([np.array([0.1 + 0.2]), ["a"]]), S([[0.3], ["a"]])),
    "sets and dicts in cells": (S([{1, 2}, {"a": 1.0}]), S([{2, 1}, {"a": 1}])),
    "time unit": (DAYS.astype("datetime64[s]"), DAYS),
    "dates": (DAYS.dt.date, DAYS),
    "zone": (PARIS.dt.tz_convert("Europe/Berlin"), PARIS),
    "durations": ((DAYS - DAYS[2]).astype("timedelta64[s]"), DAYS - DAYS[2]),
    "months": (DAYS.dt.to_period("M").astype(object), DAYS.dt.to_period("M")),
    "weeks": (S(1, DAYS.dt.to_period("W")), S(1, DAYS.dt.to_period("W"))),
    "clock": (PARIS.dt.time, PARIS.dt.time),
    "bins": (BINNED.astype(object), BINNED),
    "counts of bins": (S(1, BINNED.tolist()), BINNED.value_counts(sort=False)),
    "levels": (GROUPED.rename_axis([None, None]).astype(float), GROUPED),
    "pivot": (GROUPED.unstack(), GROUPED.unstack()),
    "one level": (S([1], pd.MultiIndex.from_tuples([("a",)])), S([1], ["a"])),
    "float labels": (S([1, 2], [0.1 + 0.2, np.nan]), S([1, 2], [0.3, None])),
    "repeated labels": (TWICE.astype(object), TWICE),
    "no rows": (F(columns=SALES.columns), SALES[:0]),
    "no columns": (F(index=range(3)), SALES[[]]),
    "nothing": (F(), F()),
    "list for index": (["shop", "day", "sold"], SALES.columns),
    "index for list": (SALES.columns, ["shop", "day", "sold"]),
    "array of times": (pd.DatetimeIndex(DAYS.dropna()), DAYS.dropna().to_numpy()),
    "timestamp": (datetime.datetime(2024, 1, 2, 3), T("2024-01-02 03:00")),
    "numpy time": (np.datetime64("2024-01-02"), T("2024-01-02")),
    "tuple keys": ({(np.int64(1), "a"): 2, 3.0: 1}, {3: 1, (1, "a"): 2}),
    "time keys": ({T("2024-01-02"): 1}, {T("2024-01-02"): 1}),
    "date keys": ({datetime.date(2024, 1, 2): 1}, {datetime.date(2024, 1, 2): 1}),
    "parts": ([SALES, {"s": {1}}], (SALES, {"s": {1}})),
    "sparse format": (sparse.lil_matrix(EYE), EYE),
    "sparse dict": (EYE.todok(), sparse.csc_matrix(EYE)),
    "sparse repeats": (REPEATED, sparse.csr_array([[0, 2], [0, 0]])),
    "sparse dust": (EYE + sparse.eye_array(3, k=1) * 1e-14, EYE),
    "sparse zeros": (EYE * 0, sparse.csr_array((3, 3))),
    "sparse huge": (HUGE.copy(), HUGE),
    "set": (frozenset({np.int64(1), 2.0, np.str_("a")}), {"a", 1, 2}),
    "sets of sets": ({frozenset({1, 2}), (1, "a")}, frozenset({(1, "a"), frozenset({2, 1})})),
    "empty set": (set(), set()),
    "series for array": (S([1.0, 2.0], [5, 6]), np.array([1.0, 2.0])),
    "frame for array": (F([[1, 2.5]]), np.array([[1, 2.5]])),
    "series in a list": ([S([1, 2]), S([3, 4])], np.array([[1, 2], [3, 4]])),
    "series for texts": (S(["a", "b"]), np.array(["a", "b"])),
    "masked for array": (np.ma.array([1.0, 2.0]), np.array([1.0, 2.0])),
}

# With the judge's words for the cause.
WRONG = {
    "missing column": (SALES.drop(columns="day"), SALES, "the column 'day' is missing"),
    "extra column": (SALES.reset_index(), SALES, "the column 'index' is extra"),
    "column order": (SALES.iloc[:, ::-1], SALES, "the columns are in a different order"),
    "rows": (SALES.dropna(), SALES, "it has 2 rows, not 3"),
    "not reset": (SALES.dropna(), SALES.dropna().reset_index(drop=True), "reset_index missing"),
    "reset": (S([1]), S([1], ["a"]), "should hold labels such as 'a'"),
    "row order": (GROUPED[::-1], GROUPED, "the rows are in a different order"),
    "label": (S([1], ["1"]), S([1], [1]), "the index lacks 1, and has '1'"),
    "cell": (SALES.fillna(0), SALES, "in row 1, column 'sold', yours is 0.0, not NaN"),
    "text cell": (S(["a", "nan"]), S(["a", None]), "in row 1 yours is 'nan', not NaN"),
    "count": (S([1000000.5]), S([1000000]), "yours is 1000000.5, not 1000000"),
    "text for number": (SALES.astype({"day": str}), SALES, "'day' holds text, not a number"),
    "text for time": (DAYS.dropna().astype(str), DAYS.dropna(), "holds text, not a Timestamp"),
    "no zone": (DAYS, PARIS, "yours is 2024-03-30, not 2024-03-30 00:00:00+01:00"),
    "other zone": (PARIS.dt.tz_convert("UTC"), PARIS, "yours is 2024-03-29 23:00:00+00:00"),
    "duration": (DAYS - DAYS[0], DAYS - DAYS[2], "not -3 days 0:00:00"),
    "period": (DAYS.dt.to_period("Q"), DAYS.dt.to_period("M"), "yours is 2024Q1, not 2024-03"),
    "closed": (pd.cut(S([1]), [0, 2], right=False), pd.cut(S([1]), [0, 2]), "[0, 2), not (0, 2]"),
    "repeated once": (TWICE.iloc[:, :1], TWICE, "the column 'a' is missing"),
    "flat columns": (GROUPED["sold"], GROUPED, "the column ('sold', 'sum') is missing"),
    "frame for series": (SALES[["day"]], SALES.day, "a DataFrame of shape (3, 1), not a Series"),
    "array for series": (np.array([1]), S([1]), "an array of shape (1,), not a Series"),
    "none": (None, SALES, "it is None, not a DataFrame"),
    "part": ((1, {"s": S([2])}), (1, {"s": S([3])}), "in part 2, in 's', in row 0 yours is 2"),
    "text for timestamp": ("2024-01-02", T("2024-01-02"), "it is text, not a Timestamp"),
    "keys": ({(1, 2): 1}, {(2, 1): 1}, "not a dict with the keys (2, 1)"),
    "dense": (EYE.toarray(), EYE, "not a sparse matrix of shape (3, 3)"),
    "sparse shape": (HUGE, EYE, "its shape is (1000000000000, 1000000000000), not (3, 3)"),
    "sparse for array": (HUGE, np.eye(3), "it is a sparse matrix"),
    "sparse entry": (HUGE.T, HUGE, "at [5, 100000000000] yours is 0, not 1"),
    "list for set": ([1], {1}, "it is a sequence of 1, not a set"),
    "missing member": ({"1"}, {1}, "the member 1 is missing"),
    "extra member": ({1, 2}, {1}, "the member 2 is extra"),
}

# An argument, and a way to change it in place.
CHANGES = {
    "cell": (SALES, lambda t: t.fillna({"sold": 0}, inplace=True)),
    "text": (SALES, lambda t: t.replace("a", "c", inplace=True)),
    "new column": (SALES, lambda t: t.insert(0, "new", 1)),
    "renamed": (SALES, lambda t: setattr(t, "columns", ["a", "b", "c"])),
    "index": (SALES, lambda t: setattr(t, "index", [3, 4, 5])),
    "dtype": (SALES, lambda t: t.isetitem(0, t.shop.astype("category"))),
    "series": (PARIS, lambda s: s.pop(1)),
    "nested": ({"a": [SALES]}, lambda d: d["a"][0].pop("day")),
    "sparse": (EYE, lambda m: m.data.fill(2)),
    "set": ({1}, lambda s: s.add(2)),
}
