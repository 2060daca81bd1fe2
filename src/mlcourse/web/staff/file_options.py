"""A file's reader names a command's options. A page has fields in their place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlcourse.course.errors import CourseError

_FIELDS = {
    "--id-column": "Column of ids",
    "--sheet": "Sheet",
    "--encoding": "Encoding",
    "--assignment": "Assignment",
    "--timezone": "Time zone",
}
_COMMANDS = {
    "such as --timezone": "in --timezone, such as",
    "with `mlcourse roster --assignment`": "on the Students page",
    "with `mlcourse roster FILE`": "on the Students page",
    "with `mlcourse roster`": "on the Students page",
    ", or by --day-first or --month-first": "",
}
_OPTION = re.compile("|".join(_FIELDS))


def worded_for_page(words: str) -> str:
    for command, on_page in _COMMANDS.items():
        words = words.replace(command, on_page)
    return _OPTION.sub(lambda found: f"the field “{_FIELDS[found[0]]}”", words)


@contextmanager
def naming_fields(upload: Path) -> Iterator[None]:
    try:
        yield
    except CourseError as error:
        error.args = (worded_for_page(str(error).replace(str(upload), upload.name)),)
        raise
