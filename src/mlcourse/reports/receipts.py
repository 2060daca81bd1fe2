"""The two files beside a feedback page by which the exchange returns it to its student."""

import re
from pathlib import Path

from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course, secret_from
from mlcourse.judging.repair.locate import RECEIPTS

TIMESTAMP, SECRET = RECEIPTS
NOT_FETCHABLE = "the work did not come through the exchange, so send the page another way"


def secret_in(folder: Path) -> str:
    """The secret that the student's Submit made, or nothing if the work came another way."""
    secret = _read(folder / SECRET)
    return secret.decode() if re.fullmatch(rb"[0-9a-f]+", secret) else ""


def write_receipts(course: Course, assignment: str, student: str) -> None:
    """nbgrader's own Release Feedback stops for the whole class at a folder that lacks one.

    So work from elsewhere gets a secret that nobody holds or can guess. The timestamp is only
    ever printed beside the student's name, which makes it the place to say so.
    """
    graded = course.path("autograded", assignment, student)
    # A member of a group fetches its page by whatever they have sent themselves.
    graded = graded if graded.is_dir() else course.path("submitted", assignment, student)
    secret, timestamp = secret_in(graded), _read(graded / TIMESTAMP).decode("ascii", "ignore")
    if not secret:
        key = secret_from(course.seed, f"{assignment}/{student}")
        secret, timestamp = f"unclaimed-{key.hex()}", f"CANNOT BE FETCHED: {NOT_FETCHABLE}"
    folder = course.path("feedback", assignment, student)
    write_atomically(folder / SECRET, secret)
    write_atomically(folder / TIMESTAMP, timestamp)


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
