"""The files of an attempt that staff upload: one notebook, one file beside it, or a zip of all."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.limits import MB
from mlcourse.course.notebooks import Notebook
from mlcourse.judging.repair.folder import MAX_FILES, Folder, list_folder
from mlcourse.judging.repair.locate import RECEIPTS, notebook_meant, read_submission
from mlcourse.lms.collecting.archive import unzip
from mlcourse.lms.collecting.versions import safe_name
from mlcourse.records.attempts import copy_files
from mlcourse.records.blank import has_no_answers
from mlcourse.records.leftovers import without
from mlcourse.records.new_attempt import NotGradable, require_gradable


def gather_files(course: Course, name: str, upload: Path, old: Folder | None, into: Path) -> None:
    """With the `old` attempt's files that it does not replace. The whole must be gradable."""
    templates, old = course.released_notebooks(name), old or Folder(into)
    if upload.suffix.lower() == ".zip":
        new, replaced = _unzipped(course, upload), old.files.keys() - set(RECEIPTS)
    else:
        place, replaced = _place_for(upload.name, templates, old)
        new = {place: upload.read_bytes()}
    copy_files(replace(without(old, replaced), links=[]), into)
    for place, content in new.items():
        write_atomically(into / place, content)
    submission = read_submission(list_folder(into), templates, course.settings.limits)
    try:
        require_gradable(submission, templates)
    except NotGradable as refusal:
        raise NotGradable(f"the upload {upload.name} is refused. {refusal}") from refusal
    if has_no_answers(course, name, submission, templates):
        raise NotGradable(
            f"the upload {upload.name} has no answers. It may be the notebook as it was released."
        )


def _place_for(name: str, templates: Mapping[str, Notebook], old: Folder) -> tuple[str, set[str]]:
    """Where one uploaded file goes, and the old files that it replaces."""
    notebooks = {one: meant for one in old.files if (meant := notebook_meant(one, list(templates)))}
    home = PurePosixPath(next(iter(notebooks), "")).parent
    if not (meant := notebook_meant(name, list(templates))):
        same = [one for one in old.files if PurePosixPath(one).name == name not in RECEIPTS]
        if same or (old.files and name.endswith(".py")):
            return same[0] if same else str(home / name), set(same[:1])
        if len(templates) > 1:
            known = ", ".join(f"{one}.ipynb" for one in templates)
            raise CourseError(f"name the file as one of {known}, or upload a zip of all")
        (meant,) = templates
    return str(home / f"{meant}.ipynb"), {one for one in notebooks if notebooks[one] == meant}


def _unzipped(course: Course, upload: Path) -> dict[str, bytes]:
    """Without the folder that holds them all, which our own download has."""
    with tempfile.TemporaryDirectory(prefix="mlcourse-upload-") as scratch:
        try:
            files = unzip(upload, Path(scratch), course.settings.limits.disk_mb * MB, MAX_FILES)
        except CourseError as error:
            raise CourseError(f"the upload {upload.name} is refused: {error}") from error
        paths = {"/".join(map(safe_name, file.name.split("/"))): file.path for file in files}
        top = os.path.commonpath([os.path.dirname(name) for name in paths] or [""])
        found = {os.path.relpath(name, top or "."): path for name, path in paths.items()}
        return {name: path.read_bytes() for name, path in found.items() if name not in RECEIPTS}
