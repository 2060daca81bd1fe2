"""When a submission was handed in."""

import json
from datetime import datetime

from mlcourse.course.errors import CourseError
from mlcourse.course.times import parse_moment
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.folder import Folder, printable
from mlcourse.judging.repair.locate import TIMESTAMP

RECEIPT_BYTES = 1000
# The class server leaves this beside work that an attempt not yet judged may replace.
UNDECIDED = ".undecided"


def handed_in(folder: Folder, zone: str) -> datetime | None:
    """In UTC. `zone` is that of a timestamp that names none."""
    if TIMESTAMP not in folder.files:
        return None
    try:
        if folder.files[TIMESTAMP].st_size > RECEIPT_BYTES:
            raise Unreadable("it is too long to be a time")
        content = folder.read(TIMESTAMP)
        text = content.decode(json.detect_encoding(content), errors="replace").strip()
        return parse_moment(text, zone) if text else None
    except (CourseError, Unreadable) as error:
        raise Unreadable(f"its {TIMESTAMP} must be corrected: {printable(str(error))}") from error
