"""Hidden years: real flights, with arrivals that are drawn afresh.

Any real flight can be recognised from its date, route and weather, however those are coded, so no
real arrival is ever scored. The minutes that a flight loses after leaving the gate are instead

    typical + spread * luck

`typical` and `spread` come from fits to the real flights, and each year changes `typical`. `luck`
is what those fits leave unexplained of some other flight. A scored flight has no label at all: its
loss is averaged over the whole range of luck. So knowing what really became of it is of no use.

A year's `Conditions` then change the delays as the students' `other_year` does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Rng
from solutions.capstone import timetable_minutes

YEARS = 3
# Standard deviations in minutes. They are held fixed, so that every seed is about as hard.
EFFECTS_SD, TYPICAL_SD = 7.5, 8.0
HABITS_SD = {"carrier": 2.2, "origin": 0.8, "dest": 1.2, "month": 1.0}
DISRUPTION_MINUTES, TAILWIND_MINUTES = (60, 120), (-20, -40)
LUCK_STEPS = 200


@dataclass(frozen=True)
class Conditions:
    """The arguments of `other_year`: a factor for each change in delay, and two shares."""

    scale: float = 1.0
    disrupted: float = 0.0
    tailwind: float = 0.0


@dataclass(frozen=True)
class Year:
    """`past`, `delay` and `new` go to the student. The rest stays here."""

    past: pd.DataFrame
    delay: Array
    new: pd.DataFrame
    arrivals: Array  # for each new flight, a row of equally likely delays

    @property
    def rule(self) -> Array:
        """The baseline: as late as it left, plus the median change."""
        return self.new["dep_delay"].to_numpy() + np.median(self.delay - self.past["dep_delay"])

    def overrun(self, predicted: Array) -> Array:
        return self.arrivals - predicted[:, None]


@cache
def real_flights() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).parent / "_data" / "flights.csv")


def clock(timetabled: pd.Series, delay: pd.Series | Array) -> pd.Series:
    """As the source writes times: 517.0 for 5:17, and 2400.0 for midnight."""
    minutes = (timetabled // 100 * 60 + timetabled % 100 + delay - 1) % 1440 + 1
    return (minutes // 60 * 100 + minutes % 60).astype(float)


def effects(table: pd.DataFrame) -> pd.DataFrame:
    """What the typical change and its spread may depend on, each standardised."""
    allowed, hour = timetable_minutes(table), table["sched_dep_time"] // 100
    columns = pd.DataFrame(
        {
            "slack": (allowed - table["distance"] / 8).clip(25, 85),
            "slack_yesterday": (allowed - table["yesterday_minutes"]).clip(-25, 35),
            "distance": table["distance"].clip(upper=2600),
            "left_late": table["dep_delay"].clip(0, 30),
            "morning_rush": hour.between(8, 9),
            "evening_rush": hour.between(15, 19),
            "wet": table["precip"] > 0,
            "cold": (40 - table["temp"]).clip(0),
            "murk": 10 - table["visib"],
            "wind": table["wind_speed"],
            "no_pressure": table["pressure"].isna(),
        },
        dtype=float,
    )
    return ((columns - columns.mean()) / columns.std()).fillna(0)


def robust_fit(X: Array, y: Array) -> Array:
    """Huber's loss with its bend at 8 minutes, and a light ridge. The intercept comes first."""
    X, weight = np.column_stack([np.ones(len(X)), X]), np.ones(len(X))
    for _ in range(20):
        w = np.linalg.solve(X.T * weight @ X + 10 * np.eye(X.shape[1]), X.T * weight @ y)
        weight = 8 / np.maximum(abs(y - X @ w), 8)
    return w


@cache
def real_pattern() -> tuple[Array, Array, Array]:
    """Each real flight's effects in minutes, its spread, and the sorted luck of all of them."""
    table = real_flights()
    change, X = (table["arr_delay"] - table["dep_delay"]).to_numpy(), effects(table).to_numpy()
    with_habits = np.column_stack([X, pd.get_dummies(table[list(HABITS_SD)].astype(str))])
    w = robust_fit(with_habits, change)
    left_over = change - w[0] - with_habits @ w[1:]
    v = robust_fit(X, abs(left_over))
    spread = v[0] + X @ v[1:]
    return X * w[1 : 1 + X.shape[1]], spread, np.sort(left_over / spread)


