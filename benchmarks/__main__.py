"""Print the figures of docs/performance.md, all from one run."""

import os
import platform
import re
import tempfile
from pathlib import Path

import click

from mlcourse.sandbox.support import ONE_THREAD

# For the peers and the floor too, and before NumPy loads.
os.environ.update(ONE_THREAD)

from benchmarks import ASSIGNMENT  # noqa: E402
from benchmarks.grading import Bench  # noqa: E402
from benchmarks.measure import timed, verdict  # noqa: E402
from benchmarks.stages import stage_seconds  # noqa: E402
from benchmarks.workload import fill_the_term  # noqa: E402

HEAVY, LAB = "11-model-tour", "lab-3-capacity"
# An exercise of middling cost, and the one that makes up most of the floor.
CHANGED = ("logistic_gradient", "fit_logistic")


def lesson(root: Path, size: int, sample: int) -> list[str]:
    """Print the rows for 06, and return what is to be said below the table."""
    bench = Bench(root, ASSIGNMENT, size, sample)
    one, two = bench.compare()
    bench.split_stock()
    bench.otter()
    bench.on_dask()
    regrades = {name: bench.regrade(two, name) for name in CHANGED}
    alone = bench.ours(1, cores=1)
    bench.ours(3 * size // 2, cores=2)
    large = bench.ours(10 * size, cores=2)
    again = timed(large.folder, ["mlcourse", "grade"])
    stored = [large.folder / "gradebook.db", *large.folder.glob("autograded/*/*/*")]
    disk_kb = sum(path.stat().st_size for path in stored) / 1000 / (10 * size)
    fill_the_term(large.folder)
    export = timed(large.folder, ["mlcourse", "export", "--to", "grades.csv"])
    stages = stage_seconds(one.folder, ASSIGNMENT, bench.students)
    each, writer = one.marks.seconds / size, large.marks.own_cpu_seconds / (10 * size)
    first, most = two.marks.seconds, large.marks
    return [
        verdict("Times stock, core for core", bench.stock_each / each, 30, least=True),
        verdict("Times the floor", each / bench.floor_each, 2),
        verdict("Pages over marks", two.pages.seconds / first, 1),
        *(
            verdict(f"Regrading `{name}` over the first run", 100 * run.seconds / first, 40, "%")
            for name, run in regrades.items()
        ),
        verdict(f"The writer's {1000 * writer:.1f} ms over grading", 100 * writer / each, 2, "%"),
        verdict(f"Time for {10 * size:,} over time for {size}", most.seconds / first, 11),
        verdict(f"Memory for {10 * size:,}, shared pages once", most.peak_mb / 1000, 2, " GB"),
        verdict("The same, as the sum of resident sizes", most.resident_mb / 1000, 2, " GB"),
        verdict("A rerun with nothing changed", 100 * again.seconds / most.seconds, 5, "%"),
        verdict(f"Exporting {10 * size:,} by 11 over grading {size}", export.seconds / first, 1),
        f"\nEach submission takes {disk_kb:.0f} kB in the gradebook and autograded/.",
        bench.agreement(),
        "\nMilliseconds for each submission:",
        f"- {1000 * alone.marks.seconds / size:.0f} start-up, spread over {size}",
        *(f"- {1000 * seconds:.0f} {stage}" for stage, seconds in stages.items()),
    ]


@click.command()
@click.option("--size", default=200, show_default=True, help="The other classes scale with this.")
@click.option("--sample", default=20, show_default=True, help="Submissions for each slow peer.")
def main(size: int, sample: int) -> None:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = next(iter(processor), platform.machine())
    click.echo(f"{machine}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    Bench.print_heading()
    with tempfile.TemporaryDirectory(prefix="mlcourse-bench-") as name:
        remarks = lesson(Path(name), size, sample)
        for assignment in (HEAVY, LAB):
            bench = Bench(Path(name), assignment, size // 2, sample)
            bench.compare()
            remarks.append(bench.agreement())
    click.echo("\n" + "\n".join(remarks))


main()
