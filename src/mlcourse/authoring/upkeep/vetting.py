"""Hold back each part that would unsettle a grade, or keep an assignment from releasing."""

import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from mlcourse.authoring.scaffold import bundled_course
from mlcourse.authoring.upkeep.bases import Files
from mlcourse.authoring.upkeep.contents import behaviour, is_notebook
from mlcourse.authoring.upkeep.parts import Part, State
from mlcourse.authoring.upkeep.trial import code_of, source_of, trial_course, try_release
from mlcourse.course.folder import Course
from mlcourse.course.listing import listing
from mlcourse.judging.provenance import digest_of


class Vetting:
    """`protected` are the assignments whose grades must stay current."""

    def __init__(
        self,
        course: Course,
        parts: list[Part],
        graded: Collection[str],
        protected: Collection[str],
        on_trial: Callable[[str], None],
    ) -> None:
        self.course, self.parts, self.on_trial = course, parts, on_trial
        self.graded, self.protected = graded, protected
        self._tried: dict[str, tuple[str, Files]] = {}

    def run(self) -> None:
        """Holding one part back changes what the others meet, so it starts again each time."""
        while going := [p for p in self.parts if p.state is State.GOES_AHEAD and p.changes]:
            changes = {name: content for part in going for name, content in part.changes.items()}
            with tempfile.TemporaryDirectory(prefix="mlcourse-upgrade-") as temporary:
                trial = trial_course(self.course, Path(temporary), changes)
                if not (self._hold_for_grades(trial, going) or self._hold_broken(trial, going)):
                    self._take_refreshed_notebooks(trial, going)
                    return

    def _hold_for_grades(self, trial: Course, going: list[Part]) -> bool:
        # One that was asked for and cannot be upgraded has nothing to gain from a regrade.
        stuck = [p.name for p in self.parts if p.state is State.IN_CONFLICT]
        used = {
            name: {*code_of(self.course.root, name), *code_of(trial.root, name)}
            for name in sorted({*self.protected, *(name for name in stuck if name in self.graded)})
        }
        for part in going:
            changed = set(part.changes)
            if users := [name for name, files in used.items() if files & changed]:
                part.hold(State.WAITS, f"the grades of {listing(users, 3)} depend on it")
        return any(part.state is State.WAITS for part in going)

    def _hold_broken(self, trial: Course, going: list[Part]) -> bool:
        upgraded = {part.name: part for part in going if part.is_assignment}
        for name, part in upgraded.items():
            if self._needs_trying(trial, part) and (fault := self._try(trial, name)[0]):
                part.hold(State.IN_CONFLICT, f"with your edits it would not release: {fault}")
                return True
        for name in (name for name in self.course.assignments() if name not in upgraded):
            differing = _differing(code_of(self.course.root, name), code_of(trial.root, name))
            if differing and (fault := self._try(trial, name)[0]) and self._released_before(name):
                for part in (part for part in going if differing & set(part.changes)):
                    part.hold(State.IN_CONFLICT, f"{name} uses it, and would not release: {fault}")
        return any(part.state is State.IN_CONFLICT for part in going)

    def _needs_trying(self, trial: Course, part: Part) -> bool:
        """What is just as we ship it has been proved already."""
        ours = {name: content for name, content in part.new.items() if name.startswith("source/")}
        return bool(
            source_of(trial, part.name) != ours
            or trial.settings.adapting(part.name)
            or any(
                one.content != part.new.get(n)
                for n, one in part.merged.items()
                if n in part.changes
            )
            or _differing(code_of(trial.root, part.name), code_of(bundled_course(), part.name))
        )

    def _released_before(self, name: str) -> bool:
        with tempfile.TemporaryDirectory(prefix="mlcourse-upgrade-") as temporary:
            return not self._try(trial_course(self.course, Path(temporary), {}), name)[0]

    def _try(self, trial: Course, name: str) -> tuple[str, Files]:
        key = digest_of(code_of(trial.root, name) | source_of(trial, name))
        if key not in self._tried:
            self.on_trial(name)
            self._tried[key] = try_release(trial, name)
        for path, content in self._tried[key][1].items():
            (trial.root / path).write_bytes(content)
        return self._tried[key]

    def _take_refreshed_notebooks(self, trial: Course, going: list[Part]) -> None:
        """So that the generated cells show the instructor's solutions, and not only ours."""
        for part in going:
            for name in filter(is_notebook, part.changes):
                if part.merged[name].content is not None:
                    part.merged[name].content = (trial.root / name).read_bytes()


def _differing(one: Files, other: Files) -> set[str]:
    """The files that would act differently."""
    return {
        name
        for name in one | other
        if one.get(name) != other.get(name)
        if name not in one
        or name not in other
        or behaviour(name, one[name]) != behaviour(name, other[name])
    }
