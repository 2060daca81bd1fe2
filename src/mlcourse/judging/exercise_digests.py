"""A digest for each exercise, so that grading and the audit redo only what has changed."""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from mlcourse.course.naming import PACKED_LINE, SUMMARY, TEST_PREFIX, declaration_files, module_of
from mlcourse.course.notebooks import grade_id
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.provenance import digest_of, files_used_by, sha256

# With one of these, code may reach a definition without spelling its name.
_BY_COMPUTED_NAME = {"getattr", "globals", "vars", "__dict__", "eval", "exec", "getmembers"}


@dataclass(frozen=True)
class _Statement:
    """A top-level statement. `name` marks a bare definition, which matters only if mentioned.

    `texts` are its strings, any of which may name a file.
    """

    tree: str
    words: frozenset[str]
    name: str = ""
    texts: frozenset[str] = frozenset()


def exercise_digests(assignment: Assignment, exercises: Iterable[JudgedExercise]) -> dict[str, str]:
    """A digest by name: of each one's code, points and cells, and of what all of them share."""
    exercises = list(exercises)
    declarations = declaration_digests(assignment.root, assignment.name, exercises, {})
    cells = [c for book in assignment.templates.values() for c in book["cells"]]
    # The drawn checks follow from the declarations, each from its own.
    code = [
        (grade_id(cell), PACKED_LINE.sub("", cell["source"]).strip())
        for cell in cells
        if cell["cell_type"] == "code" and grade_id(cell) != SUMMARY
    ]
    declared = {prefix + e.name for e in exercises for prefix in ("", TEST_PREFIX)}
    shared = [digest_of(assignment.files), assignment.ordinary_tests]
    digests = {}
    for exercise in exercises:
        others = declared - {exercise.name, TEST_PREFIX + exercise.name}
        own_cells = [cell for cell in code if cell[0] not in others]
        parts = [declarations[exercise.name], exercise.points, own_cells, shared]
        digests[exercise.name] = sha256(json.dumps(parts))
    return digests


def declaration_digests(
    root: Path, assignment: str, exercises: Iterable[JudgedExercise], data: Mapping[str, bytes]
) -> dict[str, str]:
    """A digest by name, of the code that each exercise reaches and the `data` that this names."""
    declaring = declaration_files(root, module_of(root, assignment))
    file_sets, digests = [files_used_by(root, [path]) for path in declaring], {}
    for exercise in exercises:
        home = exercise.place.rpartition(":")[0]
        using = [files for files in file_sets if home in files] or file_sets
        files = {name: content for files in using for name, content in files.items()}
        reached = _reachable(files)
        parts = [(name, statement.tree) for name, statement in reached]
        # A path from `__file__` leads to the tests' own data, and not to the notebook's.
        texts = {text for _, one in reached if "__file__" not in one.words for text in one.texts}
        parts += [(name, sha256(data[name])) for name in sorted(data) if _is_named(name, texts)]
        digests[exercise.name] = sha256(json.dumps(parts))
    return digests


def _is_named(file: str, texts: Iterable[str]) -> bool:
    """In full, or by the end of its name, as in `f"{site}.csv"` and `"data/*.csv"`."""
    path = PurePosixPath(file)
    ends = (re.split(r"[/*}]", text)[-1] for text in texts)
    return any(path.name.endswith(end) and end.endswith(path.suffix or path.name) for end in ends)


def _reachable(files: dict[str, bytes]) -> list[tuple[str, _Statement]]:
    """The files less the definitions that nothing leads to, such as the other references."""
    statements = [(name, one) for name in sorted(files) for one in _statements(name, files[name])]
    mentioned: set[str] = set()
    while True:
        everything = not mentioned.isdisjoint(_BY_COMPUTED_NAME)
        kept = [(f, s) for f, s in statements if everything or not s.name or s.name in mentioned]
        if (words := set().union(*(statement.words for _, statement in kept))) == mentioned:
            return kept
        mentioned = words


@lru_cache(maxsize=512)
def _statements(name: str, content: bytes) -> list[_Statement]:
    if "/data/" in name or not name.endswith(".py"):
        return [_Statement(sha256(content), frozenset())]
    found = []
    for node in ast.parse(content).body:
        tree = _dump(node)
        is_bare = isinstance(node, ast.FunctionDef) and not node.decorator_list
        words = frozenset(re.findall(r"'(\w+)'", tree))
        constants = (one.value for one in ast.walk(node) if isinstance(one, ast.Constant))
        texts = frozenset(value for value in constants if isinstance(value, str))
        bare_name = getattr(node, "name", "") if is_bare else ""
        found.append(_Statement(sha256(tree), words, bare_name, texts))
    return found


def _dump(node: Any) -> str:
    """Unlike `ast.dump`, the same under every version of Python."""
    if isinstance(node, list):
        return f"[{','.join(map(_dump, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [(name, value) for name, value in ast.iter_fields(node) if value not in (None, [])]
    return f"{type(node).__name__}({','.join(f'{name}={_dump(value)}' for name, value in fields)})"
