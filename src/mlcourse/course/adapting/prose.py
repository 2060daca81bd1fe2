"""Bring the numbers in a lesson's prose into line: points, their table, and headings."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.adapting.outline import POINTS_TABLE, Piece, headings_over, pieces_of, section
from mlcourse.course.adapting.questions import CellGroup, is_declared
from mlcourse.course.notebooks import Cell, grade_id, role

# Each graded cell of the assignment, by identity: its points in source/, and now.
Changes = Mapping[int, tuple[float, float]]

_POINTS = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)(\** ?\**)(point|pt|mark)(s?)\b", re.IGNORECASE)
# "Plot 10 points" is not about marks.
_BEFORE_POINTS = re.compile(r"(^#.*|^|[(\[:]|\bworth|\btotals?\b.*|\bout of|\bcarries)\W*$", re.I)
_WHOLE = re.compile(r"\b(total|assignment|notebook|homework|altogether)", re.IGNORECASE)
_ROW = re.compile(r"\| \d+ (\| `(.+?)` \| .+ \|) [^|]+ \|")
# The brackets, or else the sentence, round a reference to what has gone.
_DANGLING = re.compile(
    r" \([^()\n]*\0[^()\n]*\)"
    r"|(?:^|(?<=[.?!]) )(?:(?![.?!] ).)*\0(?![^()\n]*\)).*?(?:[.?!](?= )|$)",
    re.MULTILINE,
)
_NUMBERED = re.compile(r"(#+ \**)((?:[A-Za-z]+ ?)?)(\d+(?:\.\d+)*)\b")


def follow_points(
    cells: list[Cell], questions: list[CellGroup], changes: Changes, adaptation: Adaptation
) -> None:
    """A figure changes only if it is the old points of something that it could be about."""
    pieces, texts = pieces_of(cells), dict.fromkeys(map(id, cells), "")
    for index, piece in enumerate(pieces):
        text = piece.text
        if grade_id(piece.cell) == POINTS_TABLE and _ROW.search(text):
            text = _table(text, questions, changes, adaptation)
        elif piece.cell["cell_type"] == "markdown" and role(piece.cell) != "manual":
            text = _POINTS.sub(partial(_mention, pieces, index, questions, changes), text)
        texts[id(piece.cell)] += text
    for cell in cells:
        cell["source"] = texts[id(cell)]


def _table(text: str, questions: list[CellGroup], changes: Changes, adaptation: Adaptation) -> str:
    points = {
        question.name if is_declared(cell) else grade_id(cell): changes[id(cell)][1]
        for question in questions
        for cell in question.graded
        if grade_id(cell) not in adaptation.left_out
    }
    lines, rows = [], 0
    for line in text.split("\n"):
        if not (row := _ROW.fullmatch(line)):
            lines.append(re.sub(r"\*\*[\d.]+\*\*", f"**{sum(points.values()):g}**", line))
        elif row[2] in points:
            lines.append(f"| {(rows := rows + 1)} {row[1]} {points[row[2]]:g} |")
    return "\n".join(lines)


def _mention(
    pieces: list[Piece], index: int, questions: list[CellGroup], changes: Changes, at: re.Match[str]
) -> str:
    before = at.string[: at.start()].rpartition("\n")[2]
    sentence = re.split(r"\. ", before)[-1] + re.split(r"\. |\n", at.string[at.end() :])[0]
    if not _BEFORE_POINTS.search(before):
        return at[0]
    named = [q for q in questions if f"`{q.name}`" in before]
    named.sort(key=lambda question: -before.rindex(f"`{question.name}`"))
    near = list(_subjects(pieces, index, questions, changes))
    subjects = [[id(cell) for cell in question.graded] for question in named[:1]]
    for subject in subjects + (near[::-1] if _WHOLE.search(sentence) else near):
        old, new = (round(sum(changes[key][side] for key in subject), 6) for side in (0, 1))
        if old == float(at[1]):
            unit = at[3] if new == 1 else f"{at[3]}s"
            return at[0] if new == old else f"{new:g}{at[2]}{unit}"
    return at[0]


def _subjects(
    pieces: list[Piece], index: int, questions: list[CellGroup], changes: Changes
) -> Iterator[list[int]]:
    """The graded cells that prose here may be about, from the nearest to all of them."""

    def graded(run: list[Piece]) -> list[int]:
        return [id(piece.cell) for piece in run if id(piece.cell) in changes]

    following = graded(pieces[index:])[:1]
    yield following
    yield next(([*map(id, q.graded)] for q in questions if {*map(id, q.graded)} & {*following}), [])
    yield from (graded(section(pieces, start)) for start in headings_over(pieces, index))
    yield graded(pieces)
    yield list(changes)


def renumber(pieces: list[Piece], warn: Callable[[str], None]) -> None:
    """Close the gaps among numbered headings, and mend references such as "section 5"."""
    series: dict[str, list[tuple[Piece, re.Match[str]]]] = {}
    for piece in pieces[1:]:
        if piece.level and (found := _NUMBERED.match(piece.text)):
            series.setdefault(found[2].strip().lower() or "section", []).append((piece, found))
    for word, headings in series.items():
        gone = [found[3].split(".") for piece, found in headings if piece.gone]
        new = {found[3]: "" if p.gone else _closed_up(found[3], gone) for p, found in headings}
        # Where the count starts again, a number does not say which heading is meant.
        if not gone or len(new) < len(headings):
            continue
        reference = re.compile(rf"(?i)\b({word} ?)(\d+(?:\.\d+)*)\b(?! of assignment)")
        for piece, found in headings:
            if not found[2]:
                piece.text = found[1] + new[found[3]] + piece.text[found.end() :]
        for piece in (piece for piece in pieces if piece.is_prose and not piece.gone):
            text = reference.sub(partial(_reference, new), piece.text)
            for words in _DANGLING.findall(text):
                if not words.startswith(" ("):
                    sentence = words.strip().replace("\0", "...")
                    warn(f"this goes with the {word} that it refers to: {sentence}")
            piece.text = _DANGLING.sub("", text)


def _reference(new: Mapping[str, str], found: re.Match[str]) -> str:
    number = new.get(found[2], found[2])
    return found[1] + number if number else "\0"


def _closed_up(number: str, gone: list[list[str]]) -> str:
    parts = number.split(".")
    return ".".join(
        str(int(part) - sum(g[:-1] == parts[:depth] and int(g[-1]) < int(part) for g in gone))
        for depth, part in enumerate(parts)
    )
