"""The one folder that student code may write to."""

import contextlib
import itertools
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

MAX_ENTRIES = 2000


def empty(folder: Path) -> None:
    for entry in list(os.scandir(folder)):
        try:
            if entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path)
            else:
                os.unlink(entry.path)
        except (OSError, RecursionError):
            # Unreadable folders, or ones nested too deeply for Python.
            for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
                subprocess.run([*command, entry.path], env={"PATH": os.defpath}, check=False)
    if os.listdir(folder):
        raise OSError(f"cannot empty the scratch folder {folder}")


def contents(folder: Path, room: int) -> dict[str, bytes]:
    """Its files that fit into `room` bytes, and its folders under names that end in a slash."""
    found = {}
    # What is nested too deeply to list is left behind.
    with contextlib.suppress(OSError, RecursionError):
        for path in itertools.islice(folder.rglob("*"), MAX_ENTRIES):
            name, status = path.relative_to(folder).as_posix(), path.lstat()
            if stat.S_ISDIR(status.st_mode):
                found[f"{name}/"] = b""
            elif stat.S_ISREG(status.st_mode) and status.st_size <= room:
                found[name] = path.read_bytes()
                room -= len(found[name])
    return found


def bytes_used(folder: Path, pid: int) -> int:
    """Counts deleted files that are still open. What cannot be counted is taken as too much."""
    total, entries, pending = 0, 0, [str(folder)]
    while pending:
        try:
            for entry in os.scandir(pending.pop()):
                entries += 1
                if entries > MAX_ENTRIES:
                    return sys.maxsize
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    total += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return sys.maxsize
    with contextlib.suppress(OSError):
        for descriptor in os.scandir(f"/proc/{pid}/fd"):
            with contextlib.suppress(OSError):
                status = descriptor.stat()
                total += status.st_size if status.st_nlink == 0 else 0
    return total


def write_files(files: Mapping[str, bytes], folder: Path = Path()) -> None:
    """Write these into the folder. A name that ends in a slash is a folder itself."""
    for name, content in files.items():
        (folder / os.path.dirname(name)).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            (folder / name).write_bytes(content)
