"""Save only what a person has edited in a form, so that an old page undoes nobody's change."""

import json
from collections.abc import Mapping
from typing import Any

import flask

from mlcourse.course.errors import CourseError
from mlcourse.web.sent_form import Form
from mlcourse.web.typed import typed


def shown_in(form: Form, values: Mapping[str, Any]) -> str:
    """For the form's hidden field `shown`. A refused form goes on from what it first showed."""
    if form.problem:
        values = {**values, **_shown(), **flask.g.get("told", {})}
    return json.dumps(values)


def _shown() -> dict[str, Any]:
    try:
        return dict(json.loads(typed("shown")))
    except (ValueError, TypeError):
        return {}


def edited(
    sent: Mapping[str, Any], now: Mapping[str, Any], labels: Mapping[str, str]
) -> dict[str, Any]:
    """Those of the values `sent` that are to be saved. `now` has those that are stored."""
    shown = {**now, **_shown()}
    new = {name: value for name, value in sent.items() if value not in (shown[name], now[name])}
    if both := [name for name in new if shown[name] != now[name]]:
        flask.g.told = {name: now[name] for name in both}
        raise CourseError(
            f"{' and '.join(labels[name] for name in both)} changed after you opened this page. "
            "Open it in a new tab to see how, or save again to put yours in its place"
        )
    return new
