"""Match submitted cells with the released ones, whatever has happened to their metadata."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile
from typing import Any

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.listing import listing
from mlcourse.course.naming import SUMMARY, is_setup, question_subject
from mlcourse.course.notebooks import Cell, Notebook, grade_id, is_experiment, role
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.decode import SubmittedCell, Work

ANSWERS = ("answer", "manual")
_DEFINITION = re.compile(r"^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?!=))", re.MULTILINE)
_CHECKS = re.compile(r'@checks_for\w*\("?(\w+)')
_STUB = re.compile("YOUR (CODE|ANSWER) HERE|NotImplementedError")
_FUNCTION = re.compile(r"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)


@dataclass
class Slot:
    """A cell of the repaired notebook. `released` is our cell that it stands for, if any.

    `put_back` is ours and was not handed in. `replaced` is their version of a read-only cell.
    """

    kind: str
    source: str
    released: Cell | None = None
    untouched: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)
    answered_in: "Slot | None" = None
    maybe_answered_in: "list[Slot]" = field(default_factory=list)
    put_back: bool = False
    replaced: bool = False

    @property
    def answer_cells(self) -> "list[Slot]":
        """Where the answer to this question stands."""
        return [self.answered_in] if self.answered_in else self.maybe_answered_in or [self]

    @property
    def is_blank(self) -> bool:
        return self.untouched and not self.answered_in and not self.maybe_answered_in

    @property
    def grade_id(self) -> str:
        return grade_id(self.released) if self.released else ""

    @property
    def role(self) -> str:
        return role(self.released) if self.released else ""


@dataclass
class Aligned:
    slots: list[Slot]
    notes: list[str]

    @property
    def has_answers(self) -> bool:
        return any(
            not slot.untouched and (slot.role in ANSWERS or defined_names(slot.source))
            for slot in self.slots
        )


def defined_names(source: str) -> set[str]:
    return {function or variable for function, variable in _DEFINITION.findall(source)}


def squeezed(source: str) -> str:
    return "".join(source.split())


# Of our own cells, which are the same for the whole class.
_squeezed_ours = lru_cache(maxsize=4096)(squeezed)


def align(work: Work, template: Notebook) -> Aligned:
    """Repair the notebook. Every released cell with a role comes back once, in their order."""
    released: list[Cell] = template["cells"]
    work, aside = _without_left_out(work, Adaptation.of(template))
    ours_squeezed = {cell["source"]: _squeezed_ours(cell["source"]) for cell in released}
    typed = [ours_squeezed.get(cell.source) or squeezed(cell.source) for cell in work.cells]
    matches = _match(work.cells, typed, released, aside)
    _require_same_assignment(work, template, matches)
    texts = set(ours_squeezed.values())
    known_ids = {grade_id(cell) for cell in released} | {""}
    repairs: dict[str, list[str]] = {}

    def note(text: str, name: str) -> None:
        repairs.setdefault(text, []).append(name)

    slots: list[Slot] = []
    placed: dict[int, Slot] = {}
    for index, cell in enumerate(work.cells):
        untouched = typed[index] in texts or (index in aside and cell.kind != "code")
        theirs = Slot(cell.kind, cell.source, None, untouched, cell.attachments)
        ours = released[matches[index]] if index in matches else None
        if ours is None or not role(ours):
            theirs.released = ours
            # It was a read-only figure in the release that they fetched.
            theirs.untouched |= bool(ours and is_experiment(ours) and cell.as_released)
            slots.append(theirs)
            if cell.grade_id and not (ours and grade_id(ours) == cell.grade_id):
                text = (
                    "Copies were kept as ordinary cells" if cell.grade_id in known_ids else _UNKNOWN
                )
                note(text, cell.grade_id if cell.grade_id in known_ids else f"cell {index + 1}")
        else:
            slots += _restored(theirs, ours, cell.as_released, note)
            if cell.grade_id != grade_id(ours):
                note("Cells had lost their metadata and were recognised by content", grade_id(ours))
        if ours is not None:
            placed[matches[index]] = slots[-1]
    for position, ours in enumerate(released):
        if position not in placed and role(ours):
            placed[position] = Slot(ours["cell_type"], ours["source"], ours, True, put_back=True)
            slots.insert(_place_for(position, released, placed, slots), placed[position])
            if grade_id(ours) != SUMMARY:
                note("Missing cells were restored", grade_id(ours))
    declared = {question_subject(grade_id(cell), cell["source"]) for cell in released}
    for slot in (slot for slot in slots if slot.role == "manual" and slot.grade_id in declared):
        # nbgrader leaves an emptied answer to a marker, and so do we in an ordinary cell.
        slot.untouched |= not (slot.source.strip() or slot.attachments)
    _find_stray_answers(slots, note)
    _find_stray_writing(slots, note)
    notes = [f"{text}: {_listing(names)}." for text, names in repairs.items()]
    return Aligned(slots, notes)


_UNKNOWN = "Cells with ids that the assignment does not have were kept as ordinary cells"
Note = Callable[[str, str], None]


def _without_left_out(work: Work, adaptation: Adaptation) -> tuple[Work, set[int]]:
    """Drop the tests of what is left out, from a copy that was fetched before that was set.

    Its other cells stay as the student's own, since an answer may use them. Return their places.
    """
    cells: list[SubmittedCell] = []
    aside = set()
    for cell in work.cells:
        # An untouched stub counts too, as it has nothing to give.
        unchanged = (
            cell.grade_id in adaptation.left_out and cell.as_released and cell.kind == "code"
        )
        checks = _CHECKS.match(cell.source)
        if unchanged or (checks and checks[1] in adaptation.left_out):
            continue
        if {cell.grade_id, cell.id} & set(adaptation.dropped):
            aside.add(len(cells))
            cell = replace(cell, grade_id="")
        cells.append(cell)
    return replace(work, cells=cells), aside


def _restored(theirs: Slot, ours: Cell, as_released: bool, note: Note) -> list[Slot]:
    name, kind = grade_id(ours), ours["cell_type"]
    same = theirs.source == ours["source"] or squeezed(theirs.source) == squeezed(ours["source"])
    if theirs.kind != kind:
        note("Cells were changed back to their original type", name)
    if role(ours) in ANSWERS:
        old_stub = as_released and bool(_STUB.search(theirs.source))
        return [Slot(kind, theirs.source, ours, same or old_stub, theirs.attachments)]
    original = Slot(kind, ours["source"], ours, untouched=True)
    theirs.replaced = True
    if same or name in ("points", SUMMARY):
        return [original]
    if as_released:
        # They fetched an earlier release, and may rely on what its set-up cells gave them.
        return [theirs, original] if is_setup(name) else [original]
    # Not every editor honours the lock, so the change may be an import or an answer.
    note("Read-only cells differed and were restored, with your version kept above", name)
    return [theirs, original]


def _match(
    cells: list[SubmittedCell], texts: list[str], released: list[Cell], aside: set[int]
) -> dict[int, int]:
    """Submitted index to released index, by the strongest evidence first. `texts` are squeezed."""
    matches: dict[int, int] = {}
    switched_off = _switched_off(cells, texts, released) | aside

    def pair(theirs: Callable[[int], set[str]], ours: Callable[[Cell], set[str]]) -> None:
        free: dict[str, list[int]] = {}
        for index in range(len(cells)):
            for key in theirs(index) - {""} if index not in matches else ():
                free.setdefault(key, []).append(index)
        taken = set(matches.values())
        for position, cell in enumerate(released):
            if position in taken or not (keys := ours(cell) & free.keys()):
                continue
            found = {i for key in keys for i in free[key] if i not in matches}
            options = sorted(found - switched_off)
            options = [i for i in options if cells[i].kind == cell["cell_type"]] or options
            if options:
                text = _squeezed_ours(cell["source"])
                edited = [i for i in options if texts[i] != text]
                intact = [i for i in options if texts[i] == text]
                best = (edited[::-1] or intact) if role(cell) in ANSWERS else (intact or edited)
                matches[best[0]] = position

    def functions(cell: Cell) -> set[str]:
        return set(_FUNCTION.findall(cell["source"])) if role(cell) in ANSWERS else set()

    stubs = [_squeezed_ours(cell["source"]) for cell in released if role(cell) in ANSWERS]

    def unique_text(cell: Cell) -> set[str]:
        text = _squeezed_ours(cell["source"])
        return set() if stubs.count(text) > 1 else {text}

    pair(lambda i: {cells[i].grade_id}, lambda cell: {grade_id(cell)})
    pair(lambda i: {cells[i].id}, lambda cell: {cell.get("id", "")})
    pair(lambda i: {texts[i]}, unique_text)
    pair(
        lambda i: set(_FUNCTION.findall(cells[i].source)) if cells[i].kind == "code" else set(),
        functions,
    )
    _match_by_position(cells, released, matches)
    return matches


def _switched_off(cells: list[SubmittedCell], texts: list[str], released: list[Cell]) -> set[int]:
    """Answer cells that were made Raw or Markdown, where a code cell has taken their place."""
    ours = {_squeezed_ours(cell["source"]) for cell in released}
    edited = {index: cell for index, cell in enumerate(cells) if texts[index] not in ours}
    ids = {grade_id(c) for c in released if role(c) in ANSWERS and c["cell_type"] == "code"}
    own = [cell for cell in edited.values() if cell.kind == "code"]
    live = {name for cell in own for name in defined_names(cell.source)}
    stubs = {
        name for cell in released if grade_id(cell) in ids for name in _answer_names(cell["source"])
    }
    return {
        index
        for index, cell in edited.items()
        if cell.kind != "code" and (cell.grade_id in ids or not cell.grade_id)
        if live & stubs & set(_FUNCTION.findall(cell.source))
    }


def _answer_names(stub: str) -> set[str]:
    return set(_FUNCTION.findall(stub)) or defined_names(stub)


def _match_by_position(
    cells: list[SubmittedCell], released: list[Cell], matches: dict[int, int]
) -> None:
    """Look in the gap after the cell that came before in the release."""
    places = {position: index for index, position in matches.items()}
    for position, ours in enumerate(released):
        if position in places or not grade_id(ours) or (position and position - 1 not in places):
            continue
        start = places.get(position - 1, -1) + 1
        end = next((i for i in range(start, len(cells)) if i in matches), len(cells))
        gap = [i for i in range(start, end) if cells[i].kind == ours["cell_type"]][:20]
        if role(ours) not in ANSWERS:
            gap = [i for i in gap if _alike(cells[i].source, ours["source"])]
        elif _FUNCTION.search(ours["source"]) or not matches:
            continue
        if gap:
            # Scratch cells may sit on either side; an answer with no name ends its gap.
            last = role(ours) in ANSWERS and position + 1 in places
            places[position] = gap[-1] if last else gap[0]
            matches[places[position]] = position


def _alike(a: str, b: str) -> bool:
    return SequenceMatcher(None, a[:2000].split(), b[:2000].split()).ratio() > 0.7


def _require_same_assignment(work: Work, template: Notebook, matches: dict[int, int]) -> None:
    released = template["cells"]
    answers = [position for position, cell in enumerate(released) if role(cell) in ANSWERS]
    found = len(set(answers) & set(matches.values()))
    ours = template["metadata"].get("mlcourse", {}).get("assignment", "")
    known = {grade_id(cell) for cell in released}
    foreign = sum(cell.grade_id not in known | {""} for cell in work.cells)
    if work.assignment not in ("", ours) and found <= len(answers) / 2:
        raise Unreadable(f"it is the notebook of another assignment, {work.assignment}")
    own = {grade_id(released[position]) for position in matches.values()} - {""}
    if foreign > len([name for name in own if not is_setup(name)]) and found <= len(answers) / 2:
        raise Unreadable("it looks like the notebook of another assignment")
    if not (found if answers else matches):
        raise Unreadable("it holds none of this assignment's exercises; is it the right notebook?")


def _place_for(
    position: int, released: list[Cell], placed: dict[int, Slot], slots: list[Slot]
) -> int:
    """Where a missing cell goes back: early, but a test late, so that scratch work has run."""
    where = {id(slot): index for index, slot in enumerate(slots)}
    earlier = [where[id(placed[p])] for p in range(position) if p in placed]
    index = max(earlier, default=-1) + 1
    if role(released[position]) == "test":
        while index < len(slots) and slots[index].released is None:
            index += 1
    return index


def _find_stray_answers(slots: list[Slot], note: Note) -> None:
    """Where an answer was typed elsewhere and its stub left as it was, the answer counts."""
    for stub in [slot for slot in slots if slot.role == "answer" and slot.untouched]:
        names = _answer_names(stub.source)
        homes = [
            s
            for s in slots
            if s.kind == "code" and not s.untouched and names & defined_names(s.source)
            # Several questions may ask for the same name, each for its own purpose.
            if not (s.released and names & defined_names(s.released["source"]))
        ]
        if homes:
            note("Answers were found outside their own cells, and were graded", stub.grade_id)
            stub.answered_in = homes[-1]


def _find_stray_writing(slots: list[Slot], note: Note) -> None:
    """Link each blank question to the student's own text beside it, so that a person looks.

    For a question that their copy did not have, that text may be anywhere.
    """
    for index, question in enumerate(slots):
        if question.role != "manual" or not question.untouched:
            continue
        if question.put_back:
            near = [s for s in slots if not s.grade_id and not (s.replaced and s.kind == "code")]
        else:
            sides = slots[:index][::-1], [s for s in slots[index + 1 :] if s.grade_id != SUMMARY]
            above, below = (list(takewhile(lambda s: not s.released, side)) for side in sides)
            is_code = question.kind == "code"
            near = [s for s in (*above[::-1], *below) if (s.kind == "code") == is_code]
        own = [slot for slot in near if not slot.untouched and slot.source.strip()]
        question.maybe_answered_in = [s for s in own if s.kind != "code" and not s.released] or own
        if own:
            note(
                "The answers to these questions may be in other cells, so a person marks them",
                question.grade_id,
            )


def _listing(names: list[str]) -> str:
    return listing(list(dict.fromkeys(names)), 6)
