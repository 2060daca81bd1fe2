"""Read dates strictly. The gradebook keeps them in UTC, with no zone attached."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from mlcourse.course.errors import CourseError

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ]+(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?))? *(.*)")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-]\d\d(?::?\d\d)?)")
# These lie among the zones, and mean something else on each machine.
_NOT_ZONES = ("localtime", "posixrules")


def zone_named(name: str) -> tzinfo:
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        try:
            return datetime.fromisoformat(f"2000-01-01T00:00{offset[1]}").tzinfo or UTC
        except ValueError:
            pass
    # The database has no PDT or CST, which is as well: CST is three zones.
    elif name not in _NOT_ZONES:
        try:
            return ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            pass
    raise CourseError(
        f"unknown or ambiguous time zone {name!r}; "
        "give an offset such as -0500 or a name such as America/New_York"
    )


def check_course_zone(setting: object) -> None:
    """A wrong `c.Exchange.timezone` is one fault of the course, not one of each submission."""
    wrong = CourseError(
        f"nbgrader_config.py: c.Exchange.timezone = {setting!r} is not the name of a time zone; "
        "give one such as America/New_York"
    )
    # The exchange takes UTC+08, and then calls the local time UTC.
    if not isinstance(setting, str) or re.match(r"(UTC|GMT)[+-]\d\d", setting):
        raise wrong
    try:
        zone_named(setting or "UTC")
    except CourseError:
        raise wrong from None


def zone_of_file(given: str, course_zone: str) -> str:
    """For times that name none. UTC is only the course's default, and says nothing of them."""
    if given:
        zone_named(given)
        return given
    check_course_zone(course_zone)
    return "" if course_zone == "UTC" else course_zone


def parse_moment(text: str, default_zone: str = "") -> datetime:
    """`2026-01-10 23:59 America/New_York` and the like. A zone is needed unless one is given."""
    moment, *others = possible_moments(text, default_zone)
    if others:
        raise CourseError(f"the clocks change at {text!r}; give an offset such as -0500 instead")
    return moment


def possible_moments(text: str, default_zone: str = "") -> list[datetime]:
    """One, or the earlier and the later for a time that the clocks repeat or skip."""
    found = _MOMENT.fullmatch(" ".join(text.split()))
    if not found or not found[2]:
        raise CourseError(f"cannot read the time {text[:60]!r}; write it as 2026-01-10 23:59 -0500")
    day, clock, zone = found.groups()
    if not zone and not default_zone:
        raise CourseError(f"the time {text!r} needs a zone, such as -0500 or America/New_York")
    try:
        local = datetime.fromisoformat(f"{day}T{'0' * (clock[1] == ':')}{clock}")
        readings = _readings(local, zone, default_zone or zone)
        return sorted({reading.astimezone(UTC).replace(tzinfo=None) for reading in readings})
    except (ValueError, OverflowError) as error:
        raise CourseError(f"cannot read the time {text[:60]!r}: {error}") from error


def _readings(local: datetime, label: str, home: str) -> list[datetime]:
    """The exchange writes its own zone's abbreviation, which is not ambiguous there."""
    for name in (home, label or home):
        readings = [local.replace(tzinfo=zone_named(name), fold=fold) for fold in (0, 1)]
        if labelled := [reading for reading in readings if reading.tzname() == label]:
            return labelled
    return readings


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def format_moment(moment: datetime) -> str:
    """A form that nbgrader reads back unchanged."""
    return f"{moment.isoformat(' ')} UTC"
