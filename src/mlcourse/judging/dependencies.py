"""Which cells a piece of the student's code depends on, when all are run in order."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mlcourse.course.naming import SUMMARY, TEST_PREFIX, is_setup
from mlcourse.course.notebooks import is_illustration
from mlcourse.judging.cell_names import ANY_NAME, CellNames, cell_names
from mlcourse.judging.repair.align import Slot, defined_names

# Past this many steps of the search, every cell is taken to be needed.
MOST_STEPS = 100_000
# Before version 2, the cell held its helpers as plain code.
_TOOLKIT = re.compile(r'^_PACKED\[""\] = |^def needs\(', re.MULTILINE)
_NEEDS = re.compile(r"with needs\(([^)]*)\)")
_SHOWS = re.compile(r"needs\(|@sliders\(|@checks_for")
_MAY_NOT_END = re.compile(r"^\s*while\b|\b(?:count|cycle)\(\d*\)", re.MULTILINE)


class _Part(NamedTuple):
    """A cell, or those statements of an edited one that are or are not the course's figures.

    One that is `unfinished` needs an answer that has not been written, and may stop anywhere.
    """

    slot: int
    names: CellNames
    is_figure: bool
    unfinished: bool = False


class Dependencies:
    def __init__(self, slots: Sequence[Slot]) -> None:
        self._slots, self._parts = slots, list(_parts_of(slots))
        self._starts = [part.slot for part in self._parts]
        setup = [cell_names(slot.source) for slot in slots if _is_small_setup(slot)]
        everything = [*setup, *(part.names for part in self._parts)]
        modules = set().union(*(names.imports for names in everything))
        self._from_setup = set().union(*(names.binds for names in setup))
        # By name, the parts that bind it or may change it.
        self._writers: dict[str, list[int]] = defaultdict(list)
        for place, part in enumerate(self._parts):
            names = part.names
            for name in names.binds | (names.may_change - modules) | names.imports:
                self._writers[name].append(place)

    def figures_read(self, checks: dict[str, int]) -> set[int]:
        """The slots whose figures must run. `checks` has the slot of each answer's check."""
        own = [n for n, part in enumerate(self._parts) if not part.is_figure]
        calls = [(name, self._place_of_call(name, slot)) for name, slot in checks.items()]
        # Only for an answer's sake is it worth running every figure, or allowing for one to fail.
        named = [(name, n) for n in own for name in self._parts[n].names.reads - {ANY_NAME}]
        places = self._reached(calls, figures_may_fail=True) | self._reached(named, own)
        parts = (self._parts[place] for place in places)
        return {part.slot for part in parts if part.is_figure}

    def read_by_answer(self, name: str, check: int) -> set[int]:
        """The slots that this answer comes from, its own among them."""
        places = self._reached([(name, self._place_of_call(name, check))])
        return {self._parts[place].slot for place in places}

    def may_not_end(self, code: str, slot: int) -> bool:
        """Whether this code, if it stood in that slot, could reach a loop with no fixed length."""
        place, names = bisect_left(self._starts, slot + 1), cell_names(code)
        places = self._reached([(name, place) for name in names.reads])
        sources = (self._slots[self._parts[place].slot].source for place in places)
        return any(map(_MAY_NOT_END.search, (code, *sources)))

    def _place_of_call(self, name: str, check: int) -> int:
        """Where an answer is called: at its check, or after its last definition if later."""
        homes = [n + 1 for n in self._writers.get(name, ()) if name in self._parts[n].names.binds]
        return max([bisect_left(self._starts, check), *homes])

    def _reached(
        self,
        reads: Iterable[tuple[str, int]],
        known: Iterable[int] = (),
        figures_may_fail: bool = False,
    ) -> set[int]:
        """The parts that must run for names that are read at these places, with those `known`."""
        reached, seen, pending = set(known), set(), list(reads)
        steps = 0
        while pending:
            if (read := pending.pop()) in seen:
                continue
            seen.add(read)
            for writer in self._sources_of(*read, figures_may_fail):
                names = self._parts[writer].names
                # Its functions look their names up where they are called.
                pending += [(name, read[1]) for name in names.reads_later]
                if writer not in reached:
                    reached.add(writer)
                    pending += [(name, writer) for name in names.reads]
                if (steps := steps + 1 + len(names.reads_later)) > MOST_STEPS:
                    return set(range(len(self._parts)))
        return reached

    def _sources_of(self, name: str, place: int, figures_may_fail: bool) -> Iterator[int]:
        """The parts that give the name its value at this place.

        If none above does, the student may have run a later cell first.
        """
        if name == ANY_NAME:
            yield from range(len(self._parts))
            return
        writers = self._writers.get(name, [])
        split = bisect_left(writers, place)
        above = list(self._up_to_binding(name, reversed(writers[:split]), figures_may_fail))
        yield from above
        if name not in self._from_setup and not any(self._binds(one, name) for one in above):
            yield from self._up_to_binding(name, writers[split:])
            yield from self._writers.get(ANY_NAME, ())

    def _up_to_binding(
        self, name: str, writers: Iterable[int], figures_may_fail: bool = False
    ) -> Iterator[int]:
        for writer in writers:
            yield writer
            if not self._binds(writer, name):
                continue
            if not (figures_may_fail and self._may_fail_before(writer, name)):
                return

    def _may_fail_before(self, place: int, name: str) -> bool:
        """Whether this is a figure that a wrong answer could stop before it binds the name."""
        part = self._parts[place]
        return part.is_figure and not part.names.reads_before(name).isdisjoint(self._writers)

    def _binds(self, place: int, name: str) -> bool:
        return name in self._parts[place].names.binds and not self._parts[place].unfinished


def _parts_of(slots: Sequence[Slot]) -> Iterator[_Part]:
    own = [slot.source for slot in slots if slot.kind == "code" and not slot.untouched]
    written = set().union(*map(defined_names, own))
    ids = {slot.grade_id for slot in slots}
    for index, slot in enumerate(slots):
        source = slot.source
        if slot.kind != "code" or slot.role == "test" or slot.grade_id == SUMMARY:
            continue
        if slot.untouched and (is_setup(slot.grade_id) or TEST_PREFIX + slot.grade_id in ids):
            continue
        if slot.replaced and _TOOLKIT.search(source):
            continue  # That of an earlier release, which only the checks use.
        unfinished = not written.issuperset(re.findall(r"\w+", " ".join(_NEEDS.findall(source))))
        if slot.untouched:
            if slot.released:
                is_figure = is_illustration(slot.released)
                yield _Part(index, cell_names(source), is_figure, unfinished)
        elif _SHOWS.search(source):
            yield _Part(index, cell_names(source, shows=False), False)
            yield _Part(index, cell_names(source, shows=True), True, unfinished)
        else:
            yield _Part(index, cell_names(source), False)


def _is_small_setup(slot: Slot) -> bool:
    """Whether it is a set-up cell other than the toolkit, which binds only the checks' helpers."""
    return is_setup(slot.grade_id) and slot.grade_id != "toolkit"
