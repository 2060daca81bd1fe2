"""A course folder: its settings, its paths, its seed and its lock."""

import glob
import hmac
import logging
import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote

import filelock
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from mlcourse.course.backup_journal import finish_interrupted_backup
from mlcourse.course.config_file import CONFIG_FILE, read_config
from mlcourse.course.errors import CourseError, UnknownAssignment
from mlcourse.course.files import share, share_under, write_atomically
from mlcourse.course.listing import suggestion
from mlcourse.course.notebooks import Notebook, read_notebook
from mlcourse.course.page_settings import (
    LABELS,
    ZONE,
    PageSettings,
    in_force,
    laid_over,
    read_page_settings,
)
from mlcourse.course.settings import ADAPTING, SECTIONS, Grader, configured

STEPS = ("source", "release", "submitted", "autograded", "feedback")
# A wait for the lock that is shorter, as while the server writes marks, is not mentioned.
UNTOLD_SECONDS = 1
# Formgrader puts student ids into its pages unescaped, and nbgrader into glob patterns.
_UNSAFE_ID = re.compile(r'[<>"`\\/*?\[\]]|^\.|^\s|\s$')


def is_safe_id(student: str) -> bool:
    return 0 < len(student) <= 128 and student.isprintable() and not _UNSAFE_ID.search(student)


def require_assignment_name(name: str) -> None:
    if not is_safe_id(name) or "+" in name:
        raise CourseError(
            f"{name!r} cannot name an assignment; give a name such as 12-trees, which is "
            'no path, starts with no dot and has none of + [ ] * ? < > " ` \\ /'
        )