def with_sd(values: Array, sd: float) -> Array:
    return sd * (values - values.mean()) / values.std()


def typical_change(rng: Rng, level: float) -> Array:
    """Each real effect keeps its direction and gets a new size. Habits are drawn from nothing."""
    table, parts = real_flights(), real_pattern()[0]
    typical = with_sd(parts @ rng.uniform(0.7, 1.3, parts.shape[1]), EFFECTS_SD)
    for name, sd in HABITS_SD.items():
        codes, names = pd.factorize(table[name])
        typical += with_sd(rng.normal(size=len(names))[codes], sd)
    return level + with_sd(typical, TYPICAL_SD)


def extra_minutes(rng: Rng, count: int, year: Conditions) -> Array:
    """Disruptions and tailwinds. Their number is fixed, so every seed is about as hard."""
    place, size = rng.permutation(count), rng.random(count)
    return np.select(
        [place < round(year.disrupted * count), place >= count - round(year.tailwind * count)],
        [np.interp(size, (0, 1), ends) for ends in (DISRUPTION_MINUTES, TAILWIND_MINUTES)],
    )


def possible_changes(ordinary: Array, year: Conditions) -> Array:
    """Add columns to each flight's equally likely changes, for a disruption and for a tailwind."""
    steps, columns = LUCK_STEPS / (1 - year.disrupted - year.tailwind), [ordinary]
    disrupted = np.linspace(*DISRUPTION_MINUTES, round(steps * year.disrupted))
    columns.append(np.tile(disrupted, (len(ordinary), 1)))
    # A tailwind is not much larger than ordinary luck, so each is paired with a step of luck.
    count = round(steps * year.tailwind)
    luck = ordinary[:, ((np.arange(count) + 0.5) * LUCK_STEPS / max(count, 1)).astype(int)]
    order = np.random.default_rng(0).permutation(count)
    columns.append(luck + np.linspace(*TAILWIND_MINUTES, count)[order])
    return np.hstack(columns)


def years(rng: Rng, conditions: Sequence[Conditions]) -> Iterator[Year]:
    """A year for each of up to three conditions. No day is new in more than one year."""
    table, (_, spread, luck) = real_flights(), real_pattern()
    table = table.astype({"dep_delay": float, "air_time": float})
    allowed, real_delay = timetable_minutes(table), table.pop("arr_delay")
    table.insert(10, "dep_time", clock(table["sched_dep_time"], table["dep_delay"]))
    left = table["dep_delay"].to_numpy()
    share_aloft = table["air_time"] / (allowed + real_delay - left)
    range_of_luck = luck.reshape(LUCK_STEPS, -1).mean(axis=1)
    days, dates = pd.factorize(100 * table["month"] + table["day"])
    turn = (rng.permutation(len(dates)) % YEARS)[days]

    levels = rng.permutation(np.linspace(-12, 12, YEARS))
    for n, (year, level) in enumerate(zip(conditions, levels, strict=False)):
        typical = left + year.scale * typical_change(rng, level + rng.uniform(-2, 2))
        extra = extra_minutes(rng, len(table), year)
        delay = np.round(typical + year.scale * spread * rng.permutation(luck) + extra)
        past = table.assign(
            air_time=(share_aloft * (allowed + delay - left)).round().clip(20),
            arr_time=clock(table["sched_arr_time"], delay),
        )
        new, is_new = table.assign(air_time=np.nan, arr_time=np.nan), turn == n
        ordinary = year.scale * spread[is_new, None] * range_of_luck
        yield Year(
            past[~is_new].reset_index(drop=True),
            delay[~is_new],
            new[is_new].reset_index(drop=True),
            typical[is_new, None] + possible_changes(ordinary, year),
        )
