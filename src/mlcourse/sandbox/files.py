"""Which files student code may touch, enforced by Landlock."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import mlcourse

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime", "/etc/mime.types"),
    *("/dev/urandom", "/dev/zero", "/sys/devices/system/cpu"),
)
_OWN_LIBRARIES = "/proc/self/maps"
_COURSE_PACKAGES = ("mlcourse", "solutions", "grader_tests")


def build_ruleset(scratch: Path, private: Iterable[Path]) -> Any:
    """Reading Python and the system's libraries, less `private`; reading and writing `scratch`."""
    from landlock import FSAccess, Ruleset

    ruleset = Ruleset()
    packages = {*site.getsitepackages(), *(sysconfig.get_path(n) for n in ("purelib", "platlib"))}
    packages |= {entry for entry in sys.path if entry.endswith("-packages")}
    libraries = {sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib")}
    roots = {Path(path).resolve() for path in (*_SYSTEM, *packages, *libraries)}
    hidden = {path.resolve() for path in (*private, *_installed_courses(roots))}
    for root in roots:
        # A course may sit above the Python installation, so only what lies below a root counts.
        below = {path for path in hidden if path.is_relative_to(root)}
        for path in _all_but(root, below):
            access = FSAccess.READ_FILE | (FSAccess.READ_DIR if path.is_dir() else FSAccess(0))
            ruleset.allow(path, rules=access)
    for folder in packages | {sysconfig.get_path("stdlib")}:
        if os.path.isdir(folder):
            ruleset.allow(folder, rules=FSAccess.READ_DIR)
    ruleset.allow("/dev/null", rules=FSAccess.all_file() & ~FSAccess.EXECUTE)
    special = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK | FSAccess.MAKE_FIFO
    ruleset.allow(scratch, rules=FSAccess.all() & ~(special | FSAccess.MAKE_SYM | FSAccess.EXECUTE))
    return ruleset


def apply_ruleset(ruleset: Any) -> None:
    """Confine this process. scikit-learn must still find the libraries that it has loaded."""
    from landlock import FSAccess

    if os.path.exists(_OWN_LIBRARIES):
        ruleset.allow(_OWN_LIBRARIES, rules=FSAccess.READ_FILE)
    ruleset.apply()


def _installed_courses(roots: set[Path]) -> Iterator[Path]:
    yield Path(mlcourse.__file__).parent
    for root in filter(Path.is_dir, roots):
        for folder in (root, *root.glob("python*/*-packages")):
            yield from filter(Path.exists, (folder / name for name in _COURSE_PACKAGES))


def _all_but(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """Landlock only allows, so a folder with something to hide is allowed entry by entry."""
    if path in hidden or not os.path.exists(path):
        return
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _all_but(entry, hidden)
