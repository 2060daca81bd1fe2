"""Turn functions and classes in solutions/ and grader_tests/ into notebook code."""

import ast
import copy
import inspect
import sys
import textwrap
from collections.abc import Collection, Mapping
from functools import lru_cache
from types import ModuleType
from typing import Any, TypeAlias

from mlcourse.course.code_names import names_read
from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import BaseExercise, Function
from mlcourse.exercises.course_code import is_course_module

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
Definition: TypeAlias = ast.FunctionDef | ast.ClassDef
_DECLARING = ("mistake", "also_right")


@lru_cache(maxsize=4096)
def source_of(function: Function) -> str:
    return textwrap.dedent(inspect.getsource(function))


def globals_of(function: Function) -> dict[str, Any]:
    return (
        vars(sys.modules[function.__module__])
        if inspect.isclass(function)
        else inspect.unwrap(function).__globals__
    )


def definition_of(function: Function) -> Definition:
    """A fresh syntax tree, without annotations. Only a class keeps its own decorators."""
    node = ast.parse(source_of(function)).body[0]
    assert isinstance(node, Definition)
    node.decorator_list = [
        decorator
        for decorator in node.decorator_list
        if isinstance(node, ast.ClassDef) and getattr(decorator, "attr", "") not in _DECLARING
    ]
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg):
            inner.annotation = None
        elif isinstance(inner, ast.FunctionDef):
            inner.returns = None
    return node


def docstrings_of(function: Function) -> str:
    node = definition_of(function)
    return "\n".join(ast.get_docstring(one) or "" for one in (node, *_methods(node)))


def global_names(node: ast.AST) -> set[str]:
    """Those that it reads from outside."""
    return names_read(ast.unparse(node))


def given_cell(function: Function) -> str:
    """A function or class that students are given, with its comments."""
    return _rewritten(function, hide=False)


def with_solution_regions(reference: Function, visible_statements: int = 0) -> str:
    """The reference as a cell. Each body is a solution region, unless the author has marked some.

    `visible_statements` at the end of a body stay outside the region.
    """
    return _rewritten(reference, BEGIN not in source_of(reference), visible_statements)


def given_lines(reference: Function) -> set[int]:
    """The numbers of the lines outside the author's own solution regions, if there are any."""
    given, inside = set(), BEGIN not in (source := source_of(reference))
    for number, line in enumerate(source.splitlines(), 1):
        inside = BEGIN in line or (inside and END not in line)
        given |= set() if inside else {number}
    return given


def _methods(node: Definition) -> list[ast.FunctionDef]:
    members = node.body if isinstance(node, ast.ClassDef) else []
    return [member for member in members if isinstance(member, ast.FunctionDef)]


def _rewritten(function: Function, hide: bool, visible_statements: int = 0) -> str:
    lines, top = source_of(function).splitlines(), definition_of(function)
    functions = [top] if isinstance(top, ast.FunctionDef) else _methods(top)
    for node in reversed(functions):
        first, margin = node.body[0], " " * node.col_offset
        if first.lineno == node.lineno:
            raise CourseError(f"start the body of {node.name} on a line of its own")
        start, end = first.lineno - 1, node.end_lineno or 0
        has_docstring = ast.get_docstring(node) is not None
        while not has_docstring and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        opening = (first.end_lineno or 0) if has_docstring else start
        if visible_statements:
            end = node.body[-visible_statements].lineno - 1
        elif node is top:
            end = len(lines)
        if hide:
            lines[opening:end] = [f"{margin}    {BEGIN}", *lines[opening:end], f"{margin}    {END}"]
        header = f"{margin}def {node.name}({ast.unparse(node.args)}):"
        lines[0 if node is top else node.lineno - 1 : start] = [header]
    return "\n".join(lines)


def as_answer(
    form: Function,
    name: str,
    variant: Mapping[str, Any] | None = None,
    at_hand: Collection[str] = (),
) -> str:
    """A mistake or right form as a student would submit it, with the imports that it needs."""
    required, node = standing_alone(form, {name, *at_hand}, variant)
    for inner in ast.walk(node):
        if isinstance(node, ast.ClassDef) and isinstance(inner, ast.Name) and inner.id == node.name:
            inner.id = name
    node.name = name
    return "\n".join([*required, ast.unparse(node)])


