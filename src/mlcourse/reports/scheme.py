"""The `c.FinalGrade` settings, which the Settings page sets too. docs/term.md describes each."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import filterfalse
from typing import Any

from traitlets import Dict
from traitlets.config import Configurable

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import suggestion
from mlcourse.course.page_settings import GROUPS, LETTERS
from mlcourse.course.settings import configured
from mlcourse.records.outside import outside_names_of_any_term

_EXAMPLE = '{"assignments": ["lab-*"], "weight": 40, "drop_lowest": 1}'
_LETTERS = '{"A": 90, "F": 0}', '"F": 0'


class FinalGrade(Configurable):
    groups = Dict().tag(config=True)
    letters = Dict().tag(config=True)


@dataclass(frozen=True)
class Group:
    """Those of its `assignments` that no pattern stands for are `named`.

    It can name what comes later: anything on the Settings page, and in the config an exam of an
    earlier term. Until then that is `awaited`.
    """

    name: str
    assignments: list[str]
    weight: float = 100
    drop_lowest: int = 0
    named: Sequence[str] = ()
    awaited: Sequence[str] = ()


@dataclass(frozen=True)
class Scheme:
    """`letters` gives the least percentage for each, highest first."""

    groups: list[Group]
    letters: dict[str, float]

    @property
    def awaited(self) -> list[str]:
        return [name for group in self.groups for name in group.awaited]

    def letter_for(self, percent: float) -> str:
        return next((letter for letter, least in self.letters.items() if percent >= least), "")


def grading_scheme(course: Course, known: Sequence[str]) -> Scheme:
    """With no groups, there is one of every assignment that is `known`."""
    given = configured(FinalGrade, course.config).groups
    exams = cache(partial(outside_names_of_any_term, course))

    def may_wait(pattern: str) -> bool:
        return GROUPS in course.page_settings or any(_matches(one, pattern) for one in exams())

    try:
        groups = [_group(str(name), entry, known, may_wait) for name, entry in given.items()]
        _check_together(groups)
    except CourseError as error:
        raise CourseError(f"{course.place_of(GROUPS)}: {error}") from error
    return Scheme(groups or [Group("", list(known))], letters_of(course))


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def patterns_in(given: Any) -> list[str]:
    return list(map(str, given if isinstance(given, list | tuple | set) else [given]))


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _group(name: str, entry: Any, known: Sequence[str], may_wait: Callable[[str], bool]) -> Group:
    keys = ["assignments", "weight", "drop_lowest"]
    for key in entry.keys() - keys if isinstance(entry, dict) else ():
        raise CourseError(f"{name!r} has no key {key!r}; {suggestion(str(key), keys)}")
    if not (name and isinstance(entry, dict) and entry.keys() >= {"assignments", "weight"}):
        raise CourseError(f"write {name!r} as a name and then {_EXAMPLE}")
    patterns, weight, dropped = entry["assignments"], entry["weight"], entry.get("drop_lowest", 0)
    patterns = patterns_in(patterns)
    if not (_is_amount(weight) and type(dropped) is int and dropped >= 0):
        raise CourseError(f"{name!r} needs a weight of 0 or more, and a whole number to drop")
    awaited = [pattern for pattern in patterns if not any(_matches(one, pattern) for one in known)]
    for pattern in filterfalse(may_wait, awaited):
        raise CourseError(f"{pattern!r} matches no assignment; {suggestion(pattern, known)}")
    own = [one for one in known if any(_matches(one, pattern) for pattern in patterns)]
    size = len(own) + len(awaited)
    if dropped >= size and not any("*" in one and may_wait(one) for one in patterns):
        raise CourseError(f"{name!r} would drop {dropped} of its {size} assignments")
    return Group(name, own, weight, dropped, [one for one in own if one in patterns], awaited)


def _check_together(groups: Sequence[Group]) -> None:
    homes: dict[str, str] = {}
    for group in groups:
        for name in (*group.assignments, *group.awaited):
            if homes.setdefault(name, group.name) != group.name:
                raise CourseError(f"{name} is in both {homes[name]!r} and {group.name!r}")
    whole = sum(group.weight for group in groups)
    if groups and not any(math.isclose(whole, one, rel_tol=2e-3) for one in (1, 100)):
        raise CourseError(f"the weights come to {whole:g}, not 100")


def letters_of(course: Course) -> dict[str, float]:
    given = configured(FinalGrade, course.config).letters
    place, bounds = course.place_of(LETTERS), list(given.values())
    every, last = ("A 90, F 0", "F 0") if LETTERS in course.page_settings else _LETTERS
    if (
        not all(map(_is_amount, bounds))
        or len(set(bounds)) < len(bounds)
        or 0 < max([0, *bounds]) < 1
    ):
        raise CourseError(f"{place}: give each its own least percentage, as in {every}")
    if bounds and min(bounds):
        raise CourseError(f"{place}: none is for a grade below {min(bounds):g}; add one, as {last}")
    return {str(letter): given[letter] for letter in sorted(given, key=lambda one: -given[one])}
