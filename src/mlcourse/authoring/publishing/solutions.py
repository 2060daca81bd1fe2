"""Keep an assignment's worked solutions in step with its release."""

from pathlib import Path

from mlcourse.authoring.publishing.answered import answered, run
from mlcourse.authoring.publishing.folder import GeneratedFolder
from mlcourse.authoring.publishing.worked import worked_files
from mlcourse.authoring.release import files_under
from mlcourse.course.folder import Course
from mlcourse.course.naming import WORKED_SOLUTIONS
from mlcourse.judging.provenance import digest_of
from mlcourse.records.accepted import digest_sources

# It holds the digest of all that they were made from.
_MADE_FROM = ".made-from"


def made_from(course: Course, name: str) -> dict[str, bytes]:
    """The file to write beside solutions that are made now."""
    files = files_under(course.path("release", name)) | {"": digest_sources(course, name).encode()}
    return {f"{name}/{_MADE_FROM}": digest_of(files).encode()}


def lacks_solutions(course: Course, name: str) -> bool:
    """Whether it could have worked solutions, and they are missing or out of date."""
    if name not in course.assignments() or not course.is_released(name):
        return False
    ((file, digest),) = made_from(course, name).items()
    path = course.root / WORKED_SOLUTIONS / file
    has_page = any(path.parent.glob("*-solutions.html"))
    return not (has_page and path.is_file() and path.read_bytes() == digest)


def solutions_folder(folder: Path) -> GeneratedFolder:
    return GeneratedFolder(folder, "solutions")


def write_solutions(target: GeneratedFolder, names: list[str], files: dict[str, bytes]) -> None:
    # Its own, since a course's .gitignore may be older than this command.
    target.replace({".gitignore": b"*\n", **files}, tuple(f"{name}/" for name in names))


def make_solutions(course: Course, name: str) -> list[str]:
    """Unless they are current. This imports the course's code. Return the warnings."""
    if not lacks_solutions(course, name):
        return []
    target, digest = solutions_folder(course.root / WORKED_SOLUTIONS), made_from(course, name)
    run(found := answered(course, name), with_checks=True)
    files = worked_files(found) | digest
    with course.lock(lambda: None):
        write_solutions(target, [name], files)
    return found.warnings
