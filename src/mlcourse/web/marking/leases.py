"""Which answer each marker has open, so that no two are led to the same one."""

import threading
import time
from collections.abc import Sequence

LEASE_SECONDS = 600


class Leases:
    """Only a courtesy, which a restart forgets. A save is checked against the gradebook."""

    def __init__(self) -> None:
        self._lock, self._open = threading.Lock(), dict[str, tuple[str, float]]()

    def take_first(self, marker: str, answers: Sequence[str]) -> str | None:
        """Of those that nobody else has open."""
        with self._lock:
            found = next((one for one in answers if not self._others(marker, one)), None)
            if found:
                self._open[marker] = found, time.monotonic() + LEASE_SECONDS
            return found

    def take(self, marker: str, answer: str) -> list[str]:
        """Return who else has it open."""
        with self._lock:
            self._open[marker] = answer, time.monotonic() + LEASE_SECONDS
            return self._others(marker, answer)

    def give_up(self, marker: str) -> None:
        with self._lock:
            self._open.pop(marker, None)

    def all_taken(self, marker: str, answers: Sequence[str]) -> list[tuple[str, list[str]]]:
        """Each answer with the others who have it open, unless any of them is free."""
        with self._lock:
            is_free = any(not self._others(marker, one) for one in answers)
            return [] if is_free else [(one, self._others(marker, one)) for one in answers]

    def is_held(self, marker: str, answer: str) -> bool:
        return self._open.get(marker, ("", 0))[0] == answer

    def _others(self, marker: str, answer: str) -> list[str]:
        now = time.monotonic()
        held = (who for who, (one, until) in self._open.items() if one == answer and until > now)
        return [who for who in held if who != marker]
