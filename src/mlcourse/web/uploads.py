"""Check what a student sends before it becomes an attempt, so that a slip displaces nothing."""

from collections.abc import Sequence
from pathlib import Path

from werkzeug.exceptions import BadRequest

from mlcourse.course.limits import Limits
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import align
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import RECEIPTS, NotHandedIn, NotRead, read_submission
from mlcourse.lms.collecting.attempts import safe_name
from mlcourse.web.handouts import Handout

MOST_FILES = 20


def named_files(handout: Handout, uploads: Sequence[tuple[str, bytes]]) -> dict[str, bytes]:
    """Under names that are safe to write. An upload with no name is a request's whole body."""
    if not 0 < len(uploads) <= MOST_FILES:
        raise BadRequest(f"Choose your notebook, and at most {MOST_FILES} files in all.")
    only, *others = handout.templates
    if len(uploads) == 1 and not others:
        return {f"{only}.ipynb": uploads[0][1]}
    files: dict[str, bytes] = {}
    for sent, content in uploads:
        if not sent:
            raise BadRequest(
                f"{handout.name} has several notebooks, so send them as multipart/form-data, "
                "each in a field called `files`."
            )
        name = safe_name(sent.replace("\\", "/").rpartition("/")[2])
        if name.casefold() in (*RECEIPTS, *map(str.casefold, files)):
            raise BadRequest(f"Rename {name}, as that name is taken.")
        files[name] = content
    return files


def require_gradable(handout: Handout, folder: Path, limits: Limits) -> None:
    submission = read_submission(list_folder(folder), handout.templates, limits)
    try:
        for name, found in submission.notebooks.items():
            if isinstance(found, NotRead):
                raise Unreadable(found.cause)
            if isinstance(found, NotHandedIn):
                raise Unreadable(
                    f"{name}.ipynb is missing. An attempt replaces the whole of the last one, "
                    "so send every notebook, even one that you have not begun"
                )
            align(found, handout.templates[name])
    except Unreadable as problem:
        raise BadRequest(f"This cannot be graded: {problem}".rstrip(".?") + ".") from problem
