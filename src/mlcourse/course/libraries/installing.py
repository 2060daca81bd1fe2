"""Install a set's packages into a folder that a student's process puts before the grader's own."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import filelock
import platformdirs

from mlcourse.course.errors import CourseError
from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.notebook_kit.versions import installed_version

# Only wheels, so that nothing is built and no package's code runs here.
_PIP_OPTIONS = (
    *("--quiet", "--no-input", "--disable-pip-version-check", "--retries=1"),
    *("--no-deps", "--no-compile", "--no-user", "--only-binary=:all:"),
)


class NotInstalled(CourseError):
    """pip could not install the set. The message may name the machine's package index."""


def folder_of(libraries: LibrarySet) -> Path | None:
    """Where the packages go that differ from ours, if any do. All courses of one user share it."""
    if not (wanted := _lacking(libraries)):
        return None
    key = repr([wanted, sysconfig.get_config_var("SOABI"), sysconfig.get_platform()])
    digest = hashlib.sha256(key.encode()).hexdigest()[:16]
    # Confinement lets student code read the folders on its path that have this name.
    return platformdirs.user_cache_path("mlcourse") / "libraries" / digest / "site-packages"


def is_installed(libraries: LibrarySet) -> bool:
    folder = folder_of(libraries)
    return folder is None or folder.is_dir()


def install(libraries: LibrarySet) -> Path | None:
    """Return its folder, which is whole once it exists. Several processes may ask at once."""
    folder = folder_of(libraries)
    if folder is None or folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder.with_name("lock")):
            if not folder.is_dir():
                _fill(folder, _lacking(libraries))
    except (OSError, NotInstalled) as error:
        raise NotInstalled(f"cannot install the libraries {libraries.name}: {error}") from error
    return folder


def _lacking(libraries: LibrarySet) -> list[str]:
    pins = sorted(libraries.pins.items())
    return [f"{name}=={version}" for name, version in pins if installed_version(name) != version]


def _fill(folder: Path, wanted: list[str]) -> None:
    for abandoned in folder.parent.glob("partial-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # The pip of a process that was killed may still be writing to its own folder.
    partial = folder.with_name(f"partial-{os.getpid()}")
    pip = _run("pip", "install", *_PIP_OPTIONS, "--target", str(partial), *wanted)
    if pip.returncode:
        shutil.rmtree(partial, ignore_errors=True)
        raise NotInstalled(pip.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: "))
    # Confined code cannot write bytecode, so it would compile each module for each student.
    _run("compileall", "-qq", "-j0", "-x", "/tests/", "-d", str(folder), str(partial))
    partial.rename(folder)


def _run(module: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
