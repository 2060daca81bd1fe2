"""Try changes on a copy of the course, to see that its assignments still release."""

import copy
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from mlcourse.actions.grading import judge_setup
from mlcourse.authoring.release import files_under, refresh_source, release
from mlcourse.authoring.upkeep.bases import Files
from mlcourse.authoring.upkeep.parts import assignments_in
from mlcourse.authoring.upkeep.places import copy_folder, place
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import STEPS, Course, quiet_log
from mlcourse.course.naming import PACKAGES
from mlcourse.judging.judges.local import LocalJudges
from mlcourse.judging.provenance import grading_files

_GIVEN = "solutions/given.py"


def code_of(root: Path, assignment: str) -> Files:
    """Its grading files, and the module from which `release` copies its `given_` cells."""
    files = grading_files(root, assignment)
    if files and (root / _GIVEN).is_file():
        files[_GIVEN] = (root / _GIVEN).read_bytes()
    return files


def trial_course(course: Course, root: Path, changes: Mapping[str, bytes | None]) -> Course:
    """A course in the empty folder `root`, with nothing of any student's."""
    config = copy.deepcopy(course.config)
    names = {f"{step}_directory": step for step in STEPS}
    layout = CourseDirectory.directory_structure.default()
    config.CourseDirectory.update(
        names, root=str(root), directory_structure=layout, groupshared=False
    )
    assignments = {*course.assignments(), *assignments_in(changes)}
    for name in (*PACKAGES, *(f"source/{name}" for name in assignments)):
        (root / name).mkdir(parents=True)
        if place(course, name).is_dir():
            copy_folder(place(course, name), root / name)
    # The instructor's own modules, data and header notebooks are only read.
    for folder, mirror in (course.root, root), (course.step_folders[0], root / "source"):
        for path in folder.glob("[!.]*"):
            if path.name not in STEPS and not (mirror / path.name).exists():
                mirror.mkdir(exist_ok=True)
                (mirror / path.name).symlink_to(path)
    trial = Course(config, CourseDirectory(config=config, log=quiet_log()))
    for name, content in changes.items():
        if name.startswith(("source/", *PACKAGES)):
            (path := place(trial, name)).unlink(missing_ok=True)
            if content is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    return trial


def source_of(trial: Course, assignment: str) -> Files:
    files = files_under(trial.path("source", assignment))
    return {f"source/{assignment}/{name}": content for name, content in files.items()}


def try_release(trial: Course, assignment: str) -> tuple[str, Files]:
    """Why it does not release, or else its source files with their generated cells refreshed."""
    # Only the reference and the blank notebook run, so nothing needs confining.
    with closing(LocalJudges(judge_setup(trial, sandbox=False), 1)) as judges:
        try:
            refresh_source(trial, assignment, trial.path("source", assignment))
            release(trial, None, assignment, judges)
        except CourseError as error:
            return " ".join(str(error).replace(f"{trial.root}/", "").split()), {}
    return "", source_of(trial, assignment)
