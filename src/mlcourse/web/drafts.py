"""What was typed into a form that could not be taken. It is kept for that person alone."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import flask
from flask import request
from werkzeug.wrappers import Response

from mlcourse.course.files import make_folder, write_private
from mlcourse.judging.provenance import sha256
from mlcourse.reports.rendering import render
from mlcourse.web.context import parts
from mlcourse.web.refilling import Fields, refilled, typed_fields
from mlcourse.web.stamps import DRAFT, Stamp, owner_key, sent_stamp
from mlcourse.web.state import forget_old_files, server_folder

MOST_DRAFTS = 20


@dataclass
class Draft:
    """`page` has the form, which is sent to `action`. One that `is_new` has not been shown yet."""

    key: str
    page: str
    action: str
    fields: Fields
    is_new: bool

    @property
    def address(self) -> str:
        return f"{self.page}{'&' if '?' in self.page else '?'}{DRAFT}={self.key}"


def keep_draft(stamp: Stamp, is_new: bool) -> Draft | None:
    """Of the form that was just sent, in place of any earlier one of that form."""
    fields = [one for one in request.form.items(multi=True) if one[0] not in ("csrf_token", "once")]
    if not (stamp.owner and typed_fields(fields)):
        return None
    draft, folder = Draft(_key(), stamp.page, request.path, fields, is_new), _folder(stamp.owner)
    try:
        make_folder(folder)
        _write(folder, draft)
        forget_old_files(folder.parent)
        for old in _newest_first(folder)[MOST_DRAFTS:]:
            old.unlink()
    except OSError:
        return None
    return draft


def new_drafts(owner: str) -> list[Draft]:
    return [draft for draft in _drafts(owner) if draft.is_new]


def announce_drafts() -> None:
    if request.method == "GET" and (owner := owner_key(flask.g.account)):
        shown = request.args.get(DRAFT)
        flask.g.drafts = lambda: [one.address for one in new_drafts(owner) if one.key != shown]


def restore_or_drop_draft(reply: Response) -> Response:
    """A page gets the draft that its address names. A form that is taken loses its draft."""
    if not (owner := owner_key(flask.g.get("account"))):
        return reply
    if request.method == "POST":
        if reply.status_code < 400 and "draft" not in flask.g and sent_stamp():
            with suppress(OSError):
                (_folder(owner) / _key()).unlink()
    elif (key := request.args.get(DRAFT)) and reply.mimetype == "text/html":
        for draft in (one for one in _drafts(owner) if one.key == key):
            reply.set_data(refilled(reply.get_data(True), draft.action, draft.fields, _note))
            draft.is_new = False
            with suppress(OSError):
                _write(_folder(owner), draft)
    return reply


def _note(form_id: str | None, unplaced: Fields) -> str:
    return render("server/draft.html", form_id=form_id, unplaced=unplaced)


def _key() -> str:
    return sha256(ascii((request.path, request.form.get("form"))))[:16]


def _folder(owner: str) -> Path:
    return server_folder(parts().served.course) / "drafts" / owner


def _write(folder: Path, draft: Draft) -> None:
    write_private(folder / draft.key, json.dumps(asdict(draft)))


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"), key=lambda path: -path.stat().st_mtime)


def _drafts(owner: str) -> list[Draft]:
    try:
        return [Draft(**json.loads(path.read_bytes())) for path in _newest_first(_folder(owner))]
    except (OSError, ValueError):
        return []
