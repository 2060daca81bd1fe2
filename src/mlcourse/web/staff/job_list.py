"""What an assignment's page says of its tests and of its long work."""

from contextlib import suppress
from typing import Any

from mlcourse.authoring.publishing.solutions import has_own_solutions, lacks_solutions
from mlcourse.course.errors import CourseError
from mlcourse.course.naming import WORKED_SOLUTIONS
from mlcourse.records.accepted import digest_sources, released_sources
from mlcourse.records.gradebook import open_gradebook
from mlcourse.web.context import account, parts
from mlcourse.web.jobs.job import Job, Kind
from mlcourse.web.served_course import LOCKED_SECONDS


def start_job(kind: Kind, name: str, **given: Any) -> bool:
    return parts().jobs.start(Job(kind, name, account().name, given))


def start_solutions(name: str) -> str:
    """Unless they are current. Return what to tell staff."""
    if not lacks_solutions(parts().served.course, name):
        return ""
    start_job(Kind.SOLUTIONS, name)
    return " The worked solutions are being made."


def current_preview(name: str) -> Job | None:
    """One of the files as they are now, which has not been taken."""
    job, taken = (parts().jobs.last(kind, name) for kind in (Kind.PREVIEW, Kind.TAKE))
    if not (job and job.has_succeeded) or (taken and taken.asked > job.asked and not taken.problem):
        return None
    return job if job.found["sources"] == digest_sources(parts().served.course, name) else None


def jobs_context(name: str) -> dict[str, Any]:
    """For staff/jobs.html."""
    course, grader = parts().served.course, parts().receiver.grader
    pages = sorted((course.root / WORKED_SOLUTIONS / name).glob("*-solutions.html"))
    return {
        "jobs": {kind.value: parts().jobs.last(kind, name) for kind in Kind},
        "is_in_source": name in course.assignments(),
        "backlog": grader.backlog(name),
        "has_changed": _has_changed(name),
        "preview": current_preview(name),
        "solution_pages": [path.name for path in pages],
        "has_own_solutions": has_own_solutions(course, name),
        "lacks_solutions": lacks_solutions(course, name),
    }


def _has_changed(name: str) -> bool:
    """Since it was released or taken. A locked gradebook must not take the page away."""
    course, grader = parts().served.course, parts().receiver.grader
    if not (tests := parts().grades.record.tests.get(name)) or name not in course.assignments():
        return False
    if tests.fault or grader.backlog(name).held:
        return True
    with suppress(CourseError), open_gradebook(course, LOCKED_SECONDS) as gradebook:
        return released_sources(gradebook, name) not in ("", digest_sources(course, name))
    return False
