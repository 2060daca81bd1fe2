"""Write what an upgrade has planned."""

from contextlib import suppress
from pathlib import Path

from mlcourse.authoring.upkeep.bases import BASE_FILE, Files, packed
from mlcourse.authoring.upkeep.edits import as_base, difference, is_notebook, is_same, parsed
from mlcourse.authoring.upkeep.parts import Part, State
from mlcourse.authoring.upkeep.places import BACKUPS, place, read
from mlcourse.authoring.upkeep.planning import Plan
from mlcourse.authoring.upkeep.transaction import change_files, time_stamp, transaction
from mlcourse.course.adapting.adapt import adapt
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import notebook_text
from mlcourse.course.settings import AdaptSettings

# Not inside source/ or grader_tests/, where a second copy would be released or loaded.
CONFLICTS = "upgrade-conflicts"


def write_upgrade(course: Course, plan: Plan) -> Path:
    """Return the folder that holds what was replaced, if anything was. Call it with the lock."""
    files = _copies_to_compare(course, plan)
    base = dict(plan.base)
    for part in plan.going_ahead():
        files |= part.changes
        if part.is_assignment and part.changes and part.name not in plan.registered:
            files |= _shipped_release(course, plan, part)
        for name, merged in part.merged.items():
            base.pop(name, None)
            if merged.base is not None:
                base[name] = as_base(name, merged.base)
    if base != plan.base or (base and read(course, BASE_FILE) is None):
        files[BASE_FILE] = packed(base)
    backup = course.state / BACKUPS / time_stamp()
    with transaction(backup) as draft:
        change_files(draft, {}, {place(course, n): (files[n], draft / n) for n in files})
    with suppress(OSError):
        backup.rmdir()
    return backup


def _shipped_release(course: Course, plan: Plan, part: Part) -> Files:
    """Our students' copy, to replace the one that `init` brought if nothing has been edited."""
    sources = {name: content for name, content in part.base.items() if name.startswith("source/")}
    if (
        any(map(is_notebook, sources))
        and part.is_unedited
        and not course.settings.adapting(part.name)
        and all(_is_released_as_it_is(course, name, sources[name]) for name in sources)
    ):
        return {n: one for n, one in plan.bundled.items() if n.startswith(f"release/{part.name}/")}
    return {}


def _is_released_as_it_is(course: Course, name: str, source: bytes) -> bool:
    released = read(course, name.replace("source/", "release/", 1))
    if is_notebook(name):
        # Even with nothing to adapt, a release takes the marks for adapting out of the prose.
        adapted = adapt(name, {name: parsed(name, source)}, AdaptSettings())
        source = notebook_text(adapted[name]).encode()
    return is_same(name, released, source, one_is_released=True)


def _copies_to_compare(course: Course, plan: Plan) -> dict[str, bytes | None]:
    """The new version of what is in conflict and the instructor's edits. None removes a copy."""
    copies: dict[str, bytes | None] = {}
    for part in (p for p in plan.parts if p.state in (State.GOES_AHEAD, State.IN_CONFLICT)):
        is_held = part.state is State.IN_CONFLICT
        for name in part.paths:
            base, yours, new = part.versions(name)
            copy, edits = f"{CONFLICTS}/{name}", f"{CONFLICTS}/{name}.yours.diff"
            copies[copy] = copies[edits] = None
            if (is_held or name in part.conflicts) and not is_same(name, yours, new):
                copies[copy] = new
                # A part that went ahead has its conflicts named, and the rest merged already.
                if is_held and base is not None:
                    copies[edits] = difference(name, base, yours).encode() or None
    ignore = f"{CONFLICTS}/.gitignore"
    there = filter(Path.is_file, (course.root / CONFLICTS).rglob("*"))
    others = {path.relative_to(course.root).as_posix() for path in there} - {ignore, *copies}
    return copies | {ignore: b"*\n" if others or any(copies.values()) else None}
