"""Say what an upgrade does, and what is left for the instructor."""

import shlex
from collections.abc import Iterator

from mlcourse.authoring.upkeep.contents import is_same
from mlcourse.authoring.upkeep.parts import Part, State
from mlcourse.authoring.upkeep.places import place, shown
from mlcourse.authoring.upkeep.planning import Plan
from mlcourse.authoring.upkeep.trial import code_of
from mlcourse.authoring.upkeep.writes import CONFLICTS
from mlcourse.course.folder import Course
from mlcourse.course.listing import listing


def changed_parts(plan: Plan) -> list[Part]:
    return [part for part in plan.going_ahead() if part.changes]


def part_lines(course: Course, plan: Plan) -> Iterator[str]:
    for part in plan.parts:
        if part.state is State.GOES_AHEAD:
            yield from _changes(course, part)
        elif part.state is State.FROZEN:
            yield f"{part.name}: left as it is, because it is frozen"
        elif part.state is not State.NOT_ASKED:
            yield f"{part.name}: left as it is, because {part.reason or 'of a conflict'}"
        for name, places in part.conflicts.items() if _shows_conflicts(part) else ():
            yield f"  conflict in {shown(course, place(course, name))}: {'; '.join(places)}"


def _shows_conflicts(part: Part) -> bool:
    return part.state in (State.GOES_AHEAD, State.IN_CONFLICT)


def _changes(course: Course, part: Part) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for name, content in part.changes.items():
        base, yours, _ = part.versions(name)
        if yours is None or content is None:
            verb = "added" if yours is None else "removed"
        elif is_same(name, yours, base) or is_same(name, content, part.new.get(name)):
            verb = "replaced"
        else:
            verb = "merged with your edits"
        groups.setdefault(verb, []).append(shown(course, place(course, name)))
    if part.is_assignment and groups:
        yield f"{part.name}: {'upgraded' if part.yours else 'added'}"
        yield from (f"  {verb}: {listing(names, 2)}" for verb, names in groups.items())
    elif groups or part.conflicts:
        yield f"{part.name}: {next(iter(groups), 'your version stands where both changed it')}"


def advice(plan: Plan) -> Iterator[str]:
    """On what was left."""
    if any(
        p.state is State.IN_CONFLICT or (p.conflicts and _shows_conflicts(p)) for p in plan.parts
    ):
        yield (
            f"In each conflict your version stands, and the new one goes to {CONFLICTS}/. Settle "
            "it with `mlcourse upgrade --keep-mine NAME` or `--take-new NAME`, where NAME is the "
            "assignment or file. `--replace NAME` drops all your edits to it."
        )
    if any(part.state is State.WAITS for part in plan.parts):
        yield (
            "New tests may move marks, so graded assignments wait until you name them: "
            "`mlcourse upgrade ASSIGNMENT...`, or `mlcourse upgrade --include-graded` for all."
        )
    if plan.on_offer:
        yield f"Not in this course: {', '.join(plan.on_offer)}. Add one with `--add NAME`."


def next_steps(course: Course, plan: Plan) -> Iterator[str]:
    """Call it once the files are written."""
    parts = changed_parts(plan)
    changed = {name for part in parts for name in part.changes}
    affected = [
        name
        for name in course.assignments()
        if any(part.name == name for part in parts)
        or not changed.isdisjoint(code_of(course.root, name))
    ]
    if graded := shlex.join(name for name in affected if name in plan.graded):
        yield "Graded work needs review until it is released and graded again. Next:"
        yield f"  mlcourse grade --dry-run {graded}  # shows whose marks would move"
        yield f"  mlcourse release {graded}"
        yield f"  mlcourse grade {graded}"
    if others := shlex.join(p.name for p in parts if p.is_assignment and p.name not in plan.graded):
        yield "To give students the new notebooks:"
        yield f"  mlcourse release {others}"
