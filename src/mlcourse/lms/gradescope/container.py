"""Fit the course's limits into Gradescope's container, which is smaller than a laptop."""

from dataclasses import dataclass, replace
from pathlib import Path

from mlcourse.course.limits import MB
from mlcourse.judging.assignment import Assignment

# Gradescope's defaults. Its CPU is shared, and nothing inside the container says how.
MEMORY_MB, MINUTES, CPU_SHARE = 768, 10, 0.5
# Our own processes with the scientific libraries loaded, and Gradescope's harness.
RESERVED_MB = 448
LEAST_MB = 64
# For starting Python before the clock is set, and for writing the results after it rings.
MARGIN_SECONDS = 30
# A cell that hangs is tried up to four times, and must leave most of the run to the others.
STEPS_IN_A_RUN = 10
_MEMORY_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Container:
    """As the assignment's Autograder Settings describe it."""

    memory_mb: int = MEMORY_MB
    minutes: float = MINUTES

    @property
    def seconds(self) -> float:
        """How long grading may take."""
        return self.minutes * 60 - MARGIN_SECONDS

    def as_found(self, cgroup: Path = Path("/sys/fs/cgroup")) -> "Container":
        """With less memory, if the kernel says so. It may also report the whole host's."""
        paths = [cgroup / name for name in _MEMORY_LIMITS]
        texts = [path.read_text().strip() for path in paths if path.is_file()]
        sizes = [int(text) // MB for text in texts if text.isdecimal()]
        return replace(self, memory_mb=min([self.memory_mb, *sizes]))

    def fit(self, assignment: Assignment) -> Assignment:
        """Lower each limit that one cell or exercise could otherwise end the whole run within."""
        limits, step = assignment.limits, self.minutes * 60 * CPU_SHARE / STEPS_IN_A_RUN
        fitted = replace(
            limits,
            memory_mb=min(limits.memory_mb, max(LEAST_MB, self.memory_mb - RESERVED_MB)),
            # Reading a notebook takes several times its size.
            notebook_mb=min(limits.notebook_mb, self.memory_mb // 8),
            cell_seconds=min(limits.cell_seconds, step),
            exercise_seconds=min(limits.exercise_seconds, step),
            wall_seconds=min(limits.wall_seconds, step),
        )
        plain_seconds = min(assignment.ordinary_cell_seconds, step)
        return replace(assignment, limits=fitted, ordinary_cell_seconds=plain_seconds)
