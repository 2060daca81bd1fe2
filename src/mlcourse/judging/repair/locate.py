"""Decide which submitted file is each of an assignment's notebooks."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from mlcourse.course.limits import MB, Limits
from mlcourse.course.naming import WORKED_NOTICE
from mlcourse.course.notebooks import Notebook
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import align
from mlcourse.judging.repair.decode import Work, decode_notebook
from mlcourse.judging.repair.folder import Folder, printable

TIMESTAMP = "timestamp.txt"
# The exchange needs these beside the feedback in order to hand it back.
RECEIPTS = (TIMESTAMP, "submission_secret.txt")
MAX_CANDIDATES = 10
# Browsers and editors add an ending of their own, or a copy number after ours.
_NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt|\.ipynb| ?\(\d+\))? *$", re.IGNORECASE)


@dataclass(frozen=True)
class NotHandedIn:
    """The student handed in other notebooks of the assignment, but not this one."""


@dataclass(frozen=True)
class NotRead:
    """No file could be read as this notebook."""

    cause: str


@dataclass
class Submission:
    """What was found for each of the assignment's notebooks, and the student's other files.

    Only the course's own answers name the set of `libraries` to grade them on.
    """

    notebooks: dict[str, Work | NotHandedIn | NotRead]
    files: dict[str, bytes] = field(default_factory=dict)
    libraries: str = ""

    @classmethod
    def not_read(cls, notebooks: Iterable[str], cause: str) -> "Submission":
        return cls(dict.fromkeys(notebooks, NotRead(cause)))

    @property
    def works(self) -> list[Work]:
        return [found for found in self.notebooks.values() if isinstance(found, Work)]


def read_submission(
    folder: Folder, templates: Mapping[str, Notebook], limits: Limits
) -> Submission:
    if folder.problem:
        return Submission.not_read(templates, folder.problem)
    found = [name for name in folder.files if _NOTEBOOK_NAME.search(name)]
    owners = {name: _owner(name, list(templates)) for name in found}
    submission = Submission({})
    home = PurePosixPath()
    for notebook, template in templates.items():
        candidates = [name for name in found if owners[name] == notebook]
        try:
            if candidates:
                chosen, work = _choose(folder, notebook, template, candidates, limits)
                submission.notebooks[notebook], home = work, PurePosixPath(chosen).parent
                work.notes += [
                    f"The link {printable(n)} was not followed." for n in folder.links[:5]
                ]
            elif found and all(owners.values()):
                submission.notebooks[notebook] = NotHandedIn()
            else:
                raise Unreadable(f"there is no {notebook}.ipynb; {_contents(folder)}")
        except Unreadable as problem:
            submission.notebooks[notebook] = NotRead(str(problem))
    _add_files(submission, folder, home, set(found), limits)
    return submission


def notebook_meant(name: str, notebooks: list[str]) -> str:
    """Which of them a file of this name would be taken for, if any."""
    return _owner(name, notebooks) if _NOTEBOOK_NAME.search(name) else ""


def _owner(name: str, notebooks: list[str]) -> str:
    """The notebook that a file's name suggests. With one notebook, any name will do."""
    if len(notebooks) == 1:
        return notebooks[0]
    stem = _NOTEBOOK_NAME.sub("", PurePosixPath(name).name)
    if stem in notebooks:
        return stem
    stem = stem.lower()
    named = [n for n in notebooks if re.search(rf"{re.escape(n.lower())}(?!\d)", stem)]
    return max(named, key=len, default="")


def _choose(
    folder: Folder, notebook: str, template: Notebook, candidates: list[str], limits: Limits
) -> tuple[str, Work]:
    exact = f"{notebook}.ipynb"
    named = [name for name in candidates if PurePosixPath(name).name == exact]
    preferred = [exact] if exact in candidates else named or candidates
    chosen = preferred[0]
    listing = ", ".join(map(printable, preferred[:MAX_CANDIDATES]))
    ambiguous = Unreadable(f"it is not clear which of these is meant as {exact}: {listing}")
    if len(preferred) > MAX_CANDIDATES:
        raise ambiguous
    if len(preferred) > 1:
        copies = [_try_reading(folder, name, template, limits) for name in preferred]
        if not all(copy and copies[0] and _text(copy) == _text(copies[0]) for copy in copies):
            raise ambiguous
    work = _read(folder, chosen, template, limits)
    work.file = chosen
    others = [name for name in candidates if name != chosen][:MAX_CANDIDATES]
    if others and not _has_answers(work, template):
        for name in others:
            other = _try_reading(folder, name, template, limits)
            if other and _has_answers(other, template):
                raise Unreadable(
                    f"{printable(chosen)} holds no answers, but {printable(name)} does"
                )
    if chosen != exact:
        work.notes.insert(0, f"{printable(chosen)} was graded as {exact}.")
    if others:
        work.notes.append(f"Not graded: {', '.join(map(printable, others))}.")
    return chosen, work


def _read(folder: Folder, name: str, template: Notebook, limits: Limits) -> Work:
    try:
        if folder.files[name].st_size > limits.notebook_mb * MB:
            raise Unreadable(f"it is larger than {limits.notebook_mb} MB")
        work = decode_notebook(folder.read(name), limits, template["cells"])
    except Unreadable as problem:
        raise Unreadable(f"{printable(name)} cannot be read: {problem}") from problem
    # Its text tells, since its name and metadata may be gone. An author may have quoted it too.
    is_quoted = any(WORKED_NOTICE in cell["source"] for cell in template["cells"])
    if not is_quoted and any(WORKED_NOTICE in cell.source for cell in work.cells):
        raise Unreadable(f"{printable(name)} is the worked solutions, which cannot be handed in")
    return work


def _try_reading(folder: Folder, name: str, template: Notebook, limits: Limits) -> Work | None:
    try:
        return _read(folder, name, template, limits)
    except Unreadable:
        return None


def _text(work: Work) -> list[str]:
    return [cell.source for cell in work.cells]


def _has_answers(work: Work, template: Notebook) -> bool:
    try:
        return align(work, template).has_answers
    except Unreadable:
        return False


def _contents(folder: Folder) -> str:
    names = [printable(name) for name in folder.files if name not in RECEIPTS][:8]
    names += [f"{printable(name)} (a link or device, not followed)" for name in folder.links[:8]]
    return f"the folder holds {', '.join(names)}" if names else "the folder is empty"


def _add_files(
    submission: Submission, folder: Folder, home: PurePosixPath, found: set[str], limits: Limits
) -> None:
    """The student's own modules and data go beside their code, in half of the disk limit."""
    room, left_out = limits.disk_mb * MB // 2, []
    names = [n for n in folder.files if n not in found and PurePosixPath(n).is_relative_to(home)]
    for count, name in enumerate(sorted(names, key=lambda name: folder.files[name].st_size)):
        room -= folder.files[name].st_size
        try:
            if room < 0 or count >= 200:
                raise Unreadable
            if name not in RECEIPTS:
                submission.files[str(PurePosixPath(name).relative_to(home))] = folder.read(name)
        except Unreadable:
            left_out.append(printable(name))
    for work in submission.works:
        if left_out:
            work.notes.append(f"Too large or unreadable, so ignored: {', '.join(left_out[:5])}.")
