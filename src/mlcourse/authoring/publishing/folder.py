"""A folder of generated files, in which nothing of anyone else's is ever replaced."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically


class GeneratedFolder:
    """Its marker lists what was written, and is named after the command that wrote it."""

    def __init__(self, folder: Path, command: str) -> None:
        self.folder, self._marker = folder, folder / f".mlcourse-{command}"
        is_free = not folder.exists() or (folder.is_dir() and not any(folder.glob("[!.]*")))
        if not (is_free or self._marker.is_file()):
            raise CourseError(
                f"{folder} is not an empty folder, and `mlcourse {command}` did not make it; "
                "choose another with --to"
            )

    def replace(self, files: Mapping[str, bytes], under: tuple[str, ...] = ("",)) -> None:
        """Write these, and remove what else was written earlier with these beginnings."""
        before = self._marker.read_text("utf-8").splitlines() if self._marker.is_file() else []
        obsolete = {name for name in before if name.startswith(under)} - set(files)
        self._note({*before, *files})
        for name, content in files.items():
            write_atomically(self.folder / name, content)
        for path in (self.folder / name for name in obsolete):
            if path.resolve().is_relative_to(self.folder.resolve()):
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    path.parent.rmdir()
        self._note({*before, *files} - obsolete)

    def _note(self, names: set[str]) -> None:
        write_atomically(self._marker, "".join(f"{name}\n" for name in sorted(names)))
