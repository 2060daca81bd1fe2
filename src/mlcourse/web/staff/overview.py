"""The course's assignments and faults, as the staff's pages list them."""

from dataclasses import dataclass

from werkzeug.exceptions import NotFound

from mlcourse.course.times import utc_now
from mlcourse.records.schedule import Schedule
from mlcourse.records.window import Window
from mlcourse.web.context import parts
from mlcourse.web.handouts import Handout
from mlcourse.web.lti.problems import lms_problems
from mlcourse.web.staff.progress import Progress


@dataclass(frozen=True)
class Listed:
    """It has no `handout` unless it is released. One that `is_archived` has left source/."""

    name: str
    handout: Handout | None
    progress: Progress
    is_archived: bool

    @property
    def title(self) -> str:
        return self.handout.title if self.handout else self.name


def listed_assignments(only: str = "") -> list[Listed]:
    """Those of source/ and of the gradebook, in the course's order."""
    served, term, now = parts().served, parts().served.term, utc_now()
    if only and only not in term.schedules:
        raise NotFound("No assignment has that name.")
    handouts = filter(None, [served.handout(only)]) if only else served.handouts()
    released = {one.name: one for one in handouts}
    names = [only] if only else [*released, *sorted(term.schedules.keys() - released.keys())]
    exams = (name for name, one in term.schedules.items() if one.is_outside)
    offered = {*served.course.assignments(), *exams}
    everyone = parts().grades.of_term().values()
    return [
        Listed(
            name,
            released.get(name),
            Progress.of(
                Window(term.schedules.get(name, Schedule(name)), term.late, now),
                (row for own in everyone if (row := own.get(name)) and not row.is_excluded),
            ).follow(parts().receiver.grader.backlog(name)),
            name not in offered,
        )
        for name in names
    ]


def faults() -> list[str]:
    out_of_date = filter(None, [parts().grades.record.problem])
    return [*parts().receiver.problems, *out_of_date, *lms_problems()]
