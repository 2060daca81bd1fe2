"""Try an upgrade on a copy of the course, and hold back each part that would do harm."""

import ast
import copy
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from mlcourse.actions.grading import judge_setup
from mlcourse.authoring.release import files_under, refresh_source, release
from mlcourse.authoring.scaffold import bundled_course
from mlcourse.authoring.upkeep.bases import Files
from mlcourse.authoring.upkeep.edits import differing, is_notebook
from mlcourse.authoring.upkeep.parts import Part, State
from mlcourse.authoring.upkeep.places import assignments_in, copy_folder, place
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import STEPS, Course, quiet_log
from mlcourse.course.listing import listing
from mlcourse.course.naming import PACKAGES
from mlcourse.judging.judges.local import LocalJudges
from mlcourse.judging.provenance import digest_of, grading_files

_GIVEN = "solutions/given.py"


@dataclass
class Trials:
    """Holds the parts that would unsettle a grade, or keep an assignment from releasing."""

    course: Course
    parts: list[Part]
    on_trial: Callable[[str], None]
    tried: dict[str, tuple[str, Files]] = field(default_factory=dict)

    def run(self, graded: set[str], waiting: set[str], frozen: set[str]) -> None:
        """Holding one part back changes what the others meet, so it starts again each time."""
        while going := [p for p in self.parts if p.state is State.GOES_AHEAD and p.changes]:
            changes = {name: content for part in going for name, content in part.changes.items()}
            # One that was asked for and cannot be upgraded has nothing to gain from a regrade.
            stuck = graded & {part.name for part in self.parts if part.state is State.IN_CONFLICT}
            with _changed_copy(self.course, changes) as trial:
                if not (
                    self._hold_used(trial, going, frozen, State.FROZEN)
                    or self._hold_used(trial, [p for p in going if not p.is_named], waiting | stuck)
                    or self._hold_broken(trial, going)
                ):
                    return

    def _hold_used(
        self, trial: Course, going: list[Part], names: Collection[str], state: State = State.WAITS
    ) -> bool:
        """Hold the parts on which these assignments' grades depend. Return whether any is."""
        used = {name: code_of(self.course.root, name) | code_of(trial.root, name) for name in names}
        for part in going:
            changed = set(part.changes)
            if users := sorted(name for name in names if changed & used[name].keys()):
                part.hold(state, f"the grades of {listing(users, 3)} depend on it")
        return any(part.state is state for part in going)

    def _hold_broken(self, trial: Course, going: list[Part]) -> bool:
        """Hold the parts with which an assignment would not release. Return whether any is."""
        upgraded = {part.name: part for part in going if part.is_assignment}
        refreshed: Files = {}
        for name in (name for name, part in upgraded.items() if _needs_trying(trial, part)):
            fault, source = self._release(trial, name)
            if fault:
                why = f"with your edits it would not release: {fault}"
                upgraded[name].hold(State.IN_CONFLICT, why)
                return True
            refreshed |= source
        for name in (name for name in self.course.assignments() if name not in upgraded):
            changed = _acting_differently(
                code_of(self.course.root, name), code_of(trial.root, name)
            )
            if changed and (fault := self._release(trial, name)[0]) and self._releases_now(name):
                for part in (part for part in going if changed & set(part.changes)):
                    part.hold(State.IN_CONFLICT, f"{name} uses it, and would not release: {fault}")
        if any(part.state is State.IN_CONFLICT for part in going):
            return True
        # So that the generated cells show the instructor's solutions, and not only ours.
        for part in going:
            for name in filter(is_notebook, part.changes.keys() & refreshed.keys()):
                part.merged[name].content = refreshed[name]
        return False

    def _releases_now(self, name: str) -> bool:
        with _changed_copy(self.course, {}) as unchanged:
            return not self._release(unchanged, name)[0]

    def _release(self, trial: Course, name: str) -> tuple[str, Files]:
        """Why it does not release, or else its source files with new generated cells."""
        key = digest_of(code_of(trial.root, name) | _source_of(trial, name))
        if key not in self.tried:
            self.on_trial(name)
            # Only the reference and the blank notebook run, so nothing needs confining.
            with closing(LocalJudges(judge_setup(trial, sandbox=False), 1)) as judges:
                try:
                    refresh_source(trial, name, trial.path("source", name))
                    release(trial, None, name, judges)
                    self.tried[key] = "", _source_of(trial, name)
                except CourseError as error:
                    self.tried[key] = " ".join(str(error).replace(f"{trial.root}/", "").split()), {}
        return self.tried[key]


def code_of(root: Path, assignment: str) -> Files:
    """Its grading files, and the module from which `release` copies its `given_` cells."""
    files = grading_files(root, assignment)
    if files and (root / _GIVEN).is_file():
        files[_GIVEN] = (root / _GIVEN).read_bytes()
    return files


def _needs_trying(trial: Course, part: Part) -> bool:
    """Whether it differs from what we ship, which has been proved already."""
    ours = {name: content for name, content in part.new.items() if name.startswith("source/")}
    ours |= code_of(bundled_course(), part.name)
    yours = _source_of(trial, part.name) | code_of(trial.root, part.name)
    return bool(_acting_differently(ours, yours) or trial.settings.adapting(part.name))


def _acting_differently(one: Files, other: Files) -> set[str]:
    """The files that differ by more than docstrings, comments and layout."""
    return {n for n in differing(one, other) if _bare(n, one.get(n)) != _bare(n, other.get(n))}


def _bare(name: str, content: bytes | None) -> str | bytes | None:
    if content is not None and name.endswith(".py"):
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(tree := ast.parse(content)):
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                    node.value.value = None
            return ast.dump(tree)
    return content


def _source_of(trial: Course, assignment: str) -> Files:
    files = files_under(trial.path("source", assignment))
    return {f"source/{assignment}/{name}": content for name, content in files.items()}


@contextmanager
def _changed_copy(course: Course, changes: Mapping[str, bytes | None]) -> Iterator[Course]:
    """A temporary course with the usual layout, and nothing of any student's."""
    with tempfile.TemporaryDirectory(prefix="mlcourse-upgrade-") as temporary:
        root, config = Path(temporary), copy.deepcopy(course.config)
        names = {f"{step}_directory": step for step in STEPS}
        layout = CourseDirectory.directory_structure.default()
        config.CourseDirectory.update(
            names, root=temporary, directory_structure=layout, groupshared=False
        )
        assignments = {*course.assignments(), *assignments_in(changes)}
        for name in (*PACKAGES, *(f"source/{name}" for name in assignments)):
            (root / name).mkdir(parents=True)
            if place(course, name).is_dir():
                copy_folder(place(course, name), root / name)
        # The instructor's own modules, data and header notebooks are only read.
        for folder, mirror in (course.root, root), (course.step_folders[0], root / "source"):
            for path in folder.glob("[!.]*"):
                if path.name not in STEPS and not (mirror / path.name).exists():
                    mirror.mkdir(exist_ok=True)
                    (mirror / path.name).symlink_to(path)
        for name in (name for name in changes if name.startswith(("source/", *PACKAGES))):
            (root / name).unlink(missing_ok=True)
            if (content := changes[name]) is not None:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)
        yield Course(config, CourseDirectory(config=config, log=quiet_log()))
