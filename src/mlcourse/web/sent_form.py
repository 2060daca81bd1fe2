"""One of a page's forms, for its template. One that was just refused shows what was typed."""

from dataclasses import dataclass

import flask
from flask import request


@dataclass(frozen=True)
class Form:
    """`name` is the form's id in its page."""

    name: str

    @property
    def problem(self) -> str:
        return flask.g.get("problem", "") if request.form.get("form") == self.name else ""

    @property
    def kept_file(self) -> tuple[str, str] | None:
        """The key and name of its upload, which need not be chosen again."""
        return (flask.g.kept, flask.g.kept_name) if self.problem and "kept" in flask.g else None

    def value(self, field: str, stored: object = "") -> str:
        if self.problem:
            return request.form.get(field, "")
        return "" if stored is None else str(stored)

    def is_ticked(self, field: str, stored: bool = False, value: str = "yes") -> bool:
        return value in request.form.getlist(field) if self.problem else stored
