"""Let Python 3.11 run what students write for 3.12 and later, such as `f"{row["name"]}"`."""

import ast
import itertools
import math
import re
import sys
import typing
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import typing_extensions

_OPENING = re.compile(r"""#[^\n]*|(?:(?<!\w)([A-Za-z]{1,2}))?('''|\"\"\"|'|")""")
_TYPE_ALIAS = re.compile(r"^([ \t]*)type[ \t]+(\w+)(?:\[.*?\])?[ \t]*=", re.MULTILINE)
_TYPE_PARAMETERS = re.compile(
    r"^([ \t]*(?:async +)?(?:def|class) +\w+)\[.*?\](?=[(:])", re.MULTILINE
)
_NAMED_CHARACTER = re.compile(r"\\N\{[^{}]*\}")


def add_newer_names() -> None:
    """Supply the later additions to the standard library that an answer is likely to use."""
    vars(itertools).setdefault("batched", _batched)
    vars(math).setdefault("sumprod", lambda p, q: sum(a * b for a, b in zip(p, q, strict=True)))
    # It tells Python's version by these names, so it must go on seeing `typing` without them.
    vars(as_it_was := ModuleType("typing")).update(vars(typing))
    vars(typing_extensions)["typing"] = as_it_was
    for name in typing_extensions.__all__:
        vars(typing).setdefault(name, getattr(typing_extensions, name))


def _batched(items: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError("n must be at least one")
    rest = iter(items)
    while batch := tuple(itertools.islice(rest, n)):
        if strict and len(batch) < n:
            raise ValueError("the last batch is incomplete")
        yield batch


def readable_here(source: str) -> str:
    """The same code on the same lines, for a compiler that does not evaluate annotations.

    It has no type parameters or aliases, and no quotation mark inside an f-string's braces.
    """
    if sys.version_info >= (3, 12):
        return source
    source = _TYPE_PARAMETERS.sub(r"\1", _TYPE_ALIAS.sub(r"\1\2 = lambda:", source))
    parts, place = [], 0
    try:
        while found := _OPENING.search(source, place):
            text, end = _string(source, found) if found[2] else (found[0], found.end())
            parts += [source[place : found.start()], text]
            place = end
    except (IndexError, SyntaxError, ValueError, RecursionError):
        return source  # Python will say what is wrong with it.
    return "".join(parts) + source[place:]


def _string(source: str, opening: re.Match[str]) -> tuple[str, int]:
    """The literal, and where it ends."""
    quote, is_formatted = opening[2], "f" in (opening[1] or "").lower()
    parts, place = [opening[0]], opening.end()
    while not source.startswith(quote, place):
        if is_formatted and source[place] == "{" and source[place + 1] != "{":
            text, place = _field(source, place)
        else:
            text = _piece_of_text(source, place)
            place += len(text)
        parts.append(text)
    return "".join(parts) + quote, place + len(quote)


def _piece_of_text(source: str, place: int) -> str:
    if named := _NAMED_CHARACTER.match(source, place):
        return named[0]
    pair = source[place : place + 2]
    return pair if pair == "{{" or (pair[0] == "\\" and pair != "\\{") else pair[0]


def _field(source: str, start: int) -> tuple[str, int]:
    """From a `{` to its `}`. After the colon comes text, in which a field may stand again."""
    parts, place, depth, in_format = ["{"], start + 1, 0, False
    while depth or source[place] != "}":
        character, opening = source[place], _OPENING.match(source, place)
        if in_format and character == "{":
            text, place = _field(source, place)
        elif not in_format and opening and opening[2]:
            literal, place = _string(source, opening)
            text = _without_quotes(ast.parse(literal, mode="eval").body)
        else:
            if not in_format:
                depth += (character in "([{") - (character in ")]}")
                in_format = character == ":" and not depth
            text, place = character, place + 1
        parts.append(text)
    return "".join(parts) + "}", place + 1


def _without_quotes(node: ast.expr | None) -> str:
    """An expression whose value is that of this string."""
    match node:
        case ast.Constant(str(text)):
            return f"bytes({list(text.encode())}).decode()"
        case ast.Constant(bytes(content)):
            return f"bytes({list(content)})"
        case ast.JoinedStr(parts):
            return f"str().join([{', '.join(map(_without_quotes, parts))}])"
        case ast.FormattedValue(value, conversion, spec):
            function = {"r": "repr", "s": "str", "a": "ascii"}.get(chr(max(conversion, 0)), "")
            return f"format({function}({ast.unparse(value)}), {_without_quotes(spec)})"
    return "str()"
