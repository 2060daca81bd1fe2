"""The data file that students get with the notebook."""

import numpy as np
import pandas as pd

from mlcourse.exercises import Array

from ._simulator import MATERIALS, Line, mixed_bale, pilot_line, pure_bale, sorting_line, spectra

HOME = 0


def tables(seed: int = HOME) -> dict[str, pd.DataFrame]:
    """One row for each flake. A set with fewer than 36 columns leaves the others empty."""
    rng = np.random.default_rng(seed)
    parts = _line("pilot", 0, pilot_line(rng), new_rows=2000, digits=4)
    for number in range(6):
        parts += _line("spectra", number, spectra(rng), new_rows=300, digits=2)
    # With HOME, this stream gives lines that are as hard as the hidden ones are on average.
    for_lines = np.random.default_rng([seed, 1])
    for number in range(8):
        line = sorting_line(for_lines, kind=number // 2, common=number % 2)
        parts += _line("lines", number, line, new_rows=500, digits=3)
    for number, k in enumerate(MATERIALS):
        parts.append(_flakes("bales", number, "train", *mixed_bale(rng, k), digits=3))
    for number in range(2):
        parts.append(_flakes("pure bales", number, "train", *pure_bale(rng), digits=3))
    return {"recycling_flakes.csv.gz": pd.concat(parts, ignore_index=True)}


def _line(group: str, number: int, line: Line, new_rows: int, digits: int) -> list[pd.DataFrame]:
    X, y, X_new, y_new = line
    return [
        _flakes(group, number, "train", X, y, digits),
        _flakes(group, number, "new", X_new[:new_rows], y_new[:new_rows], digits),
    ]


def _flakes(group: str, number: int, part: str, X: Array, y: Array, digits: int) -> pd.DataFrame:
    """Values keep this many significant digits, since the columns' units differ greatly."""
    columns = {
        f"x{place}": [float(f"{value:.{digits}g}") for value in column]
        for place, column in enumerate(X.T)
    }
    return pd.DataFrame({"group": group, "set": number, "part": part, "label": y, **columns})
