"""Notice when student code opens a file that is there only for the ordinary tests."""

import os
import sys
import traceback
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from mlcourse.notebook_kit.calling.calls import CELL_PREFIX


def watch_withheld(
    names: Collection[str], own_code: Collection[str], report: Callable[[str], None]
) -> None:
    """Report the files that `own_code` opens: the student's cells, as in a traceback, and files.

    A file is known under any path or later name. Each is reported once, before it is read.
    """
    watched = {_identity(name): name for name in names if os.path.isfile(name)}
    own = {name if name.startswith(CELL_PREFIX) else os.path.abspath(name) for name in own_code}

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not watched:
            return
        with suppress(OSError, TypeError, ValueError):
            if (identity := _identity(arguments[0])) in watched and _is_for_student(own):
                report(watched.pop(identity))

    sys.addaudithook(audit)


def _identity(path: Any) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _is_for_student(own: Collection[str]) -> bool:
    """Whether the nearest cell or file on the stack is theirs. A test may pass in a function."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if (filename := frame.f_code.co_filename) in own:
            return True
        if filename.startswith(CELL_PREFIX):
            return False
    return True
