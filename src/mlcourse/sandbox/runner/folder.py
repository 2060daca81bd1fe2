"""Fill the folder in which a notebook runs."""

import os
from collections.abc import Mapping
from pathlib import Path


def write_files(files: Mapping[str, bytes]) -> None:
    """A name that ends in a slash is a folder."""
    for name, content in files.items():
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        if not name.endswith("/"):
            Path(name).write_bytes(content)
