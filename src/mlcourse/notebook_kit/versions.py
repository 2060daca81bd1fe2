"""The line in which a notebook's checks print its libraries' versions, for grading to read."""

import re
import sys
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from itertools import islice

# Each package that the line names, with its module.
RECORDED = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "scikit-learn": "sklearn",
    "sympy": "sympy",
    "matplotlib": "matplotlib",
}
MOST_RECORDS = 500
_OPENING = "Checked with "
_LINE = re.compile(rf"{_OPENING}(numpy \d[\w.+, -]{{1,200}})")


@cache
def installed_version(package: str) -> str:
    """Empty if this Python does not have the package."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def in_words(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {versions[name]}" for name in RECORDED if versions.get(name))


def loaded_versions() -> dict[str, str]:
    """A module that is loaded counts, even if `%pip install` has replaced it since."""
    return {
        package: getattr(sys.modules.get(module), "__version__", "") or installed_version(package)
        for package, module in RECORDED.items()
    }


def record_line(versions: Mapping[str, str]) -> str:
    return _OPENING + in_words(versions)


def records_in(text: str) -> list[dict[str, str]]:
    """The versions of each different line in a notebook's file."""
    lines = dict.fromkeys(found[1] for found in islice(_LINE.finditer(text), MOST_RECORDS))
    return [dict(re.findall(r"([\w-]+) (\d[\w.+]*)", line)) for line in lines]
