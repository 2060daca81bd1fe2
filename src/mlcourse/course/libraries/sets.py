"""A course's sets of libraries: the grader's own, those that we ship, and the instructor's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from mlcourse.course.errors import CourseError
from mlcourse.notebook_kit.versions import RECORDED, in_words, installed_version

COLAB, INSTALLED = "colab", "installed"
# Colab does not always write this into a notebook.
COLAB_PYTHON = (3, 13)
SHIPPED = ("current", COLAB)
_PIN = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*==\s*(\d[\w.+!]*)\s*")
_SETTING = "nbgrader_config.py: c.Grader.libraries"
_EXAMPLE = '{"older": ["numpy==1.26.4", "pandas==2.2.2"], "colab": None}'


@dataclass(frozen=True)
class LibrarySet:
    """`pins` take the place of the grader's own packages. The grader's own set has none."""

    name: str = INSTALLED
    pins: dict[str, str] = field(default_factory=dict)

    @property
    def versions(self) -> dict[str, str]:
        return {name: self.pins.get(name) or installed_version(name) for name in RECORDED}

    def differences(self, versions: Mapping[str, str]) -> int:
        """How many of these libraries it has in another release, such as 2.2 for 3.1."""
        return sum(
            ours.split(".")[:2] != versions[name].split(".")[:2]
            for name, ours in self.versions.items()
            if name in versions
        )

    def __str__(self) -> str:
        return f"{self.name} ({in_words(self.versions)})"


def library_sets(setting: Any) -> tuple[LibrarySet, ...]:
    """The grader's own comes first. It stands for a shipped set that has the same releases."""
    if not isinstance(setting, dict):
        raise CourseError(f"{_SETTING} cannot take {setting!r}; write it as {_EXAMPLE}")
    added = [_from_setting(name, lines) for name, lines in setting.items()]
    shipped = [shipped_set(name) for name in SHIPPED if name not in setting]
    same = [one for one in shipped if not one.differences(LibrarySet().versions)]
    own = LibrarySet(same[0].name if same else INSTALLED)
    return own, *(one for one in (*shipped, *added) if one.pins and one not in same)


@cache
def shipped_set(name: str) -> LibrarySet:
    lines = Path(__file__).with_name(f"{name}.txt").read_text().splitlines()
    return LibrarySet(name, _pins(name, (line for line in lines if not line.startswith("#"))))


def _from_setting(name: Any, lines: Any) -> LibrarySet:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]{0,39}", name) or name == INSTALLED:
        raise CourseError(
            f"{_SETTING}: {name!r} cannot name a set; use up to 40 letters, digits and `-`, "
            f"and not {INSTALLED!r}"
        )
    if lines is None:
        if name not in SHIPPED:
            raise CourseError(f"{_SETTING}: None leaves out {' or '.join(SHIPPED)}, not {name!r}")
        return LibrarySet(name)
    if not isinstance(lines, list | tuple) or not lines:
        raise CourseError(f"{_SETTING} cannot take {lines!r} for {name!r}; write it as {_EXAMPLE}")
    return LibrarySet(name, _pins(name, lines))


def _pins(name: str, lines: Iterable[Any]) -> dict[str, str]:
    pins: dict[str, str] = {}
    for line in lines:
        if not (found := _PIN.fullmatch(str(line))):
            raise CourseError(
                f"{_SETTING}: {line!r} in {name!r} is not one package at one version, "
                'such as "pandas==2.2.3"'
            )
        if pins.setdefault(canonicalize_name(found[1]), found[2]) != found[2]:
            raise CourseError(f"{_SETTING}: {name!r} has two versions of {found[1]}")
    return pins


def recorded_sets(
    sets: Sequence[LibrarySet], records: Sequence[Mapping[str, str]]
) -> list[LibrarySet]:
    """Those on which the checks ran. None, if some check ran on libraries that no set has."""
    matches = [[one for one in sets if not one.differences(record)] for record in records]
    return [one for one in sets if any(one in found for found in matches)] if all(matches) else []


def nearest_first(
    sets: Sequence[LibrarySet], records: Sequence[Mapping[str, str]], from_colab: bool
) -> list[LibrarySet]:
    def distance(one: LibrarySet) -> tuple[int, bool]:
        return sum(map(one.differences, records)), not (from_colab and one.name == COLAB)

    return sorted(sets, key=distance)


def module_names(sets: Iterable[LibrarySet]) -> set[str]:
    """What code imports to use these sets' packages. Most modules are named as their package."""
    packages = {name for one in sets for name in one.pins}
    return {RECORDED.get(name, name.replace("-", "_").removeprefix("python_")) for name in packages}
