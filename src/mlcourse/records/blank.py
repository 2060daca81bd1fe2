"""Tell whether a hand-in is only what the student was given."""

from collections.abc import Mapping

from mlcourse.course.folder import Course
from mlcourse.course.notebooks import Notebook, role
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import Aligned, align
from mlcourse.judging.repair.locate import NotHandedIn, NotRead, Submission


def has_no_answers(
    course: Course, name: str, submission: Submission, templates: Mapping[str, Notebook]
) -> bool:
    """In doubt it has some: work that cannot be read, or a changed module, may hold answers."""
    for file, content in submission.files.items():
        given = course.path("release", name) / file
        if given.read_bytes() != content if given.is_file() else file.endswith(".py"):
            return False
    for notebook, found in submission.notebooks.items():
        if isinstance(found, NotHandedIn):
            continue
        try:
            if isinstance(found, NotRead) or _is_answered(align(found, templates[notebook])):
                return False
        except Unreadable:
            return False
    roles = {role(cell) for template in templates.values() for cell in template["cells"]}
    return bool(roles & {"answer", "manual", "task"})


def _is_answered(aligned: Aligned) -> bool:
    own = [s for s in aligned.slots if not s.untouched and (s.source.strip() or s.attachments)]
    # A task can be answered in any cell.
    if any(slot.role == "task" for slot in aligned.slots):
        return bool(own)
    return any(slot.role in ("answer", "manual") or not slot.released for slot in own)
