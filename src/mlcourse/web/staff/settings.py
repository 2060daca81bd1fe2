"""The Settings page: the time zone, the address, the late policy, the final grade and marking."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import flask
from flask import request

from mlcourse.actions.settings import change_settings
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.page_settings import (
    ADDRESS,
    GROUPS,
    LABELS,
    LETTERS,
    ZONE,
    read_page_settings,
)
from mlcourse.course.settings import configured
from mlcourse.course.times import zone_named
from mlcourse.records.access import Role
from mlcourse.records.late import LatePolicy, late_policy
from mlcourse.records.marking.settings import marking_settings
from mlcourse.records.sections import section_key, section_names
from mlcourse.reports.scheme import FinalGrade, grading_scheme, patterns_in
from mlcourse.web.context import page, parts
from mlcourse.web.edits import edited, shown_in
from mlcourse.web.forms import form_action, operation, outcome_of, requester
from mlcourse.web.settings import Settings, site_address
from mlcourse.web.typed import amount_in, as_typed, typed

routes = flask.Blueprint("settings", __name__, url_prefix="/staff")
# For each field of the late policy: what it is when empty, its most, and whether it is whole.
LATE_FIELDS = {
    "grace_minutes": (0, 10_080, False),
    "percent_per_day": (0, 100, False),
    "zero_after_days": (None, 3650, False),
    "slip_days": (0, 365, True),
    "slip_days_at_once": (None, 365, True),
}


@cache
def _zones() -> list[str]:
    """Without those such as Etc/GMT+5, whose sign is the reverse of the usual."""
    places = r"(?!Etc/|SystemV/)[A-Z]\w+/.+"
    return ["UTC", *sorted(name for name in available_timezones() if re.fullmatch(places, name))]


def zone_options(course: Course) -> dict[str, str]:
    own = course.chosen_zone
    return {own: own or "Choose one"} | {name: name.replace("_", " ") for name in _zones()}


def typed_zone() -> str:
    if not (zone := typed("zone")):
        raise CourseError("choose the course's time zone")
    if zone not in zone_options(parts().served.course):
        zone_named(zone)
        raise CourseError(f"choose a time zone from the list, in place of {zone[:60]!r}")
    return zone


def _values(course: Course) -> dict[str, Any]:
    """Every setting of the page, in the shape that its form gives."""
    late, marking = configured(LatePolicy, course.config), marking_settings(course)
    final = configured(FinalGrade, course.config)
    sections = {name: sorted(own) for name, own in marking.sections.items()}
    return {
        ZONE: course.chosen_zone,
        ADDRESS: Settings(course).url,
        **{f"LatePolicy.{name}": getattr(late, name) for name in LATE_FIELDS},
        GROUPS: {str(name): _group(entry) for name, entry in final.groups.items()},
        LETTERS: {str(letter): least for letter, least in final.letters.items()},
        "Marking.anonymous": marking.anonymous,
        "Marking.markers": {**marking.shares, **sections},
    }


def _group(entry: Any) -> dict[str, Any]:
    """A wrong one from the config is shown as far as it goes, so that it can be mended here."""
    entry = entry if isinstance(entry, dict) else {}
    return {
        "assignments": sorted(patterns_in(entry.get("assignments", []))),
        "weight": entry.get("weight"),
        "drop_lowest": entry.get("drop_lowest", 0),
    }


@routes.get("/settings")
def home() -> str:
    served = parts().served
    course, known = served.course, served.class_list
    names = sorted({*course.assignments(), *known.scheduled})
    try:
        scheme, scheme_problem = grading_scheme(course, names), ""
    except CourseError as error:
        scheme, scheme_problem = None, str(error)
    values, policy = _values(course), late_policy(course)
    given = [one for own in served.marking.sections.values() for one in own]
    in_roster = section_names(one.section for one in served.students())
    keys = set(map(section_key, given))
    sections = {*given, *(one for one in in_roster if section_key(one) not in keys)}
    return page(
        "staff/settings",
        values=values,
        shown=lambda form, *prefixes: shown_in(
            form, {name: value for name, value in values.items() if name.startswith(prefixes)}
        ),
        zones=zone_options(course),
        assignments=names,
        scheme=scheme,
        scheme_problem=scheme_problem,
        has_own_policy=type(policy) is not LatePolicy or policy.penalty_method == "zero",
        sections=sorted(sections, key=section_key),
        graders=sorted({one.name for one in known.tokens.values() if one.role != Role.STUDENT}),
        lapsed=_lapsed(course),
        problems=served.problems,
    )


def _lapsed(course: Course) -> list[str]:
    """Those that were set here, and that the config has changed since."""
    try:
        stored = read_page_settings(course.root)
    except CourseError:  # It is among the server's problems.
        return []
    return [LABELS[name] for name in stored if name not in course.page_settings]


@routes.post("/settings")
@form_action(home)
def save() -> str:
    if not (read := _FORMS.get(typed("form"))):
        raise CourseError("that form is incomplete; fill it in again")
    sent = read()
    with operation() as (course, gradebook):
        # The server's own may be the last good version, or older than the lock.
        course = Course.open(course.root)
        values = edited(sent, _values(course), LABELS)
        change = change_settings(course, gradebook, requester(), values)
    if ADDRESS in values:
        parts().checks.ask()
    return outcome_of(change)


def _late_policy() -> dict[str, Any]:
    found = {}
    for field, (if_empty, most, is_whole) in LATE_FIELDS.items():
        if field in request.form:
            number = amount_in(typed(field), LABELS[name := f"LatePolicy.{field}"], most, is_whole)
            found[name] = if_empty if number is None else number
    return found


def _rows(prefix: str) -> list[str]:
    """The start of the fields' names in each row that was sent, such as `group-0`."""
    found = (re.fullmatch(rf"({prefix}-\d+)-name", field) for field in request.form)
    return [match[1] for match in found if match]


