"""The small things that two pieces of work can share, each with the line that it stands on."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

# Prose and comments are compared in runs of this many words, and code in runs of tokens.
WORDS, TOKENS = 3, 6
_TOKEN = re.compile(
    r"""(?P<prose>\#.*|'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\")|'[^'\n]*'|"[^"\n]*"|"""
    r"(?P<name>[^\W\d]\w*)|\d[\w.]*|\n|[^\s(),]"
)
_WORD = re.compile(r"\w+")
_FIXED_NAMES = {*keyword.kwlist, *dir(builtins)}


class Kind(IntEnum):
    """From the hardest to disguise to the easiest."""

    SHAPE = 0  # What the code computes.
    LAYOUT = 1  # Its tokens as typed, apart from the names.
    NAME = 2  # A name that the student chose.
    WORDS = 3  # Prose, comments and docstrings.


class Feature(NamedTuple):
    """Digests are Python's hashes, so they mean nothing outside this process."""

    kind: Kind
    digest: int


Found = Iterator[tuple[Feature, int]]


def in_prose(text: str, first_line: int = 1) -> Found:
    lines = enumerate(text.casefold().split("\n"), first_line)
    words = [(word, number) for number, line in lines for word in _WORD.findall(line)]
    return _runs(Kind.WORDS, words, WORDS)


def in_code(source: str, imports: Mapping[str, str], given: Collection[str]) -> Found:
    """From the text alone, so it serves for code that does not parse."""
    line, previous = 1, ""
    tokens: list[tuple[str, int]] = []
    for found in _TOKEN.finditer(f"{source}\n"):
        text = found[0]
        if found["prose"]:
            yield from in_prose(text, line)
        elif text == "\n":
            if tokens and tokens[0][0] not in ("import", "from", "def", "class", "%", "!"):
                yield from _runs(Kind.LAYOUT, tokens, TOKENS)
            tokens = []
        elif not found["name"] or previous == "." or text in _FIXED_NAMES or text in given:
            tokens.append((imports.get(text, text.replace('"', "'")), line))
        else:
            tokens.append((imports.get(text, "name"), line))
            if text not in imports:
                yield Feature(Kind.NAME, hash(text)), line
        line, previous = line + text.count("\n"), text


def _runs(kind: Kind, items: list[tuple[str, int]], length: int) -> Found:
    texts = [text for text, _ in items]
    for start in range(len(items) - length + 1):
        digest = hash(tuple(texts[start : start + length]))
        yield Feature(kind, digest), items[start + length // 2][1]
