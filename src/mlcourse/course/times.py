"""Read times, and never guess a day or a zone. The gradebook keeps them in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import dateutil.parser

from mlcourse.course.errors import CourseError

# The day with its time, and then the zone.
_MOMENT = re.compile(r"(.*?\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?) *(.*)", re.IGNORECASE)
# A time that takes any part from these lacks that part.
_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1)
_FORM = "write it as 2026-01-10 23:59 -0500"
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+")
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
    """Refuse a wrong `c.Exchange.timezone` once, so that it is no fault of each submission."""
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


def zone_of_file(given: str, chosen_zone: str) -> str:
    """The zone of a file's times that name none: the one `given`, or the course's if it has one."""
    if given:
        zone_named(given)
        return given
    check_course_zone(chosen_zone)
    return chosen_zone


@dataclass(frozen=True)
class TimeReader:
    """What the user has said of a file's times. `day_first` is None unless they have said."""

    zone: str = ""
    day_first: bool | None = None

    def read(self, text: str) -> datetime:
        return parse_moment(text, self.zone, self.day_first)


def parse_moment(text: str, default_zone: str = "", day_first: bool | None = None) -> datetime:
    """`2026-01-10 23:59 America/New_York`, `Jan 10, 2026 11:59 PM` and the like, in UTC."""
    moment, *others = possible_moments(text, default_zone, day_first)
    if others:
        raise CourseError(f"the clocks change at {text!r}; give an offset such as -0500 instead")
    return moment


def possible_moments(
    text: str, default_zone: str = "", day_first: bool | None = None
) -> list[datetime]:
    """One, or the earlier and the later for a time that the clocks repeat or skip."""
    if len(text) > 200 or not (found := _MOMENT.fullmatch(" ".join(text.split()))):
        raise CourseError(f"cannot read the time {text[:60]!r}; {_FORM}")
    try:
        local, zone = _local_time(found[1], day_first), found[2]
        if not zone and not default_zone:
            raise CourseError(
                f"{text!r} names no zone; a time needs a zone such as -0500 or America/New_York, "
                "or a whole file needs --timezone"
            )
        readings = _readings(local, zone, default_zone or zone)
        return sorted({reading.astimezone(UTC).replace(tzinfo=None) for reading in readings})
    except (ValueError, OverflowError) as error:
        raise CourseError(f"cannot read the time {text[:60]!r}: {error}; {_FORM}") from error


def _local_time(text: str, day_first: bool | None) -> datetime:
    if _ISO.fullmatch(text):  # Every receipt has this form, and dateutil is far slower.
        return datetime.fromisoformat(text)
    if re.match(r"\d{4}", text):
        day_first = False
    by_order = [
        {dateutil.parser.parse(text, default=one, dayfirst=order) for one in _DEFAULTS}
        for order in ((False, True) if day_first is None else (day_first,))
    ]
    local, *others = by_order[0]
    if others or local.tzinfo:
        raise ValueError("it needs a day, month and year, and then the time of day")
    may_be_year_first = day_first is None and re.match(r"\d\d-\d\d-\d\d\b", text)
    if by_order[0] != by_order[-1] or may_be_year_first:
        raise CourseError(
            f"{text!r} could be two days; write the day as 2026-01-10, "
            "or say which comes first: on the page, or by --day-first or --month-first"
        )
    return local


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


def local_text(moment: datetime, zone: str) -> str:
    """In this zone, and in a form that `parse_moment` reads back unchanged."""
    local = moment.replace(tzinfo=UTC).astimezone(zone_named(zone or "UTC"))
    text = local.replace(tzinfo=None).isoformat(
        " ", "auto" if moment.second or moment.microsecond else "minutes"
    )
    is_repeated = local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()
    return f"{text} {local:%z}" if is_repeated else f"{text} {zone or 'UTC'}"
