"""Set the dates and rules of assignments, for the class or for a section: all of them, or none."""

import copy
from collections.abc import Mapping
from datetime import datetime
from itertools import combinations
from typing import Any

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.actions.settings import add_settings, settings_in_words
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import listing
from mlcourse.course.page_settings import ZONE
from mlcourse.course.rules import ConfiguredRules, fixed_error, rule_value
from mlcourse.course.times import local_text
from mlcourse.records.outside import require_not_outside
from mlcourse.records.people import people_in
from mlcourse.records.released import load_released
from mlcourse.records.schedule import (
    DATES,
    EVERYONE,
    require_unfrozen,
    schedule_of,
    scheduled_rows,
    store_schedule,
    unregistered_row,
)
from mlcourse.records.sections import find_section, section_key

RULE_LABELS = {
    "opens": "the opening time",
    "due": "the due date",
    "closes": "the closing time",
    "attempts": "the number of attempts",
    "attempts_per_hour": "the attempts an hour",
    "feedback": "the feedback before publishing",
    "counts": "the attempt that counts",
    "leaderboard": "the leaderboard",
    "regrades_until": "the end of regrade requests",
}
SHOWN_CHANGES = 6


class OutOfOrder(CourseError):
    """The dates of this `section` would be."""

    def __init__(self, words: str, section: str) -> None:
        super().__init__(words)
        self.section = section


class Plan:
    """Gathers new values, and stores nothing until `apply`.

    `new` has those that differ, by assignment and section. A date that is None is taken away.
    With a `zone`, that becomes the course's time zone in the same change.
    """

    def __init__(self, course: Course, gradebook: api.Gradebook, zone: str = "") -> None:
        self._course, self._gradebook, self._new_zone = course, gradebook, zone
        self._zone = zone or course.timezone or "UTC"
        self._registered = scheduled_rows(gradebook)
        self._rows = copy.deepcopy(self._registered)
        self._configured = ConfiguredRules(course, self._rows)
        self._sections = {one.section for one in people_in(gradebook).values()}
        self.new: dict[tuple[str, str], dict[str, Any]] = {}

    def section_named(self, name: str, section: str) -> str:
        """One that has dates already is still known when its last student has left."""
        dated = self._row(name).given
        same = (one for one in dated if section_key(one) == section_key(section))
        return next(same, "") or section.strip() and find_section(section, self._sections)

    def set(
        self, name: str, section: str, values: Mapping[str, Any], confirms_zone: bool = True
    ) -> None:
        """A due date that is given again `confirms_zone`, if its zone was in doubt."""
        row, section = self._row(name), self.section_named(name, section)
        own, defaults = row.given.setdefault(section, {}), self._configured.of(name, {})
        is_unsure = confirms_zone and (row.known_due, row.has_zone) != (row.duedate, True)
        for setting, value in values.items():
            if setting in DATES:
                old = own.get(setting)
            elif section:
                raise CourseError("a section has dates of its own, but no rules")
            else:
                value, old = (
                    rule_value(setting, value),
                    own.get(setting, getattr(defaults, setting)),
                )
            if value == old and not (is_unsure and setting == "due" and value and not section):
                continue
            self._require_free(name, section, setting, value)
            if value is None and setting in DATES:
                own.pop(setting)
            else:
                own[setting] = value
            self.new.setdefault((name, section), {})[setting] = value

    def _row(self, name: str) -> Any:
        return self._rows.setdefault(name, unregistered_row(name))

    def _require_free(self, name: str, section: str, setting: str, value: Any) -> None:
        require_not_outside(self._gradebook, name)
        require_unfrozen(self._gradebook, name)
        if name not in self._registered and not self._course.is_released(name):
            raise CourseError(f"{name} has not been released; run `mlcourse release {name}`")
        fixed = self._configured.fixed_for(name)
        is_hidden = setting == "opens" and value and fixed.get(setting) == "never"
        if setting in fixed and (is_hidden or not section):
            raise fixed_error(setting, name)
        is_closing = setting == "closes" and value in ("due", "never") and not section
        if isinstance(value, str) and setting in DATES and not is_closing:
            raise CourseError(f"{RULE_LABELS[setting]} needs a time here, and not {value!r}")

    def require_order(self, name: str) -> None:
        """Of its dates, for the class and for each section."""
        row = self._row(name)
        whole = schedule_of(name, row, self._configured, self._zone)
        general = {"opens": whole.rules.opens, "due": whole.due, "closes": whole.rules.closes}
        for section, own in {EVERYONE: {}, **row.given}.items():
            dates = general | {word: own[word] for word in DATES if section and word in own}
            moments = [(word, at) for word, at in dates.items() if isinstance(at, datetime)]
            for (first, earlier), (second, later) in combinations(moments, 2):
                if later < earlier:
                    is_shared = section and not own.keys() >= {first, second}
                    step = "; give that section both" if is_shared else ""
                    raise OutOfOrder(
                        f"{_place(name, section)}: `{second}` would be {self._words(later)}, "
                        f"which is before `{first}`, {self._words(earlier)}{step}",
                        section,
                    )

    def apply(self, by: Requester, source: str = "") -> Change:
        """`source` names the file that gave the values."""
        course, gradebook = self._course, self._gradebook
        names = list(dict.fromkeys(name for name, _ in self.new))
        for name in dict.fromkeys(n for (n, _), new in self.new.items() if new.keys() & DATES):
            self.require_order(name)
        for name in (name for name in names if name not in self._registered):
            load_released(course, gradebook, name)
        change = Change(self._summary(source), names[0] if len(names) == 1 else "")
        if self._new_zone:
            add_settings(course, gradebook, change, {ZONE: self._new_zone})
        with changing(course, gradebook, by, change):
            for (name, section), values in self.new.items():
                store_schedule(gradebook, name, section, values)
        return change

    def _summary(self, source: str) -> str:
        each = [
            f"{_place(*place)}: "
            + ", ".join(f"{RULE_LABELS[n]} is {self._words(one)}" for n, one in values.items())
            for place, values in self.new.items()
        ]
        words = [f"Dates from {source}"] if source else []
        words += [settings_in_words({ZONE: self._new_zone})] if self._new_zone else []
        words += [f"For {one}" for one in each[:SHOWN_CHANGES]]
        if rest := [_place(*place) for place in list(self.new)[SHOWN_CHANGES:]]:
            words.append(f"New dates also for {listing(rest, 3)}")
        return ". ".join(words)

    def _words(self, value: Any) -> str:
        if isinstance(value, datetime):
            return local_text(value, self._zone)
        if isinstance(value, bool):
            return "on" if value else "off"
        return "not set" if value is None else repr(value).replace("'", '"')


def _place(name: str, section: str) -> str:
    return f"{name} in the section {section}" if section else name
