"""The checks of a deployment: its address, permissions, free disk and last backup."""

import shutil
from datetime import timedelta
from typing import NamedTuple

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.last_backup import last_backup
from mlcourse.course.privacy import exposure
from mlcourse.course.times import utc_now
from mlcourse.records.attempts import ATTEMPTS
from mlcourse.records.gradebook import gradebook_file
from mlcourse.reports.rendering import duration
from mlcourse.web.deployment.address import why_unreached
from mlcourse.web.deployment.writable import why_unwritable
from mlcourse.web.settings import Settings
from mlcourse.web.state import is_being_served, last_address

GB = 2**30
LEAST_FREE = 1 * GB
# A daily backup passes, even on the day when the clocks change.
OLDEST_BACKUP = timedelta(hours=26)
_HOW_TO_BACK_UP = (
    "start daily backups on the Course page, "
    "or run `mlcourse backup --to FOLDER` at least once a day"
)


class Check(NamedTuple):
    """The `words` of one that fails give the cause and what to do."""

    words: str
    holds: bool


def check_deployment(course: Course) -> list[Check]:
    """It writes nothing, and may wait some seconds for the network."""
    found = []
    for subject, check in {
        "the address": _address,
        "who can read the course": _privacy,
        "who can write the course": _writing,
        "the disk": _disk,
        "the backup": _backup,
    }.items():
        try:
            found.append(check(course))
        except (CourseError, OSError) as error:
            found.append(Check(f"cannot check {subject}: {error}", False))
    return found


def _has_server(course: Course) -> bool:
    return bool(Settings(course).url) or is_being_served(course)


def _address(course: Course) -> Check:
    if not _has_server(course):
        return Check("no server is set up, and a course that is run by files needs none", True)
    if not (url := Settings(course).url):
        return Check(
            f"c.Server.url is not set, so links lead to {last_address(course)}; "
            "give the address that students use on the Settings page",
            False,
        )
    if not is_being_served(course):
        return Check(f"the server for {url} is not running; start `mlcourse serve`", False)
    if cause := why_unreached(course, url):
        return Check(f"the address {url} does not reach this server: {cause}", False)
    return Check(f"the address {url} reaches this server", True)


def _privacy(course: Course) -> Check:
    exposed = exposure(course, gradebook_file(course), course.root / ATTEMPTS, course.state)
    private = "other accounts cannot read the solutions, the secrets, the attempts or the grades"
    return Check(exposed or private, not exposed)


def _writing(course: Course) -> Check:
    cause = why_unwritable(course)
    return Check(cause or "attempts and grades can be written", not cause)


def _disk(course: Course) -> Check:
    """Attempts and the gradebook may each lie on another disk than the course."""
    places = course.root, course.root / ATTEMPTS, gradebook_file(course)
    free = {path: shutil.disk_usage(path).free for path in places if path.exists()}
    fullest = min(free, key=free.__getitem__)
    if free[fullest] >= LEAST_FREE:
        return Check(f"the disk has {free[fullest] / GB:.1f} GB free", True)
    return Check(
        f"the disk of {fullest} has only {free[fullest] * 1024 // GB} MB free, and a full one "
        f"takes no work; make at least {LEAST_FREE // GB} GB free",
        False,
    )


def _backup(course: Course) -> Check:
    """Only a server holds work of which nobody else has a copy."""
    if last := last_backup(course):
        age = utc_now() - last.at
        words = f"the last backup was {duration(max(1, age.total_seconds()))} ago, to {last.folder}"
        if age <= OLDEST_BACKUP:
            return Check(words, True)
    else:
        words = "there is no backup yet"
    if not (any((course.root / ATTEMPTS).glob("*/*/[!.]*")) or course.submitted()):
        return Check(f"{words}, and there is no work of students to lose", True)
    if not _has_server(course):
        return Check(f"{words}; `mlcourse backup --to FOLDER` makes one", True)
    return Check(f"{words}; {_HOW_TO_BACK_UP}", False)
