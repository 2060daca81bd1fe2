"""What a grade depends on, so that exactly those that are out of date are graded again."""

import ast
import hashlib
import json
import platform
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cache, lru_cache
from pathlib import Path

import mlcourse
from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.course.naming import PACKAGES, declaration_files, module_of
from mlcourse.judging.assignment import Assignment

_GRADING_CODE = ("notebook_kit", "course/libraries", "sandbox", "exercises", "judging")


def sha256(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


@cache
def versions() -> dict[str, str]:
    home = Path(mlcourse.__file__).parent
    paths = [path for folder in _GRADING_CODE for path in sorted((home / folder).rglob("*.py"))]
    code = sha256(b"".join(path.read_bytes() for path in paths))[:12]
    return {
        "mlcourse": f"{mlcourse.__version__}+{code}",
        "python": ".".join(platform.python_version_tuple()[:2]),
        **LibrarySet().versions,
    }


def versions_with(sets: Iterable[LibrarySet]) -> str:
    """As a grade records them, with every set of libraries that it could have come from."""
    return json.dumps({**versions(), "libraries": {one.name: one.pins for one in sets}})


def settings_of(assignment: Assignment) -> dict[str, object]:
    """The settings that can change a score, as JSON would give them back."""
    return {
        **asdict(assignment.limits),
        "plain_cell_seconds": assignment.ordinary_cell_seconds,
        "student_may_replace": list(assignment.student_may_replace),
        "ignored_stderr": assignment.ignored_stderr,
        "source": assignment.source_digest,
    }


def grading_files(root: Path, assignment: str) -> dict[str, bytes]:
    """The assignment's modules in grader_tests/, the course's that they import, and data."""
    return files_used_by(root, declaration_files(root, module_of(root, assignment)))


def files_used_by(root: Path, modules: Iterable[Path]) -> dict[str, bytes]:
    found: dict[Path, bytes] = {}
    pending = list(modules)
    while pending:
        if (path := pending.pop()) not in found:
            found[path] = path.read_bytes()
            pending += _imported(root, path, found[path])
    shared = [root / package / "data" for package in PACKAGES if found]
    own = {path.parent / "_data" for path in found if path.parent.parent != root}
    for folder in (*shared, *own):
        found |= {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {path.relative_to(root).as_posix(): found[path] for path in sorted(found)}


def digest_of(files: dict[str, bytes]) -> str:
    return sha256(json.dumps({name: sha256(content) for name, content in files.items()}))


def _imported(root: Path, path: Path, content: bytes) -> Iterator[Path]:
    for parts in _names_imported(path.relative_to(root).parts[:-1], content):
        for length in range(1, len(parts) + 1) if parts[0] in PACKAGES else ():
            stem = root.joinpath(*parts[:length])
            yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))


@lru_cache(maxsize=512)
def _names_imported(package: tuple[str, ...], content: bytes) -> list[tuple[str, ...]]:
    names = [package]
    try:
        nodes = list(ast.walk(ast.parse(content)))
    except (SyntaxError, ValueError):
        nodes = []  # The judge reports it, with the line.
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [tuple(alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            base += tuple(node.module.split(".")) if node.module else ()
            names += [(*base, alias.name) for alias in node.names]
    return names
