"""Time whole commands, and watch the memory of all that they start."""

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

from benchmarks import SCRIPTS
from mlcourse.course.limits import MB

# Reading the memory takes CPU time from the command that is being timed.
SAMPLE_SECONDS, POLL_SECONDS = 2, 0.05


@dataclass
class Run:
    """`peak_mb` counts a page that processes share once; `resident_mb` once for each.

    `own_cpu_seconds` is for the command's first process alone.
    """

    seconds: float
    peak_mb: float = 0
    resident_mb: float = 0
    own_cpu_seconds: float = 0


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keep this process, and all that it starts meanwhile, to so many cores. Zero means all."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[: count or None])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def timed(folder: Path, *commands: Sequence[object], cores: int = 0, memory: bool = False) -> Run:
    """Start the commands together, and wait for them all."""
    environment = {**os.environ, "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    log, run, start = folder / "benchmark.log", Run(0), time.perf_counter()
    with log.open("w") as output, on_cores(cores):
        processes = [
            subprocess.Popen(
                list(map(str, command)), cwd=folder, env=environment, stdout=output, stderr=output
            )
            for command in commands
        ]
    sampled_at = start
    for process in processes:
        # It is not reaped yet, so that its CPU time can still be read.
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
            time.sleep(POLL_SECONDS)
            if memory and time.perf_counter() - sampled_at > SAMPLE_SECONDS:
                _sample(run)
                sampled_at = time.perf_counter()
        run.own_cpu_seconds = sum(psutil.Process(process.pid).cpu_times()[:2])
        process.wait()
    run.seconds = time.perf_counter() - start
    if any(process.returncode for process in processes):
        raise SystemExit(f"{commands[0]} failed:\n{log.read_text()[-2000:]}")
    return run


@contextlib.contextmanager
def dask_cluster(folder: Path, workers: int) -> Iterator[str]:
    """Yield the address of a scheduler on loopback, once its workers have joined."""
    from distributed import Client

    folder.mkdir(parents=True)
    card = folder / "scheduler.json"
    options = ["--scheduler-file", card, "--host", "127.0.0.1", "--no-dashboard"]
    options += ["--dashboard-address", "127.0.0.1:0"]
    roles = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * workers]
    processes = [
        subprocess.Popen([SCRIPTS / "dask", *role, *options], cwd=folder, stderr=subprocess.DEVNULL)
        for role in roles
    ]
    try:
        with Client(scheduler_file=card, timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
            address = client.scheduler.address
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def row(*cells: object) -> None:
    click.echo("| " + " | ".join(map(str, cells)) + " |")


def verdict(name: str, measured: float, limit: float, unit: str = "", least: bool = False) -> str:
    met = measured >= limit if least else measured <= limit
    bound = f"at {'least' if least else 'most'} {limit:,g}{unit}"
    return f"- **{'Met' if met else 'Missed'}.** {name}: {measured:.3g}{unit}, for {bound}."


def _sample(run: Run) -> None:
    proportional = resident = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            used = process.memory_full_info()
            proportional, resident = proportional + used.pss, resident + used.rss
    run.peak_mb = max(run.peak_mb, proportional / MB)
    run.resident_mb = max(run.resident_mb, resident / MB)
