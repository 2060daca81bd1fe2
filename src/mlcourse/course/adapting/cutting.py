"""Take exercises out of a lesson, with the figures and prose that belong to them."""

import re
from collections.abc import Callable, Collection
from itertools import groupby, takewhile

from mlcourse.course.adapting.outline import Piece, headings_over, pieces_of, section
from mlcourse.course.adapting.prose import renumber
from mlcourse.course.adapting.questions import names_bound, names_used
from mlcourse.course.errors import CourseError
from mlcourse.course.listing import suggestion
from mlcourse.course.naming import GIVEN_PREFIX, is_setup, question_subject
from mlcourse.course.notebooks import Cell, grade_id, role

ABOUT, KEEP = "about:", "keep"
_PASSAGE = re.compile(r'<span data-(?:about="([^"]+)"|keep)>(.*?)</span>', re.DOTALL)
_NEEDS = re.compile(r"\bwith needs\(([^)]*)\)")
_HINT = re.compile(r"\W*(<details|hint\b)", re.IGNORECASE)
_QUESTION = re.compile(r"#+ \W*(question|exercise|problem|task|part|q\d)", re.IGNORECASE)
_ON_YOUR_WORK = re.compile(r"[^.\n]*\byour\b", re.IGNORECASE)


def cut(
    assignment: str, cells: list[Cell], left_out: Collection[str], warn: Callable[[str], None]
) -> list[Cell]:
    """The cells less all that belongs to `left_out`. Passages always lose their marking."""
    pieces = pieces_of(cells)
    if left_out:
        _require_known_subjects(assignment, pieces)
        _cut_code(assignment, pieces, set(left_out))
        _cut_prose(pieces)
        _cut_given(pieces)
    for piece in (piece for piece in pieces if piece.is_prose):
        _cut_passages(piece, set(left_out))
    if left_out:
        _cut_empty_sections(pieces)
        renumber(pieces, warn)
    kept = []
    for _, group in groupby((p for p in pieces if not p.gone), lambda piece: id(piece.cell)):
        parts = list(group)
        cell, text = parts[0].cell, "".join(part.text for part in parts)
        kept.append({**cell, "source": text if text == cell["source"] else text.strip()})
    return kept


def _tags(piece: Piece) -> list[str]:
    return piece.cell["metadata"].get("tags", [])


def _about(piece: Piece) -> set[str]:
    if subject := question_subject(grade_id(piece.cell), piece.cell["source"]):
        return {subject}
    return {tag.removeprefix(ABOUT) for tag in _tags(piece) if tag.startswith(ABOUT)}


def _is_tagged(piece: Piece) -> bool:
    return KEEP in _tags(piece) or bool(_about(piece))


def _needs(piece: Piece) -> set[str]:
    lists = _NEEDS.findall(piece.text) if piece.cell["cell_type"] == "code" else []
    return set(re.findall(r"\w+", " ".join(lists)))


def _require_known_subjects(assignment: str, pieces: list[Piece]) -> None:
    known = [grade_id(piece.cell) for piece in pieces if piece.is_asked]
    for piece in pieces:
        marked = {name for names, _ in _PASSAGE.findall(piece.text) for name in names.split()}
        for name in sorted((marked | _about(piece)) - set(known)):
            raise CourseError(
                f"{assignment}: a cell in source/ is marked as being about {name!r}, which is no "
                f"exercise; {suggestion(name, known)}"
            )


def _cut_code(assignment: str, pieces: list[Piece], left_out: set[str]) -> None:
    """A cell that uses a name from one that went goes too, unless marks depend on it."""
    for piece in pieces:
        tied = set() if piece.is_asked else _about(piece) | _needs(piece)
        if piece.is_prose:
            # Such as the cell `question_NAME` of a written exercise.
            tied.add(grade_id(piece.cell).partition("_")[2])
        piece.gone = grade_id(piece.cell) in left_out or bool(tied & left_out)
    code = [piece for piece in pieces if piece.cell["cell_type"] == "code"]
    bound = {piece: names_bound(piece.cell) for piece in code}
    for index, piece in enumerate(code):
        lost = {name for other in code[:index] if other.gone for name in bound[other]}
        lost -= {name for other in code[:index] if not other.gone for name in bound[other]}
        if not piece.gone and (missed := sorted(lost & names_used(piece.cell))):
            name = grade_id(piece.cell)
            if piece.is_asked or is_setup(name):
                raise CourseError(
                    f"nbgrader_config.py: {assignment} cannot do without the cell that defines "
                    f"`{missed[0]}`, which {name} uses; keep it, or add {name!r} to "
                    "c.Grader.leave_out"
                )
            piece.gone = True


