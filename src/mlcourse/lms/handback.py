"""Pack feedback under the names, and in the forms, in which Canvas and Moodle hand it back."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nbgrader import api

from mlcourse.course.files import write_zip
from mlcourse.course.folder import Course
from mlcourse.course.targets import check_target
from mlcourse.lms.canvas_feedback import feedback_file, kind_of
from mlcourse.lms.collecting.store import SubmissionStore
from mlcourse.lms.grade_files import order_of_uploads
from mlcourse.records import lms as records
from mlcourse.records.standings import Standing


class _NoWayBack(Exception):
    pass


def feedback_zip(
    course: Course,
    pages: Sequence[tuple[Standing, Path]],
    archive: Path,
    say: Callable[[str], None] = print,
) -> None:
    """Work that no LMS can return gets <student>/<assignment>/, which both systems pass over."""
    check_target(course, archive, ".zip")
    by_work: dict[tuple[str, str], list[Path]] = {}
    for row, page in pages:
        by_work.setdefault((row.assignment, row.student.id), []).append(page)
    assignments = sorted({assignment for assignment, _ in by_work})
    members: dict[str, bytes] = {}
    with records.open_records(course) as gradebook:
        rows = records.rows_of(gradebook, records.collected)
        origins = {(row.assignment, row.student_id): row for row in rows}
        for (assignment, student), paths in by_work.items():
            try:
                files = _for_lms(course, gradebook, origins.get((assignment, student)), paths)
            except _NoWayBack as cause:
                say(f"note: send {student}/{assignment}/ in the zip yourself: {cause}")
                files = {}
            folder = f"{assignment}/" * (len(assignments) > 1)
            members |= {folder + name: content for name, content in files.items()} or {
                f"{student}/{assignment}/{path.name}": path.read_bytes() for path in paths
            }
        for assignment in assignments:
            if records.rows_of(gradebook, records.participants, assignment=assignment):
                say(f"note: {order_of_uploads(gradebook, assignment)}")
    write_zip(archive, members)


def _for_lms(
    course: Course, gradebook: api.Gradebook, origin: Any, paths: list[Path]
) -> dict[str, bytes]:
    pages = {f"{path.stem}_feedback.html": path.read_bytes() for path in paths}
    if origin and origin.system == records.MOODLE:
        # Moodle looks for the number after the first underscore.
        folder = f"{origin.lms_name.replace('_', ' ')}_{origin.lms_id}_assignsubmission_file_"
        return {f"{folder}/{name}": page for name, page in pages.items()}
    if origin and origin.system == records.CANVAS:
        attachment, kind = _canvas_upload(course, gradebook, origin)
        if not (attachment and kind):
            raise _NoWayBack("what they gave Canvas is no notebook, zip, page or text file")
        start = f"{origin.lms_name}_{origin.lms_id}_{attachment}"
        return {f"{start}_feedback{kind}": feedback_file(kind, pages)}
    return {}


def _canvas_upload(course: Course, gradebook: api.Gradebook, origin: Any) -> tuple[int, str]:
    key = {"assignment": origin.assignment, "student_id": origin.student_id}
    for upload in records.rows_of(gradebook, records.canvas_uploads, **key):
        return upload.attachment, upload.kind
    # An earlier version kept only the highest number, which may be a helper file's.
    work = SubmissionStore(course, origin.assignment, origin.student_id).work()
    names = [name for name in work if "/" not in name]
    if len(names) != 1:
        raise _NoWayBack("which upload is which is not known, unless you collect it again")
    return origin.attachment, kind_of(names[0])
