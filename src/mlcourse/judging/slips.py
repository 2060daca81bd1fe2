"""As a last resort, find the line on which one small edit would make an answer right."""

from collections.abc import Collection, Sequence

from mlcourse.exercises.judged import JudgedExercise
from mlcourse.judging.marking import quoted_line
from mlcourse.judging.mending import Extent, Search
from mlcourse.judging.repair.align import Slot
from mlcourse.judging.results import Mark
from mlcourse.judging.student_session import StudentSession

# Of CPU time, for all the searches in one notebook.
MOST_SECONDS = 30
MOST_LINES = 3


class SlipFinder:
    """For one notebook. The cells at `right` hold answers with full marks, and are left alone."""

    def __init__(self, slots: Sequence[Slot], right: Collection[int | None]) -> None:
        self._slots, self._seconds_left = slots, float(MOST_SECONDS)
        self._cells = {n for n, slot in enumerate(slots) if not slot.untouched and n not in right}

    def point_out(self, mark: Mark, exercise: JudgedExercise, session: StudentSession) -> None:
        """On public inputs only. The hint has the line and the kind of slip, and never the edit."""
        deadline = session.seconds_used + self._seconds_left
        places, extent = Search(exercise, self._cells, session, deadline).mending_edits()
        self._seconds_left = deadline - session.seconds_used
        places = [place for place in places if not place.adds] or places
        lines = {(p.cell, p.line): quoted_line(self._slots, p.cell, p.line) for p in places}
        slips = list(dict.fromkeys(place.slip for place in places))
        # Different changes on different lines are more likely to be chance than one slip.
        most = MOST_LINES if len(slips) == 1 and extent != Extent.PARTLY else 1
        if not 0 < len(lines) <= most or not all(lines.values()):
            return
        where = "the line below" if len(lines) == 1 else "any line below"
        pointer = f"One small change to {where} {extent}. Look for {', or '.join(slips[:2])}."
        if extent == Extent.PARTLY:
            pointer = "Look closely at the line below. It may not be the only one at fault."
        mark.hint = f"{mark.hint} {pointer}".strip()
        mark.hint_lines = "\n".join(text for _, text in sorted(lines.items()))
