"""The base of a merge: our files as they were when the course took them, before its own edits."""

import io
import json
import lzma
import tarfile
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from packaging.version import Version

from mlcourse import __version__
from mlcourse.authoring.scaffold import rows_without
from mlcourse.authoring.upkeep.edits import as_base, is_same
from mlcourse.authoring.upkeep.places import assignments_in, read
from mlcourse.authoring.values import TABLE
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course

Files: TypeAlias = dict[str, bytes]

# Not in .mlcourse/, so that git carries it along with the files that it describes.
BASE_FILE = "grader_tests/_upgrade_base.tar.xz"
# Hidden, since it holds solutions, and Gradescope's copy of the grader takes nothing hidden.
SHIPPED = Path(__file__).with_name(".shipped.tar.xz")


def record_base(root: Path, files: Mapping[str, bytes]) -> None:
    base = {name: as_base(name, content) for name, content in without_release(files).items()}
    write_atomically(root / BASE_FILE, packed(base))


def find_base(course: Course, new: Files) -> Files:
    """The course's own record, or else what its files show of where it came from."""
    if not (course.root / BASE_FILE).exists():
        return _recognised(course, new)
    base = unpacked(course.root / BASE_FILE)
    for name, versions in _shipped_versions().items():
        # To take a later version of ours is no edit, but to go back to an earlier one is.
        if name in base:
            later = versions[versions.index(base[name]) :] if base[name] in versions else []
        else:
            later = versions if name in new else []
        base.update(islice(_unedited(course, name, later), 1))
    return base


def _recognised(course: Course, new: Files) -> Files:
    """The shipped course that this one has most files of, and any other shipped file it has."""
    history, versions = shipped_courses().values(), _shipped_versions()
    found = [pair for name in versions for pair in _unedited(course, name, versions[name])]
    if all(is_same(name, content, new.get(name)) for name, content in found):
        return {}
    base = max(history, key=lambda files: len(files.items() & found)) | dict(found)
    # `init --only` leaves the other assignments out, with their stated values.
    absent = [name for name in assignments_in(versions) if name not in course.assignments()]
    table = TABLE.as_posix()
    narrowed = [rows_without(one, absent) for one in versions[table]]
    if table not in dict(found) and (taken := dict(_unedited(course, table, narrowed))):
        folders = tuple(f"source/{name}/" for name in absent)
        return {name: one for name, one in base.items() if not name.startswith(folders)} | taken
    return base


def _unedited(course: Course, name: str, versions: list[bytes]) -> Iterator[tuple[str, bytes]]:
    yours = read(course, name) if versions else None
    return ((name, content) for content in versions if is_same(name, yours, content))


@cache
def shipped_courses() -> dict[str, Files]:
    """Each course that `init` has ever made, by the commit that first did, the oldest first."""
    members = unpacked(SHIPPED)
    return {
        commit: {name: members[member] for name, member in files.items()}
        for commit, files in json.loads(members["courses.json"]).items()
    }


@cache
def _shipped_versions() -> dict[str, list[bytes]]:
    versions: dict[str, list[bytes]] = {}
    pairs = (pair for files in shipped_courses().values() for pair in files.items())
    for name, content in dict.fromkeys(pairs):
        versions.setdefault(name, []).append(content)
    return versions


def without_release(files: Mapping[str, bytes]) -> Files:
    """The files that are merged. Those in release/ are generated."""
    return {name: content for name, content in files.items() if not name.startswith("release/")}


def packed(files: Mapping[str, bytes], preset: int = 2) -> bytes:
    """An archive of the files and this version's number. The same files give the same bytes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in sorted({**files, "version": __version__.encode()}.items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return lzma.compress(buffer.getvalue(), preset=preset)


def unpacked(path: Path) -> Files:
    try:
        with tarfile.open(fileobj=io.BytesIO(lzma.decompress(path.read_bytes()))) as archive:
            files = {e.name: file.read() for e in archive if (file := archive.extractfile(e))}
        version = Version(files.pop("version").decode())
    except (lzma.LZMAError, tarfile.TarError, KeyError, ValueError) as error:
        raise CourseError(f"{path} is damaged; restore it, or else delete it") from error
    if version > Version(__version__):
        raise CourseError(
            f"this course is from mlcourse {version}, and the older {__version__} is installed"
        )
    return files
