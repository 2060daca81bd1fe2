"""Make a new course folder from the copy that ships with the package."""

import stat
from collections.abc import Sequence
from pathlib import Path

import mlcourse
from mlcourse.authoring.audit_record import RECORD
from mlcourse.authoring.values import TABLE
from mlcourse.course.errors import CourseError
from mlcourse.course.files import make_folder, share, share_under
from mlcourse.course.folder import CONFIG_FILE, Course, chosen_assignments
from mlcourse.course.naming import PACKAGES, module_of
from mlcourse.judging.provenance import grading_files

_GROUPS_MODE = 0o2770
IGNORED = """\
# Student data and the course's secret seed stay out of git.
/.mlcourse/
/gradebook.db*
/submitted/
/attempts/
/feedback/
/exchange/
/autograded/*
!/autograded/README.md
/demo/
/upload/
/worked-solutions/
/site/
/archive/
/*.csv
/*.xlsx
/*.zip
/report.html
/similar-*.html
__pycache__/
.ipynb_checkpoints/
"""


def bundled_course() -> Path:
    """Inside an installed package, or else the checkout that the package is run from."""
    package = Path(mlcourse.__file__).parent
    for folder in (package / "bundled", package.parent.parent):
        if (folder / "source").is_dir():
            return folder
    raise CourseError("this installation of mlcourse has no course in it; install it again")


def bundled_assignments() -> list[str]:
    notebooks = (bundled_course() / "source").glob("[!.]*/*.ipynb")
    return sorted({path.parent.name for path in notebooks})


def bundled_files(assignments: Sequence[str] = ()) -> dict[str, bytes]:
    """Those of a new course, by path. With the assignments named, or else with all."""
    origin, known = bundled_course(), bundled_assignments()
    names = chosen_assignments(assignments, known)
    others = [name for name in known if name not in names]
    folders = [*PACKAGES, *(f"{step}/{name}" for step in ("source", "release") for name in names)]
    paths = {path for folder in folders for path in (origin / folder).rglob("*")}
    paths -= {origin / RECORD, *_only_for(origin, others, names)}
    paths |= {origin / "autograded/README.md", origin / CONFIG_FILE}
    files = {
        relative.as_posix(): path.read_bytes()
        for path in sorted(filter(Path.is_file, paths))
        if not any(map(_is_clutter, (relative := path.relative_to(origin)).parts))
    }
    files[TABLE.as_posix()] = rows_without(files[TABLE.as_posix()], others)
    return files | {".gitignore": IGNORED.encode()}


def rows_without(table: bytes, assignments: Sequence[str]) -> bytes:
    """A stated value's id begins with the number of its assignment."""
    numbers = tuple(f"{name.partition('-')[0]}.".encode() for name in assignments)
    return b"".join(row for row in table.splitlines(keepends=True) if not row.startswith(numbers))


def make_course(folder: Path, assignments: Sequence[str] = ()) -> dict[str, bytes]:
    """A private one, with the assignments named or else all. Return the files that it took."""
    if folder.exists() and (not folder.is_dir() or any(p.name[0] != "." for p in folder.iterdir())):
        raise CourseError(f"{folder} is not an empty folder; choose a new one")
    files, bundled = bundled_files(assignments), Course.open(bundled_course())
    _make_private(folder)
    # The machine's or the user's own Jupyter settings may ask for this.
    if bundled.directory.groupshared:
        folder.chmod(_GROUPS_MODE)
        share_under(folder)
    for name, content in files.items():
        make_folder((folder / name).parent)
        # The folder may have a .gitignore already.
        with (folder / name).open("ab") as file:
            file.write(content)
        share(folder / name)
    if assignments:
        names = chosen_assignments(assignments, bundled_assignments())
        with (folder / CONFIG_FILE).open("a", encoding="utf-8") as file:
            file.write(bundled.settings.narrowed_to(names))
    return files


def _make_private(folder: Path) -> None:
    """Before any solution is in it. A folder that was prepared for a group stays the group's."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if stat.S_IMODE(folder.stat().st_mode) != _GROUPS_MODE:
        try:
            folder.chmod(0o700)
        except PermissionError:
            raise CourseError(
                f"{folder} is another account's, so it cannot be made private; choose a new folder"
            ) from None


def _is_clutter(name: str) -> bool:
    return name == "__pycache__" or name.startswith(".")


def _only_for(origin: Path, others: list[str], kept: list[str]) -> set[Path]:
    """The other assignments' solutions and tests, less any that a kept one imports."""
    modules = [module_of(origin, name) for name in others]
    theirs = {origin / "solutions" / f"{module}.py" for module in modules}
    for tests in (origin / "grader_tests" / module for module in modules):
        theirs |= {tests, tests.with_suffix(".py"), *tests.rglob("*")}
    needed = [origin / path for name in kept if others for path in grading_files(origin, name)]
    return theirs - {part for path in needed for part in (path, *path.parents)}
