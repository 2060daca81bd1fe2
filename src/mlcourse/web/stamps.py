"""The field `once` of every form. It is signed, and says for whom and where the form was drawn."""

import secrets
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, urlencode

import flask
from flask import request
from itsdangerous import BadData, URLSafeSerializer
from werkzeug.exceptions import HTTPException

from mlcourse.judging.provenance import sha256
from mlcourse.records.access import Account, Role

# The query parameter that asks for a page with a draft filled in.
DRAFT = "draft"


class Stamp(NamedTuple):
    """`owner` is from `owner_key`. `page` is the address that draws the form."""

    owner: str
    page: str
    serial: str


def owner_key(who: Account | None) -> str:
    """A marker who becomes staff is the same person. A student of the same name is not."""
    return sha256(ascii((who.role == Role.STUDENT, who.name)))[:24] if who else ""


def new_stamp() -> str:
    """The same for all forms of one page."""
    if "stamp" not in flask.g:
        if request.method == "POST":
            page = sent.page if (sent := sent_stamp()) else "/"
        else:
            query = urlencode([one for one in request.args.items(multi=True) if one[0] != DRAFT])
            page = f"{quote(request.path)}?{query}".removesuffix("?")
        # Staff who look at a student's pages get no stamp of that student's.
        owner = "" if flask.g.get("viewed") else owner_key(flask.g.get("account"))
        stamp = Stamp(owner, page, secrets.token_hex(8))
        flask.g.stamp = _signer().dumps(stamp)
    return flask.g.stamp


def sent_stamp() -> Stamp | None:
    # The body of a request that is too large cannot be read.
    with suppress(BadData, HTTPException):
        return Stamp(*_signer().loads(request.form.get("once", "")))
    return None


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(flask.current_app.config["SECRET_KEY"], "form")
