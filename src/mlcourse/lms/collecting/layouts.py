"""Read from a download's file names whose work each file claims to be."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from mlcourse.lms.collecting.archive import File
from mlcourse.records.people import CANVAS, MOODLE, PLAIN

# The student chooses how a name ends, so only its first id may count.
_CANVAS = re.compile(
    r"(?P<name>(?:(?!_assignsubmission_)[^/. ])*?)(?P<late>_LATE|_late)?_(?P<id>\d{1,18})_"
    r"(?:(?P<attachment>\d{1,18})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)")
_ANONYMOUS = re.compile(r"(LATE_)?anon_\w+?_")


@dataclass(frozen=True)
class Upload:
    """`file` has the name that the student gave it. Canvas numbers uploads as they arrive."""

    file: File
    attachment: int = 0
    late: bool = False


@dataclass
class Claim:
    """The files under one name. `label` finds them in the download; `problem` rules them out."""

    system: str
    label: str
    name: str
    lms_id: str = ""
    uploads: list[Upload] = field(default_factory=list)
    problem: str = ""


def read_claims(files: Sequence[File], is_student: Callable[[str], bool]) -> list[Claim]:
    files = _unwrapped(files, is_student)
    read = _canvas if _is_canvas(files) else _moodle if _is_moodle(files) else _plain
    claims: dict[str, Claim] = {}
    for claim in map(read, files):
        first = claims.setdefault(claim.lms_id or f"/{claim.label}", claim)
        if first is not claim:
            first.uploads += claim.uploads
    return list(claims.values())


def _unwrapped(files: Sequence[File], is_student: Callable[[str], bool]) -> Sequence[File]:
    """Drop folders that hold the whole download, unless they are the only student's."""
    while len(tops := {file.name.partition("/")[:2] for file in files}) == 1:
        top, is_folder = tops.pop()
        if not is_folder or "_assignsubmission_" in top:
            break
        inside = [replace(file, name=file.name.partition("/")[2]) for file in files]
        entries = {file.name.partition("/")[0] for file in inside}
        owned = sum(bool(is_student(e) or _MOODLE.match(e) or _CANVAS.match(e)) for e in entries)
        if is_student(top):
            # `01-intro` fits a student with the id 01, but not if it holds the whole class.
            is_wrapper = owned > max(1, len(entries) / 2)
        else:
            is_wrapper = owned > 0 or any("/" in file.name for file in inside)
        if not is_wrapper:
            break
        files = inside
    return files


def _is_canvas(files: Sequence[File]) -> bool:
    """Names such as ann_2026_01_hw.ipynb fit the pattern too, but share the `id` between them."""
    tops = {file.name.partition("/")[0] for file in files}
    found = [match for top in tops if (match := _CANVAS.fullmatch(top))]
    anonymous = sum(bool(_ANONYMOUS.match(top)) for top in tops)
    one_name_each = len({m["id"] for m in found}) == len({(m["id"], m["name"]) for m in found})
    return one_name_each and 2 * (len(found) + anonymous) >= len(tops)


def _is_moodle(files: Sequence[File]) -> bool:
    tops = {file.name.partition("/")[0] for file in files}
    return 2 * sum("_assignsubmission_" in top for top in tops) >= len(tops)


def _canvas(file: File) -> Claim:
    found = _CANVAS.fullmatch(file.name)
    if _ANONYMOUS.match(file.name):
        cause = "it is anonymous; download again once anonymous grading is off"
        return Claim(CANVAS, file.name, "", problem=cause)
    if not found:
        return _plain(file)
    own = replace(file, name=found["file"] or found["entry"])
    upload = Upload(own, int(found["attachment"] or 0), bool(found["late"]))
    return Claim(CANVAS, file.name, found["name"], found["id"], [upload])


def _moodle(file: File) -> Claim:
    if not (found := _MOODLE.fullmatch(file.name)):
        return _plain(file)
    upload = Upload(replace(file, name=found["file"]))
    return Claim(MOODLE, f"{found['name']}_{found['id']}", found["name"], found["id"], [upload])


def _plain(file: File) -> Claim:
    top, slash, rest = file.name.partition("/")
    return Claim(PLAIN, top + slash, top, uploads=[Upload(replace(file, name=rest or top))])
