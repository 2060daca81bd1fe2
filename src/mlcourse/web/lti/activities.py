"""What an LMS can have a link and a column for: released assignments, and imported scores."""

from typing import NamedTuple

from mlcourse.web.served_course import ServedCourse


class Activity(NamedTuple):
    name: str
    title: str
    points: float
    is_outside: bool = False


def activities(served: ServedCourse) -> dict[str, Activity]:
    """By name."""
    found = [Activity(one.name, one.title, one.points) for one in served.handouts()]
    return {one.name: one for one in found} | outside_activities(served)


def outside_activities(served: ServedCourse) -> dict[str, Activity]:
    schedules = sorted(served.term.schedules.items())
    return {
        name: Activity(name, name, one.points, True) for name, one in schedules if one.is_outside
    }
