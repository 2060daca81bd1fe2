"""Parse a cell as far as it can be parsed, whatever magics and syntax errors it has."""

import ast
import re
import warnings

MOST_MENDS = 8
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# `%time x = f()` holds a statement. Other magics, and shell commands, hold none.
_TIMED = re.compile(r"^([ \t]*)%time(?:it)? +", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)(?:%%?|!)[A-Za-z].*", re.MULTILINE)


def parse_leniently(source: str) -> ast.Module | None:
    """A line that does not parse is replaced, so every other line keeps its number."""
    lines = _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source)).split("\n")
    for _ in range(MOST_MENDS):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines))
        except SyntaxError as error:
            place = min(error.lineno or 1, len(lines)) - 1
            lines[place] = _mended(lines[place], error)
        except (ValueError, RecursionError, MemoryError):
            break
    return None


def _mended(line: str, error: SyntaxError) -> str:
    indent, code = line[: len(line) - len(line.lstrip())], line.strip()
    if error.msg == "expected ':'" and not code.endswith(":"):
        return f"{line}:"
    if code == "pass" or isinstance(error, IndentationError):
        return ""
    return indent + ("if _:" if code.endswith(":") else "pass")


def lines_of(node: ast.stmt) -> range:
    """Counted from 1, with any decorators."""
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return range(first, (node.end_lineno or first) + 1)
