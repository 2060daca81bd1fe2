"""Print the tables of docs/similar.md: `mlcourse similar` beside copydetect, on planted copies."""

import random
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
from benchmarks.workload import make_class
from mlcourse.course import Course
from mlcourse.notebooks import read_notebook
from mlcourse.similarity.comparison import compare
from mlcourse.similarity.ranking import Ranking
from mlcourse.similarity.reading import Reader
from mlcourse.similarity.scoring import Scorer

SMALL_CLASS, SMALL_CLASSES = 28, 30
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
        # On seed 0, no other length of match or way to score did better than its defaults.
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


def small_classes(folder: Path, made: SyntheticClass) -> Counter[str]:
    """Draw classes from the honest students, then put three identical notebooks into each."""
    reader, rng = Reader(Course.open(folder), ASSIGNMENT), random.Random(0)
    expected, copied = reader.expected(), set().union(*made.planted)
    honest = [one for one in reader.students() if one.parts and one.name not in copied]
    counts: Counter[str] = Counter()
    for _ in range(SMALL_CLASSES):
        drawn = rng.sample(honest, SMALL_CLASS)
        before, after = (
            Ranking(Scorer(authors, expected, reader.exercises))
            for authors in (drawn, [drawn[0]] * 3 + drawn[3:])
        )
        counts["classes"] += 1
        counts["an honest pair stands out"] += bool(before.scores.max() >= before.bar)
        counts["three identical notebooks stand out"] += bool(after.scores[0, 1] >= after.bar)
    return counts


@click.command()
@click.option("--seed", "seeds", multiple=True, default=(1, 2, 3), help="0 was used for tuning.")
@click.option("--students", default=300, type=click.IntRange(min=80), show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep and reuse the classes here.")
def main(seeds: tuple[int, ...], students: int, keep: Path | None) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    planted, small = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as temporary:
        for seed in seeds:
            made = synthetic_class(students, seed, PLANTED)
            planted.update(made.planted.values())
            folder = (keep or Path(temporary)).absolute() / f"{students}-{seed}"
            measure(folder, made, tallies)
            small.update(small_classes(folder / "not-graded", made))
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
    click.echo(f"\nWith {SMALL_CLASS} students, not graded: {dict(small)}")


if __name__ == "__main__":
    main()
