"""Rename several files into and out of a folder that is being built, all or none."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.files import flush_to_disk, make_folder, write_atomically

_JOURNAL = ".renames.json"


def rename_all(draft: Path, renames: Sequence[tuple[Path, Path]]) -> None:
    """Until `finish`, `take_back` undoes them all."""
    # Relative, so that the course may be moved after a crash.
    home = draft.resolve()
    pairs = [[os.path.relpath(p.parent.resolve() / p.name, home) for p in pair] for pair in renames]
    write_atomically(draft / _JOURNAL, json.dumps(pairs))
    flush_to_disk(draft / _JOURNAL, draft)
    for source, target in renames:
        make_folder(target.parent)
        source.rename(target)


def finish(draft: Path, finished: Path) -> None:
    draft.rename(finished)
    (finished / _JOURNAL).unlink()


def take_back(draft: Path) -> bool:
    """Return whether there was an unfinished draft."""
    if not draft.exists():
        return False
    journal, home = draft / _JOURNAL, draft.resolve()
    try:
        pairs = json.loads(journal.read_bytes()) if journal.exists() else []
        renames = [[Path(os.path.normpath(home / name)) for name in p] for p in pairs]
    except (ValueError, TypeError) as error:
        raise CourseError(f"{journal} is damaged; move that folder's files back by hand") from error
    for source, target in reversed(renames):
        if not os.path.lexists(target):
            continue
        if not os.path.lexists(source):
            target.rename(source)
        elif target.is_relative_to(home):
            raise CourseError(
                f"an interrupted `mlcourse new-term` moved {source} to {target}, and there is a "
                "new one now. Move the new one away, then run this again"
            )
    journal.unlink(missing_ok=True)
    shutil.rmtree(draft)
    return True
