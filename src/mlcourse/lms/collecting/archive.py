"""List a zip or a folder that others made, refusing all of it if any of it is unsafe."""

import contextlib
import os
import re
import shutil
import stat
import tempfile
import time
import unicodedata
import zipfile
from dataclasses import dataclass
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import MB
from mlcourse.judging.repair.folder import printable

MAX_FILES = 50_000
MAX_LEVELS = 32
MAX_RATIO = 100
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_ENCRYPTED, _UTF8 = 0x1, 0x800


@dataclass(frozen=True)
class File:
    """`name` is its place in the archive, and `path` where its bytes are. `modified` may be 0."""

    name: str
    path: Path
    modified: float


def list_files(path: Path, scratch: Path, max_bytes: int) -> list[File]:
    try:
        files = (
            _walk(path, max_bytes) if path.is_dir() else unzip(path, scratch, max_bytes, MAX_FILES)
        )
    except CourseError as error:
        raise CourseError(f"{path} is refused, and nothing was collected: {error}") from error
    return sorted(files, key=lambda file: file.name)


def unzip(path: Path, scratch: Path, max_bytes: int, max_files: int) -> list[File]:
    """The members go into `scratch` under names of our own, once all of them are checked."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            size = sum(entry.file_size for entry in entries)
            _check_totals(len(entries), size, max_files, max_bytes)
            # One honest notebook full of printed output also packs very well, hence the floor.
            if size > max(max_bytes // 4, MAX_RATIO * path.stat().st_size):
                raise CourseError(
                    f"it would unpack to {size // MB} MB, over {MAX_RATIO} times its size, "
                    "as a zip bomb does"
                )
            named = [(_checked_name(entry), entry) for entry in entries]
            return [
                File(name, _extract(archive, entry, scratch), _modified(entry))
                for name, entry in named
                if name and not any(map(_is_clutter, name.split("/")))
            ]
    except (CourseError, OSError):
        raise
    except Exception as error:  # A damaged zip raises many kinds.
        raise CourseError(f"it is not a zip, or is damaged ({printable(str(error))})") from error


def _check_totals(count: int, size: int, max_files: int, max_bytes: int) -> None:
    if count > max_files:
        raise CourseError(f"it holds more than {max_files} files")
    if size > max_bytes:
        raise CourseError(f"it holds more than the limit of {max_bytes // MB} MB")


def _checked_name(entry: zipfile.ZipInfo) -> str:
    """Empty for a folder."""
    name = entry.filename
    if not entry.flag_bits & _UTF8:
        # macOS and Linux write UTF-8 without saying so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts, shown = [part for part in name.split("/") if part not in ("", ".")], printable(name)
    if ".." in parts or re.match("/.|[A-Za-z]:", name):
        raise CourseError(f"the path {shown} climbs out of the archive")
    if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        raise CourseError(f"{shown} is a link or device")
    if len(parts) > MAX_LEVELS or len(name) > 900:
        raise CourseError(f"the path {shown} is too long")
    if entry.flag_bits & _ENCRYPTED:
        raise CourseError(f"{shown} needs a password")
    # With the other methods, Python unpacks without regard to the size that we checked.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CourseError(f"{shown} is packed in an unusual way; unpack it and give the folder")
    return "" if name.endswith("/") else "/".join(parts)


def _extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, scratch: Path) -> Path:
    with (
        archive.open(entry) as packed,
        tempfile.NamedTemporaryFile(dir=scratch, delete=False) as out,
    ):
        shutil.copyfileobj(packed, out)
    return Path(out.name)


def _modified(entry: zipfile.ZipInfo) -> float:
    """1980 is how a zip says that it does not know."""
    return time.mktime((*entry.date_time, 0, 0, -1)) if entry.date_time[0] > 1980 else 0


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _walk(root: Path, max_bytes: int) -> list[File]:
    files, pending, size = [], [root], 0
    while pending:
        folder = pending.pop()
        for path in (folder / name for name in os.listdir(folder) if not _is_clutter(name)):
            name, status = path.relative_to(root).as_posix(), path.lstat()
            if name.count("/") >= MAX_LEVELS:
                raise CourseError(f"the path {printable(name)} is too long")
            if stat.S_ISDIR(status.st_mode):
                pending.append(path)
            elif stat.S_ISREG(status.st_mode):
                files.append(File(unicodedata.normalize("NFC", name), path, status.st_mtime))
                size += status.st_size
            else:
                raise CourseError(f"{printable(name)} is a link or device")
            _check_totals(len(files) + len(pending), size, MAX_FILES, max_bytes)
    return files