def _cut_prose(pieces: list[Piece]) -> None:
    going: list[Piece] = []
    for index, piece in enumerate(pieces):
        if not piece.gone or piece.is_prose:
            continue
        if not (role(piece.cell) == "test" and piece.cell["cell_type"] == "code"):
            going += _introduction(pieces, index)
        going += _remarks(pieces, index)
    for piece in going:
        piece.gone |= piece.is_prose and not _is_tagged(piece)


def _introduction(pieces: list[Piece], index: int) -> list[Piece]:
    """The headings that an exercise or a figure has to itself, or else the words that set it."""
    asked, own = pieces[index].is_asked, []
    for rank, start in enumerate(headings_over(pieces, index)):
        under = section(pieces, start)
        staying = [p for p in under if not p.gone and not p.is_prose]
        if len(under) == len(pieces) or any(p.is_asked for p in staying):
            break
        if any(_needs(p) for p in staying if p in pieces[start:index]) or (staying and not asked):
            break
        if _QUESTION.match(pieces[start].text):
            own = under
        elif not rank and (asked or not any(p.is_asked for p in under)):
            own = pieces[start:index]
    if own:
        return own
    above = list(takewhile(lambda p: p.is_prose and not p.level, pieces[:index][::-1]))
    if not asked:
        # Between two figures, prose is about the first.
        before = pieces[index - len(above) - 1]
        return above if before.is_asked and not before.gone else []
    own = list(takewhile(lambda p: p.gone or _HINT.match(p.text), above))
    has_prompt = any(piece.gone for piece in own)
    return [piece for piece in above[: len(own) + (not has_prompt)] if piece is not pieces[0]]


def _remarks(pieces: list[Piece], index: int) -> list[Piece]:
    """What is said of a figure or an answer afterwards, unless it may set what comes next."""
    below = list(takewhile(lambda p: p.is_prose and not p.level, pieces[index + 1 :]))
    following = next(iter(pieces[index + 1 + len(below) :]), None)
    if following and not following.level and not following.gone:
        return []
    if not pieces[index].is_asked:
        return below
    level = max((pieces[start].level for start in headings_over(pieces, index)), default=0)
    closes_section = following is not None and following.level < level
    return below if closes_section else [p for p in below[:1] if _ON_YOUR_WORK.match(p.text)]


def _cut_given(pieces: list[Piece]) -> None:
    """A function that stands under an exercise's own heading, and that nothing else mentions."""
    for index, piece in enumerate(pieces):
        name, over = grade_id(piece.cell), headings_over(pieces, index)
        if name.startswith(GIVEN_PREFIX) and over and pieces[over[0]].gone:
            others = (p.text for p in pieces if not p.gone and p is not piece)
            mentioned = any(name.removeprefix(GIVEN_PREFIX) in text for text in others)
            piece.gone |= not (mentioned or _is_tagged(piece))


def _cut_passages(piece: Piece, left_out: set[str]) -> None:
    """A passage goes with any exercise that it is about. One to keep outlasts its cell."""

    def stays(passage: re.Match[str]) -> bool:
        return not left_out & set((passage[1] or "").split())

    passages = list(_PASSAGE.finditer(piece.text))
    if not passages:
        return
    if not piece.gone:
        text = _PASSAGE.sub(lambda passage: passage[2] if stays(passage) else "\0", piece.text)
        piece.text = re.sub(r"(?m)^(?:\0 *)+\n*| *\0", "", text)
        piece.gone = not piece.text.strip()
    elif kept := [passage[2] for passage in passages if not passage[1]]:
        piece.text, piece.level, piece.gone = "\n\n".join([*kept, ""]), 0, False


def _cut_empty_sections(pieces: list[Piece]) -> None:
    for index, piece in reversed(list(enumerate(pieces))):
        under = section(pieces, index)[1:] if piece.level else []
        if under and all(p.gone for p in under) and "\n" not in piece.text.strip():
            piece.gone = True
