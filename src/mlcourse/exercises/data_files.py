"""Let the course's own code open the files beside the notebook, as a student's answer does."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from mlcourse.sandbox.scratch import write_files

_CLUTTER = {".ipynb_checkpoints", "__pycache__"}


def data_files(folder: Path) -> dict[str, bytes]:
    """Those beside the notebooks of this folder, by their paths from there."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.suffix != ".ipynb"
        if _CLUTTER.isdisjoint(path.relative_to(folder).parts)
    }


@contextlib.contextmanager
def beside(files: Mapping[str, bytes]) -> Iterator[None]:
    """Work in a temporary folder that holds copies of these files.

    All threads of a process share its working folder. So the class server, Formgrader and Dask
    workers leave the course's code to judges and jobs, which are processes of their own.
    """
    with tempfile.TemporaryDirectory(prefix="mlcourse-") as folder, contextlib.chdir(folder):
        write_files(files)
        yield
