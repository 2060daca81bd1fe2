"""One parser reads the times of options, settings, spreadsheets and Moodle."""

from datetime import datetime

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.course.times import parse_moment


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-13 23:59 America/New_York",
        "Tuesday, 13 January 2026, 11:59 PM America/New_York",
        "1/13/2026 11:59pm -0500",
        "14.01.2026 4:59 UTC",
    ],
)
def test_a_time_with_its_zone_is_read_in_any_clear_form(text):
    assert parse_moment(text) == datetime(2026, 1, 14, 4, 59)


@pytest.mark.parametrize(
    "text", ["26-01-13 23:59", "1/2/2026 9:00", "2026-13-01 9:00", "2026-01-10 11-05:00", "9" * 999]
)
def test_a_time_whose_day_or_hour_would_be_a_guess_is_refused(text):
    with pytest.raises(CourseError, match="2026-01-10"):
        parse_moment(text, "UTC")
