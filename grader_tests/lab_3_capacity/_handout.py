"""The data file that students get with the notebook."""

import numpy as np
import pandas as pd

from mlcourse.exercises import Array

from ._simulator import GROUPS, Sensor, sensors_of, sine_sensor, wave_sensor

HOME = 0
SINE_SAMPLES = 150
# Each customer's curve: an offset to the seed, the cycles, the noise and the number of readings.
CUSTOMERS = [(9, 3.2, 0.1, 160), (1, 1.5, 0.15, 18), (1, 1, 0.31, 200)]


def tables(seed: int = HOME) -> dict[str, pd.DataFrame]:
    """One row for each series of values. Its inputs are not stored, since they have even steps."""
    first = seed * SINE_SAMPLES
    sines = [sine_sensor(np.random.default_rng(first + n)) for n in range(SINE_SAMPLES)]
    rows = _rows("sine", 0, sines)
    for number, (offset, cycles, noise, n) in enumerate(CUSTOMERS):
        customer = wave_sensor(np.random.default_rng(first + offset), cycles, noise, n)
        rows += _rows("customers", number, [customer])
    rng = np.random.default_rng([seed, 3])
    for group in GROUPS:
        for number, sensor in enumerate(sensors_of(rng, group)):
            rows += _rows(group, number, [sensor])
    return {"sensor_readings.csv": pd.DataFrame(rows)}


def _rows(group: str, number: int, samples: list[Sensor]) -> list[dict[str, object]]:
    """The samples share one true curve, which is stored once."""
    series: list[tuple[str, Array]] = [("truth", samples[0][3])]
    series += [("readings", y) for _, y, _, _ in samples]
    return [
        {"group": group, "sensor": number, "series": name}
        | {f"v{place}": float(f"{value:.5g}") for place, value in enumerate(values)}
        for name, values in series
    ]