def _ticked(field: str) -> list[str]:
    return sorted(set(map(as_typed, request.form.getlist(field))))


def _require_new(name: str, others: dict[str, Any]) -> None:
    if len(name) > 128:
        raise CourseError(f"the name {name[:40]!r} is too long")
    if name.casefold() in map(str.casefold, others):
        raise CourseError(f"{name!r} is there twice")


def _groups() -> dict[str, Any]:
    groups: dict[str, Any] = {}
    for number, row in enumerate(_rows("group"), 1):
        name, weight = typed(f"{row}-name"), typed(f"{row}-weight")
        later = filter(None, map(str.strip, typed(f"{row}-later").split(",")))
        members = sorted({*_ticked(f"{row}-has"), *later})
        if not (name or weight):
            continue
        if not (name and weight and members):
            raise CourseError(
                f"group {number} needs a name, a weight and an assignment. "
                "To take it away, empty its name and its weight"
            )
        _require_new(name, groups)
        dropped = amount_in(typed(f"{row}-drop"), f"the scores that {name} drops", 1000, True)
        groups[name] = {
            "assignments": members,
            "weight": amount_in(weight, f"the weight of {name}", 100),
            "drop_lowest": dropped or 0,
        }
    return {GROUPS: groups}


def _letters() -> dict[str, Any]:
    letters: dict[str, Any] = {}
    for one in filter(None, map(str.strip, re.split(r"[\n;]|,(?!\d)", typed("letters")))):
        if not (found := re.fullmatch(r"(.{1,128}?)[\s:=]+([\d.,]+) ?%?", one)):
            raise CourseError(f"write {one[:40]!r} as a letter and its least percentage, as A 90")
        _require_new(found[1], letters)
        letters[found[1]] = amount_in(found[2], f"the least percentage for {found[1]}", 1000)
    return {LETTERS: letters}


def _marking() -> dict[str, Any]:
    markers: dict[str, Any] = {}
    for row in _rows("marker"):
        if name := typed(f"{row}-name"):
            _require_new(name, markers)
            share = amount_in(typed(f"{row}-share"), f"the share of {name}", 1000)
            sections = _ticked(f"{row}-sections")
            if share == 0 or (share and sections):
                raise CourseError(f"give {name} either a share above 0 or sections")
            markers[name] = sections or share or 1
    return {"Marking.anonymous": bool(typed("anonymous")), "Marking.markers": markers}


_FORMS: dict[str, Callable[[], dict[str, Any]]] = {
    "zone": lambda: {ZONE: typed_zone()},
    "address": lambda: {ADDRESS: typed("url") and site_address(typed("url"))},
    "late": _late_policy,
    "groups": _groups,
    "letters": _letters,
    "marking": _marking,
}
