"""Change the settings that the Settings page has. Nothing is saved that a command would refuse."""

from collections.abc import Mapping
from typing import Any

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.page_settings import ADDRESS, GROUPS, LABELS, LETTERS, SetOnPage, said_by
from mlcourse.course.rules import ConfiguredRules, Server
from mlcourse.course.settings import configured
from mlcourse.course.times import check_course_zone
from mlcourse.records.late import late_rules
from mlcourse.records.loading import load
from mlcourse.records.marking.settings import marking_settings
from mlcourse.records.schedule import scheduled_rows
from mlcourse.reports.final import final_grades
from mlcourse.reports.scheme import letters_of

# By setting. None leaves it to the config.
Entries = Mapping[str, SetOnPage | None]


def change_settings(
    course: Course, gradebook: api.Gradebook, by: Requester, values: Mapping[str, Any]
) -> Change:
    """`values` go by the names in `LABELS`."""
    change = Change(settings_in_words(values))
    add_settings(course, gradebook, change, values)
    with changing(course, gradebook, by, change):
        return change


def settings_in_words(values: Mapping[str, Any]) -> str:
    return "Set " + "; ".join(f"{LABELS[name]} to {_words(one)}" for name, one in values.items())


def _words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict) and "weight" in value:
        dropped = f", dropping {value['drop_lowest']}" if value.get("drop_lowest") else ""
        return f"{value['weight']:g}%{dropped}: {_words(value['assignments'])}"
    if isinstance(value, dict):
        return ", ".join(f"{name} ({_words(one)})" for name, one in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(value)
    return f"{value:g}" if isinstance(value, int | float) else value or "none"


def add_settings(
    course: Course, gradebook: api.Gradebook, change: Change, values: Mapping[str, Any]
) -> None:
    """Make these a part of a change that has yet to be made."""
    entries = {
        name: SetOnPage(value=value, config_said=said_by(course.file_config, name))
        for name, value in values.items()
    }
    _add_entries(course, gradebook, change, entries)


def add_undoing(
    course: Course, gradebook: api.Gradebook, change: Change, logged: Mapping[str, Entries]
) -> None:
    """`logged` is what a change of settings left in the log."""
    if any(course.page_settings.get(name) != one for name, one in logged["after"].items()):
        raise CourseError("what it changed has changed again; first undo the later change")
    _add_entries(course, gradebook, change, logged["before"])


def _add_entries(course: Course, gradebook: api.Gradebook, change: Change, new: Entries) -> None:
    new = {name: one for name, one in new.items() if one != course.page_settings.get(name)}
    if not new:
        return
    kept = {name: one for name, one in {**course.page_settings, **new}.items() if one}
    change.then = then = Course(course.file_config, course.directory, kept)
    if then.page_settings != kept:
        raise CourseError(f"{CONFIG_FILE} has changed that setting since")
    before = {name: course.page_settings.get(name) for name in new}
    change.undo["settings"] = {"before": before, "after": new}
    check_course_zone(then.timezone)
    ConfiguredRules(then, scheduled_rows(gradebook))
    late_rules(then)
    marking_settings(then)
    if ADDRESS in new and (server := configured(Server, then.config)).lti and not server.url:
        raise CourseError("the link to your LMS needs an address")
    if LETTERS in new:
        letters_of(then)
    if GROUPS in new and said_by(then.config, GROUPS):
        final_grades(then, load(then, gradebook).standings())
