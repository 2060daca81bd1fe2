"""Keep an assignment's worked solutions in step with its release."""

from collections.abc import Mapping
from pathlib import Path

from mlcourse.authoring.publishing.answered import answered, run
from mlcourse.authoring.publishing.folder import GeneratedFolder
from mlcourse.authoring.publishing.worked import worked_files
from mlcourse.authoring.release import files_under
from mlcourse.course.folder import Course
from mlcourse.course.naming import WORKED_SOLUTIONS
from mlcourse.judging.provenance import digest_of, sha256
from mlcourse.records.accepted import digest_sources

# It holds the digest of all that they were made from, and that of each file that was written.
_MADE_FROM = ".made-from"
KEPT = (
    "the worked solutions were changed by hand or made by an earlier release, so they stay as "
    "they are; to replace them, run `mlcourse solutions {}`"
)


def made_from(course: Course, name: str) -> str:
    """The digest of all that solutions would be made from now."""
    files = files_under(course.path("release", name)) | {"": digest_sources(course, name).encode()}
    return digest_of(files)


def _digests(folder: Path) -> set[str]:
    path = folder / _MADE_FROM
    return set(path.read_text(errors="replace").split()) if path.is_file() else set()


def has_own_solutions(course: Course, name: str) -> bool:
    """Whether they hold a file that we are not known to have written, and so must not replace."""
    folder = course.root / WORKED_SOLUTIONS / name
    files = (content for path, content in files_under(folder).items() if "/." not in f"/{path}")
    return not _digests(folder).issuperset(map(sha256, files))


def lacks_solutions(course: Course, name: str) -> bool:
    """Whether they are missing or out of date, and can be made with no loss."""
    if name not in course.assignments() or not course.is_released(name):
        return False
    folder = course.root / WORKED_SOLUTIONS / name
    is_current = any(folder.glob("*-solutions.html")) and made_from(course, name) in _digests(
        folder
    )
    return not (is_current or has_own_solutions(course, name))


def solutions_folder(folder: Path) -> GeneratedFolder:
    return GeneratedFolder(folder, "solutions")


def write_solutions(
    target: GeneratedFolder, sources: Mapping[str, str], files: Mapping[str, bytes]
) -> None:
    """`sources` has what `made_from` gave, by assignment."""
    meanwhile, records = {}, {}
    for name, source in sources.items():
        record = f"{name}/{_MADE_FROM}"
        own = {sha256(content) for path, content in files.items() if path.startswith(f"{name}/")}
        meanwhile[record] = "\n".join(own | _digests(target.folder / name)).encode()
        records[record] = "\n".join([source, *sorted(own)]).encode()
    # So that what a kill leaves is not taken for somebody's edit.
    target.replace(meanwhile, ())
    # Its own, since a course's .gitignore may be older than this command.
    target.replace({".gitignore": b"*\n", **files, **records}, tuple(f"{n}/" for n in sources))


def make_solutions(course: Course, name: str) -> list[str]:
    """Unless they are current, or staff's own. It imports the course's code. Return warnings."""
    if lacks_solutions(course, name):
        target, source = solutions_folder(course.root / WORKED_SOLUTIONS), made_from(course, name)
        run(found := answered(course, name), with_checks=True)
        files = worked_files(found)
        with course.lock(lambda: None):
            if not has_own_solutions(course, name):
                write_solutions(target, {name: source}, files)
                return found.warnings
    return [KEPT.format(name)] if has_own_solutions(course, name) else []
