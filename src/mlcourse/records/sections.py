"""The sections of a class, as its roster names them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from mlcourse.course.errors import CourseError
from mlcourse.course.listing import suggestion


def section_key(section: str) -> str:
    """Names that have the same key are those of one section."""
    return " ".join(section.split()).casefold()


def _names_in(text: str) -> list[str]:
    """Canvas writes several as `A, B, and C`."""
    return [" ".join(one.split()) for one in re.split(r",? and |, ", text) if one.strip()]


@lru_cache(maxsize=4096)
def section_keys(text: str) -> frozenset[str]:
    """Those of a student whose roster gives this `text`."""
    return frozenset(map(section_key, (text, *_names_in(text)))) - {""}


def section_names(texts: Iterable[str]) -> list[str]:
    """Those to offer. `Tue and Thu` is one name, unless a part of it is a section elsewhere."""
    whole = {section_key(text): " ".join(text.split()) for text in sorted(set(texts))}
    found: dict[str, str] = {}
    for text in filter(None, whole.values()):
        parts = _names_in(text)
        for name in parts if any(section_key(one) in whole for one in parts) else [text]:
            found.setdefault(key := section_key(name), whole.get(key, name))
    return [found[key] for key in sorted(found)]


def find_section(wanted: str, texts: Iterable[str]) -> str:
    """Its name as it is spelt in one of these `texts`."""
    texts = sorted(set(texts))
    for name in (*texts, *(name for text in texts for name in _names_in(text))):
        if section_key(name) == section_key(wanted):
            return " ".join(name.split())
    known = section_names(texts)
    step = suggestion(wanted, known) if known else "first import a roster that gives sections"
    raise CourseError(f"no student is in the section {wanted[:80]!r}; {step}")
