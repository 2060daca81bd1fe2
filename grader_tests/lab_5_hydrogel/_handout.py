"""The data file that students get."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Rng

from ._simulator import (
    QUICK_STRETCHES,
    Gel,
    Readings,
    compressed,
    new_stretches,
    own_test,
    quick_tests,
    random_allowances,
    supplier_test,
)

HOME = 33


def measured(readings: Readings) -> pd.DataFrame:
    sigma = [float(f"{one:.3g}") for one in readings.sigma]
    return pd.DataFrame(readings._asdict() | {"sigma": sigma})


def true(gel: Gel, stretch: Array) -> pd.DataFrame:
    return pd.DataFrame({"stretch": stretch.round(4), "stress": gel.stress(stretch)})


def home_tests(rng: Rng) -> Iterator[pd.DataFrame]:
    # The notebook's story needs a gel of this shape: two terms fit it only in a short test.
    gel = Gel(rng.uniform(5, 10), a=0.28, b=0.46)
    yield measured(compressed(rng, gel, noise=0.01)).assign(series="home", test=0)
    yield true(gel, np.linspace(0.35, 0.99, 65)).assign(series="home", test=0)
    for test, count in enumerate([10, 200, 2000]):
        yield measured(compressed(rng, gel, count, noise=0.01)).assign(series="count", test=test)
    for test, reach in enumerate([0.75, 0.7, 0.65, 0.6]):
        readings = compressed(rng, gel, reach=reach, noise=0.01)
        yield measured(readings).assign(series="short", test=test)


def practice_tests(rng: Rng) -> Iterator[pd.DataFrame]:
    for test in range(60):
        (gel, readings), allowances = own_test(rng), random_allowances(rng)
        limits = true(gel, gel.limits(allowances)).assign(allowance=allowances)
        yield pd.concat([measured(readings), limits]).assign(series="own", test=test)
    for test in range(160):
        gel, readings = supplier_test(rng, test)
        truth = true(gel, new_stretches(rng))
        yield pd.concat([measured(readings), truth]).assign(series="supplier", test=test)
    gel, repeats = quick_tests(rng, 250)
    yield true(gel, QUICK_STRETCHES).assign(series="quick", test=0)
    for test, readings in enumerate(repeats):
        yield measured(readings).assign(series="quick", test=test)


def tables(seed: int = HOME) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    table = pd.concat([*home_tests(rng), *practice_tests(rng)], ignore_index=True)
    names = ["series", "test", "stretch", "stress", "sigma", "allowance"]
    return {"hydrogel_tests.csv": table[names].round({"stress": 3})}
