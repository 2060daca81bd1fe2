"""Print the table of docs/labs.md: the CPU time that grading each lab takes."""

import random
import tempfile
from pathlib import Path

import psutil

from benchmarks import REPOSITORY, SEED
from benchmarks.measure import row, timed
from benchmarks.workload import LESSONS
from mlcourse.authoring.scaffold import make_course
from mlcourse.authoring.synthetic import hand_in, synthetic_answers
from mlcourse.course.notebooks import read_notebook
from mlcourse.exercises.loading import load_exercises

FURTHER = 5


def busy_seconds() -> float:
    """Of the whole machine, since a command's own account misses the processes that it kills."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def cost_of_class(folder: Path, lab: str, size: int) -> float:
    make_course(folder, [lab])
    (folder / ".mlcourse").mkdir()
    (folder / ".mlcourse" / "seed").write_text(str(SEED))
    timed(folder, ["mlcourse", "release"])
    (path,) = (folder / "release" / lab).glob("*.ipynb")
    rng, exercises = random.Random(0), load_exercises(REPOSITORY, lab)
    for number in range(size):
        answers = synthetic_answers(exercises, 1.0, rng)
        signed = {name: f"# Synthetic student {number}.\n{code}" for name, code in answers.items()}
        work = folder / "submitted" / f"synthetic-{number}" / lab / path.name
        hand_in(work, read_notebook(path), signed)
    start = busy_seconds()
    timed(folder, ["mlcourse", "grade", "--jobs", "1"])
    return busy_seconds() - start


def main() -> None:
    row("Lab", "A class of one", "Each further submission")
    row(":--", "--:", "--:")
    for source in sorted((REPOSITORY / "source").glob("*/")):
        if (lab := source.name) not in LESSONS:
            with tempfile.TemporaryDirectory(prefix="mlcourse-bench-") as name:
                one, more = (cost_of_class(Path(name) / str(n), lab, n) for n in (1, 1 + FURTHER))
            row(lab, f"{one:.1f} s", f"{(more - one) / FURTHER:.1f} s")


main()
