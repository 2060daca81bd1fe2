"""An attempt is a folder under attempts/ that never changes, and then a row.

The folder describes itself, so a receipt never waits for the gradebook and rows can be rebuilt.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from secrets import token_hex
from typing import Any

import filelock

from mlcourse.course.errors import CourseError
from mlcourse.course.files import flush_to_disk, make_folder, write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.limits import MB, Limits
from mlcourse.course.times import parse_moment, utc_now
from mlcourse.judging.repair.folder import Folder, list_folder, printable
from mlcourse.judging.repair.locate import RECEIPTS, TIMESTAMP

ATTEMPTS = "attempts"
DESCRIPTION = ".attempt.json"
# How the name of an attempt's folder begins. A merge of two students can change the number.
NUMBERED = r"^[a-z]+-\d+-"
# A larger file is not copied, and its content is no part of a digest.
LARGEST_FILE = Limits.notebook_mb * MB


class Route(StrEnum):
    SERVER = "server"
    COLLECT = "collect"
    EXCHANGE = "exchange"
    INBOX = "inbox"
    MENDED = "mended"
    STAFF = "staff"


@dataclass(frozen=True)
class Attempt:
    """One hand-in. `id` is its receipt, and `number` counts those that came by its `route`.

    `folder` lies in the course's. It is empty if only the marks of old work are left.
    `handed_in` decides lateness. `order` puts attempts in turn, also where that time is unknown.
    `stamp` is the text of a timestamp.txt whose meaning depends on the course's zone.
    `problem` says why its files could not all be listed.
    One that `is_passed_over`, or that another `replaces`, is kept but cannot count.
    """

    assignment: str
    student: str
    route: str
    order: datetime
    handed_in: datetime | None = None
    id: str = field(default_factory=lambda: token_hex(8))
    number: int = 0
    folder: str = ""
    digest: str = ""
    stamp: str = ""
    problem: str = ""
    is_blank: bool = False
    is_passed_over: bool = False
    replaces: Sequence[str] = field(default_factory=list, compare=False)
    recorded: datetime = field(default_factory=utc_now)

    @property
    def label(self) -> str:
        kinds = {Route.SERVER: "attempt", Route.MENDED: "mended work"}
        return f"{kinds.get(Route(self.route), f'{self.route} hand-in')} {self.number}"

    @property
    def time_problem(self) -> str:
        """Why its timestamp.txt cannot be read, if it cannot."""
        return "" if self.handed_in or not self.stamp else read_stamp(self.stamp, "")[1]

    def in_zone(self, zone: str) -> "Attempt":
        return replace(self, handed_in=read_stamp(self.stamp, zone)[0]) if self.stamp else self

    def listing(self, course: Course) -> Folder:
        found = list_folder(course.root / self.folder)
        found.problem = self.problem or found.problem
        return found

    def files(self, course: Course) -> dict[str, Path]:
        """The student's own, by name."""
        names = self.listing(course).files if self.folder else ()
        return {name: course.root / self.folder / name for name in names if name not in RECEIPTS}


FIELDS = [one.name for one in fields(Attempt)]


@lru_cache(maxsize=65_536)
def read_stamp(text: str, zone: str) -> tuple[datetime | None, str]:
    """The time in a timestamp.txt, or else why there is none."""
    try:
        return parse_moment(text, zone), ""
    except CourseError as error:
        return None, f"its {TIMESTAMP} must be corrected: {printable(str(error))}"


def in_turn(attempts: Collection[Attempt]) -> list[Attempt]:
    return sorted(attempts, key=lambda attempt: (attempt.order, attempt.recorded))


def filing_lock(course: Course, wait: float = -1) -> filelock.BaseFileLock:
    """While it is held, no other program takes files in as attempts or changes submitted/."""
    return filelock.FileLock(course.state / "filing", timeout=wait, mode=0o660)


