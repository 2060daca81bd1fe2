import numpy as np


def text_columns(table):
    """The names of the columns that hold text. Tolerance: none."""
    return [name for name in table if isinstance(table[name].iloc[0], str)]


def cleaned(table):
    """A copy with NaN for each temp of -999. Tolerance: 1e-9."""
    return table.assign(temp=table["temp"].replace(-999, np.nan))


def trend():
    """Say what each does: "rises" or "falls". Return a dict with the keys "bias" and "spread"."""
    return {"bias": "rises", "spread": "falls"}


def level(readings):
    """Estimate the level of these readings, by any method."""
    return np.mean(readings)
