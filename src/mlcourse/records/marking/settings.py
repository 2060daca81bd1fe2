"""The `c.Marking` settings of nbgrader_config.py. docs/marking.md describes each."""

from dataclasses import dataclass
from typing import Any

from traitlets import Any as Anything
from traitlets import Bool
from traitlets.config import Configurable

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.settings import configured


class Marking(Configurable):
    anonymous = Bool(True).tag(config=True)
    markers = Anything({}).tag(config=True)


@dataclass(frozen=True)
class MarkingSettings:
    """By marker, their `sections`, or else their share of the students in no marker's section."""

    anonymous: bool
    sections: dict[str, list[str]]
    shares: dict[str, float]

    @property
    def markers(self) -> list[str]:
        return sorted([*self.sections, *self.shares])


def marking_settings(course: Course) -> MarkingSettings:
    marking = configured(Marking, course.config)
    given = marking.markers
    if _is_names(given):
        given = dict.fromkeys(given, 1)
    found = MarkingSettings(marking.anonymous, {}, {})
    for name, value in given.items() if isinstance(given, dict) else [(None, given)]:
        if isinstance(name, str) and (isinstance(value, str) or _is_names(value)):
            found.sections[name] = [value] if isinstance(value, str) else list(value)
        elif isinstance(name, str) and type(value) in (int, float) and 0 < value < 1e6:
            found.shares[name] = value
        else:
            raise CourseError(
                f"{CONFIG_FILE}: c.Marking.markers cannot take {value!r}; give each marker a share "
                'above 0 or their sections, as in {"NAME": 1, "OTHER": ["SECTION"]}'
            )
    return found


def _is_names(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)
