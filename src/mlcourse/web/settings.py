"""The `c.Server` settings of nbgrader_config.py. docs/server.md describes each."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from datetime import datetime
from typing import Any, Literal
from urllib.parse import urlsplit

from traitlets import Any as Anything
from traitlets import Dict, Float, List, Unicode
from traitlets.config import Configurable

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.listing import suggestion
from mlcourse.course.settings import configured
from mlcourse.course.times import parse_moment

OTHERS = "*"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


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
    """Those of one assignment."""

    opens: datetime | Literal["never"] | None = None
    closes: datetime | Literal["due"] | None = None
    attempts: int | None = None
    attempts_per_hour: int | None = 30
    feedback: Literal["full", "cases", "score", "none"] = "full"
    counts: Literal["last", "best"] = "last"
    published: bool = False
    leaderboard: bool = False
    regrades_until: datetime | Literal["never"] | None = None


@dataclass(frozen=True)
class Platform:
    """This tool's registration in an LMS. `courses` are the ids of those that may launch it."""

    issuer: str
    client_id: str
    deployments: list[str]
    login_url: str
    token_url: str
    keys_url: str
    courses: list[str] = field(default_factory=list)
    audience: str = ""


class Settings:
    """All are checked here, so that no request meets a wrong one."""

    def __init__(self, course: Course) -> None:
        server, known = configured(Server, course.config), course.assignments()
        self.session_hours, self.upload_mb = server.session_hours, server.upload_mb
        self.url = _checked("url", site_address, server.url) if server.url else ""
        self.platforms: list[Platform] = [_checked("lti", _platform, one) for one in server.lti]
        if self.platforms and not self.url:
            raise CourseError(f"{CONFIG_FILE}: c.Server.lti needs c.Server.url to be set too")
        self._given: dict[str, dict[str, Any]] = {OTHERS: {}}
        for setting, read in _readers(course.timezone).items():
            for name, value in _by_assignment(getattr(server, setting), read).items():
                if name not in (OTHERS, *known):
                    raise CourseError(
                        f"{CONFIG_FILE}: c.Server.{setting}: source/ has no assignment {name!r}; "
                        f"{suggestion(str(name), known)}"
                    )
                self._given.setdefault(name, {})[setting] = _checked(setting, read, value)

    def rules(self, assignment: str) -> Rules:
        return Rules(**self._given[OTHERS] | self._given.get(assignment, {}))


def _by_assignment(value: Any, read: Callable[[Any], Any]) -> dict[str, Any]:
    if read is _switch and isinstance(value, list | tuple | set):
        return {str(name): True for name in value}
    return value if isinstance(value, dict) else {OTHERS: value}


def _checked(setting: str, read: Callable[[Any], Any], value: Any) -> Any:
    try:
        return read(value)
    except CourseError as error:
        raise CourseError(f"{CONFIG_FILE}: c.Server.{setting}: {error}") from error


def _readers(zone: str) -> dict[str, Callable[[Any], Any]]:
    def moment_or(word: str) -> Callable[[Any], Any]:
        return lambda v: v if v in (None, word) else parse_moment(str(v), zone or "UTC")

    return {
        "opens": moment_or("never"),
        "closes": moment_or("due"),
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


def site_address(text: str) -> str:
    """Without the last slash."""
    try:
        parts = urlsplit(text.strip())
    except ValueError:
        parts = urlsplit("")
    address = f"{parts.scheme}://{parts.netloc}"
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise CourseError(f"{text!r} is no address such as https://ml.example.edu")
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise CourseError(f"the server needs a host name of its own, so give just {address}")
    return address


def _platform(entry: dict[str, Any]) -> Platform:
    known = {one.name: one for one in fields(Platform)}
    for key in entry.keys() - known.keys():
        raise CourseError(f"it has no key {key!r}; {suggestion(str(key), list(known))}")
    for key, one in known.items():
        if key not in entry and one.default is one.default_factory is MISSING:
            raise CourseError(f"each entry needs the key {key!r}")
    values: dict[str, Any] = {}
    for key, value in entry.items():
        several = value if isinstance(value, list | tuple) else [value]
        # An id that looks like a number is easily typed as one.
        values[key] = str(value) if known[key].type is str else list(map(str, several))
        if key.endswith("_url") and not is_protected(values[key]):
            raise CourseError(f"{key} must begin with https://, and is {value!r}")
    return Platform(**values)


def is_protected(url: str) -> bool:
    """Whether nobody on the way can read what is sent there."""
    return url.startswith("https://") or (
        url.startswith("http://") and url.split("/")[2].rpartition(":")[0] in LOOPBACK
    )
