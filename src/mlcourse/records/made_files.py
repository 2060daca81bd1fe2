"""Which of the files that a student's notebooks wrote are kept in autograded/."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import RECEIPTS

# Formgrader serves that folder, so nothing may be a page or a program.
_DATA_ENDINGS = ("", ".txt", ".csv", ".tsv", ".json", ".npy", ".npz", ".png", ".jpg", ".gif")
_PLAIN_PATH = re.compile(r"(\w[\w -]{0,50}/){0,4}\w[\w .-]{0,50}")


def files_to_keep(folder: Path, made: Mapping[str, bytes]) -> dict[str, bytes]:
    """A name that an earlier run used for a folder, or the reverse, is passed over."""
    return {
        name: content
        for name, content in made.items()
        if _is_data(name) and not (folder / name).is_dir()
        if not any((folder / parent).is_file() for parent in Path(name).parents)
    }


def left_by_earlier_runs(folder: Path, kept: Collection[str]) -> list[Path]:
    return [folder / n for n in list_folder(folder).files if _is_data(n) and n not in kept]


def _is_data(name: str) -> bool:
    is_plain = bool(_PLAIN_PATH.fullmatch(name)) and name not in RECEIPTS
    return is_plain and Path(name).suffix.lower() in _DATA_ENDINGS