@contextmanager
def staging(course: Course, assignment: str, student: str) -> Iterator[Path]:
    """An empty folder, which is no attempt unless it is given to `store`."""
    folder = course.root / ATTEMPTS / student / assignment / f".new.{token_hex(4)}"
    try:
        make_folder(folder)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def store(course: Course, attempt: Attempt, staged: Path) -> Attempt:
    """Give it its folder, and its number or a higher. One from the server outlasts a power cut."""
    taken = (path.name.split("-")[1] for path in staged.parent.glob(f"{attempt.route}-*-*"))
    last = max(map(int, filter(str.isdecimal, taken)), default=0)
    number = max(last + 1, attempt.number)
    folder = staged.with_name(f"{attempt.route}-{number:03}-{attempt.id}")
    digest = attempt.digest or list_folder(staged).digest(LARGEST_FILE)
    place = folder.relative_to(course.root).as_posix()
    attempt = replace(attempt, number=number, folder=place, digest=digest)
    describe(attempt, staged)
    # Work from any other route still has its original.
    if attempt.route == Route.SERVER:
        flush_to_disk(*staged.iterdir(), staged)
    staged.rename(folder)
    if attempt.route == Route.SERVER:
        try:
            flush_to_disk(*folder.parents[: 1 if last else 4])
        except OSError:
            # Its student is told that nothing was handed in.
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return attempt


def describe(attempt: Attempt, folder: Path) -> None:
    write_atomically(folder / DESCRIPTION, json.dumps(vars(attempt), default=str))


def copy_files(source: Folder, target: Path) -> None:
    """With their dates. Links stay links that lead nowhere, so that grading can still name them."""
    for name in (*source.files, *source.links):
        make_folder((target / name).parent)
    for name in source.links:
        (target / name).symlink_to(".not-followed")
    for name, status in source.files.items():
        if can_copy(source, name):
            write_atomically(target / name, source.read(name))
            os.utime(target / name, ns=(status.st_atime_ns, status.st_mtime_ns))
        else:
            # One such file must not stop the class. Without it, the work needs review.
            with suppress(OSError):
                os.link(source.path / name, target / name)


def digest_of(files: dict[str, Path]) -> str:
    """Of files by name, as the table `collected` has it."""
    total = hashlib.sha256()
    for name, path in sorted(files.items()):
        with path.open("rb") as file:
            total.update(ascii((name, hashlib.file_digest(file, "sha256").hexdigest())).encode())
    return total.hexdigest()


def can_copy(folder: Folder, name: str) -> bool:
    return folder.files[name].st_size <= LARGEST_FILE and os.access(folder.path / name, os.R_OK)


def read_folder(course: Course, folder: Path) -> Attempt | None:
    """The attempt in it, if any. A receipt's name and timestamp.txt are enough to restore one."""
    if not (folder.name.startswith(f"{Route.SERVER}-") or (folder / DESCRIPTION).exists()):
        return None
    try:
        if (folder / DESCRIPTION).exists():
            facts: dict[str, Any] = json.loads((folder / DESCRIPTION).read_bytes())
            for name in ("order", "handed_in", "recorded"):
                facts[name] = facts[name] and datetime.fromisoformat(facts[name])
        else:
            route, number, receipt = folder.name.split("-", 2)
            at = parse_moment((folder / TIMESTAMP).read_text("utf-8"))
            facts = {"route": route, "number": int(number), "id": receipt}
            facts |= {"order": at, "handed_in": at, "recorded": at}
            facts["digest"] = list_folder(folder).digest(LARGEST_FILE)
        facts |= {"student": folder.parts[-3], "assignment": folder.parts[-2]}
        facts["folder"] = folder.relative_to(course.root).as_posix()
        return Attempt(**facts)
    except (CourseError, OSError, ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"the attempt in {folder} is damaged ({error}); restore it, or move it elsewhere"
        ) from error


def folders_of(course: Course, names: Collection[str], students: Collection[str]) -> Iterator[str]:
    """Every attempt's folder, as `Attempt.folder` has it. With no `students`, everybody's."""

    def inside(place: str) -> list[str]:
        path = os.path.join(course.root, place)
        return [n for n in os.listdir(path) if n[0] != "."] if os.path.isdir(path) else []

    for student in students or inside(ATTEMPTS):
        for name in inside(f"{ATTEMPTS}/{student}"):
            place = f"{ATTEMPTS}/{student}/{name}"
            if name in names:
                yield from (f"{place}/{one}" for one in inside(place))


def receipts(attempts: Collection[Attempt]) -> list[Attempt]:
    """Those that came by the server, the oldest first."""
    found = [one for one in attempts if one.route == Route.SERVER]
    # Members of a group may each have a number from before they were one.
    is_shared = any(one.student != found[0].student for one in found)
    return in_turn(found) if is_shared else sorted(found, key=lambda one: one.number)
