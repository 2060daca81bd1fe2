"""One piece of long work, as it is kept on disk."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.judging.provenance import sha256
from mlcourse.web.state import server_folder


class Kind(StrEnum):
    RELEASE = "release"
    PREVIEW = "preview"
    TAKE = "take"
    SOLUTIONS = "solutions"
    REPORT = "report"
    SIMILAR = "similar"
    BACKUP = "backup"


@dataclass
class Job:
    """Only the last of each kind is kept for an assignment.

    It is `given` what it needs. At its end it has `found` something, or has a `problem`.
    `starts` counts how often it was begun. `step`, `done` and `total` tell its progress.
    """

    kind: str
    assignment: str
    who: str
    given: dict[str, Any] = field(default_factory=dict)
    asked: datetime = field(default_factory=utc_now)
    ended: datetime | None = None
    starts: int = 0
    step: str = ""
    done: int = 0
    total: int = 0
    found: dict[str, Any] = field(default_factory=dict)
    problem: str = ""

    @property
    def has_succeeded(self) -> bool:
        return bool(self.ended) and not self.problem

    def path(self, course: Course, ending: str = "json") -> Path:
        return _folder(course) / f"{self.kind}-{sha256(self.assignment)[:16]}.{ending}"

    def save(self, course: Course) -> None:
        write_atomically(self.path(course), json.dumps(vars(self), default=str))


def _folder(course: Course) -> Path:
    return server_folder(course) / "jobs"


def stored_jobs(course: Course) -> list[Job]:
    """One that cannot be read is left out, and can be started again."""
    jobs = []
    for path in _folder(course).glob("[!.]*.json"):
        try:
            facts = json.loads(path.read_bytes())
            for name in ("asked", "ended"):
                facts[name] = facts[name] and datetime.fromisoformat(facts[name])
            jobs.append(Job(**facts | {"step": ""}))
        except (ValueError, KeyError, TypeError):
            continue
    return jobs
