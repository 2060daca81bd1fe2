"""Limits on how often one person may ask, so that a script gone wrong slows nobody else."""

import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Hashable

from werkzeug.exceptions import TooManyRequests

MINUTE = 60


class RateLimit:
    def __init__(self, per_minute: int, what: str) -> None:
        self._most, self._what, self._lock = per_minute, what, threading.Lock()
        self._times: dict[Hashable, deque[float]] = defaultdict(lambda: deque(maxlen=per_minute))

    def count(self, who: Hashable, weight: int = 1) -> None:
        with self._lock:
            times, now = self._times[who], time.monotonic()
            if len(times) == self._most and (wait := math.ceil(times[0] + MINUTE - now)) > 0:
                raise TooManyRequests(
                    f"The limit is {self._most} {self._what} a minute. Try again in {wait} s.",
                    retry_after=wait,
                )
            times.extend([now] * weight)
