"""One student's folders in submitted/ and attempts/. Work is moved aside, never deleted."""

import shutil
from datetime import datetime
from pathlib import Path

from mlcourse.course.files import make_folder, write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.times import format_moment
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import RECEIPTS, TIMESTAMP
from mlcourse.lms.collecting.attempts import Attempt

ATTEMPTS = "attempts"
_DIGITS = 12


class SubmissionStore:
    def __init__(self, course: Course, assignment: str, student: str) -> None:
        self.folder = course.path("submitted", assignment, student)
        self.attempts = course.root / ATTEMPTS / student / assignment

    @property
    def is_link(self) -> bool:
        return self.folder.is_symlink() or self.folder.parent.is_symlink()

    def work(self) -> dict[str, Path]:
        names = list_folder(self.folder).files
        return {name: self.folder / name for name in names if name not in RECEIPTS}

    def has_kept(self, digest: str) -> bool:
        return any(self.attempts.glob(f"*-{digest[:_DIGITS]}"))

    def keep(self, attempt: Attempt) -> None:
        if not self.has_kept(attempt.digest):
            place = self._next_place(attempt.digest)
            _staged(attempt.files, place).rename(place)

    def install(self, files: dict[str, Path], handed_in: datetime | None, old_digest: str) -> None:
        """`old_digest` names the place for what was there. It is empty if that has a copy."""
        staged = _staged(files, self.folder)
        if handed_in:
            (staged / TIMESTAMP).write_text(format_moment(handed_in))
        copied = self.folder.with_name(f".old.{self.folder.name}")
        shutil.rmtree(copied, ignore_errors=True)
        if self.folder.exists():
            shutil.move(self.folder, self._next_place(old_digest) if old_digest else copied)
        staged.rename(self.folder)
        shutil.rmtree(copied, ignore_errors=True)

    def restamp(self, ours: datetime | None, handed_in: datetime) -> bool:
        """A time other than the one that we wrote is the instructor's, and stays."""
        path = self.folder / TIMESTAMP
        if path.exists() and not (ours and path.read_bytes() == format_moment(ours).encode()):
            return False
        write_atomically(path, format_moment(handed_in))
        return True

    def _next_place(self, digest: str) -> Path:
        make_folder(self.attempts)
        numbers = [path.name.partition("-")[0] for path in self.attempts.iterdir()]
        number = max(map(int, filter(str.isdecimal, numbers)), default=0) + 1
        return self.attempts / f"{number:02}-{digest[:_DIGITS]}"


def _staged(files: dict[str, Path], place: Path) -> Path:
    """Beside `place` under a hidden name, so that a full disk leaves no half submission."""
    staged = place.with_name(f".new.{place.name}")
    shutil.rmtree(staged, ignore_errors=True)
    try:
        for name, source in files.items():
            make_folder((staged / name).parent)
            shutil.copyfile(source, staged / name)
    except BaseException:
        shutil.rmtree(staged, ignore_errors=True)
        raise
    return staged
