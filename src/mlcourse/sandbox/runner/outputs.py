"""Collect what a cell prints and displays, up to a limit."""

import base64
import io
import sys
import traceback
from typing import Any

from mlcourse.notebook_kit.calling.calls import CELL_PREFIX

KEPT_FORMATS = ("text/plain", "text/latex", "text/markdown", "text/html", "image/png", "image/jpeg")
CUT_NOTE = "\n[The grader cut this output short. That does not affect the marks.]\n"


class Outputs:
    """One cell's outputs, each `[kind, content]`. Its text may take a tenth of the whole limit.

    `used` tells whether the cell had anything to show, kept or not.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.items: list[list[Any]] = []
        self.room = self.text_room = 0
        self.test_cell: int | None = None
        self.test_wrote_to_stderr = self.used = False

    def begin(
        self, keep: bool = True, test_cell: int | None = None, new_streams: bool = True
    ) -> None:
        room = self.limit if keep else 0
        self.items, self.room, self.text_room = [], room, room // 10
        self.test_cell, self.test_wrote_to_stderr, self.used = test_cell, False, False
        if new_streams:
            sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")

    def write(self, name: str, text: str) -> None:
        self.used = True
        if name == "stderr" and self.test_cell is not None:
            if _written_by_test(self.test_cell):
                self.test_wrote_to_stderr = True
            else:
                name = "stdout"
        if self.text_room <= 0 or not text:
            return
        kept = text[: self.text_room]
        # Switching streams makes a new item, which takes room of its own.
        if not self.items or self.items[-1][0] != name:
            self.items.append([name, ""])
            self.text_room -= 50
        self.text_room -= len(kept)
        self.items[-1][1] += kept if self.text_room > 0 else kept + CUT_NOTE

    def display(self, kind: str, data: dict[str, Any]) -> None:
        kept = {
            name: base64.b64encode(content).decode() if isinstance(content, bytes) else str(content)
            for name, content in data.items()
            if name in KEPT_FORMATS
        }
        self.used, had_room = True, self.room > 0
        self.room -= sum(map(len, kept.values())) + 50
        if self.room > 0:
            self.items.append([kind, kept])
            return
        if had_room:
            self.items.append(["stdout", CUT_NOTE])
        # A test's result is its partial credit, however much it has shown before.
        if kind == "execute_result" and self.test_cell is not None and len(self.items) < 1000:
            self.items.append([kind, {"text/plain": kept.get("text/plain", "")[:100]}])


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str) -> None:
        self._outputs, self._name = outputs, name

    def write(self, text: str) -> int:
        self._outputs.write(self._name, text)
        return len(text)

    def close(self) -> None:
        """Later cells must still be able to print."""


def _written_by_test(cell: int) -> bool:
    """nbgrader fails a test that writes to stderr. Warnings and the student's prints are spared."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        filename = frame.f_code.co_filename
        if filename.endswith("warnings.py"):
            return False
        if filename.startswith(CELL_PREFIX):
            return filename == f"{CELL_PREFIX}{cell}>"
    return False
