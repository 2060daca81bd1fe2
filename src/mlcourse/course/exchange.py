"""What nbgrader's exchange, the shared folder on a course server, holds of an assignment."""

import glob
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseAssignment
from nbgrader.utils import temp_attrs

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, quiet_log


def _releaser(course: Course) -> ExchangeReleaseAssignment:
    return ExchangeReleaseAssignment(course.directory, config=course.config, log=quiet_log())


def _folder(course: Course, part: str) -> Path:
    return Path(_releaser(course).root, course.directory.course_id, part)


def is_offered(course: Course, name: str) -> bool:
    """Whether students can fetch it."""
    return os.path.isdir(_folder(course, "outbound") / name)


def handed_in(course: Course, name: str, renamed: Mapping[str, str] = {}) -> dict[str, list[Path]]:
    """Each student's hand-ins, collected or not. The last comes last.

    `renamed` gives today's id for each former one.
    """
    pattern = f"{glob.escape(str(_folder(course, 'inbound')))}/*+{glob.escape(name)}+*"
    found: dict[str, list[Path]] = {}
    for path in sorted(map(Path, glob.glob(pattern)), key=lambda one: one.name.partition("+")[2]):
        sender = path.name.partition("+")[0]
        found.setdefault(renamed.get(sender, sender), []).append(path)
    return found


def offers_older_version(course: Course, name: str) -> bool:
    if not is_offered(course, name):
        return False
    with tempfile.TemporaryDirectory() as temporary:
        # nbgrader's own copy, since its settings keep some files out of the exchange.
        current = Path(temporary, name)
        try:
            _releaser(course).do_copy(course.path("release", name), current)
        except RuntimeError as error:
            raise CourseError(str(error)) from error
        return _contents(current) != _contents(_folder(course, "outbound") / name)


def renew_offer(course: Course, name: str, added: Sequence[str] = ()) -> list[str]:
    """Replace an older version, and say so. What is not on offer yet stays out.

    So does a version with `added` files, which may have been taken out of release/ on purpose.
    """
    if added:
        warning = (
            f"warning: {name}: release/ and the zip now also hold {', '.join(added)}. If that is "
            "secret, list it in c.Grader.withheld and release again"
        )
        if is_offered(course, name):
            command = f"nbgrader release_assignment {name} --force"
            warning += f"; if not, run `{command}` to renew the exchange"
        return [f"{warning}."]
    try:
        if not offers_older_version(course, name):
            return []
        releaser = _releaser(course)
        releaser.force = True
        with temp_attrs(course.directory, assignment_id=name):
            releaser.start()
    except (CourseError, ExchangeError, OSError) as error:
        return [
            f"warning: {name}: the exchange was not updated ({error}). From the account that "
            f"released it there, run `nbgrader release_assignment {name} --force`."
        ]
    return [
        f"note: {name}: the exchange now has this version. "
        "Students who fetched the older one keep it until they fetch again."
    ]


def _contents(folder: Path) -> dict[Path, bytes]:
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder): path.read_bytes() for path in files}
