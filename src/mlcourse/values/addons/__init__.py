"""Source that a notebook's toolkit cell gains when a public check uses more than arrays.

Each file goes on from the toolkit and the files before it, and needs nothing of ours.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mlcourse.values.base import type_of, walk


def addons_for(expected: Any, arguments: Iterable[Any] = ()) -> tuple[str, ...]:
    """What a check needs to compare with this data, and to watch these arguments for changes."""
    watched = (value for value in _inside(list(arguments)) if type_of(value).is_watched)
    names = (name for value in (*walk(expected), *watched) for name in type_of(value).addons)
    return tuple(map(_source, dict.fromkeys(names)))


def _inside(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _inside(item)


def _source(name: str) -> str:
    """Without the first paragraph, which is for the linters."""
    return Path(__file__).with_name(f"{name}.py").read_text().split("\n\n", 1)[1].strip()
