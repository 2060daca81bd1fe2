"""Digest the work that each mark is about, so that a manual mark is tied to that work alone."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from mlcourse.course.code_names import names_read
from mlcourse.judging.provenance import digest_of
from mlcourse.judging.repair.align import Slot, defined_names

# A longer cell is not searched for helpers.
MAX_PARSED = 20_000


class WorkDigests:
    """The digests of one notebook. `files` are those beside it that the student made or changed."""

    def __init__(self, slots: Sequence[Slot], files: Mapping[str, bytes]) -> None:
        self._own, self._files = [slot for slot in slots if not slot.untouched], files
        self._homes: dict[str, list[Slot]] = {}
        for slot in self._own:
            for name in defined_names(slot.source) if slot.kind == "code" else ():
                self._homes.setdefault(name, []).append(slot)

    def of_everything(self) -> str:
        return _digest(self._own, self._files)

    def of_answer(self, cells: Sequence[Slot], test: str = "") -> str:
        """These cells, with the helpers and modules that they or an ordinary test lead to."""
        found = {id(cell): cell for cell in cells}
        pending = [test, *(cell.source for cell in cells if cell.kind == "code")]
        texts = []
        while pending:
            texts.append(text := pending.pop())
            for name in sorted(_global_names(text) - defined_names(text)):
                helpers = [slot for slot in self._homes.get(name, ()) if id(slot) not in found]
                found |= {id(slot): slot for slot in helpers}
                pending += [slot.source for slot in helpers]
        named = {
            name: content
            for name, content in self._files.items()
            if any(PurePosixPath(name).stem in text for text in texts)
        }
        return _digest(list(found.values()), named)


def _digest(cells: Sequence[Slot], files: Mapping[str, bytes]) -> str:
    texts = sorted({ascii((cell.source, cell.attachments or None)) for cell in cells})
    return digest_of({"": "".join(texts).encode(), **dict(sorted(files.items()))})


def _global_names(source: str) -> set[str]:
    code = "\n".join(line for line in source.split("\n") if not line.startswith(("%", "!")))
    return names_read(code) if len(code) < MAX_PARSED else set()
