"""Imports run one way, in the order that docs/grading.md lists."""

import ast

from support.course import REPOSITORY

PACKAGE = REPOSITORY / "src" / "mlcourse"
LAYERS = [
    *("notebook_kit", "course", "sandbox", "exercises", "judging", "records", "reports", "lms"),
    *("actions", "authoring", "web", "hooks", "cli"),
]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module:
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def rank(name):
    """The single modules at the top of the package come before every folder."""
    return LAYERS.index(name) if name in LAYERS else -1


def test_each_folder_imports_only_from_those_before_it():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {'.'.join(parts)}"
        for path in PACKAGE.rglob("*.py")
        for parts in imported(path)
        if path.name != "__main__.py"
        if parts[0] in ("solutions", "grader_tests")
        or (parts[0] == "mlcourse" and parts[1:])
        and rank(parts[1]) > rank(path.relative_to(PACKAGE).parts[0])
    ]
    assert backwards == []
