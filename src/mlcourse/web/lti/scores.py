"""The scores that a column lacks, and how one is sent."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mlcourse.course.times import utc_now
from mlcourse.judging.results import GRADED, MISSING
from mlcourse.records.standing import Standing
from mlcourse.web.lti.calls import CallFailed, Connector
from mlcourse.web.lti.roles import Member

SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
NO_SCORE = {"activity": "Initialized", "grading": "NotReady"}


class Owed(NamedTuple):
    """`user` is their row of `lms_students`. Work `is_new` if the LMS does not have its time."""

    user: Any
    score: Mapping[str, Any]
    is_new: bool


def score_for(row: Standing) -> Mapping[str, Any]:
    """Only a final score has a number, so nothing that is unsettled can arrive as a zero."""
    if row.status == MISSING:
        return NO_SCORE
    handed_in = row.timestamp and _as_text(row.timestamp)
    if row.status != GRADED:
        return {"activity": "Submitted", "grading": "PendingManual", "at": handed_in}
    number = {"given": row.score, "maximum": row.max_score}
    return {"activity": "Completed", "grading": "FullyGraded", "at": handed_in, **number}


def owed_scores(
    name: str, rows: Mapping[str, Standing], users: Sequence[Any], sent: Mapping[str, Any]
) -> Iterator[Owed]:
    """For a column of the assignment `name`. `rows` go by student, and `sent` by user.

    A score of another assignment is withdrawn even where there is none to put in its place.
    """
    now = utc_now()
    for user in users:
        row, before = rows.get(user.student_id), sent.get(user.user_id)
        held = json.loads(before.score) if before else NO_SCORE
        is_foreign = before and before.assignment != name and held != NO_SCORE
        # A score would take the place of an excusal in the LMS.
        if row and row.window.shows_final and not (row.excused or row.is_excluded):
            score = score_for(row)
        else:
            score = NO_SCORE if is_foreign else held
        # Moodle refuses a second score within the same second.
        is_too_soon = before and before.sent <= now < before.sent + timedelta(seconds=1)
        if (is_foreign or score != held) and not (is_too_soon or user.listed_as == Member.INACTIVE):
            yield Owed(user, score, score.get("at") not in (None, held.get("at")))


def send(connector: Connector, url: str, owed: Owed) -> datetime:
    """Return the time that it bore."""
    score, now = owed.score, utc_now()
    body = {"userId": owed.user.user_id, "timestamp": _as_text(now)}
    body |= {"activityProgress": score["activity"], "gradingProgress": score["grading"]}
    if "given" in score:
        body |= {"scoreGiven": score["given"], "scoreMaximum": score["maximum"]}
    # Canvas takes the time only with new work, and would take each regrade for new work.
    body[CANVAS_SUBMISSION] = {"new_submission": False}
    # It refuses a score whose time is ahead, as that of a wrong timestamp.txt can be.
    if (at := score.get("at")) and at <= body["timestamp"]:
        body["submission"] = {"submittedAt": at}
        body[CANVAS_SUBMISSION] = {"new_submission": owed.is_new, "submitted_at": at}
    parts = urlsplit(url)
    scores = parts._replace(path=f"{parts.path.rstrip('/')}/scores").geturl()
    kind = "application/vnd.ims.lis.v1.score+json"
    try:
        connector.call(
            f"{SCOPE}score", scores, is_post=True, data=json.dumps(body), content_type=kind
        )
    except CallFailed as error:
        # Canvas's own limit of attempts must not keep the grade out.
        if not (owed.is_new and "allowed attempts" in str(error)):
            raise
        return send(connector, url, owed._replace(is_new=False))
    return now


def is_about_the_student(error: CallFailed) -> bool:
    """Moodle answers 400 for one who has left, and Canvas 422. A time gets 409 or 400."""
    return error.status in (400, 409) or (error.status == 422 and "User not found" in str(error))


def _as_text(moment: datetime) -> str:
    return f"{moment.isoformat(timespec='milliseconds')}Z"
