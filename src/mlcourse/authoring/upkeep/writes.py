"""Every file that a planned upgrade writes or removes."""

from mlcourse.authoring.upkeep.bases import BASE_FILE, packed
from mlcourse.authoring.upkeep.contents import (
    as_base,
    difference,
    is_notebook,
    is_release_of,
    is_same,
)
from mlcourse.authoring.upkeep.parts import Part, State
from mlcourse.authoring.upkeep.places import read
from mlcourse.authoring.upkeep.planning import Plan
from mlcourse.course.folder import Course

# Not inside source/ or grader_tests/, where a second copy would be released or loaded.
CONFLICTS = "upgrade-conflicts"
_YOUR_EDITS = ".yours.diff"


def files_to_write(course: Course, plan: Plan) -> dict[str, bytes | None]:
    """None removes a file. The record of the base comes last."""
    files: dict[str, bytes | None] = {}
    base = dict(plan.base)
    for part in plan.going_ahead():
        files |= part.changes
        if part.is_assignment and part.changes and part.name not in plan.registered:
            files |= _shipped_release(course, plan, part)
        for name, merged in part.merged.items():
            base.pop(name, None)
            if merged.base is not None:
                base[name] = as_base(name, merged.base)
    files |= _copies_to_compare(course, plan)
    if base != plan.base or (base and read(course, BASE_FILE) is None):
        files[BASE_FILE] = packed(base)
    return {name: content for name, content in files.items() if content != read(course, name)}


def _shipped_release(course: Course, plan: Plan, part: Part) -> dict[str, bytes]:
    """Ours replaces the one that `init` copied, if nothing in the assignment is edited."""
    sources = {
        name.replace("source/", "release/", 1): content
        for name, content in part.base.items()
        if name.startswith("source/")
    }
    is_untouched = (
        any(map(is_notebook, sources))
        and all(is_release_of(n, read(course, n), content) for n, content in sources.items())
        and all(is_same(n, one.content, part.new.get(n)) for n, one in part.merged.items())
        and not course.settings.adapting(part.name)
    )
    folder = f"release/{part.name}/"
    return {
        n: content for n, content in plan.bundled.items() if is_untouched and n.startswith(folder)
    }


def _copies_to_compare(course: Course, plan: Plan) -> dict[str, bytes | None]:
    """The new version of what is in conflict, and the instructor's own edits to it."""
    copies: dict[str, bytes | None] = {}
    for part in (p for p in plan.parts if p.state in (State.GOES_AHEAD, State.IN_CONFLICT)):
        for name in part.paths:
            base, yours, new = part.versions(name)
            is_open = part.state is State.IN_CONFLICT or name in part.conflicts
            is_open &= not is_same(name, yours, new)
            # A notebook's conflicts are named by cell, and the rest of it is merged already.
            has_edits = is_open and part.state is State.IN_CONFLICT and base is not None
            edits = difference(name, base, yours).encode() if has_edits else b""
            copies[f"{CONFLICTS}/{name}"] = new if is_open else None
            copies[f"{CONFLICTS}/{name}{_YOUR_EDITS}"] = edits or None
    ignore = f"{CONFLICTS}/.gitignore"
    there = {
        path.relative_to(course.root).as_posix()
        for path in filter(lambda path: path.is_file(), (course.root / CONFLICTS).rglob("*"))
    }
    is_in_use = any(copies.values()) or there - {ignore, *copies}
    return copies | {ignore: b"*\n" if is_in_use else None}
