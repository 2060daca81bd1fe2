"""A fault of the grader's own. Its traceback goes to a log, and never into a result."""

import sys
from dataclasses import dataclass
from pathlib import Path

from mlcourse.course.files import write_atomically
from mlcourse.judging.provenance import sha256, versions


@dataclass(frozen=True)
class GraderFault:
    """Students may read `cause`. `details` may quote tests and hidden inputs."""

    cause: str
    details: str

    def logged(self, assignment: str, folder: Path | None) -> str:
        """The cause, and where its details now are. With no folder they are printed."""
        text = f"{assignment}: {self.cause}\n{versions()}\n\n{self.details}\n"
        content = text.encode(errors="backslashreplace")
        if folder is None:
            print(content.decode(), file=sys.stderr)
            return self.cause
        # Named for its content, so that a fault which strikes a whole class leaves one log.
        path = folder / f"fault-{sha256(content)[:12]}.log"
        write_atomically(path, content)
        return f"{self.cause} (the log is {Path(*path.parts[-3:])})"
