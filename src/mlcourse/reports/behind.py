"""Who is falling behind, by a rule that is short enough for a page to state."""

from collections.abc import Mapping

from mlcourse.judging.results import GRADED, MISSING
from mlcourse.records.standing import Standing

RECENT, LOW_SHARE = 4, 0.5


def falling_behind(term: Mapping[str, Mapping[str, Standing]]) -> dict[str, list[Standing]]:
    """By student: their missing or low work, if that is at least half of what was last due."""
    # Work that nobody has handed in may still lie in an LMS.
    begun = {name for own in term.values() for name, row in own.items() if row.status != MISSING}
    found = {}
    for student, own in term.items():
        due = [row for name, row in own.items() if name in begun and _was_due(row)]
        recent = sorted(due, key=lambda row: row.duedate or row.window.now)[-RECENT:]
        if (weak := list(filter(_is_weak, recent))) and 2 * len(weak) >= len(recent):
            found[student] = weak
    return found


def _was_due(row: Standing) -> bool:
    window = row.window
    is_over = row.duedate and window.has_opened and not window.is_not_yet_due
    return bool(is_over and row.max_score and not row.excused and not row.is_excluded)


def _is_weak(row: Standing) -> bool:
    """Work that waits for the grader or a marker is not held against anybody."""
    is_low = row.status == GRADED and row.score < LOW_SHARE * row.max_score
    return is_low or row.status == MISSING
