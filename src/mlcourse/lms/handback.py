"""Pack feedback under the names, and in the forms, in which Canvas and Moodle hand it back."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from nbgrader import api

from mlcourse.course.files import write_zip
from mlcourse.course.folder import Course
from mlcourse.course.targets import check_target
from mlcourse.lms.canvas_feedback import feedback_file, named_pages
from mlcourse.lms.grade_files import order_of_uploads
from mlcourse.records import schema
from mlcourse.records.findings import Findings
from mlcourse.records.gradebook import open_gradebook, rows_of
from mlcourse.records.people import CANVAS, MOODLE
from mlcourse.records.standing import Standing


def feedback_zip(
    course: Course,
    pages: Sequence[tuple[Standing, Findings, Path]],
    archive: Path,
    say: Callable[[str], None] = print,
) -> None:
    """Work that no LMS can return gets <student>/<assignment>/, which both systems pass over."""
    check_target(course, archive, ".zip")
    assignments = sorted({standing.assignment for standing, *_ in pages})
    members: dict[str, bytes] = {}
    with open_gradebook(course) as gradebook:
        for standing, group in groupby(pages, lambda page: page[0]):
            _, notebooks, paths = zip(*group, strict=True)
            folder = f"{standing.assignment}/" if len(assignments) > 1 else ""
            if not (files := _for_lms(gradebook, standing, notebooks, say)):
                folder = f"{standing.student.id}/{standing.assignment}/"
                files = {path.name: path.read_bytes() for path in paths}
            members |= {folder + name: content for name, content in files.items()}
        for assignment in assignments:
            if rows_of(gradebook, schema.participants, assignment=assignment):
                say(f"note: {order_of_uploads(gradebook, assignment)}")
    write_zip(archive, members)


def _for_lms(
    gradebook: api.Gradebook,
    standing: Standing,
    notebooks: Sequence[Findings],
    say: Callable[[str], None],
) -> dict[str, bytes]:
    """The files for the LMS that the work came from, if it came from one that can take them."""
    key = {"assignment": standing.assignment, "student_id": standing.student.id}
    for origin in rows_of(gradebook, schema.collected, system=MOODLE, **key):
        # Moodle looks for the number after the first underscore.
        folder = f"{origin.lms_name.replace('_', ' ')}_{origin.lms_id}_assignsubmission_file_"
        return {f"{folder}/{n}": page for n, page in named_pages(standing, notebooks).items()}
    for origin in rows_of(gradebook, schema.collected, system=CANVAS, **key):
        cause = "which upload is which is not known, unless you collect it again"
        for upload in rows_of(gradebook, schema.canvas_uploads, **key):
            if upload.attachment and upload.kind:
                name = f"{origin.lms_name}_{origin.lms_id}_{upload.attachment}_feedback"
                return {name + upload.kind: feedback_file(upload.kind, standing, notebooks)}
            cause = "what they gave Canvas is no notebook, zip, page or text file"
        say(f"note: send {standing.student.id}/{standing.assignment}/ in the zip yourself: {cause}")
    return {}
