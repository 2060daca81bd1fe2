"""Values that are read again when their files change, so that nothing needs a restart."""

import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from mlcourse.course.errors import CourseError

T = TypeVar("T")
RETRY_SECONDS = 1
log = logging.getLogger("mlcourse.web")


def stamp_of(*paths: Path) -> list[object]:
    """Changes when one of these files does, or one in these folders. No file is read."""
    stamps: list[object] = []
    for path in paths:
        inside = [os.path.join(folder, n) for folder, _, names in os.walk(path) for n in names]
        for name in sorted(one for one in inside if not one.endswith(".pyc")) or [str(path)]:
            try:
                status = os.stat(name)
            except OSError:
                continue
            stamps.append((name, status.st_ino, status.st_size, status.st_mtime_ns))
    return stamps


class Watched(Generic[T]):
    """It stays the same object until it really differs.

    While it cannot be loaded, the last good value stands and `problem` says why.
    """

    def __init__(self, stamp: Callable[[], object], load: Callable[[], T], *first: T) -> None:
        self._stamp, self._load, self._lock = stamp, load, threading.Lock()
        self._loaded = list(first)
        self._seen: object = None
        self._failed_at, self.problem = 0.0, ""

    def get(self) -> T:
        with self._lock:
            stamp = self._stamp()
            is_retry = self.problem and time.monotonic() > self._failed_at + RETRY_SECONDS
            if is_retry or stamp != self._seen:
                self._seen = stamp
                self._reload()
            if not self._loaded:
                raise CourseError(self.problem)
            return self._loaded[0]

    @property
    def last(self) -> T | None:
        return self._loaded[0] if self._loaded else None

    def current(self) -> T:
        """For what must not go by an old value."""
        value = self.get()
        if self.problem:
            raise CourseError(self.problem)
        return value

    def _reload(self) -> None:
        try:
            value = self._load()
        except Exception as error:
            expected = isinstance(error, CourseError | OSError)
            problem = str(error) if expected else f"{type(error).__name__}: {error}"
            if problem != self.problem and (self._loaded or not expected):
                log.warning("%s", problem, exc_info=not expected)
            self._failed_at, self.problem = time.monotonic(), problem
        else:
            self._loaded, self.problem = self._loaded if self._loaded == [value] else [value], ""