class Course:
    """Its `config` is the `file_config`, with the `page_settings` that are in force laid over."""

    def __init__(
        self, config: Config, directory: CourseDirectory, on_page: PageSettings | None = None
    ) -> None:
        self.file_config, self.page_settings = config, in_force(config, on_page or {})
        self.config, self.directory = laid_over(config, self.page_settings), directory
        self.root = Path(directory.root)
        self.settings: Grader = configured(Grader, config)
        self.state = self.root / ".mlcourse"
        self.step_folders = [self.root / getattr(directory, f"{s}_directory") for s in STEPS]
        self.excluded = {one.strip() for one in re.split("[,;\n]", directory.student_id_exclude)}
        # nbgrader's own classes, which our hooks extend, would keep the spaces.
        directory.student_id_exclude = ",".join(sorted(self.excluded))
        # nbgrader pastes the path into a URL, where `?` would end it and `%41` would be `A`.
        pasted = f"sqlite:///{directory.root}{os.sep}"
        if directory.db_url.startswith(pasted) and ("?" in pasted or unquote(pasted) != pasted):
            rest = directory.db_url.removeprefix(pasted)
            directory.db_url = f"sqlite:///{quote(directory.root)}{os.sep}{rest}"
        for folder in (self.root, *self.step_folders) if directory.groupshared else ():
            share_under(folder)
        self.settings.check_adapting(self.assignments)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Read the settings from where nbgrader would, but let no error in them pass."""
        folder = folder.absolute()
        if not (folder / CONFIG_FILE).is_file():
            finish_interrupted_backup(folder)
        if not (folder / CONFIG_FILE).is_file():
            raise CourseError(
                f"{folder} is no course: it has no {CONFIG_FILE}. "
                "Go to the course's folder, or make one with `mlcourse init DIR`"
            )
        config = read_config(folder, SECTIONS)
        directory = configured(CourseDirectory, config, log=quiet_log())
        return cls(config, directory, read_page_settings(Path(directory.root)))

    @classmethod
    def in_nbgrader(cls, config: Config, directory: CourseDirectory) -> Self:
        """The course of a hook. Adaptations are read anew, as Formgrader keeps deleted ones."""
        if Path(directory.root, CONFIG_FILE).is_file():
            then = config.get("Grader", {})
            now = read_config(Path(directory.root), SECTIONS)["Grader"]
            config = Config(config)
            config["Grader"] = Config(
                {name: value for name, value in then.items() if name not in ADAPTING}
                | {name: value for name, value in now.items() if name in ADAPTING}
            )
        return cls(config, directory, read_page_settings(Path(directory.root)))

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """An assignment's folder. `step` is source, release, submitted, autograded or feedback."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def assignments(self, wanted: Sequence[str] = ()) -> list[str]:
        """Those named, checked against source/, or else all."""
        known = [
            name
            for name in sorted(_names(lambda name: self.path("source", name)))
            if any(self.path("source", name).glob("*.ipynb"))
        ]
        return chosen_assignments(wanted, known)

    def is_released(self, assignment: str) -> bool:
        return any(self.path("release", assignment).glob("*.ipynb"))

    def released_notebooks(self, assignment: str) -> dict[str, Notebook]:
        paths = sorted(self.path("release", assignment).glob("*.ipynb"))
        return {path.stem: read_notebook(path) for path in paths}

    def submitters(self, assignment: str, among: Iterable[str] | None = None) -> list[str]:
        """The students who have a folder for this assignment under submitted/."""
        return sorted(_names(partial(self.path, "submitted", assignment), among))

    def has_submitters(self, assignment: str) -> bool:
        return any(_names(partial(self.path, "submitted", assignment)))

    def work_of(self, step: str, student: str) -> list[str]:
        """The assignments for which this student has a folder under that step's."""
        return sorted(_names(lambda name: self.path(step, name, student)))

    def submitted(self) -> list[tuple[str, str]]:
        """Each student and name that stands in submitted/ where an assignment's folder would."""
        place = str(self.path("submitted", "\1", "\0"))
        wildcards = re.sub("[\0\1]", "*", glob.escape(place))
        pattern = re.escape(place).replace("\0", "(?P<student>.+)", 1)
        pattern = re.sub("[\0\1]", ".+", pattern.replace("\1", "(?P<name>.+)", 1))
        found = (re.fullmatch(pattern, path, re.DOTALL) for path in glob.glob(wildcards))
        return sorted((match["student"], match["name"]) for match in found if match)

    @property
    def timezone(self) -> str:
        """The zone of timestamps that name none."""
        return self.config.get("Exchange", {}).get("timezone", "UTC")

    @property
    def chosen_zone(self) -> str:
        """Nothing until one is chosen. The config's UTC is only what every new course has."""
        return "" if self.timezone == "UTC" and ZONE not in self.page_settings else self.timezone

    def place_of(self, setting: str) -> str:
        """Where a setting such as `FinalGrade.groups` has its value from, for an error."""
        if setting in self.page_settings:
            return f"{LABELS[setting]} on the Settings page"
        return f"{CONFIG_FILE}: c.{setting}"

    @cached_property
    def seed(self) -> int:
        """The secret that hidden inputs are drawn from. Hold the lock, as first use makes it."""
        if (seed := self.stored_seed()) is None:
            self.make_state()
            seed = secrets.randbits(128)
            write_atomically(self.state / "seed", f"{seed}\n")
        return seed

    def stored_seed(self) -> int | None:
        path = self.state / "seed"
        if not path.exists():
            return None
        text = path.read_text(errors="replace").strip()
        if not (text.isascii() and text.isdigit()):
            raise CourseError(
                f"{path} is damaged; restore it, or delete it to draw new hidden inputs"
            )
        return int(text)

    @contextmanager
    def lock(self, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
        """One writer at a time. With `on_wait`, wait however long it takes."""
        self.make_state()
        lock = filelock.FileLock(self.state / "lock")
        try:
            lock.acquire(timeout=UNTOLD_SECONDS if on_wait else self.settings.gradebook_seconds)
        except filelock.Timeout:
            if on_wait is None:
                raise CourseError("another mlcourse command is at work here; try again") from None
            on_wait()
            lock.acquire()
        # This reaches what is made without `mlcourse.course.files` too, such as Python's caches.
        mask = os.umask(0o077)
        os.umask(mask & ~0o070 if self.directory.groupshared else mask)
        try:
            for path in self.state.iterdir():
                share(path)
            yield
        finally:
            os.umask(mask)
            lock.release()

    def make_exchange(self) -> None:
        """Make the exchange's folder if it is in the course. Any other is the administrator's."""
        exchange = Path(self.config.get("Exchange", {}).get("root", "/"))
        if exchange.is_relative_to(self.root) and not exchange.exists():
            exchange.mkdir(parents=True)

    def make_state(self) -> None:
        if not (self.state / ".gitignore").exists():
            self.state.mkdir(mode=0o700, exist_ok=True)
            (self.state / ".gitignore").write_text("*\n")
        share(self.state)


def chosen_assignments(wanted: Sequence[str], known: list[str]) -> list[str]:
    """Those wanted, each once, or else all that are known."""
    chosen = list(dict.fromkeys(Path(name).name for name in wanted))
    for name in chosen:
        if name not in known:
            words = f"no assignment is called {name!r}; {suggestion(name, known)}"
            raise UnknownAssignment(words, name)
    return chosen or known


def _names(path_for: Callable[[str], Path], among: Iterable[str] | None = None) -> Iterator[str]:
    """The names that fit into a path, wherever `directory_structure` puts them."""
    parts = path_for("\0").parts
    place = next(index for index, part in enumerate(parts) if "\0" in part)
    before, after = parts[place].split("\0")
    parent, rest = os.path.join(*parts[:place]), parts[place + 1 :]
    if among is None:
        entries = os.listdir(parent) if os.path.isdir(parent) else []
    else:
        entries = [before + name + after for name in among if name and os.sep not in name]
    for entry in entries:
        name = entry[len(before) : len(entry) - len(after)]
        if entry == before + name + after and entry[0] != ".":
            folder = os.path.join(parent, entry, *rest)
            if os.path.isdir(folder) or os.path.islink(folder):
                yield name


def secret_from(seed: int, purpose: str) -> bytes:
    """A secret for one purpose, which tells nothing of the seed."""
    return hmac.digest(str(seed).encode(), purpose.encode(), "sha256")


def quiet_log() -> logging.Logger:
    """For nbgrader's classes, whose findings we report in our own words."""
    log = logging.Logger("mlcourse.nbgrader")
    log.addHandler(logging.NullHandler())
    return log
