"""List a submission's folder without following links."""

import hashlib
import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from mlcourse.judging.repair import Unreadable

MAX_FILES = 2000
MAX_LEVELS = 8
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "node_modules", "venv"}


@dataclass
class Folder:
    """A submission's `files`, with the status of each. `problem` is why the list is incomplete.

    `contents` holds the files that `load` has read.
    """

    path: Path
    files: dict[str, os.stat_result] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    problem: str = ""
    contents: dict[str, bytes] = field(default_factory=dict)

    def load(self, room: int) -> bool:
        """Read every file now, if all fit and can be read. Return whether that was done."""
        if sum(status.st_size for status in self.files.values()) > room:
            return False
        try:
            self.contents = {name: self.read(name) for name in self.files}
        except Unreadable:
            return False
        return True

    def read(self, name: str) -> bytes:
        if name in self.contents:
            return self.contents[name]
        try:
            descriptor = os.open(self.path / name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            with open(descriptor, "rb") as file:
                return file.read(self.files[name].st_size)
        except OSError as error:
            raise Unreadable(f"it cannot be opened ({error.strerror})") from error

    def signature(self) -> str:
        """Changes whenever a file does, and needs no file to be read."""
        facts = [
            (n, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for n, s in self.files.items()
        ]
        return hashlib.sha256(ascii((facts, self.links, self.problem)).encode()).hexdigest()

    def digest(self, size_limit: int) -> str:
        """Changes only when names or contents do."""
        digest = hashlib.sha256(ascii((self.links, self.problem)).encode())
        for name, status in self.files.items():
            digest.update(ascii((name, status.st_size)).encode())
            try:
                digest.update(self.read(name) if status.st_size <= size_limit else b"")
            except Unreadable:
                digest.update(b"unreadable")
        return digest.hexdigest()


def is_linked(path: Path) -> bool:
    """Whether a submission's folder is a link, or lies in a student's folder that is one."""
    return path.is_symlink() or path.parent.is_symlink()


def list_folder(path: Path) -> Folder:
    folder = Folder(path)
    if is_linked(path):
        folder.problem = "the submission's folder is a link, and links are not followed"
        return folder
    pending = [""]
    try:
        while pending:
            prefix = pending.pop(0)
            for entry in sorted(os.scandir(path / prefix), key=lambda entry: entry.name):
                if entry.name.startswith((".", "~$")) or entry.name in _CLUTTER:
                    continue
                name, status = prefix + entry.name, entry.stat(follow_symlinks=False)
                if stat.S_ISREG(status.st_mode):
                    folder.files[name] = status
                elif not stat.S_ISDIR(status.st_mode):
                    folder.links.append(name)
                elif name.count("/") < MAX_LEVELS:
                    pending.append(name + "/")
                if len(folder.files) + len(folder.links) + len(pending) > MAX_FILES:
                    folder.problem = f"the submission holds more than {MAX_FILES} files"
                    return folder
    except OSError as error:
        folder.problem = f"the submission's folder cannot be read ({error.strerror})"
    return folder


def printable(name: str) -> str:
    """A file name that is safe to store and to show on one line."""
    return "".join(char if char.isprintable() else "?" for char in name)[:150]
