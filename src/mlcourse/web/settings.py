"""The `c.Server` settings that hold for the whole server. docs/server.md describes each."""

import re
from dataclasses import MISSING, dataclass, field, fields
from typing import Any
from urllib.parse import urlsplit

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.listing import suggestion
from mlcourse.course.rules import Server, checked
from mlcourse.course.settings import configured
from mlcourse.records.access import Role

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Platform:
    """This tool's registration in an LMS. `courses` are the ids of those that may launch it.

    `assistants` is the role that teaching assistants get.
    """

    issuer: str
    client_id: str
    deployments: list[str]
    login_url: str
    token_url: str
    keys_url: str
    courses: list[str] = field(default_factory=list)
    audience: str = ""
    assistants: str = Role.MARKER.value


class Settings:
    """All are checked here, so that no request meets a wrong one."""

    def __init__(self, course: Course) -> None:
        server = configured(Server, course.config)
        self.session_hours, self.upload_mb = server.session_hours, server.upload_mb
        self.url = checked("url", site_address, server.url) if server.url else ""
        self.platforms: list[Platform] = [checked("lti", _platform, one) for one in server.lti]
        if self.platforms and not self.url:
            raise CourseError(f"{CONFIG_FILE}: c.Server.lti needs c.Server.url to be set too")


def site_address(text: str) -> str:
    """Without the last slash."""
    try:
        parts = urlsplit(text.strip())
        if parts.port == 0 or not re.fullmatch(r"[\w.:\[\]-]*", parts.netloc):
            raise ValueError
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
    if values.get("assistants", Role.MARKER) not in (Role.MARKER, Role.STAFF):
        raise CourseError(f'assistants must be "marker" or "staff", and is {entry["assistants"]!r}')
    return Platform(**values)


def is_protected(url: str) -> bool:
    """Whether nobody on the way can read what is sent there."""
    return url.startswith("https://") or (
        url.startswith("http://") and url.split("/")[2].rpartition(":")[0] in LOOPBACK
    )
