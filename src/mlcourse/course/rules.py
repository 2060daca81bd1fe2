"""The `c.Server` settings of nbgrader_config.py, and the rules that they give each assignment."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from traitlets import Any as Anything
from traitlets import Dict, Float, List, Unicode
from traitlets.config import Configurable

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.listing import suggestion
from mlcourse.course.settings import configured
from mlcourse.course.times import parse_moment, zone_of_file

OTHERS = "*"


class Server(Configurable):
    url = Unicode("").tag(config=True)
    session_hours = Float(12, min=0.0001).tag(config=True)
    upload_mb = Float(20, min=0.01).tag(config=True)
    lti = List(Dict()).tag(config=True)

    # Each is one value, or a dict by assignment. `Rules` has the defaults.
    opens = Anything({}).tag(config=True)
    closes = Anything({}).tag(config=True)
    attempts = Anything({}).tag(config=True)
    attempts_per_hour = Anything({}).tag(config=True)
    feedback = Anything({}).tag(config=True)
    counts = Anything({}).tag(config=True)
    published = Anything({}).tag(config=True)
    leaderboard = Anything({}).tag(config=True)
    regrades_until = Anything({}).tag(config=True)


@dataclass(frozen=True)
class Rules:
    """When one assignment takes work, which attempt counts, and what students are shown."""

    opens: datetime | Literal["never"] | None = None
    closes: datetime | Literal["due", "never"] | None = None
    attempts: int | None = None
    attempts_per_hour: int | None = 30
    feedback: Literal["full", "cases", "score", "none"] = "full"
    counts: Literal["last", "best"] = "last"
    published: bool = False
    leaderboard: bool = False
    regrades_until: datetime | Literal["never"] | None = None


class ConfiguredRules:
    """What the config says, by assignment. It may name those of source/ and those `also_known`.

    A time with no zone is an error if it is `for_students`. No grade depends on these times.
    """

    def __init__(
        self, course: Course, also_known: Collection[str] = (), for_students: bool = True
    ) -> None:
        server = configured(Server, course.config)
        known = sorted({*course.assignments(), *also_known})
        zone = zone_of_file("", course.chosen_zone) if for_students else course.timezone or "UTC"
        self._given: dict[str, dict[str, Any]] = {OTHERS: {}}
        for setting, read in _readers(zone).items():
            for name, value in _by_assignment(getattr(server, setting), read).items():
                if name not in (OTHERS, *known):
                    raise CourseError(
                        f"{CONFIG_FILE}: c.Server.{setting}: source/ has no assignment {name!r}; "
                        f"{suggestion(str(name), known)}"
                    )
                self._given.setdefault(name, {})[setting] = checked(setting, read, value)

    def fixed_for(self, assignment: str) -> dict[str, Any]:
        """The values that the config names for this one assignment. No command changes them."""
        return self._given.get(assignment, {})

    def of(self, assignment: str, scheduled: Mapping[str, Any]) -> Rules:
        """The most specific wins. `scheduled` are the values that pages or commands have set."""
        return Rules(**{**self._given[OTHERS], **scheduled, **self.fixed_for(assignment)})


def rule_value(setting: str, value: Any) -> Any:
    """As `Rules` holds it, from the form that the config would give. A time with no zone is UTC."""
    return _readers("UTC")[setting](value)


def fixed_error(setting: str, assignment: str) -> CourseError:
    return CourseError(
        f"c.Server.{setting} in {CONFIG_FILE} names {assignment}; change it there, or take it out"
    )


def checked(setting: str, read: Callable[[Any], Any], value: Any) -> Any:
    """`read(value)`, with the setting's name in any error."""
    try:
        return read(value)
    except CourseError as error:
        raise CourseError(f"{CONFIG_FILE}: c.Server.{setting}: {error}") from error


def _by_assignment(value: Any, read: Callable[[Any], Any]) -> dict[str, Any]:
    if read is _switch and isinstance(value, list | tuple | set):
        return {str(name): True for name in value}
    return value if isinstance(value, dict) else {OTHERS: value}


def _readers(zone: str) -> dict[str, Callable[[Any], Any]]:
    def moment_or(*words: str) -> Callable[[Any], Any]:
        return lambda v: v if v in (None, *words) else parse_moment(str(v), zone)

    return {
        "opens": moment_or("never"),
        "closes": moment_or("due", "never"),
        "attempts": _count,
        "attempts_per_hour": _count,
        "feedback": _one_of("full", "cases", "score", "none"),
        "counts": _one_of("last", "best"),
        "published": _switch,
        "leaderboard": _switch,
        "regrades_until": moment_or("never"),
    }


def _count(value: Any) -> int | None:
    if value is None or (type(value) is int and value > 0):
        return value
    raise CourseError(f"{value!r} is not a whole number above 0, or None for no limit")


def _switch(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    raise CourseError(f'give True, False or a list such as ["ASSIGNMENT"], not {value!r}')


def _one_of(*options: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if value not in options:
            raise CourseError(f"{value!r} is none of {', '.join(map(repr, options))}")
        return value

    return read
