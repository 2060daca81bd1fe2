"""The `c.Grader` settings of nbgrader_config.py. docs/settings.md describes each."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import Exchange
from traitlets import Any as Anything
from traitlets import Bool, Float, Integer, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from mlcourse.course.config_file import CONFIG_FILE, check_settings, place_of, settings_of
from mlcourse.course.errors import CourseError
from mlcourse.course.limits import Limits
from mlcourse.course.listing import suggestion

PRELOAD = (
    *("numpy", "scipy.linalg", "scipy.optimize", "scipy.special", "scipy.stats"),
    *("sklearn.linear_model", "sklearn.metrics", "sympy", "matplotlib.pyplot"),
)
LEAST_POINTS, MOST_POINTS = 0.01, 10_000


@dataclass(frozen=True)
class AdaptSettings:
    """What the settings ask of one assignment. It is false if they ask nothing."""

    leave_out: tuple[str, ...] = ()
    points: dict[str, float] = field(default_factory=dict)
    total: float | None = None
    written: bool = True

    def __bool__(self) -> bool:
        return self != AdaptSettings()


def _is_names(value: Any) -> bool:
    return isinstance(value, list | tuple | set) and all(isinstance(name, str) for name in value)


def _is_points(value: Any) -> bool:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and LEAST_POINTS <= float(value) <= MOST_POINTS


def _is_points_by_name(value: Any) -> bool:
    return isinstance(value, dict) and _is_names([*value]) and all(map(_is_points, value.values()))


_RANGE = f", with points from {LEAST_POINTS} to {MOST_POINTS}"
# For each setting that adapts: a test of one assignment's entry, an example, and more to say.
ADAPTING: dict[str, tuple[Callable[[Any], bool], str, str]] = {
    "leave_out": (_is_names, '["EXERCISE", ...]', ""),
    "points": (_is_points_by_name, '{"EXERCISE": 4}', f"{_RANGE}; for 0, use c.Grader.leave_out"),
    "total": (_is_points, "20", _RANGE),
    "written": (lambda value: isinstance(value, bool), "False", ", or False for all assignments"),
}


class Grader(Configurable):
    sandbox = Bool(True).tag(config=True)
    jobs = Integer(0, min=0).tag(config=True)
    run_illustrations = Bool(False).tag(config=True)
    preload = List(Unicode(), list(PRELOAD)).tag(config=True)
    partial_reference = List(Unicode()).tag(config=True)
    withheld = List(Unicode()).tag(config=True)
    gradebook_seconds = Float(30, min=0).tag(config=True)

    # `check_adapting` and `library_sets` say more of a wrong value than a typed trait would.
    libraries = Anything({}).tag(config=True)
    leave_out = Anything({}).tag(config=True)
    points = Anything({}).tag(config=True)
    total = Anything({}).tag(config=True)
    written = Anything(True).tag(config=True)

    cell_seconds = Float(Limits.cell_seconds, min=0.01).tag(config=True)
    exercise_seconds = Float(Limits.exercise_seconds, min=0.01).tag(config=True)
    tuning_seconds = Float(Limits.tuning_seconds, min=0.01).tag(config=True)
    wall_seconds = Float(Limits.wall_seconds, min=0.01).tag(config=True)
    submission_seconds = Float(Limits.submission_seconds, min=0.01).tag(config=True)
    memory_mb = Integer(Limits.memory_mb, min=64).tag(config=True)
    threads = Integer(Limits.threads, min=1).tag(config=True)
    disk_mb = Integer(Limits.disk_mb, min=1).tag(config=True)
    output_kb = Integer(Limits.output_kb, min=10).tag(config=True)
    reply_mb = Integer(Limits.reply_mb, min=1).tag(config=True)
    notebook_mb = Integer(Limits.notebook_mb, min=1).tag(config=True)
    notebook_cells = Integer(Limits.notebook_cells, min=1).tag(config=True)
    notebook_depth = Integer(Limits.notebook_depth, min=10).tag(config=True)

    @property
    def limits(self) -> Limits:
        return Limits(**{field.name: getattr(self, field.name) for field in fields(Limits)})

    def adapting(self, name: str) -> AdaptSettings:
        return AdaptSettings(
            tuple(sorted(self.leave_out.get(name, ()))),
            {exercise: float(n) for exercise, n in self.points.get(name, {}).items()},
            float(self.total[name]) if name in self.total else None,
            self.written if isinstance(self.written, bool) else self.written.get(name, True),
        )

    def narrowed_to(self, names: list[str]) -> str:
        """Lines for nbgrader_config.py that forget how to adapt any other assignment."""
        return "".join(
            f"c.Grader.{setting} = { {name: value[name] for name in names if name in value}!r}\n"
            for setting in ADAPTING
            if isinstance(value := getattr(self, setting), dict) and set(value) - set(names)
        )

    def check_adapting(self, assignments: Callable[[], list[str]]) -> None:
        for setting, (fits, example, more) in ADAPTING.items():
            value, place = getattr(self, setting), f"nbgrader_config.py: c.Grader.{setting}"
            if setting == "written" and isinstance(value, bool):
                continue
            for name, entry in value.items() if isinstance(value, dict) else [(None, value)]:
                if not (isinstance(name, str) and fits(entry)):
                    raise CourseError(
                        f"{place} cannot take {entry!r}; "
                        f'write it as {{"{name or "ASSIGNMENT"}": {example}}}{more}'
                    )
                if name not in (known := assignments()):
                    raise CourseError(
                        f"{place}: source/ has no assignment {name!r}; {suggestion(name, known)}"
                    )


# Every command checks the spelling of these sections. Those whose classes lie in later layers are
# written out, and tests/course/test_config_file.py keeps them in step with their classes.
SECTIONS = {
    "Grader": settings_of(Grader),
    "LatePolicy": {
        *("grace_minutes", "percent_per_day", "zero_after_days", "penalty_method"),
        *("slip_days", "slip_days_at_once"),
    },
    "Server": {
        *("url", "session_hours", "upload_mb", "lti", "opens", "closes", "attempts"),
        *("attempts_per_hour", "feedback", "counts", "published", "leaderboard", "regrades_until"),
    },
    "Marking": {"anonymous", "markers"},
    "FinalGrade": {"groups", "letters"},
    # With the settings of earlier nbgraders, which many courses still have.
    "CourseDirectory": settings_of(CourseDirectory) | {"db_assignments", "db_students"},
    "Exchange": settings_of(Exchange) | {"course_id"},
}


def configured(kind: Any, config: Config, **options: Any) -> Any:
    """An instance of a settings class. A misspelt setting or a wrong value is an error."""
    path = Path(config.get("CourseDirectory", {}).get("root", ""), CONFIG_FILE)
    section, settings = kind.__name__, config.get(kind.__name__, {})
    check_settings(path, section, settings, SECTIONS.get(section) or settings_of(kind))
    try:
        return kind(config=config, **options)
    except TraitError as error:
        name = next((name for name in settings if repr(name) in str(error)), "")
        raise CourseError(f"{place_of(path, section, name)}: {error}") from error
