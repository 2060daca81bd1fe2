"""A form that is sent twice is done once, and the repeat gets the first one's reply."""

import hashlib
import json
import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from weakref import WeakValueDictionary

import flask
from flask import request, session
from werkzeug.exceptions import Conflict
from werkzeug.wrappers import Response

from mlcourse.course.files import write_private
from mlcourse.web.context import page_context, parts
from mlcourse.web.stamps import Stamp, owner_key, sent_stamp
from mlcourse.web.state import forget_old_files, state_file

# After this time the first one's notice may no longer be true, so the repeat is told what it is.
DOUBLE_CLICK = timedelta(seconds=20)
# A page or a file may hold links that sign people in, so it is kept in memory only.
PAGE_SECONDS = 600
SWEEP_SECONDS = 3600


class Repeats:
    """A file for each request outlasts a restart. It is empty until the request has its reply."""

    def __init__(self, app: flask.Flask) -> None:
        self._guard, self._swept = threading.Lock(), 0.0
        self._turns: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._pages: dict[str, tuple[float, bytes, list[tuple[str, str]]]] = {}
        app.before_request(self._begin)
        app.after_request(self._keep_reply)
        app.teardown_request(self._end)

    def _begin(self) -> Response | None:
        if request.method != "POST" or not flask.g.account or request.blueprint in ("api", "lti"):
            return None
        if request.blueprint == "sessions" or not (stamp := sent_stamp()):
            return None
        record = state_file(parts().served.course, f"replies/{_digest(stamp)}")
        with self._guard:
            self._sweep(record.parent)
            turn = self._turns.setdefault(record.name, threading.Semaphore())
        turn.acquire()
        flask.g.turn = turn
        if record.exists():
            flask.g.is_repeat = True
            return self._reply_again(record)
        record.touch(0o600)
        flask.g.reply_record = record
        return None

    def _keep_reply(self, reply: Response) -> Response:
        # After a fault, nobody knows whether it was done.
        if not (record := flask.g.pop("reply_record", None)) or reply.status_code == 500:
            return reply
        # What was done must not be reported as failed, even if the disk is full.
        with suppress(OSError):
            if reply.status_code >= 400 or flask.g.get("only_asks"):
                record.unlink()
                return reply
            if not reply.location:
                reply.direct_passthrough = False
                with self._guard:
                    self._pages[record.name] = time.time(), reply.get_data(), list(reply.headers)
            first = [flask.g.now.isoformat(), reply.location, session.get("_flashes", [])]
            write_private(record, json.dumps(first))
        return reply

    def _end(self, _: BaseException | None) -> None:
        if turn := flask.g.pop("turn", None):
            turn.release()

    def _reply_again(self, record: Path) -> Response:
        if not (text := record.read_text("utf-8")):
            raise Conflict(
                "You sent this before, and the server could not reply. "
                "Look whether it was done, before you send it again."
            )
        at, location, notices = json.loads(text)
        sent = datetime.fromisoformat(at)
        words = f"You sent this before, on {page_context()['when'](sent)}. It was not done again."
        if location:
            is_fresh = flask.g.now < sent + DOUBLE_CLICK
            session["_flashes"] = list(map(tuple, notices)) if is_fresh else [("message", words)]
            return flask.redirect(location, 303)
        if kept := self._pages.get(record.name):
            return Response(kept[1], headers=kept[2])
        raise Conflict(words)

    def _sweep(self, folder: Path) -> None:
        now = time.time()
        self._pages = {key: one for key, one in self._pages.items() if now < one[0] + PAGE_SECONDS}
        if now > self._swept + SWEEP_SECONDS:
            self._swept = now
            forget_old_files(folder)


def _digest(stamp: Stamp) -> str:
    """Of who sent which drawing of which form, and with what in it."""
    fields = [one for one in request.form.items(multi=True) if one[0] != "csrf_token"]
    total = hashlib.sha256(
        ascii((owner_key(flask.g.account), request.path, stamp, fields)).encode()
    )
    for _, file in request.files.items(multi=True):
        total.update(ascii(file.filename).encode() + hashlib.sha256(file.read()).digest())
        file.seek(0)
    return total.hexdigest()
