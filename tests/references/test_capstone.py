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


def test_students_can_scale_a_year_as_the_judge_does(hidden):
    plain, (scaled,) = hidden[0], years(np.random.default_rng(0), [Conditions(scale=2)])
    made = capstone.other_year(plain.past, plain.delay, scale=2)
    assert abs(made - scaled.delay).max() <= 1  # Both years are rounded to whole minutes.


def test_students_can_disrupt_a_year_as_the_judge_does(hidden):
    plain, (year,) = hidden[0], years(np.random.default_rng(0), [Conditions(disrupted=0.06)])
    for delay in (year.delay, capstone.other_year(plain.past, plain.delay, disrupted=0.06)):
        extra = (delay - plain.delay)[delay != plain.delay]
        assert len(extra) / len(delay) == pytest.approx(0.06, abs=0.01)
        assert 59 <= extra.min() < 65 and 115 < extra.max() <= 121
    assert year.arrivals.mean() - plain.arrivals.mean() == pytest.approx(0.06 * 90, abs=0.2)


def test_students_can_add_tailwinds_as_the_judge_does(hidden):
    plain, (year,) = hidden[0], years(np.random.default_rng(0), [Conditions(tailwind=0.2)])
    for delay in (year.delay, capstone.other_year(plain.past, plain.delay, tailwind=0.2)):
        saved = (plain.delay - delay)[delay != plain.delay]
        assert len(saved) / len(delay) == pytest.approx(0.2, abs=0.02)
        assert 19 <= saved.min() < 22 and 38 < saved.max() <= 41
    assert plain.arrivals.mean() - year.arrivals.mean() == pytest.approx(0.2 * 30, abs=0.2)
