"""The `c.FinalGrade` settings of nbgrader_config.py. docs/term.md describes each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from traitlets import Dict
from traitlets.config import Configurable

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.listing import suggestion
from mlcourse.course.settings import configured

_EXAMPLE = '{"assignments": ["lab-*"], "weight": 40, "drop_lowest": 1}'


class FinalGrade(Configurable):
    groups = Dict().tag(config=True)
    letters = Dict().tag(config=True)


@dataclass(frozen=True)
class Group:
    """Those of its `assignments` that no pattern stands for are `named`."""

    name: str
    assignments: list[str]
    weight: float = 100
    drop_lowest: int = 0
    named: Sequence[str] = ()


@dataclass(frozen=True)
class Scheme:
    """`letters` gives the least percentage for each, highest first."""

    groups: list[Group]
    letters: dict[str, float]

    def letter_for(self, percent: float) -> str:
        return next((letter for letter, least in self.letters.items() if percent >= least), "")


def grading_scheme(course: Course, known: Sequence[str]) -> Scheme:
    """With no groups, there is one of every assignment that is `known`."""
    settings = configured(FinalGrade, course.config)
    try:
        groups = [_group(str(name), entry, known) for name, entry in settings.groups.items()]
        _check_together(groups)
    except CourseError as error:
        raise CourseError(f"{CONFIG_FILE}: c.FinalGrade.groups: {error}") from error
    return Scheme(groups or [Group("", list(known))], _letters(settings.letters))


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _group(name: str, entry: Any, known: Sequence[str]) -> Group:
    keys = ["assignments", "weight", "drop_lowest"]
    for key in entry.keys() - keys if isinstance(entry, dict) else ():
        raise CourseError(f"{name!r} has no key {key!r}; {suggestion(str(key), keys)}")
    if not (name and isinstance(entry, dict) and entry.keys() >= {"assignments", "weight"}):
        raise CourseError(f"write {name!r} as a name and then {_EXAMPLE}")
    patterns, weight, dropped = entry["assignments"], entry["weight"], entry.get("drop_lowest", 0)
    patterns = list(map(str, patterns if isinstance(patterns, list | tuple | set) else [patterns]))
    if not (_is_amount(weight) and type(dropped) is int and dropped >= 0):
        raise CourseError(f"{name!r} needs a weight of 0 or more, and a whole number to drop")
    for pattern in patterns:
        if not any(fnmatchcase(one, pattern) for one in known):
            raise CourseError(f"{pattern!r} matches no assignment; {suggestion(pattern, known)}")
    own = [one for one in known if any(fnmatchcase(one, pattern) for pattern in patterns)]
    if dropped >= len(own):
        raise CourseError(f"{name!r} would drop {dropped} of its {len(own)} assignments")
    return Group(name, own, weight, dropped, [one for one in own if one in patterns])


def _check_together(groups: Sequence[Group]) -> None:
    homes: dict[str, str] = {}
    for group in groups:
        for name in group.assignments:
            if homes.setdefault(name, group.name) != group.name:
                raise CourseError(f"{name} is in both {homes[name]!r} and {group.name!r}")
    whole = sum(group.weight for group in groups)
    if groups and not any(math.isclose(whole, one, rel_tol=2e-3) for one in (1, 100)):
        raise CourseError(f"the weights come to {whole:g}, not 100")


def _letters(given: dict[Any, Any]) -> dict[str, float]:
    place, bounds = f"{CONFIG_FILE}: c.FinalGrade.letters", list(given.values())
    if (
        not all(map(_is_amount, bounds))
        or len(set(bounds)) < len(bounds)
        or 0 < max([0, *bounds]) < 1
    ):
        raise CourseError(f'{place}: give each its own least percentage, as in {{"A": 90, "F": 0}}')
    if bounds and min(bounds):
        raise CourseError(f'{place}: none is for a grade below {min(bounds):g}; add one, as "F": 0')
    return {str(letter): given[letter] for letter in sorted(given, key=lambda one: -given[one])}
