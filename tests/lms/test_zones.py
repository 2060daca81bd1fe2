"""Every zone name, typed and in the stamps of nbgrader's exchange."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import pytest
from dateutil.tz import gettz
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.abc import Exchange
from nbgrader.utils import parse_utc

from mlcourse.course.errors import CourseError
from mlcourse.course.times import check_course_zone, parse_moment
from mlcourse.lms.exchange import Collect
from support.course import TINY

ZONES = sorted(available_timezones() - {"localtime"})
SEASONS = [datetime(2026, 1, 10, 12, 30), datetime(2026, 7, 10, 12, 30)]
# Both sides of the hour that is repeated in Europe, America and New Zealand.
AUTUMN = [
    first + timedelta(hours=hours)
    for first in (
        datetime(2026, 10, 25, 0, 30),
        datetime(2026, 11, 1, 5, 30),
        datetime(2026, 4, 4, 13, 30),
    )
    for hours in (0, 1)
]


def test_every_zone_can_be_typed():
    for name in ZONES:
        for moment in SEASONS:
            local = f"{moment.replace(tzinfo=UTC).astimezone(ZoneInfo(name)):%Y-%m-%d %H:%M}"
            assert parse_moment(f"{local} {name}") == parse_moment(local, name) == moment, name


def test_the_exchanges_stamps_are_read_in_every_zone():
    layout = Exchange.timestamp_format.default_value
    for name in ZONES:
        check_course_zone(name)
        for moment in (*SEASONS, *AUTUMN):
            stamp = moment.replace(tzinfo=UTC).astimezone(gettz(name)).strftime(layout)
            assert parse_moment(stamp, name) == moment, (name, stamp)


@pytest.mark.parametrize("name", ["PDT", "CST", "IST", "localtime", "Europe", "zone.tab", "../UTC"])
def test_what_is_no_zones_name_is_refused(name):
    with pytest.raises(CourseError, match="unknown or ambiguous time zone"):
        parse_moment(f"2026-01-10 23:59 {name}")
    with pytest.raises(CourseError, match=r"c\.Exchange\.timezone"):
        check_course_zone(name)


@pytest.mark.parametrize("setting", [None, 8, "UTC+08"])
def test_so_is_a_setting_whose_stamps_would_mislead(setting):
    with pytest.raises(CourseError, match=r"c\.Exchange\.timezone"):
        check_course_zone(setting)


@pytest.mark.parametrize("label", ["+08", "+0545", "UTC"])
def test_collect_reads_a_stamp_with_a_plus_sign(label):
    collect = Collect(CourseDirectory(assignment_id=TINY))
    record = collect._path_to_record(f"inbound/ann+{TINY}+2026-01-10 12:00:00.5 {label}+abc")
    assert record["username"] == "ann"
    # `--update` compares it with nbgrader's own reading of the collected timestamp.txt.
    assert record["timestamp"] == parse_utc(f"2026-01-10 12:00:00.5 {label}")


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "zone", ["Singapore", "CET", "EST5EDT", "Asia/Kathmandu", "America/Sao_Paulo"]
)
def test_work_goes_through_the_exchange_and_keeps_its_time(course, zone):
    course.configure(
        f"c.Exchange.timezone = {zone!r}",
        f"c.Exchange.cache = {str(course.root.parent / 'cache')!r}",
        # A student's settings are not the course's, so the stamp may be in the course's zone.
        f"c.ExchangeSubmit.timezone = {zone!r}",
    )
    course.nbgrader("release_assignment", TINY)
    course.submit("ann").parent.rename(course.root / TINY)
    before = datetime.now(UTC).replace(tzinfo=None)
    course.nbgrader("submit", TINY, "--student", "ann")
    after = datetime.now(UTC).replace(tzinfo=None)
    course.nbgrader("collect", TINY)
    course.mlcourse("grade")
    rows = course.export()
    assert {student: row["status"] for student, row in rows.items()} == {"ann": "graded"}
    assert before <= datetime.fromisoformat(rows["ann"]["timestamp"]) <= after


def test_a_wrong_zone_is_one_error_and_sends_nobody_to_review(desk):
    desk.configure('c.Exchange.timezone = "PDT"')
    desk.submit("ann", timestamp="2026-01-10 12:00 UTC")
    output = desk.mlcourse("grade", status=1)
    assert "c.Exchange.timezone = 'PDT' is not the name of a time zone" in output
    assert output.count("\n") == 1
    assert desk.marks() == {}
