"""How much one submission may use. nbgrader_config.py sets these as `c.Grader.<name>`."""

from dataclasses import dataclass, replace

MB = 2**20
LEAST_MEMORY_MB = 64


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 10
    exercise_seconds: float = 10
    tuning_seconds: float = 180
    wall_seconds: float = 10
    submission_seconds: float = 300
    memory_mb: int = 1024
    threads: int = 32
    disk_mb: int = 100
    output_kb: int = 2000
    reply_mb: int = 16
    notebook_mb: int = 256
    notebook_cells: int = 2000
    notebook_depth: int = 64


@dataclass(frozen=True)
class OwnLimits:
    """What one exercise declares for itself. A zero leaves the course's limit in force."""

    seconds: float = 0
    memory_mb: int = 0

    def within(self, limits: Limits) -> Limits:
        return replace(
            limits,
            exercise_seconds=self.seconds or limits.exercise_seconds,
            memory_mb=self.memory_mb or limits.memory_mb,
        )
