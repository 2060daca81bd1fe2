"""Compare two versions of one of the course's files, by what an author would call an edit."""

import ast
from difflib import unified_diff

from mlcourse.authoring.upkeep.cells import all_written, generated_ids, parsed
from mlcourse.course.notebooks import grade_id, notebook_text


def is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def as_text(content: bytes) -> str:
    """`as_bytes` gives back whatever was not UTF-8."""
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_same(name: str, one: bytes | None, other: bytes | None) -> bool:
    """None stands for a file that is not there."""
    if one is None or other is None or one == other:
        return one == other
    if is_notebook(name):
        books = parsed(name, one), parsed(name, other)
        first, second = (all_written(book, generated_ids(book)) for book in books)
        return first == second
    return as_text(one) == as_text(other)


def is_release_of(name: str, released: bytes | None, source: bytes) -> bool:
    """Whether it is the students' copy of that source file, with nothing added or adapted."""
    if released is None or not is_notebook(name):
        return is_same(name, released, source)
    generated = generated_ids(original := parsed(name, source))
    return all_written(parsed(name, released), generated) == all_written(original, generated)


def as_base(name: str, content: bytes) -> bytes:
    """Less a notebook's toolkit, which is most of its size and which no merge reads."""
    if not is_notebook(name):
        return content
    notebook = parsed(name, content)
    for cell in notebook["cells"]:
        if grade_id(cell) == "toolkit":
            cell["source"] = ""
    return notebook_text(notebook).encode()


def behaviour(name: str, content: bytes) -> object:
    """Equal for two modules that differ only in docstrings, comments and layout."""
    try:
        tree = ast.parse(content) if name.endswith(".py") else None
    except (SyntaxError, ValueError):
        tree = None
    if tree is None:
        return content
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return ast.dump(tree)


def difference(name: str, before: bytes | None, after: bytes | None) -> str:
    """A unified diff. That of a notebook is of the cells that are written by hand."""
    lines = [_readable(name, content or b"").splitlines() for content in (before, after)]
    found = unified_diff(lines[0], lines[1], f"a/{name}", f"b/{name}", lineterm="")
    return "".join(f"{line}\n" for line in found)


def _readable(name: str, content: bytes) -> str:
    if not (content and is_notebook(name)):
        return content.decode(errors="replace")
    notebook = parsed(name, content)
    generated = generated_ids(notebook)
    return "\n".join(
        f"# %% {cell['cell_type']} {grade_id(cell)}".rstrip()
        + ("" if grade_id(cell) in generated else f"\n{cell['source']}")
        for cell in notebook["cells"]
    )
