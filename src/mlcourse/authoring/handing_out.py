"""What follows a release: the zip for the LMS, the exchange, and word of whose work it affects."""

from nbgrader import api

from mlcourse.authoring.release import Release, files_under
from mlcourse.course.exchange import renew_offer
from mlcourse.course.files import write_zip
from mlcourse.course.folder import Course
from mlcourse.records.changed_exercises import Asked, change_warnings


def hand_out(
    course: Course, gradebook: api.Gradebook, released: Release, asked: set[Asked]
) -> list[str]:
    """`asked` is what `asked_for` gave before the release. Return lines for the instructor."""
    name = released.assignment.name
    files = files_under(course.path("release", name))
    write_zip(course.root / "upload" / f"{name}.zip", {f"{name}/{n}": c for n, c in files.items()})
    warnings = change_warnings(course, gradebook, name, asked)
    return warnings + renew_offer(course, name, released.added)
