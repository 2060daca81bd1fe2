"""The parts that are upgraded whole or not at all: each assignment, and each shared file."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum, auto

from mlcourse.authoring.scaffold import bundled_course
from mlcourse.authoring.upkeep.bases import Files
from mlcourse.authoring.upkeep.contents import is_same
from mlcourse.authoring.upkeep.file_merge import either, merge_file
from mlcourse.authoring.upkeep.text_merge import Merged, Side
from mlcourse.course.naming import module_of


class State(Enum):
    """Every state but the first leaves the part's files as they are."""

    GOES_AHEAD = auto()
    NOT_ASKED = auto()
    WAITS = auto()
    FROZEN = auto()
    IN_CONFLICT = auto()


@dataclass(frozen=True)
class Decisions:
    """The files for which the instructor has said what to do."""

    keep_mine: Collection[str] = ()
    take_new: Collection[str] = ()
    replace: Collection[str] = ()

    def concern(self, names: Collection[str]) -> bool:
        return not {*self.keep_mine, *self.take_new, *self.replace}.isdisjoint(names)

    def side(self, name: str) -> Side:
        if name in self.take_new:
            return Side.NEW
        return Side.MINE if name in self.keep_mine else Side.UNSAID


@dataclass
class Part:
    """`name` is the assignment's, or the path of the shared file."""

    name: str
    is_assignment: bool
    paths: list[str]
    base: Files
    yours: Files
    new: Files
    merged: dict[str, Merged] = field(default_factory=dict)
    state: State = State.GOES_AHEAD
    reason: str = ""

    @property
    def changes(self) -> dict[str, bytes | None]:
        """What going ahead writes. None removes a file."""
        return {
            name: one.content
            for name, one in self.merged.items()
            if not is_same(name, one.content, self.yours.get(name))
        }

    @property
    def conflicts(self) -> dict[str, list[str]]:
        return {name: one.conflicts for name, one in self.merged.items() if one.conflicts}

    def hold(self, state: State, reason: str = "") -> None:
        self.state, self.reason = state, reason

    def versions(self, name: str) -> tuple[bytes | None, bytes | None, bytes | None]:
        return self.base.get(name), self.yours.get(name), self.new.get(name)

    def merge(self, decisions: Decisions) -> None:
        for name in self.paths:
            side, versions = decisions.side(name), self.versions(name)
            if name in decisions.replace:
                self.merged[name] = Merged(self.new.get(name), self.new.get(name))
            elif self._may_have_been_deleted(name):
                self.merged[name] = either(*versions, side, "it is missing")
            else:
                self.merged[name] = merge_file(name, *versions, side)
        if self.is_assignment:
            self._keep_one_form_of_tests(decisions)

    def _may_have_been_deleted(self, name: str) -> bool:
        is_missing = name in self.new and name not in self.yours
        return self.is_assignment and is_missing and bool(self.yours) and not self.base

    def _keep_one_form_of_tests(self, decisions: Decisions) -> None:
        """A module and a folder of one name do not load together, so one choice settles both."""
        module = test_module(self.name)
        folder = [name for name in self.new if name.startswith(module.removesuffix(".py") + "/")]
        if not folder or any(name in self.yours for name in folder):
            return
        base, yours, _ = self.versions(module)
        if is_same(module, base, yours):
            return
        if module in decisions.replace:
            side = Side.NEW
        elif base is None and self.base:
            side = Side.MINE  # An earlier upgrade settled that.
        else:
            side = decisions.side(module)
        why = "it is not as we wrote it, and the new version has a file for each exercise instead"
        self.merged[module] = either(base, yours, None, side, why)
        for name in folder:
            self.merged[name] = Merged(self.new[name] if side is Side.NEW else None, self.new[name])


def test_module(assignment: str) -> str:
    return f"grader_tests/{module_of(bundled_course(), assignment)}.py"


def assignments_in(files: Collection[str]) -> list[str]:
    return sorted({name.split("/")[1] for name in files if name.startswith("source/")})


def paths_by_part(files: Collection[str]) -> dict[str, list[str]]:
    """The assignments come first."""
    parts = {}
    for assignment in assignments_in(files):
        tests = test_module(assignment)
        folders = f"source/{assignment}/", tests.removesuffix(".py") + "/"
        solutions = tests.replace("grader_tests/", "solutions/", 1)
        own = {name for name in files if name.startswith(folders) or name == solutions}
        parts[assignment] = sorted({tests, *own})
    return parts | {name: [name] for name in sorted(set(files).difference(*parts.values()))}
