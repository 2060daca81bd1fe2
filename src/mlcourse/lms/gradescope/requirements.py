"""What setup.sh installs: the libraries that mlcourse needs, at the versions installed here."""

import tomllib
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import mlcourse
from mlcourse.course.errors import CourseError


def requirements(extra: Sequence[str]) -> str:
    """With their markers, since the Linux-only ones are not installed on an instructor's Mac."""
    installed = _installed()
    for name in extra:
        if canonicalize_name(name) not in installed:
            raise CourseError(f"{name!r} is not installed here, so it has no version to pin")
    return "".join(f"{line}\n" for line in (*_declared(), *extra))


def constraints() -> str:
    """A constraint installs nothing, so listing everything also pins what is needed indirectly."""
    return "".join(f"{name}=={version}\n" for name, version in sorted(_installed().items()))


def direct_constraints(extra: Sequence[str]) -> str:
    """Only the libraries that are asked for by name, which include all that compute a mark."""
    names = {canonicalize_name(Requirement(line).name) for line in (*_declared(), *extra)}
    lines = constraints().splitlines(keepends=True)
    return "".join(line for line in lines if line.partition("==")[0] in names)


def _declared() -> list[str]:
    # In a checkout the installed metadata may be out of date, or absent.
    project = Path(mlcourse.__file__).parents[2] / "pyproject.toml"
    if project.is_file():
        table = tomllib.loads(project.read_text(encoding="utf-8")).get("project", {})
        if table.get("name") == "mlcourse":
            return table["dependencies"]
    return [line for line in metadata.requires("mlcourse") or () if "extra ==" not in line]


def _installed() -> dict[str, str]:
    # The first on the path is the one that is imported. No index has a local version (+cpu).
    return {
        canonicalize_name(name): found.version.partition("+")[0]
        for found in reversed(list(metadata.distributions()))
        if (name := found.name) and name != "mlcourse" and found.version[:1].isdigit()
    }
