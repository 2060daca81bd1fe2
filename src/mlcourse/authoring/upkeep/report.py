"""Say what an upgrade does, and what is left for the instructor."""

import shlex
from collections.abc import Iterator

from mlcourse.authoring.upkeep.edits import is_same
from mlcourse.authoring.upkeep.parts import Part, State
from mlcourse.authoring.upkeep.places import place, shown
from mlcourse.authoring.upkeep.planning import Plan
from mlcourse.authoring.upkeep.trial import code_of
from mlcourse.authoring.upkeep.writes import CONFLICTS
from mlcourse.course.folder import Course
from mlcourse.course.listing import listing


def part_lines(course: Course, part: Part) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for name, content in part.changes.items():
        groups.setdefault(_verb(part, name, content), []).append(shown(course, place(course, name)))
    if part.state is not State.GOES_AHEAD:
        yield f"{part.name}: left as it is, because {part.reason}"
    elif part.is_assignment and groups:
        yield f"{part.name}: {'upgraded' if part.yours else 'added'}"
        yield from (f"  {verb}: {listing(names, 2)}" for verb, names in groups.items())
    elif groups or part.conflicts or part.settles:
        yield f"{part.name}: {next(iter(groups), 'your version stands where both changed it')}"
    for name, places in part.conflicts.items():
        yield f"  conflict in {shown(course, place(course, name))}: {'; '.join(places)}"


def _verb(part: Part, name: str, content: bytes | None) -> str:
    if name not in part.yours:
        return "added"
    if content is None:
        return "removed"
    base, yours, new = part.versions(name)
    if is_same(name, yours, base) or is_same(name, content, new):
        return "replaced"
    return "merged with your edits"


def advice(plan: Plan) -> Iterator[str]:
    """What the instructor can do about the parts that were left."""
    if any(part.state is State.IN_CONFLICT or part.conflicts for part in plan.parts):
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
    """The commands to run, once the files are written."""
    changed = {name for part in plan.going_ahead() for name in part.changes}
    upgraded = [part.name for part in plan.going_ahead() if part.is_assignment and part.changes]
    if graded := shlex.join(
        name
        for name in course.assignments()
        if name in plan.graded and (name in upgraded or changed & code_of(course.root, name).keys())
    ):
        yield "Graded work needs review until it is released and graded again. Next:"
        yield f"  mlcourse grade --dry-run {graded}  # shows whose marks would move"
        yield f"  mlcourse release {graded}"
        yield f"  mlcourse grade {graded}"
    if others := shlex.join(name for name in upgraded if name not in plan.graded):
        yield "To give students the new notebooks:"
        yield f"  mlcourse release {others}"
