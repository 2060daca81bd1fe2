from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import capstone as solutions

minutes = Exercise(solutions.timetable_minutes)
minutes.example(
    "to Boston, to Chicago, and overnight to San Juan",
    """
    three = {"sched_dep_time": [950, 1745, 2359], "sched_arr_time": [1105, 1920, 440]}
    timetable_minutes(pd.DataFrame(three).assign(hours_ahead=[0, -1, 1]))
    """,
)


def timetable(rng: Rng, leaves: Array, takes: Array, ahead: Array) -> pd.DataFrame:
    due = (leaves + takes + 60 * ahead) % 1440
    columns = {
        "sched_dep_time": leaves // 60 * 100 + leaves % 60,
        "sched_arr_time": due // 60 * 100 + due % 60,
        "hours_ahead": ahead,
    }
    return pd.DataFrame(columns, index=rng.choice(900, len(leaves), replace=False))


@minutes.case(points=4)
def by_day(rng: Rng) -> Calls:
    """Daytime flights, to several time zones."""
    for n in (3, 80):
        ahead = rng.permutation(np.arange(n) % 5 - 3)
        yield timetable(rng, rng.integers(300, 900, n), rng.integers(200, 400, n), ahead)


@minutes.case(points=3)
def overnight(rng: Rng) -> Calls:
    """Flights that land after midnight."""
    for n in (3, 80):
        leaves, takes = rng.integers(1320, 1440, n), rng.integers(300, 720, n)
        yield timetable(rng, leaves, takes, rng.integers(-3, 2, n))


@minutes.corner(points=1)
def against_the_clock(rng: Rng) -> Calls:
    """Short flights west, which land at an earlier clock time than they left."""
    for n in (3, 40):
        leaves, takes = rng.integers(0, 1440, n), rng.integers(20, 60, n)
        yield timetable(rng, leaves, takes, rng.integers(-6, 0, n))


def clock_gap(table: pd.DataFrame) -> Any:
    leaves, due = (table[c] - 40 * (table[c] // 100) for c in ("sched_dep_time", "sched_arr_time"))
    return due - leaves


@minutes.mistake
def hundred_minute_hours(table: pd.DataFrame) -> Any:
    """From 955 to 1005 is ten minutes, not fifty. Split each time into hours and minutes."""
    return (table["sched_arr_time"] - table["sched_dep_time"] - 60 * table["hours_ahead"]) % 1440


@minutes.mistake
def one_zone(table: pd.DataFrame) -> Any:
    """The two times are in different time zones. Use `hours_ahead`."""
    return clock_gap(table) % 1440


@minutes.mistake
def zone_reversed(table: pd.DataFrame) -> Any:
    """A clock that is ahead makes the flight look longer than it is, so subtract those hours."""
    return (clock_gap(table) + 60 * table["hours_ahead"]) % 1440


@minutes.mistake
def no_midnight(table: pd.DataFrame) -> Any:
    """For a flight that continues past midnight, your result is 24 hours too small."""
    return clock_gap(table) - 60 * table["hours_ahead"]


@minutes.mistake
def midnight_first(table: pd.DataFrame) -> Any:
    """An earlier clock time does not always mean the next day. Correct for the time zone first."""
    return clock_gap(table) % 1440 - 60 * table["hours_ahead"]


@minutes.also_right
def by_remainder(table: pd.DataFrame) -> Any:
    return (clock_gap(table) - 60 * table["hours_ahead"]) % 1440


@minutes.also_right
def by_times(table: pd.DataFrame) -> Any:
    leaves, due = (
        pd.to_datetime(table[c].astype(str).str.zfill(4), format="%H%M")
        for c in ("sched_dep_time", "sched_arr_time")
    )
    return (due - leaves - pd.to_timedelta(table["hours_ahead"], unit="h")).dt.seconds / 60
