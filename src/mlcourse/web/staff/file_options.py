"""A file's reader names a command's options. A page has fields in their place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.reports.page_words import on_page

_FIELDS = {
    "--id-column": "Column of ids",
    "--sheet": "Sheet",
    "--encoding": "Encoding",
    "--assignment": "Assignment",
    "--timezone": "Time zone",
}
_OPTION = re.compile("|".join(_FIELDS))


def worded_for_page(words: str) -> str:
    words = on_page(words).replace("such as --timezone", "in --timezone, such as")
    return _OPTION.sub(lambda found: f"the field “{_FIELDS[found[0]]}”", words)


@contextmanager
def naming_fields(upload: Path) -> Iterator[None]:
    try:
        yield
    except CourseError as error:
        error.args = (worded_for_page(str(error).replace(str(upload), upload.name)),)
        raise
