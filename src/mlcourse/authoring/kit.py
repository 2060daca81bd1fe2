"""Write the package `notebook_kit` as the code of one notebook cell."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

from mlcourse import notebook_kit
from mlcourse.notebook_kit.checking.drawn import packed

_FOLDER = Path(notebook_kit.__file__).parent
_OPENING = """\
# Helpers for the checks and figures. Run this cell; you do not need to read it.
# Its long lines hold the checking code and the checks' inputs, compressed.
import base64 as _base64, json as _json, zlib as _zlib
_PACKED = {}"""
UNPACKING = """\
_SOURCES = _json.loads(_zlib.decompress(_base64.b64decode(_PACKED[""])))
exec(_SOURCES[min(_SOURCES) + ".cell"])"""


def load_toolkit(namespace: dict[str, Any]) -> dict[str, str]:
    """Give a source notebook the helpers that students get, and return its table of checks.

    Stored source notebooks import this by name.
    """
    exec(kit_source(True), namespace)
    return namespace["_PACKED"]


@cache
def kit_source(with_plots: bool = False) -> str:
    return f'{_OPENING}\n_PACKED[""] = "{packed(carried_modules(with_plots))}"\n{UNPACKING}'


def carried_modules(with_plots: bool = False) -> dict[str, str]:
    """Their sources by name. The copy is named after its text, so versions can share a kernel."""
    paths = sorted(_FOLDER.rglob("*.py"))
    paths = [path for path in paths if with_plots or path.parent != _FOLDER / "plots"]
    sources = [path.read_text("utf-8") for path in paths]
    package = f"_notebook_kit_{zlib.crc32(''.join(sources).encode()):08x}"
    modules = {}
    for path, source in zip(paths, sources, strict=True):
        name = ".".join([package, *path.relative_to(_FOLDER).with_suffix("").parts])
        modules[name.removesuffix(".__init__")] = source.replace(notebook_kit.__name__, package)
    return modules
