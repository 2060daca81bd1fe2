"""Tell a busy machine from a quiet one. Shared cores and caches make work take more CPU time."""

import psutil

# A limit on CPU time is so many times longer on a busy machine.
BUSY_FACTOR = 2


class LoadMeter:
    """Measures from the moment at which it is made."""

    def __init__(self) -> None:
        self._start = _cores_times()

    def was_busy(self) -> bool:
        """Whether more than half the cores were at work, or the only one."""
        pairs = zip(_cores_times(), self._start, strict=False)
        spans = [(total - total_0, idle - idle_0) for (total, idle), (total_0, idle_0) in pairs]
        at_work = sum(1 - idle / total for total, idle in spans if total > 0)
        return at_work > len(spans) / 2 + 0.3


def _cores_times() -> list[tuple[float, float]]:
    """Of each core: all its time so far, and its idle time."""
    return [(sum(one), one.idle + getattr(one, "iowait", 0)) for one in psutil.cpu_times(True)]
