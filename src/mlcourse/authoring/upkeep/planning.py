"""Work out an upgrade, without changing anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlcourse.authoring.scaffold import bundled_course, bundled_files, rows_without
from mlcourse.authoring.upkeep.bases import Files, find_base, without_release
from mlcourse.authoring.upkeep.config_merge import merge_config
from mlcourse.authoring.upkeep.contents import is_same
from mlcourse.authoring.upkeep.parts import Decisions, Part, State, assignments_in, paths_by_part
from mlcourse.authoring.upkeep.places import place, read
from mlcourse.authoring.upkeep.trial import code_of
from mlcourse.authoring.upkeep.vetting import Vetting
from mlcourse.authoring.values import TABLE
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course, chosen_assignments
from mlcourse.course.naming import PACKAGES
from mlcourse.records.carrying import assignment_states


@dataclass(frozen=True)
class Request:
    """The last three hold assignments, files or folders, as they were typed."""

    assignments: Sequence[str] = ()
    include_graded: bool = False
    add: Sequence[str] = ()
    keep_mine: Sequence[str] = ()
    take_new: Sequence[str] = ()
    replace: Sequence[str] = ()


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


def plan_upgrade(course: Course, request: Request, on_trial: Callable[[str], None]) -> Plan:
    bundled = bundled_files()
    new, present = without_release(bundled), course.assignments()
    base = find_base(course.root, new, lambda name: read(course, name))
    ours = assignments_in(new)
    adding = chosen_assignments(request.add, ours) if request.add else []
    named = _named(request, [*present, *adding], ours)
    on_offer = [name for name in ours if name not in (*present, *adding, *assignments_in(base))]
    new[TABLE.as_posix()] = rows_without(new[TABLE.as_posix()], on_offer)
    parts = _parts(course, base, new, [name for name in ours if name in (*present, *adding)])
    for own in [p for p in parts if p.name in present and not (p.base or p.yours)]:
        if own.name in adding:
            raise CourseError(f"this course has a {own.name} of its own; rename that to add ours")
        parts.remove(own)
    decisions = _decisions(course, request, parts, [n for n in adding if n not in present])

    registered, graded, frozen = assignment_states(course)
    allowed = set(present if request.include_graded and not named else named)
    protected = (graded - allowed | frozen) & set(present)
    for part in parts:
        part.merge(decisions)
        if part.name == CONFIG_FILE:
            _merge_settings(course, part, decisions, bool(graded))
        is_unasked = part.is_assignment and named and part.name not in (*named, *adding)
        is_blocked = any(one.in_code for one in part.merged.values())
        if part.name in frozen and (part.changes or is_blocked):
            part.hold(State.FROZEN)
        elif is_unasked and not decisions.concern(part.paths):
            part.hold(State.NOT_ASKED)
        elif part.name in protected and part.changes:
            part.hold(State.WAITS, "it has graded work")
        elif is_blocked:
            part.hold(State.IN_CONFLICT)
    Vetting(course, parts, graded, protected, on_trial).run()
    return Plan(parts, base, bundled, on_offer, graded - frozen, registered)


def _named(request: Request, present: list[str], ours: list[str]) -> list[str]:
    for name in (name for name in request.assignments if name in ours and name not in present):
        raise CourseError(f"this course does not have {name}; to add it, give --add {name}")
    return chosen_assignments(request.assignments, present) if request.assignments else []


def _parts(course: Course, base: Files, new: Files, assignments: list[str]) -> list[Part]:
    """What is left of an assignment that is not in source/ stays as it is."""
    everything, parts = assignments_in(base | new), []
    for name, paths in paths_by_part(base | new).items():
        is_unneeded = not assignments and name.startswith(PACKAGES)
        if name in assignments or not (name in everything or is_unneeded):
            yours = {path: found for path in paths if (found := read(course, path)) is not None}
            was, to_be = ({p: files[p] for p in paths if p in files} for files in (base, new))
            parts.append(Part(name, name in assignments, paths, was, yours, to_be))
    return parts


def _decisions(course: Course, request: Request, parts: list[Part], adding: list[str]) -> Decisions:
    def files_meant(option: str, words: Sequence[str]) -> set[str]:
        found = set()
        for word in words:
            given = Path(word).resolve()
            meant = {
                path
                for part in parts
                for path in part.paths
                if given in (place(course, path).resolve(), place(course, path).parent.resolve())
                or Path(word) == Path(part.name)
            }
            if not meant:
                raise CourseError(
                    f"{option} {word}: that is no assignment or file that mlcourse supplies here"
                )
            found |= meant
        return found

    mine = files_meant("--keep-mine", request.keep_mine)
    new = files_meant("--take-new", request.take_new)
    replaced = files_meant("--replace", request.replace)
    for path in sorted(mine & (new | replaced)):
        raise CourseError(f"you ask both to keep {path} and to take the new one; choose one")
    # An assignment that is asked for comes with all that it needs, even what was once deleted.
    needed = {path for name in adding for path in code_of(bundled_course(), name)}
    for part in parts:
        wanted = set(part.new) if part.name in adding else needed & set(part.new)
        replaced |= wanted - set(part.yours)
    return Decisions(mine, new, replaced)


def _merge_settings(course: Course, part: Part, decisions: Decisions, has_grades: bool) -> None:
    base, yours, new = part.versions(CONFIG_FILE)
    is_settled = is_same(CONFIG_FILE, base, new) or is_same(CONFIG_FILE, yours, new)
    if yours is not None and new and not is_settled and CONFIG_FILE not in decisions.replace:
        side = decisions.side(CONFIG_FILE)
        part.merged[CONFIG_FILE] = merge_config(course.root, base, yours, new, side, has_grades)
