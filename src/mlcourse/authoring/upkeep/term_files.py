"""Which of a course's files belong to the term, and which an archive needs a copy of."""

from collections.abc import Iterator
from pathlib import Path

from mlcourse.authoring.upkeep.places import BACKUPS
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, STEPS, Course
from mlcourse.course.naming import PACKAGES, WORKED_SOLUTIONS
from mlcourse.course.page_settings import SETTINGS_FILE
from mlcourse.records.attempts import ATTEMPTS
from mlcourse.records.gradebook import gradebook_file, is_sqlite
from mlcourse.records.next_term import database_kind

ARCHIVE = "archive"
GRADEBOOK = "gradebook.db"
SERVER_LOCK = "server/lock"
# Rosters, exports, links, reports, and zips of submissions, feedback or autograders.
_LOOSE = ("*.csv", "*.xlsx", "*.zip", "report.html", "similar-*.html")


def files_to_move(course: Course) -> dict[Path, str]:
    """The term's files, each with its path in the archive, where folders have their usual names."""
    _require_archivable(course)
    steps = dict(zip(STEPS, course.step_folders, strict=True))
    folders = {steps[step]: step for step in ("submitted", "autograded", "feedback")}
    folders |= {course.root / name: name for name in (ATTEMPTS, WORKED_SOLUTIONS)}
    if (exchange := _exchange(course)).is_relative_to(course.root):
        folders[exchange] = "exchange"
    folders |= {course.state: course.state.name}
    staying = {course.state / name for name in ("lock", ".gitignore", BACKUPS, SERVER_LOCK)}
    staying.add(steps["autograded"] / "README.md")
    moves = dict(_gradebook_files(course))
    staying |= set(moves)
    for folder, name in folders.items():
        _require_apart(course, folder, set(folders))
        moves |= _entries(folder, name, staying)
    needed = _needed_by_code(course)
    moves |= {path: path.name for path in _loose_files(course) if path not in needed}
    archive = course.root / ARCHIVE
    disk = (archive if archive.exists() else course.root).stat().st_dev
    for path in (path for path in moves if path.lstat().st_dev != disk):
        raise CourseError(
            f"{path} is on another file system than {archive}, so it cannot be moved there "
            f"in one step. Bring it into the course, or make {ARCHIVE} a link to that file system"
        )
    return moves


def files_to_copy(course: Course) -> dict[Path, str]:
    """What the grades are held against, so that the archive is a course that gives them."""
    root = course.root
    own_code = [*root.glob("*.py"), *(path.parent for path in root.glob("[!.]*/__init__.py"))]
    others = [*(root / name for name in PACKAGES), *own_code, *_needed_by_code(course)]
    others.append(root / SETTINGS_FILE)
    copies = {path: path.name for path in others}
    copies |= dict(zip(course.step_folders[:2], STEPS, strict=False))
    return {path: name for path, name in copies.items() if path.exists()}


def loose_files_that_stay(course: Course) -> list[str]:
    return sorted(path.name for path in _needed_by_code(course) & set(_loose_files(course)))


def _gradebook_files(course: Course) -> Iterator[tuple[Path, str]]:
    """SQLite's journal and nbgrader's backups lie beside the gradebook, and begin with its name."""
    gradebook, name = gradebook_file(course).resolve(), GRADEBOOK
    if not is_sqlite(course):
        # One from before the course used PostgreSQL may name students too.
        gradebook, name = course.root / GRADEBOOK, f"unused-{GRADEBOOK}"
    for path in sorted(gradebook.parent.glob("*")):
        if path == gradebook or path.name.startswith(f"{gradebook.name}-"):
            yield path, name + path.name.removeprefix(gradebook.name)
        elif path.name.startswith(f"{gradebook.name}."):
            yield path, GRADEBOOK + path.name.removeprefix(gradebook.name)


def _entries(path: Path, name: str, staying: set[Path]) -> dict[Path, str]:
    """A folder goes whole, unless something in it stays or it is a link to another place."""
    if path in staying or not (path.exists() or path.is_symlink()):
        return {}
    is_linked = path.is_symlink() and "/" not in name
    if path.is_dir() and (is_linked or any(path in kept.parents for kept in staying)):
        inside = (_entries(one, f"{name}/{one.name}", staying) for one in sorted(path.iterdir()))
        return {path: name for found in inside for path, name in found.items()}
    return {path: name}


def _loose_files(course: Course) -> Iterator[Path]:
    for pattern in _LOOSE:
        yield from filter(Path.is_file, sorted(course.root.glob(pattern)))


def _needed_by_code(course: Course) -> set[Path]:
    """The files at the top that the settings or the tests name, such as a table that they read."""
    root = course.root
    modules = [root / CONFIG_FILE, *(p for n in PACKAGES for p in (root / n).rglob("[!.]*.py"))]
    gradebook = gradebook_file(course).name if is_sqlite(course) else GRADEBOOK
    code = b"".join(path.read_bytes() for path in modules)
    return {
        path
        for path in filter(Path.is_file, root.iterdir())
        if not path.name.startswith(gradebook)
        if any(f"{path.name}{quote}".encode(errors="replace") in code for quote in "'\"")
    }


def _exchange(course: Course) -> Path:
    default = "/usr/local/share/nbgrader/exchange"
    return course.root / course.config.get("Exchange", {}).get("root", default)


def _require_archivable(course: Course) -> None:
    if (kind := database_kind(course)) not in ("sqlite", "postgresql"):
        raise CourseError(
            f"c.CourseDirectory.db_url names a {kind} database, and only SQLite or PostgreSQL "
            "can be archived. Export its grades, take that setting out, and run this again"
        )
    if not course.directory.directory_structure.startswith("{nbgrader_step}/"):
        raise CourseError(
            "c.CourseDirectory.directory_structure does not begin with {nbgrader_step}/, "
            "so the students' work has no folder of its own to archive"
        )
    shared = _exchange(course) / course.directory.course_id
    if not shared.is_relative_to(course.root):
        for part in (part for part in ("inbound", "feedback") if any((shared / part).glob("*"))):
            raise CourseError(
                f"{shared / part} has this term's work, which the next term would take for its "
                f"own. It lies outside the course, so move {shared} away yourself, then run "
                "this again"
            )


def _require_apart(course: Course, folder: Path, moving: set[Path]) -> None:
    kept = [course.root / name for name in (CONFIG_FILE, ARCHIVE, *PACKAGES)]
    for other in (*kept, *course.step_folders[:2], *(moving - {folder})):
        if other.resolve().is_relative_to(folder.resolve()):
            raise CourseError(f"cannot archive {folder}, because it also holds {other}")
