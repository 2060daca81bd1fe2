"""Write the package `notebook_kit` as the code of one notebook cell."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

from mlcourse import notebook_kit
from mlcourse.notebook_kit.checking.drawn import packed

_FOLDER = Path(notebook_kit.__file__).parent
_CELL = _FOLDER / "cell.py"


def load_toolkit(namespace: dict[str, Any]) -> dict[str, str]:
    """Give a source notebook the helpers that students get, and return its table of checks.

    Stored source notebooks import this by name.
    """
    exec(kit_source(), namespace)
    return namespace["_PACKED"]


@cache
def kit_source() -> str:
    return f'{_CELL.read_text("utf-8")}\n\n_PACKED[""] = "{packed(carried_modules())}"'


def carried_modules() -> dict[str, str]:
    """Their sources by name. The copy is named after its text, so versions can share a kernel."""
    paths = sorted(set(_FOLDER.rglob("*.py")) - {_CELL})
    sources = [path.read_text("utf-8") for path in paths]
    package = f"_notebook_kit_{zlib.crc32(''.join(sources).encode()):08x}"
    modules = {}
    for path, source in zip(paths, sources, strict=True):
        name = ".".join([package, *path.relative_to(_FOLDER).with_suffix("").parts])
        modules[name.removesuffix(".__init__")] = source.replace(notebook_kit.__name__, package)
    return modules
