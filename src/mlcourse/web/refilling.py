"""Put what was typed back into a page's form, whichever template drew that."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

Fields = Sequence[tuple[str, str]]
# Hidden fields that differ between two drawings of one form.
_PASSING = ("csrf_token", "once", "version", "agreed", "kept")


def typed_fields(fields: Fields) -> Fields:
    return [(name, text) for name, text in fields if text and name not in (*_PASSING, "form")]


def refilled(
    html: str, action: str, fields: Fields, note: Callable[[str | None, Fields], str]
) -> str:
    """`note` is given the form's id, or None if it has gone, and the fields that found no box."""
    page: Any = BeautifulSoup(html, "html.parser")
    left: dict[str, list[str]] = {}
    for name, text in fields:
        left.setdefault(name, []).append(text)
    form = next((one for one in page.select("form") if _is_same(one, action, left)), None)
    if form:
        form["data-unsaved"] = "yes"
        for box in form.select("input[name], textarea[name], select[name]"):
            _fill(box, left.get(box["name"], []))
        for fold in form.find_parents("details"):
            fold["open"] = ""
    unplaced = typed_fields([(name, text) for name, texts in left.items() for text in texts])
    if page.main:
        words = note(form.get("id", "") if form else None, unplaced)
        page.main.insert(0, BeautifulSoup(words, "html.parser"))
    return str(page)


def _is_same(form: Any, action: str, sent: dict[str, list[str]]) -> bool:
    hidden = (box for box in form.select("input[type=hidden]") if box["name"] not in _PASSING)
    is_for_same = all(box.get("value", "") in sent.get(box["name"], ()) for box in hidden)
    return is_for_same and unquote(urlsplit(form.get("action", "")).path) == action


def _fill(box: Any, texts: list[str]) -> None:
    """Take from `texts` what this box holds."""
    if box.name == "select":
        for option in box.select("option"):
            _choose(option, "selected", option.get("value", option.text), texts)
    elif box.get("type") in ("checkbox", "radio"):
        _choose(box, "checked", box.get("value", "on"), texts)
    elif texts and box.name == "textarea":
        box.string = texts.pop(0)
    elif texts and box.get("type") != "file":
        # The old `version` goes back too, so that a change since then is still noticed.
        box["value"] = texts.pop(0)


def _choose(box: Any, attribute: str, value: str, texts: list[str]) -> None:
    box.attrs.pop(attribute, None)
    if value in texts:
        box[attribute] = ""
        texts.remove(value)
