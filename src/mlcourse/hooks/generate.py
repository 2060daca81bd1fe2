"""`nbgrader generate_assignment` and Formgrader's button."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import SaveCells

from mlcourse.authoring.release import files_under, for_students, withhold_files
from mlcourse.course.errors import CourseError
from mlcourse.course.exchange import offers_older_version
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.naming import declares
from mlcourse.course.notebooks import Notebook, grade_id, notebook_text, read_notebook
from mlcourse.records.changed_exercises import Asked, asked_for, change_warnings
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.register import register, require_marked_cells
from mlcourse.sandbox.support import ONE_THREAD


class SaveCellsKeepingMarks(SaveCells):
    """nbgrader's own would refuse a new test once work is graded."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        details = resources["nbgrader"]
        with Gradebook(details["db_url"]) as gradebook:
            register(gradebook, details["assignment"], details["notebook"], nb)
        return nb, resources


class ReleaseExporter(NotebookExporter):
    """Refreshes the source and puts the kit in, then says what the new version leaves behind.

    nbgrader deletes release/ at any later error, so what can be refused is refused here.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._converter = converter = options["parent"]
        self._prepared: dict[tuple[str, str], Notebook] = {}
        if converter.no_database and not Path(converter.coursedir.root, CONFIG_FILE).exists():
            return  # The draft of `mlcourse release`, which does all this itself.
        self._asked: dict[str, set[Asked]] = {}
        try:
            self._course = course = Course.in_nbgrader(converter.config, converter.coursedir)
            self._names = {course.path("source", name): name for name in course.assignments()}
            for folder, name in self._names.items():
                chosen = folder in map(Path, converter.assignments)
                released = (course.path("release", name) / p.name for p in folder.glob("*.ipynb"))
                if chosen and (converter.force or not all(map(Path.exists, released))):
                    with course.lock():
                        self._refresh(name)
        except (CourseError, OSError) as error:
            converter.log.error(str(error))
            raise NbGraderException(str(error)) from error
        self._own_hook, converter.post_convert_hook = converter.post_convert_hook, self._afterwards

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        chosen = SaveCellsKeepingMarks if preprocessor is SaveCells else preprocessor
        return super().register_preprocessor(chosen, enabled)

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> Any:
        details = resources["nbgrader"]
        if prepared := self._prepared.get((details["assignment"], details["notebook"])):
            nb = nbformat.reads(notebook_text(prepared), as_version=4)
        return super().from_notebook_node(nb, resources, **options)

    def _refresh(self, name: str) -> None:
        course, source = self._course, self._course.path("source", name)
        with tempfile.TemporaryDirectory(prefix="mlcourse-generate-") as temporary:
            drafts = {path: Path(temporary, path.name) for path in source.glob("*.ipynb")}
            for path, draft in drafts.items():
                shutil.copyfile(path, draft)
            if declares(course.root, name):
                _refresh_apart(course, name, temporary)
            warn = partial(self._converter.log.warning, "%s: %s", name)
            for stem, notebook in for_students(course, name, Path(temporary), warn).items():
                self._prepared[name, stem] = notebook
            if not self._converter.no_database:
                with open_gradebook(course) as gradebook:
                    self._asked[name] = asked_for(gradebook, name)
                    for path, draft in drafts.items():
                        require_marked_cells(gradebook, name, path.stem, self._cell_ids(draft))
            for path, draft in drafts.items():
                if draft.read_bytes() != path.read_bytes():
                    write_atomically(path, draft.read_bytes())
                    self._converter.log.info("Refreshed the generated cells of %s", path)

    def _cell_ids(self, path: Path) -> set[str]:
        added = [self.config.IncludeHeaderFooter.get(part) for part in ("header", "footer")]
        paths = [path, *(self._course.root / name for name in added if name)]
        return {grade_id(cell) for one in paths for cell in read_notebook(one)["cells"]}

    def _afterwards(self, **details: Any) -> None:
        name = self._names[Path(details["notebooks"][0]).parent]
        withhold_files(self._course, self._course.path("release", name))
        try:
            if self._own_hook:
                self._own_hook(**details)
        finally:
            self._warn(name)

    def _warn(self, name: str) -> None:
        course, log = self._course, self._converter.log
        if name in self._asked:
            with open_gradebook(course) as gradebook:
                if lines := change_warnings(course, gradebook, name, self._asked[name]):
                    log.warning("\n".join(lines).removeprefix("warning: "))
        places = ["the exchange"] if offers_older_version(course, name) else []
        if _upload_is_older(course, name):
            places.append(f"upload/{name}.zip")
        if places:
            log.warning(
                "An older version is still in %s. `mlcourse release %s` proves this one and "
                "puts it there.",
                " and ".join(places),
                name,
            )


def _refresh_apart(course: Course, name: str, drafts: str) -> None:
    """In a new process, since JupyterLab would keep the tests as it first imported them."""
    layout = ("root", "source_directory", "directory_structure")
    told_in_checks = ("exercise_seconds", "libraries", "preload")
    settings = json.dumps(
        {
            "CourseDirectory": {key: getattr(course.directory, key) for key in layout},
            "Grader": {key: getattr(course.settings, key) for key in told_in_checks},
        }
    )
    done = subprocess.run(
        [sys.executable, "-P", "-m", "mlcourse.authoring.refresh_main", name, drafts, settings],
        env=os.environ | ONE_THREAD,
        cwd=course.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise CourseError(f"{name} was not generated: {cause}")


def _upload_is_older(course: Course, name: str) -> bool:
    path = course.root / "upload" / f"{name}.zip"
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as upload:
        held = {n.removeprefix(f"{name}/"): upload.read(n) for n in upload.namelist()}
    return held != files_under(course.path("release", name))
