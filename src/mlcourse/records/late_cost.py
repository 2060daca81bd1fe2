"""What a hand-in would cost for being late, so that a student knows before sending it."""

from bisect import bisect_left
from datetime import datetime, timedelta
from typing import NamedTuple

from mlcourse.records.late import LONGEST
from mlcourse.records.window import Window


class LateCost(NamedTuple):
    """A full score loses `points`, which are `percent` of it. It `is_share` if any score does."""

    is_late: bool = False
    slip_days: int = 0
    points: float = 0
    percent: float = 0
    is_share: bool = True


def cost_at(window: Window, at: datetime, notebooks: int = 1) -> LateCost:
    """The late plugin is only asked for penalties, so it may be any."""
    if window.is_excused or not window.is_late(at):
        return LateCost()
    full = window.schedule.points or 100
    lost, of_third = (window.penalty(at, *[s / notebooks] * notebooks) for s in (full, full / 3))
    sums = round(lost, 2), round(100 * lost / full, 1)
    return LateCost(True, window.lateness(at).slip_days, *sums, abs(lost - 3 * of_third) < 1e-3)


def next_cost(window: Window, notebooks: int = 1) -> tuple[datetime, LateCost] | None:
    """The last moment at today's cost, and the cost after it. Nothing if it closes first."""
    if not window.due:
        return None
    # Whole seconds from the due date, since that is where a policy's steps lie.
    start, now = window.due, cost_at(window, window.now, notebooks)
    end = int((window.closes - start).total_seconds()) if window.closes else LONGEST
    seconds = range(max(0, int((window.now - start).total_seconds())) + 1, end + 1)

    def cost_after(late: int) -> LateCost:
        return cost_at(window, start + timedelta(seconds=late), notebooks)

    place = bisect_left(seconds, True, key=lambda late: cost_after(late) != now)
    if place == len(seconds):
        return None
    return start + timedelta(seconds=seconds[place] - 1), cost_after(seconds[place])
