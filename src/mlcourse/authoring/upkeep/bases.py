"""The base: our files as they were when the course took them, before any edit of its own."""

import io
import lzma
import tarfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeAlias

from mlcourse import __version__
from mlcourse.authoring.upkeep.contents import as_base, is_same
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically

Files: TypeAlias = dict[str, bytes]

# Not in .mlcourse/, so that git carries it along with the files that it describes.
BASE_FILE = "grader_tests/_upgrade_base.tar.xz"
# Hidden, since these hold solutions, and Gradescope's copy of the grader takes nothing hidden.
RELEASES = Path(__file__).with_name(".releases")
_VERSION = "version"


def packed(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in sorted({**files, _VERSION: __version__.encode()}.items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return lzma.compress(buffer.getvalue(), preset=2)


def unpacked(path: Path) -> Files:
    try:
        with tarfile.open(fileobj=io.BytesIO(lzma.decompress(path.read_bytes()))) as archive:
            files = {e.name: file.read() for e in archive if (file := archive.extractfile(e))}
        version = files.pop(_VERSION).decode()
    except (lzma.LZMAError, tarfile.TarError, KeyError) as error:
        raise CourseError(f"{path} is damaged; restore it, or else delete it") from error
    if _numbers(version) > _numbers(__version__):
        raise CourseError(
            f"this course is from mlcourse {version}, and the older {__version__} is installed"
        )
    return files


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def without_release(files: Mapping[str, bytes]) -> Files:
    """release/ is generated, so it is never merged."""
    return {name: content for name, content in files.items() if not name.startswith("release/")}


def record_base(root: Path, files: Mapping[str, bytes]) -> None:
    base = {name: as_base(name, content) for name, content in without_release(files).items()}
    write_atomically(root / BASE_FILE, packed(base))


def find_base(root: Path, new: Files, read: Callable[[str], bytes | None]) -> Files:
    """The course's record, or else the earlier release that it has most files of, or nothing."""
    if (root / BASE_FILE).exists():
        return unpacked(root / BASE_FILE)

    def telling_files(release: Files) -> int:
        return sum(
            is_same(name, read(name), content) and not is_same(name, new.get(name), content)
            for name, content in release.items()
        )

    releases = [unpacked(path) for path in sorted(RELEASES.glob("*.tar.xz"))]
    return max([{}, *releases], key=telling_files)
