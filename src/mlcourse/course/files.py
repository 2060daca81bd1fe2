"""Write files with their modes, so that a crash or a full disk leaves the old one whole."""

import io
import os
import stat
import tempfile
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

_shared_folders: set[Path] = set()


def share_under(folder: Path) -> None:
    """From now on, what is written in it gets the modes of nbgrader's `groupshared`."""
    _shared_folders.add(Path(os.path.abspath(folder)))


def share(path: Path) -> None:
    """Open it to the group, if it is in a shared folder."""
    if _is_shared(path):
        _set_mode(path, path.stat().st_mode | 0o2770 if path.is_dir() else 0o664)


def close_to_others(path: Path) -> None:
    """Keep a file of grades from other accounts. In a shared folder the group gets it."""
    _set_mode(path, 0o660 if _is_shared(path) else path.stat().st_mode & ~0o007)


def _set_mode(path: Path, mode: int) -> None:
    """Change the mode if we may: only the owner can, and no other member of the group."""
    if stat.S_IMODE(mode) != stat.S_IMODE(path.stat().st_mode):
        with suppress(PermissionError):
            path.chmod(stat.S_IMODE(mode))


def _is_shared(path: Path) -> bool:
    return bool(_shared_folders) and not _shared_folders.isdisjoint(
        Path(os.path.abspath(path)).parents
    )


def make_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for part in (folder, *folder.parents):
        share(part)


def stage(path: Path, content: bytes) -> Path:
    """Write beside `path` under a hidden name, ready to be renamed over it."""
    make_folder(path.parent)
    staged = path.with_name(f".new.{path.name}")
    try:
        staged.write_bytes(content)
        share(staged)
    except OSError as error:
        staged.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
    return staged


def write_atomically(path: Path, content: bytes | str) -> None:
    staged = stage(path, content.encode() if isinstance(content, str) else content)
    try:
        os.replace(staged, path)
    except OSError as error:
        staged.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error


def flush_to_disk(*paths: Path) -> None:
    """So that these files, and the names in these folders, outlast a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_private(path: Path, content: str) -> None:
    """Write a secret atomically, so that nobody else can ever read it."""
    descriptor, staged = tempfile.mkstemp(prefix=".new.", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content.encode())
        os.replace(staged, path)
    finally:
        Path(staged).unlink(missing_ok=True)


def write_zip(path: Path, members: Mapping[str, bytes], executable: Collection[str] = ()) -> None:
    write_atomically(path, zipped(members, executable))


def zipped(members: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """A zip archive. The same members give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
