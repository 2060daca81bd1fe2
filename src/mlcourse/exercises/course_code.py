"""A course's solutions/ and grader_tests/ as a value.

Each version of each course is imported under a package name of its own. So one process can hold
several courses, and sees an edit the next time that it asks for one. A module may read the files
beside a notebook as it is imported, so those belong to the version too.
"""

import builtins
import hashlib
import importlib
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from mlcourse.course.naming import PACKAGES
from mlcourse.exercises.data_files import beside

_PREFIX = "_course_"


@dataclass(frozen=True)
class CourseCode:
    root: Path
    package: str
    files: Mapping[str, bytes]

    def has(self, name: str) -> bool:
        stem = self.root.joinpath(*name.split("."))
        return stem.with_name(f"{stem.name}.py").is_file() or (stem / "__init__.py").is_file()

    def module(self, name: str) -> ModuleType:
        """Import a module by the name that the course has for it, such as `solutions.given`."""
        full_name = f"{self.package}.{name}"
        reads_files = bool(self.files) and full_name not in sys.modules
        # For any module of the instructor's own that stands beside the two packages.
        sys.path.insert(0, str(self.root))
        try:
            with beside(self.files) if reads_files else nullcontext():
                return importlib.import_module(full_name)
        finally:
            sys.path.remove(str(self.root))


def course_code(root: Path, files: Mapping[str, bytes]) -> CourseCode:
    """The course as it is on disk now, for a notebook that has these files beside it."""
    root = root.absolute()
    digest = hashlib.sha256(os.fsencode(root))
    for name in sorted(files):
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    for path in sorted(path for name in PACKAGES for path in (root / name).rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(os.fsencode(path) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    package = _PREFIX + digest.hexdigest()[:16]
    if package not in sys.modules:
        importlib.invalidate_caches()
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(root)]
    return CourseCode(root, package, files)


def is_course_module(name: str | None) -> bool:
    return (name or "").startswith((_PREFIX, *PACKAGES))


def as_spelt(text: str) -> str:
    """The text without the private name of the package, which means nothing to an instructor."""
    return re.sub(rf"{_PREFIX}[0-9a-f]{{16}}\.", "", text)


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Cached bytecode would miss an edit made within the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        package = self.name.partition(".")[0]

        def import_own(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            top = name.partition(".")[0]
            if level or top not in PACKAGES:
                return builtins.__import__(name, globals, locals, fromlist, level)
            found = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
            return found if fromlist else sys.modules[f"{package}.{top}"]

        vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_own}
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _Finder)
