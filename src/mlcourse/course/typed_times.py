"""Read a time as a spreadsheet shows it, and never guess at its day or its zone."""

import re
from dataclasses import dataclass
from datetime import datetime

import dateutil.parser

from mlcourse.course.errors import CourseError
from mlcourse.course.times import parse_moment

_CLOCK = re.compile(r"(.*?\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?) *(.*)", re.IGNORECASE)
# A date that takes any part from these lacks that part.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)


@dataclass(frozen=True)
class TimeReader:
    """`zone` is that of times that name none. `day_first` is None unless someone has said."""

    zone: str = ""
    day_first: bool | None = None

    def read(self, text: str) -> datetime:
        """In UTC."""
        if not (found := _CLOCK.fullmatch(text)):
            raise CourseError(f"{text[:60]!r} has no time of day; write it as 2026-01-10 23:59")
        local, label = self._local(found[1]), found[2]
        if not (label or self.zone):
            raise CourseError(f"{text!r} names no zone; give one, as in --timezone Europe/London")
        return parse_moment(f"{local.isoformat(' ')} {label}", self.zone)

    def _local(self, text: str) -> datetime:
        orders = (False, True) if self.day_first is None else (self.day_first,)
        try:
            readings = [
                {dateutil.parser.parse(text, default=one, dayfirst=order) for one in _DEFAULTS}
                for order in ((False,) if re.match(r"\d{4}", text) else orders)
            ]
        except (ValueError, OverflowError):
            readings = []
        if not readings or len(readings[0]) > 1:
            raise CourseError(f"cannot read the time {text[:60]!r}; write it as 2026-01-10 23:59")
        if readings[0] != readings[-1]:
            raise CourseError(f"{text!r} could be two days; pass --day-first or --month-first")
        return readings[0].pop()
