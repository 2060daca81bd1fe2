"""Work that stock nbgrader graded. Its copy in autograded/ is the only record of what was run."""

from functools import cached_property

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import Notebook, read_notebook, role
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.decode import Work
from mlcourse.judging.repair.folder import Folder, list_folder
from mlcourse.judging.repair.locate import TIMESTAMP, read_submission
from mlcourse.records.reasons import Cause
from mlcourse.records.registered import Registered, graded_cells


class GradedCopy:
    """One student's notebooks in autograded/. Where they are gone, no change can be shown."""

    def __init__(self, course: Course, registered: Registered, student: str) -> None:
        self.course, self.registered, self.student = course, registered, student
        self.path = course.path("autograded", registered.assignment, student)

    @cached_property
    def notebooks(self) -> dict[str, Notebook]:
        found = {}
        for name in self.registered.cells:
            try:
                found[name] = read_notebook(self.path / f"{name}.ipynb")
            except CourseError:
                continue
        return found

    def change(self) -> Cause | None:
        if self.has_other_work():
            return Cause.NEWER_WORK
        return Cause.NEWER_TESTS if self._has_other_tests() else None

    def _has_other_tests(self) -> bool:
        return any(
            self.registered.differs(name, *cell)
            for name, notebook in self.notebooks.items()
            for cell in graded_cells(notebook).items()
            if cell[0] in self.registered.cells[name]
        )

    def has_other_work(self) -> bool:
        place = self.course.path("submitted", self.registered.assignment, self.student)
        if not self.notebooks or not place.is_dir():
            return False
        folder, copy = list_folder(place), list_folder(self.path)
        # A copy written after the work last changed is of that work, which saves reading it.
        written = min((status.st_mtime_ns for status in copy.files.values()), default=0)
        touched = max((status.st_ctime_ns for status in folder.files.values()), default=written)
        try:
            if _receipt(folder) != _receipt(copy):
                return True
        except Unreadable:
            return True
        return touched >= written and self._other_cells(folder)

    def _other_cells(self, folder: Folder) -> bool:
        if any(f"{n}.ipynb" in folder.files for n in self.registered.cells.keys() - self.notebooks):
            return True
        submission = read_submission(folder, self.notebooks, self.course.settings.limits)
        for name, work in submission.notebooks.items():
            if not isinstance(work, Work):
                return True
            # nbgrader restores the locked cells, so they say nothing of the work.
            locked, graded = self.registered.locked[name], self.notebooks[name]["cells"]
            own = {_lines(cell.source) for cell in work.cells if cell.grade_id not in locked}
            answers = {_lines(c["source"]) for c in graded if role(c) in ("answer", "manual")}
            if not answers <= own <= {_lines(cell["source"]) for cell in graded}:
                return True
        return False


def _receipt(folder: Folder) -> bytes:
    return folder.read(TIMESTAMP) if TIMESTAMP in folder.files else b""


def _lines(source: str) -> tuple[str, ...]:
    return tuple(source.splitlines())
