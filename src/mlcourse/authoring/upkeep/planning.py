"""Work out an upgrade, without changing anything."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlcourse.authoring.scaffold import bundled_course, bundled_files, rows_without
from mlcourse.authoring.upkeep.bases import Files, find_base, without_release
from mlcourse.authoring.upkeep.config_merge import merge_config
from mlcourse.authoring.upkeep.parts import Part, State, paths_by_part
from mlcourse.authoring.upkeep.places import assignments_in, place, read
from mlcourse.authoring.upkeep.text_merge import Side
from mlcourse.authoring.upkeep.trial import Trials, code_of
from mlcourse.authoring.values import TABLE
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course, chosen_assignments
from mlcourse.course.naming import PACKAGES
from mlcourse.records.next_term import assignment_states


@dataclass
class Plan:
    """`bundled` is a whole new course, and `on_offer` its assignments that this one never had."""

    parts: list[Part]
    base: Files
    bundled: Files
    on_offer: list[str]
    graded: set[str]
    registered: set[str]

    def going_ahead(self) -> list[Part]:
        return [part for part in self.parts if part.state is State.GOES_AHEAD]


def plan_upgrade(
    course: Course,
    assignments: Sequence[str],
    include_graded: bool,
    add: Sequence[str],
    settling: Mapping[Side, Sequence[str]],
    on_trial: Callable[[str], None],
) -> Plan:
    """`settling` holds assignments or files, as they were typed. To settle one is to name it."""
    bundled = bundled_files()
    new, present = without_release(bundled), course.assignments()
    base, ours = find_base(course, new), assignments_in(new)
    adding = chosen_assignments(add, ours) if add else []
    for name in sorted(set(assignments).intersection(ours).difference(present, adding)):
        raise CourseError(f"this course does not have {name}; to add it, give --add {name}")
    named = chosen_assignments(assignments, [*present, *adding]) if assignments else []
    on_offer = [name for name in ours if name not in (*present, *adding, *assignments_in(base))]
    new[TABLE.as_posix()] = rows_without(new[TABLE.as_posix()], on_offer)
    parts = _parts(course, base, new, [name for name in ours if name in (*present, *adding)])
    for own in [p for p in parts if p.name in present and not (p.base or p.yours)]:
        if own.name in adding:
            raise CourseError(f"this course has a {own.name} of its own; rename that to add ours")
        parts.remove(own)
    sides = _sides(course, settling, parts)
    for part in parts:
        part.is_named = part.name in named or not sides.keys().isdisjoint(part.paths)
    for name in _missing(parts, set(adding).difference(present)):
        sides[name] = Side.NEW_WHOLE
    if named:
        parts = [p for p in parts if p.is_named or p.name in adding or not p.is_assignment]

    registered, graded, frozen = assignment_states(course)
    allowed = {*named, *(part.name for part in parts if part.is_named)}
    waiting = set() if include_graded and not named else graded.intersection(present) - allowed
    for part in parts:
        if (name := part.name) == CONFIG_FILE:
            versions = base.get(name), part.yours[name], new[name]
            side = sides.get(name, Side.UNSAID)
            part.merged[name] = merge_config(course.root, *versions, side, bool(graded))
        else:
            part.merge(sides)
        is_blocked = any(one.in_code for one in part.merged.values())
        if part.name in frozen and (part.changes or is_blocked):
            part.hold(State.FROZEN, "it is frozen")
        elif part.name in waiting and part.changes:
            part.hold(State.WAITS, "it has graded work")
        elif is_blocked:
            part.hold(State.IN_CONFLICT, "of a conflict")
    Trials(course, parts, on_trial).run(graded, waiting, frozen.intersection(present))
    return Plan(parts, base, bundled, on_offer, graded - frozen, registered)


def _parts(course: Course, base: Files, new: Files, assignments: list[str]) -> list[Part]:
    """Those of these assignments and the shared files. What is left of any other stays as it is."""
    everything, parts = assignments_in(base | new), []
    for name, paths in paths_by_part(base | new).items():
        is_unneeded = not assignments and name.startswith(PACKAGES)
        if name in assignments or not (name in everything or is_unneeded):
            yours = {path: found for path in paths if (found := read(course, path)) is not None}
            was, to_be = ({p: files[p] for p in paths if p in files} for files in (base, new))
            parts.append(Part(name, name in assignments, paths, was, yours, to_be))
    return parts


def _sides(
    course: Course, settling: Mapping[Side, Sequence[str]], parts: list[Part]
) -> dict[str, Side]:
    """The side that the instructor has chosen, by file."""
    sides: dict[str, Side] = {}
    for side, words in settling.items():
        for name in (name for word in words for name in _files_meant(course, word, parts)):
            if sides.get(name) is Side.MINE and side is not Side.MINE:
                raise CourseError(f"you ask both to keep {name} and to take the new one")
            sides[name] = side
    return sides


def _files_meant(course: Course, word: str, parts: list[Part]) -> list[str]:
    given, meant = Path(word).resolve(), []
    for part in parts:
        for name in part.paths:
            path = place(course, name)
            is_own_folder = name.count("/") > 1 and given == path.parent.resolve()
            if Path(word) == Path(part.name) or given == path.resolve() or is_own_folder:
                meant.append(name)
    if not meant:
        raise CourseError(f"{word} is no assignment or file that mlcourse supplies here")
    return meant


def _missing(parts: list[Part], adding: set[str]) -> list[str]:
    """What these assignments need and the course lacks, even if it was once deleted."""
    needed = {path for name in adding for path in code_of(bundled_course(), name)}
    return [
        name
        for part in parts
        for name in part.new
        if name not in part.yours and (part.name in adding or name in needed)
    ]
