"""Grade one assignment's synthetic class in each way, and print a row for each."""

import re
import shutil
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import peers
from benchmarks.floor import Floor
from benchmarks.measure import Run, dask_cluster, on_cores, row, timed
from benchmarks.workload import Scores, findings, make_class, scores, synthetic_class, tighten

GRADE = ["mlcourse", "grade"]


class Graded(NamedTuple):
    folder: Path
    marks: Run
    pages: Run


class Bench:
    """The peers grade the first `sample` of the `size` students. Call `compare` first."""

    def __init__(self, root: Path, assignment: str, size: int, sample: int) -> None:
        self.assignment, self.size = assignment, size
        self.students = synthetic_class(size, assignment)
        self._few = dict(islice(self.students.items(), sample))
        self._folders = (root / assignment / str(number) for number in count())
        self._ungraded: dict[int, Path] = {}
        self._findings: dict[str, str] = {}
        self._scores: Scores = {}
        self._of_peers: dict[str, Scores] = {}
        self.stock_each = self.floor_each = 0.0

    @staticmethod
    def print_heading() -> None:
        times = "Marks (s)", "Pages (s)", "Core-seconds each", "Times stock"
        row("Work", "Grader", "Cores", "Students", *times)
        row(":--", ":--", *["--:"] * 6)

    def compare(self) -> tuple[Graded, Graded]:
        """Stock, ours and the floor on one core, and then ours on two."""
        folder = next(self._folders)
        marks, self._of_peers["nbgrader"] = peers.stock_nbgrader(
            folder, self._few, 1, self.assignment
        )
        self.stock_each = marks.seconds / len(self._few)
        pages = timed(folder, ["nbgrader", "generate_feedback", self.assignment], cores=1)
        self._row("stock nbgrader", 1, len(self._few), marks, pages)
        one = self.ours(self.size, cores=1)
        self._scores, floor = scores(one.folder), Floor(self.assignment)
        with on_cores(1):
            least = Run(sum(map(floor.seconds, self.students.values())))
        self.floor_each = least.seconds / self.size
        self._row("the floor", 1, self.size, least)
        return one, self.ours(self.size, cores=2)

    def ours(self, size: int, cores: int) -> Graded:
        folder = self._class_of(size)
        marks = timed(folder, [*GRADE, "--jobs", cores], cores=cores, memory=size >= 10 * self.size)
        pages = timed(folder, ["mlcourse", "feedback"], cores=cores)
        self._require_same_findings(folder)
        self._row("mlcourse", cores, size, marks, pages)
        return Graded(folder, marks, pages)

    def on_dask(self) -> None:
        folder = self._class_of(self.size)
        with on_cores(2), dask_cluster(next(self._folders), workers=2) as address:
            marks = timed(folder, [*GRADE, "--scheduler", address])
        self._require_same_findings(folder)
        self._row("mlcourse on Dask", 2, self.size, marks)

    def regrade(self, first: Graded, exercise: str) -> Run:
        tighten(first.folder, exercise)
        before = findings(first.folder)
        marks = timed(first.folder, [*GRADE, "--jobs", 2], cores=2)
        if before.items() & findings(first.folder).items():
            raise SystemExit(f"Not everyone was regraded after the change to {exercise}.")
        self._row(f"regrading `{exercise}`", 2, self.size, marks)
        return marks

    def split_stock(self) -> None:
        marks, _ = peers.stock_nbgrader(next(self._folders), self._few, 2, self.assignment)
        self._row("stock nbgrader", 2, len(self._few), marks)

    def otter(self) -> None:
        folder = next(self._folders)
        marks, self._of_peers["Otter"] = peers.otter(folder, self._few, self.assignment)
        self._row("Otter-Grader", 1, len(self._few), marks)

    def agreement(self) -> str:
        counts = {name: peers.agreement(s, self._scores) for name, s in self._of_peers.items()}
        told = ", ".join(f"{name} {same} of {total}" for name, (same, total) in counts.items())
        return f"Answers to {self.assignment} on which a peer agrees with us: {told}."

    def _class_of(self, size: int) -> Path:
        if size not in self._ungraded:
            self._ungraded[size] = next(self._folders)
            students = synthetic_class(size, self.assignment)
            make_class(self._ungraded[size], students, self.assignment)
        return shutil.copytree(self._ungraded[size], next(self._folders))

    def _require_same_findings(self, folder: Path) -> None:
        for student, found in findings(folder).items():
            if self._findings.setdefault(student, found) != found:
                raise SystemExit(f"The marks or hints of {student} differ between two runs.")

    def _row(
        self, grader: str, cores: int, size: int, marks: Run, pages: Run | None = None
    ) -> None:
        each = marks.seconds * cores / size
        times = f"{marks.seconds:.1f}", f"{pages.seconds:.1f}" if pages else "", f"{each:.3f}"
        work = re.split(r"(?<=\d)-", self.assignment)[0]
        row(work, grader, cores, f"{size:,}", *times, f"{self.stock_each / each:.1f}")
