"""The capstone's references, and the hidden years that it is scored on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

from grader_tests.capstone._years import Conditions, clock, real_flights, years
from solutions import capstone
from support.course import REPOSITORY

FLIGHTS = pd.read_csv(REPOSITORY / "source" / "capstone" / "flights.csv")
PAST, DELAY = capstone.arrived(FLIGHTS)
KEY = ["month", "day", "carrier", "origin", "dest", "sched_dep_time", "sched_arr_time"]


@pytest.fixture(scope="module")
def hidden():
    return list(years(np.random.default_rng(0), [Conditions()] * 3))


def test_the_timetable_leaves_every_real_flight_a_likely_time_on_the_ground():
    taxiing = capstone.timetable_minutes(PAST) + DELAY - PAST["dep_delay"] - PAST["air_time"]
    assert taxiing.min() > 5 and 20 < taxiing.median() < 35 and taxiing.max() < 240


def test_errors_by_group_count_every_flight_and_agree_with_scikit_learn():
    predicted = capstone.rehearse(capstone.BoardRule, PAST, DELAY)
    table = capstone.errors_by_group(DELAY - predicted, PAST["dest"], 50)
    assert table["flights"].sum() == len(PAST)
    overall = np.average(table["mae"], weights=table["flights"])
    assert overall == pytest.approx(mean_absolute_error(DELAY, predicted))


def test_clock_times_are_rebuilt_as_the_source_has_them():
    assert clock(PAST["sched_dep_time"], PAST["dep_delay"]).equals(PAST["dep_time"])
    assert clock(PAST["sched_arr_time"], DELAY).equals(PAST["arr_time"])


def test_hidden_tables_have_the_form_of_the_students_and_none_of_their_flights(hidden):
    assert FLIGHTS.merge(real_flights(), on=KEY).empty
    for year in hidden:
        assert year.past.dtypes.equals(PAST.dtypes) and year.new.dtypes.equals(PAST.dtypes)
        assert year.new[["air_time", "arr_time"]].isna().all(axis=None)
        assert year.new.merge(year.past, on=["month", "day"]).empty
    assert sum(len(year.new) for year in hidden) == len(real_flights())


def test_a_flights_real_arrival_adds_nothing_to_an_honest_model(hidden):
    """The look-up is perfect, and its weight is the best there is for the scored flights."""
    year = hidden[0]
    honest = capstone.ArrivalModel().fit(year.past, year.delay).predict(year.new)
    real = year.new[KEY].merge(real_flights(), how="left")["arr_delay"].to_numpy()
    surprise = real - honest - np.median(real - honest)
    errors = [abs(year.overrun(honest + w * surprise)).mean() for w in np.linspace(0, 1, 51)]
    assert min(errors) > 0.998 * errors[0]


@pytest.mark.parametrize("conditions", [Conditions(scale=2), Conditions(disrupted=0.06)])
def test_students_can_make_the_kinds_of_year_that_are_hidden(hidden, conditions):
    plain, (changed,) = hidden[0], years(np.random.default_rng(0), [conditions])
    made = capstone.other_year(plain.past, plain.delay, conditions.scale, conditions.disrupted)
    left_late = plain.past["dep_delay"]
    assert np.std(made - left_late) == pytest.approx(np.std(changed.delay - left_late), rel=0.05)
    scored = changed.arrivals - changed.new[["dep_delay"]].to_numpy()
    assert np.std(made - left_late) == pytest.approx(np.std(scored), rel=0.05)
