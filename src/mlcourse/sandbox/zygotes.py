"""A judge's zygotes: one for each set of libraries, started when work first needs it."""

import time
from collections.abc import Sequence
from pathlib import Path

from mlcourse.course.libraries.installing import NotInstalled, folder_of, install, is_installed
from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.sandbox.zygote_client import ZygoteClient

# A class of 300 must not wait for 300 downloads to fail.
SECONDS_BETWEEN_INSTALLS = 300


class Zygotes:
    """A zygote for each set of libraries. To save memory, they can run `one_at_a_time`."""

    def __init__(
        self,
        sandbox: bool,
        private: Sequence[Path],
        preload: Sequence[str],
        one_at_a_time: bool = False,
    ) -> None:
        self._arguments, self._one_at_a_time = (sandbox, private, preload), one_at_a_time
        self._started: dict[Path | None, ZygoteClient] = {}
        self._failed_at: dict[Path | None, float] = {}

    def of(self, libraries: LibrarySet) -> ZygoteClient:
        """Raises NotInstalled."""
        folder = folder_of(libraries)
        if not is_installed(libraries):
            if emptied := self._started.pop(folder, None):
                emptied.close()
            self._install(libraries, folder)
        if folder not in self._started:
            if self._one_at_a_time:
                self.close()
            self._started[folder] = ZygoteClient(*self._arguments, folder)
        return self._started[folder]

    def close(self) -> None:
        while self._started:
            self._started.popitem()[1].close()

    def _install(self, libraries: LibrarySet, folder: Path | None) -> None:
        failed_at = self._failed_at.get(folder)
        if failed_at and time.monotonic() < failed_at + SECONDS_BETWEEN_INSTALLS:
            raise NotInstalled(f"cannot install the libraries {libraries.name}")
        try:
            install(libraries)
        except NotInstalled:
            self._failed_at[folder] = time.monotonic()
            raise
