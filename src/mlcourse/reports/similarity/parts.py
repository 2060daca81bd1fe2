"""Split a piece of work into parts, and find what in each is the student's own."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from mlcourse.judging.repair.align import squeezed
from mlcourse.reports.similarity import features
from mlcourse.reports.similarity.dataflow import shapes
from mlcourse.reports.similarity.features import Feature, Kind
from mlcourse.reports.similarity.parsing import DEFINITIONS, Names, lines_of, parse_leniently

_NUMBERS = re.compile(r"(?:(?<![\w.])-?\d[\d.e+-]{0,24}[\], \[]{1,4}){3}")


class Passage(NamedTuple):
    """A cell or a module. `title` is its exercise, or else where it was found."""

    title: str
    text: str
    is_code: bool = True


@dataclass
class Part:
    """A function, a class, the rest of a cell, or a written answer.

    `lines` go by their numbers, and `features` give the numbers of the lines that they stand on.
    `contract` are those of a stub's docstring.
    """

    title: str
    is_code: bool
    lines: dict[int, str]
    features: dict[Feature, set[int]] = field(default_factory=dict)
    contract: Collection[int] = ()


class Released:
    """What every student was given, which is never evidence."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        code = [passage.text for passage in passages if passage.is_code]
        # Only those of functions and classes: a figure's `x` is anybody's name.
        given = set(re.findall(r"^(?:def|class) (\w+)", "\n".join(code), re.MULTILINE))
        self.names = Names({}, given, {}).with_those_in([*filter(None, map(parse_leniently, code))])
        self.lines: set[str] = set()
        self.features: set[Feature] = set()
        self.features = {one for part in self.parts_of(passages) for one in part.features}
        self.lines = {
            squeezed(line).removeprefix(">>>")
            for passage in passages
            for line in passage.text.split("\n")
        }

    def parts_of(self, passages: Sequence[Passage]) -> list[Part]:
        """Those that hold anything of the student's own."""
        trees = [parse_leniently(one.text) if one.is_code else None for one in passages]
        names = self.names.with_those_in([*filter(None, trees)])
        parts = chain.from_iterable(
            self._split(passage, tree, names) for passage, tree in zip(passages, trees, strict=True)
        )
        return [part for part in parts if part.features]

    def _split(self, passage: Passage, tree: ast.Module | None, names: Names) -> Iterator[Part]:
        lines = dict(enumerate(passage.text.split("\n"), 1))
        rest = Part(passage.title, passage.is_code, lines)
        parts, homes = self._definitions(tree, rest)
        found = [
            features.in_code(passage.text, names.imports, names.given)
            if passage.is_code
            else features.in_prose(passage.text)
        ]
        body = tree.body if tree else []
        groups: list[list[ast.stmt]] = [[node] for node in body if isinstance(node, DEFINITIONS)]
        for group in [*groups, [node for node in body if not isinstance(node, DEFINITIONS)]]:
            with suppress(RecursionError):
                digests = list(shapes(group, names))
                found.append((Feature(Kind.SHAPE, digest), line) for digest, line in digests)
        own = {
            number
            for number, line in lines.items()
            if squeezed(line) not in self.lines
            if not (passage.is_code and _is_data(line))
        }
        # A copy of an earlier release has other docstrings, and those are ours too.
        own.difference_update(*(part.contract for part in parts))
        for feature, number in chain.from_iterable(found):
            if number in own and feature not in self.features:
                homes.get(number, rest).features.setdefault(feature, set()).add(number)
        rest.lines = {number: line for number, line in lines.items() if number not in homes}
        yield from (*parts, rest)

    def _definitions(
        self, tree: ast.Module | None, cell: Part
    ) -> tuple[list[Part], dict[int, Part]]:
        """A part for each definition, and each line's part. Comments go with what follows them."""
        homes: dict[int, Part] = {}
        parts, start = [], 1
        for node in tree.body if tree else ():
            end = lines_of(node).stop
            if isinstance(node, DEFINITIONS):
                lines = {n: cell.lines[n] for n in range(start, end) if n in cell.lines}
                is_stub = node.name in self.names.given and ast.get_docstring(node)
                contract = lines_of(node.body[0]) if is_stub else ()
                parts.append(Part(node.name, True, lines, {}, contract))
                homes |= dict.fromkeys(lines, parts[-1])
            start = end
        return parts, homes


def _is_data(line: str) -> bool:
    """Feedback prints inputs for students to paste, so a row of numbers is nobody's own."""
    return bool(_NUMBERS.search(line[:300])) and len(re.findall(r"\b[^\W\d]", line)) <= 5
