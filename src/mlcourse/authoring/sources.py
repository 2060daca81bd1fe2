"""Turn functions in solutions/ and grader_tests/ into notebook code."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any

from mlcourse.errors import CourseError
from mlcourse.exercises.base import BaseExercise, Function
from mlcourse.exercises.course_code import is_course_module


@cache
def source_of(function: Function) -> str:
    return textwrap.dedent(inspect.getsource(function))


def definition_of(function: Function) -> ast.FunctionDef:
    """A fresh syntax tree, without decorators or annotations."""
    node = ast.parse(source_of(function)).body[0]
    assert isinstance(node, ast.FunctionDef)
    node.decorator_list = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg):
            inner.annotation = None
        elif isinstance(inner, ast.FunctionDef):
            inner.returns = None
    return node


def _header(node: ast.FunctionDef) -> str:
    return f"def {node.name}({ast.unparse(node.args)}):"


def given_cell(function: Function) -> str:
    """A function that students are given, with its comments."""
    node = definition_of(function)
    return "\n".join([_header(node), *source_of(function).splitlines()[node.body[0].lineno - 1 :]])


def answer_cell(exercise: BaseExercise) -> str:
    """The signature and docstring, then the body as nbgrader's solution region."""
    node = definition_of(exercise.reference)
    lines = source_of(exercise.reference).splitlines()
    docstring = node.body[0]
    # A derivation's last line stays visible, because it names the steps.
    end = node.body[-1].lineno - 1 if exercise.kind == "derivation" else len(lines)
    return "\n".join(
        [
            _header(node),
            *lines[docstring.lineno - 1 : docstring.end_lineno],
            "    ### BEGIN SOLUTION",
            *lines[docstring.end_lineno : end],
            "    ### END SOLUTION",
            *lines[end:],
        ]
    )


def as_answer(function: Function, name: str, variant: Mapping[str, Any] | None = None) -> str:
    """A mistake or right form as a student would submit it, with the imports that it needs."""
    node = definition_of(function)
    node.name = name
    if ast.get_docstring(node):
        del node.body[0]
    for key, value in (variant or {}).items():
        node.body.insert(0, ast.parse(f"{key} = {value!r}").body[0])
    return "\n".join([*_requirements(function, {name}), ast.unparse(node)])


def _requirements(function: Function, done: set[str]) -> list[str]:
    lines = []
    definition = definition_of(function)
    names, in_defaults = _names_in(definition), _names_in(definition.args)
    for name in sorted(names - {*function.__code__.co_varnames, *function.__code__.co_cellvars}):
        value = function.__globals__.get(name)
        is_global = name in in_defaults or _reads_global(function.__code__, name)
        if value is None or name in done or not is_global:
            continue
        done.add(name)
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        ours = is_course_module(str(home))
        if isinstance(value, BaseExercise) or (ours and not inspect.isfunction(value)):
            raise CourseError(f"{function.__name__} uses {name}, which a student would not have")
        if isinstance(value, ModuleType):
            lines += _module_imports(function, name, str(home))
        elif ours:
            lines += [*_requirements(value, done), ast.unparse(definition_of(value))]
        elif callable(value) or type(value).__module__ != "builtins":
            lines.append(_import_line(function, name))
        else:
            lines.append(f"{name} = {value!r}")
    return lines


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _reads_global(code: Any, name: str) -> bool:
    inner = (const for const in code.co_consts if inspect.iscode(const))
    return name in code.co_names or any(_reads_global(const, name) for const in inner)


def _module_imports(function: Function, name: str, module: str) -> list[str]:
    """`import scipy.special` binds only `scipy`, so repeat the statements as they stand."""
    dotted = [
        f"import {alias.name}"
        for node in _module_body(function.__module__)
        if isinstance(node, ast.Import)
        for alias in node.names
        if not alias.asname and alias.name.partition(".")[0] == name
    ]
    return dotted or [f"import {module} as {name}"]


@cache
def _module_body(module: str) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(sys.modules[module])).body


def _import_line(function: Function, name: str) -> str:
    for node in _module_body(function.__module__):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return f"from {node.module} import {ast.unparse(alias)}"
    raise CourseError(f"{function.__name__} uses {name}, which cannot be written into a notebook")
