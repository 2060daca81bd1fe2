"""Each exercise of the course has a short file of its own, which can be deleted."""

import ast

from mlcourse.course.naming import declaration_files, module_of
from mlcourse.exercises.loading import load_declared
from support.course import REPOSITORY

FILES = sorted((REPOSITORY / "grader_tests").rglob("*.py"))


def test_no_file_is_over_400_lines():
    assert [path for path in FILES if len(path.read_text().splitlines()) > 400] == []


def test_each_exercise_is_alone_in_the_file_of_its_name():
    for assignment in (path.name for path in (REPOSITORY / "source").iterdir() if path.is_dir()):
        paths = declaration_files(REPOSITORY, module_of(REPOSITORY, assignment))
        declared = {path.stem: references_in(path) for path in paths}
        assert not declared.pop("stated_values", None)
        assert declared == {e.name: [e.name] for e in load_declared(REPOSITORY, assignment)}


def references_in(path):
    """`x = Kind(solutions.name, ...)` declares the exercise `name`."""
    found = []
    for node in ast.parse(path.read_text()).body:
        match node:
            case ast.Assign(value=ast.Call(args=[ast.Attribute(ast.Name("solutions"), name), *_])):
                found.append(name)
    return found


def test_only_helpers_are_imported():
    imported = [
        (path, node.module or "")
        for path in FILES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom)
        if node.level or node.module.startswith("grader_tests")
    ]
    assert imported
    assert [
        (path, name) for path, name in imported if not name.split(".")[-1].startswith("_")
    ] == []
