"""Print the tables of docs/similar.md: `mlcourse similar` beside copydetect, on planted copies."""

import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import click
import numpy as np
from copydetect import CopyDetector
from sklearn.metrics import average_precision_score, precision_recall_curve

from benchmarks import ASSIGNMENT, NOTEBOOK
from benchmarks.measure import row, timed
from benchmarks.similarity_class import PLANTED, SyntheticClass, synthetic_class
from benchmarks.similarity_variants import Variants
from benchmarks.workload import make_class
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import read_notebook
from mlcourse.reports.similarity.comparison import compare

Scores = Mapping[frozenset[str], float]


def ours(folder: Path) -> tuple[Scores, float, float]:
    """With the score that stands out, and the seconds that the whole command takes."""
    seconds = timed(folder, ["mlcourse", "similar", ASSIGNMENT]).seconds
    ranking = compare(Course.open(folder), ASSIGNMENT).ranking
    pairs = combinations(enumerate(ranking.authors), 2)
    scores = {frozenset((a.name, b.name)): ranking.scores[i, j] for (i, a), (j, b) in pairs}
    return scores, ranking.bar, seconds


def copydetect(folder: Path, made: SyntheticClass) -> tuple[Scores, float]:
    """It gets each student's answers alone as a .py file, and the released code as boilerplate."""
    cells = read_notebook(folder / "release" / ASSIGNMENT / f"{NOTEBOOK}.ipynb")["cells"]
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as given:
        for number, cell in enumerate(c for c in cells if c["cell_type"] == "code"):
            Path(given, f"{number}.py").write_text(cell["source"])
        for student, answers in made.students.items():
            if answers:
                Path(work, f"{student}.py").write_text("\n\n".join(answers.values()))
        start = time.perf_counter()
        # On seed 0, no other length of match or way to score beat its defaults by 0.01.
        detector = CopyDetector([work], [work], [given], ["py"], silent=True)
        detector.run()
        seconds = time.perf_counter() - start
    names, shares = [Path(path).stem for path in detector.test_files], detector.similarity_matrix
    places = {Path(path).stem: place for place, path in enumerate(detector.ref_files)}
    pairs = combinations(enumerate(names), 2)
    return {frozenset((a, b)): shares[i, places[b]].mean() for (i, a), (_, b) in pairs}, seconds


class Tally:
    """One detector's results over the seeds."""

    def __init__(self) -> None:
        self.figures: list[list[float]] = []
        self.above_all: Counter[str] = Counter()

    def add(self, scores: Scores, made: SyntheticClass, seconds: float, bar: float | None) -> None:
        """Without a `bar`, it gets the threshold that gives it the best F1, with hindsight."""
        truth, values = [pair in made.planted for pair in scores], list(scores.values())
        precision, recall, thresholds = precision_recall_curve(truth, values)
        f1 = precision * recall / np.maximum(precision + recall, 1e-9)
        at = f1.argmax() if bar is None else np.searchsorted(thresholds, bar)
        self.figures.append(
            [precision[at], recall[at], average_precision_score(truth, values), seconds]
        )
        honest = max(score for pair, score in scores.items() if pair not in made.planted)
        self.above_all.update(kind for pair, kind in made.planted.items() if scores[pair] > honest)


def measure(folder: Path, made: SyntheticClass, tallies: Mapping[str, Tally]) -> None:
    for name, is_graded in (("mlcourse, not graded", False), ("mlcourse, graded", True)):
        course = folder / ("graded" if is_graded else "not-graded")
        if not course.exists():
            make_class(course, made.students)
        if is_graded:
            timed(course, ["mlcourse", "grade", ASSIGNMENT])
        scores, bar, seconds = ours(course)
        tallies[name].add(scores, made, seconds, bar)
    scores, seconds = copydetect(course, made)
    tallies["copydetect"].add(scores, made, seconds, None)


@click.command()
@click.option("--seed", "seeds", multiple=True, default=(1, 2, 3), help="0 was used for tuning.")
@click.option("--students", default=300, type=click.IntRange(min=100), show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep and reuse the classes here.")
def main(seeds: tuple[int, ...], students: int, keep: Path | None) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    planted, variants = Counter[str](), defaultdict[str, list[bool]](list)
    with tempfile.TemporaryDirectory() as temporary:
        for seed in seeds:
            made = synthetic_class(students, seed, PLANTED)
            planted.update(made.planted.values())
            folder = (keep or Path(temporary)).absolute() / f"{students}-{seed}"
            measure(folder, made, tallies)
            for case, stands_out in Variants(folder / "not-graded", made).outcomes():
                variants[case].append(stands_out)
    row("Mean (lowest to highest)", "Precision", "Recall", "Average precision", "Seconds")
    row(*["---"] * 5)
    for name, tally in tallies.items():
        columns = zip(np.transpose(tally.figures), (2, 2, 2, 0), strict=True)
        row(name, *(f"{c.mean():.{n}f} ({c.min():.{n}f} to {c.max():.{n}f})" for c, n in columns))
    click.echo()
    row("Above every honest pair", *(f"{kind}, of {number}" for kind, number in planted.items()))
    row(*["---"] * (len(planted) + 1))
    for name, tally in tallies.items():
        row(name, *(tally.above_all[kind] for kind in planted))
    click.echo()
    row("mlcourse alone, not graded", "Stand out")
    row("---", "---")
    for case, outcomes in variants.items():
        row(case, f"{sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()