def standing_alone(
    form: Function, at_hand: Collection[str], variant: Mapping[str, Any] | None = None
) -> tuple[list[str], Definition]:
    """The code that it needs above it, apart from the names `at_hand`, and its bare definition."""
    required, node = _with_requirements(form, set(at_hand))
    if ast.get_docstring(node):
        node.body = node.body[1:] or [ast.Pass()]
    for key, value in (variant or {}).items():
        node.body.insert(0, ast.parse(f"{key} = {value!r}").body[0])
    return required, node


class _CourseAttributes(ast.NodeTransformer):
    """A notebook has no `solutions.Ridge`, so it gets a copy called `Ridge_given`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        module = self.names.get(getattr(node.value, "id", ""))
        if not (isinstance(module, ModuleType) and is_course_module(module.__name__)):
            return self.generic_visit(node)
        self.names[f"{node.attr}_given"] = getattr(module, node.attr)
        return ast.Name(f"{node.attr}_given", node.ctx)


def _with_requirements(function: Function, done: set[str]) -> tuple[list[str], Definition]:
    names = dict(globals_of(function))
    node = _CourseAttributes(names).visit(definition_of(function))
    used = {name: names.get(name) for name in sorted(global_names(node) - {node.name})}
    return _requirements(used, function.__module__, function.__name__, done), node


def _requirements(used: Mapping[str, Any], module: str, user: str, done: set[str]) -> list[str]:
    """The lines that bind these names as `module` has them. `user` is the code that reads them."""
    lines: list[str] = []
    for name, value in used.items():
        if value is None or name in done:
            continue
        done.add(name)
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        ours = is_course_module(str(home))
        is_definition = inspect.isfunction(value) or inspect.isclass(value)
        if isinstance(value, BaseExercise) or (ours and not is_definition):
            raise CourseError(f"{user} uses {name}, which a student would not have")
        if isinstance(value, ModuleType):
            lines += _module_imports(module, name, str(home))
        elif ours:
            required, helper = _with_requirements(value, done)
            helper.name = name
            lines += [*required, ast.unparse(helper)]
        elif not callable(value) and type(value).__module__ == "builtins":
            lines.append(f"{name} = {value!r}")
        elif found := _import_line(module, name) or _assignment(module, name, value, user, done):
            lines += found
        else:
            raise CourseError(f"{user} uses {name}, which cannot be written into a notebook")
    return lines


def _module_imports(importer: str, name: str, module: str) -> list[str]:
    """The lines that import a module. `import scipy.special` binds `scipy`, so it is repeated."""
    dotted = [
        f"import {alias.name}"
        for node in _module_body(importer)
        if isinstance(node, ast.Import)
        for alias in node.names
        if not alias.asname and alias.name.partition(".")[0] == name
    ]
    return dotted or [f"import {module} as {name}"]


@lru_cache(maxsize=512)
def _module_body(module: str) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(sys.modules[module])).body


def _import_line(module: str, name: str) -> list[str]:
    """The line that takes it from a library, if there is one."""
    for node in _module_body(module):
        if isinstance(node, ast.ImportFrom) and not (node.level or is_course_module(node.module)):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return [f"from {node.module} import {ast.unparse(alias)}"]
    return []


def _assignment(module: str, name: str, value: Any, user: str, done: set[str]) -> list[str]:
    """The lines that make a value of the course's, such as `table = pd.read_csv("x.csv")`."""
    package = module.partition(".")[0]
    others = sorted(one for one in list(sys.modules) if one.startswith(f"{package}."))
    for home in (module, *others):
        names = dict(vars(sys.modules[home]))
        known_as = {key for key, known in names.items() if known is value}
        for node in _module_body(home) if known_as else ():
            if not isinstance(node, ast.Assign):
                continue
            targets = {getattr(one, "id", "") for t in node.targets for one in ast.walk(t)}
            if bound := min(targets & known_as, default=""):
                node = _CourseAttributes(names).visit(copy.deepcopy(node))
                used = {key: names.get(key) for key in sorted(global_names(node.value))}
                lines = [*_requirements(used, home, user, done), ast.unparse(node)]
                return lines if bound == name else [*lines, f"{name} = {bound}"]
    return []
