"""The parts that are upgraded whole or not at all: each assignment, and each shared file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from mlcourse.authoring.scaffold import bundled_course
from mlcourse.authoring.upkeep.bases import Files
from mlcourse.authoring.upkeep.edits import as_bytes, as_text, differing, is_notebook, is_same
from mlcourse.authoring.upkeep.notebook_merge import merge_notebook
from mlcourse.authoring.upkeep.places import assignments_in
from mlcourse.authoring.upkeep.text_merge import Merged, Side, merge_text
from mlcourse.course.naming import module_of


class State(Enum):
    """What becomes of a part. Every state but the first leaves its files as they are."""

    GOES_AHEAD = auto()
    WAITS = auto()
    FROZEN = auto()
    IN_CONFLICT = auto()


@dataclass
class Part:
    """An assignment or a shared file, in its three versions. `is_named` on the command line."""

    name: str
    is_assignment: bool
    paths: list[str]
    base: Files
    yours: Files
    new: Files
    is_named: bool = False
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
        """Where each file conflicts. That is not said of a part that waits or is frozen."""
        if self.state in (State.WAITS, State.FROZEN):
            return {}
        return {name: one.conflicts for name, one in self.merged.items() if one.conflicts}

    @property
    def is_unedited(self) -> bool:
        """Whether it comes out of the merge just as we ship it."""
        return all(is_same(n, one.content, self.new.get(n)) for n, one in self.merged.items())

    @property
    def settles(self) -> bool:
        """Whether the instructor has now chosen their own version over a change of ours."""
        is_chosen = self.is_named and not (self.is_unedited or self.conflicts)
        return is_chosen and bool(differing(self.base, self.new))

    def hold(self, state: State, reason: str) -> None:
        self.state, self.reason = state, reason

    def versions(self, name: str) -> tuple[bytes | None, bytes | None, bytes | None]:
        return self.base.get(name), self.yours.get(name), self.new.get(name)

    def merge(self, sides: Mapping[str, Side]) -> None:
        for name in self.paths:
            side = sides.get(name, Side.UNSAID)
            # With no base, a file that is missing may be new, or may have been deleted.
            if self.yours and not self.base and name in self.new and name not in self.yours:
                self.merged[name] = _either(*self.versions(name), side, "it is missing")
            else:
                self.merged[name] = merge_file(name, *self.versions(name), side)
        if self.is_assignment:
            self._keep_one_form_of_tests(sides)

    def _keep_one_form_of_tests(self, sides: Mapping[str, Side]) -> None:
        """A module and a folder of one name do not load together, so one choice settles both."""
        module = _test_module(self.name)
        folder = [name for name in self.new if name.startswith(module.removesuffix(".py") + "/")]
        base, yours, _ = self.versions(module)
        if not folder or any(name in self.yours for name in folder) or is_same(module, base, yours):
            return
        side = sides.get(module, Side.UNSAID)
        if base is None and self.base and side is not Side.NEW_WHOLE:
            side = Side.MINE  # An earlier upgrade settled that.
        why = "it is not as we wrote it, and the new version has a file for each exercise instead"
        self.merged[module] = _either(base, yours, None, side, why)
        is_taken = side in (Side.NEW, Side.NEW_WHOLE)
        for name in folder:
            self.merged[name] = Merged(self.new[name] if is_taken else None, self.new[name])


def merge_file(
    name: str, base: bytes | None, yours: bytes | None, new: bytes | None, side: Side
) -> Merged:
    """What becomes of one file. None stands for one that is not there."""
    if side is Side.NEW_WHOLE:
        return Merged(new, new)
    if is_same(name, base, new) or is_same(name, yours, new):
        return Merged(yours, new)
    if is_same(name, yours, base):
        return Merged(new, new)
    if yours is None:
        return Merged(None, new)
    if name == ".gitignore":
        return Merged(_with_new_patterns(base or b"", yours, new or b""), new)
    if base is None:
        return _either(base, yours, new, side, "it differs, and its original is not known")
    if new is None:
        return _either(base, yours, new, side, "you edited it, and the new version drops it")
    if is_notebook(name):
        return merge_notebook(name, base, yours, new, side)
    if b"\0" in base + yours + new:
        return _either(base, yours, new, side, "both changed it, and it is not text")
    texts = as_text(base), as_text(yours), as_text(new)
    text, lines = merge_text(*texts, side, is_list=not name.endswith(".py"))
    if lines:
        return Merged(yours, base, [f"line {line}" for line in lines], in_code=True)
    return Merged(as_bytes(text), new)


def _either(
    base: bytes | None, yours: bytes | None, new: bytes | None, side: Side, why: str
) -> Merged:
    """One whole version of a file that cannot be merged."""
    if side is Side.UNSAID:
        return Merged(yours, base, [why], in_code=True)
    return Merged(yours if side is Side.MINE else new, new)


def _with_new_patterns(base: bytes, yours: bytes, new: bytes) -> bytes:
    """Add ours to a .gitignore, but none that the instructor has deleted or negated."""
    seen = {line.strip().removeprefix(b"!") for line in (*base.splitlines(), *yours.splitlines())}
    added = [line for line in new.splitlines() if line.removeprefix(b"!") not in seen]
    return b"\n".join([*yours.splitlines(), *added, b""]) if added else yours


def paths_by_part(files: Collection[str]) -> dict[str, list[str]]:
    """Group the files by assignment. Each of the others then follows by itself."""
    parts = {}
    for assignment in assignments_in(files):
        tests = _test_module(assignment)
        folders = f"source/{assignment}/", tests.removesuffix(".py") + "/"
        solutions = tests.replace("grader_tests/", "solutions/", 1)
        own = {name for name in files if name.startswith(folders) or name == solutions}
        parts[assignment] = sorted({tests, *own})
    return parts | {name: [name] for name in sorted(set(files).difference(*parts.values()))}


def _test_module(assignment: str) -> str:
    return f"grader_tests/{module_of(bundled_course(), assignment)}.py"
