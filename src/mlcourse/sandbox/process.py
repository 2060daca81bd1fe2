"""Talk to one student process, and hold it to its limits."""

import pickle
import select
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import MB, Limits
from mlcourse.notebook_kit.faults import Fault
from mlcourse.sandbox.load import BUSY_FACTOR, LoadMeter
from mlcourse.sandbox.runner.wire import HEADER, Malformed, decode, framed
from mlcourse.sandbox.scratch import bytes_used

TICK = 0.05
# With a hundredth of a core or less, the machine is the problem and not the work.
STARVED_FACTOR = 100
SPARE_REPLIES = 20_000


class Stopped(Exception):
    """The process can no longer be used. `fault` names the limit that it passed."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Starved(Exception):
    """The machine gave the process too little CPU time to judge it."""


class StudentProcess:
    """A handle on one process. If it `allows_for_load`, a busy machine gives it more time."""

    def __init__(
        self, channel: socket.socket, pid: int, limits: Limits, scratch: Path, allows_for_load: bool
    ) -> None:
        self._allows_for_load = allows_for_load
        self._channel, self._limits, self._scratch = channel, limits, scratch
        self._process = psutil.Process(pid)
        self._number = 0
        self._incoming = bytearray()
        self._outgoing = memoryview(b"")
        self._sampled_at = time.monotonic()
        self._cpu = self._idle = self._replied_at = self._allowed_for_load = 0.0
        self._memory_ceiling = 0
        channel.setblocking(False)
        self._allow(limits.cell_seconds, limits.wall_seconds)
        try:
            _, kind, content = self._receive()
        except Stopped as stop:
            kind, content = "refused", f"its process did not start ({stop.fault})"
        # No student code has run yet, so this first reply can be believed.
        if kind != "ready":
            raise CourseError(f"cannot confine student code: {content}")

    @property
    def seconds_used(self) -> float:
        """CPU time and sleep. Time that was allowed for the machine's load does not count."""
        return self._cpu + self._idle - self._allowed_for_load

    @property
    def cpu_seconds(self) -> float:
        return self._cpu

    def close(self) -> None:
        self._channel.close()

    def request(
        self,
        action: str,
        seconds: float,
        wall_seconds: float = 0,
        replies: int = 0,
        continued: bool = False,
        **arguments: Any,
    ) -> Iterator[tuple[str, Any]]:
        """Yield (kind, content) for each reply, up to and including `done`.

        `replies` is the most that an honest process could send. A request that is `continued`
        has only what the last one left of its time and room.
        """
        self._number += 1
        self._outgoing = memoryview(framed(pickle.dumps((self._number, action, arguments))))
        if continued:
            # The process was waiting for the judge, which is no sleep of its own.
            self._sampled_at += time.monotonic() - self._replied_at
        else:
            self._allow(seconds, max(wall_seconds, self._limits.wall_seconds))
        for _ in range(replies + SPARE_REPLIES):
            number, kind, content = self._receive()
            # Leftovers of an earlier request must not cost this one.
            if number == self._number:
                self._replied_at = time.monotonic()
                yield kind, content
                if kind == "done":
                    return
        raise Stopped(Fault.GARBLED)

    @contextmanager
    def memory_of_its_own(self, memory_mb: int) -> Iterator[None]:
        """For now, allow this much beyond what it holds. What it keeps of that stays allowed."""
        if not memory_mb or sys.platform != "linux":
            yield
            return
        try:
            soft, hard = self._process.rlimit(psutil.RLIMIT_AS)
            before = self._process.memory_info().vms
            self._memory_ceiling = min(hard, before + memory_mb * MB)
            self._process.rlimit(psutil.RLIMIT_AS, (self._memory_ceiling, hard))
        except psutil.Error as error:
            raise Stopped(Fault.CRASH) from error
        try:
            yield
        finally:
            self._memory_ceiling = 0
            with suppress(psutil.Error):
                held = max(0, self._process.memory_info().vms - before)
                self._process.rlimit(psutil.RLIMIT_AS, (min(hard, soft + held), hard))

    def _allow(self, seconds: float, wall_seconds: float) -> None:
        self._seconds = seconds
        self._cpu_deadline: float | None = None
        self._load = LoadMeter() if self._allows_for_load else None
        self._is_extended = False
        self._idle_deadline = self._idle + wall_seconds
        self._patience = STARVED_FACTOR * max(seconds, 1) + wall_seconds
        self._room = self._limits.reply_mb * MB

    def _receive(self) -> tuple[int, str, Any]:
        while True:
            if time.monotonic() - self._sampled_at >= TICK:
                self._sample()
            if len(self._incoming) >= HEADER.size:
                (size,) = HEADER.unpack_from(self._incoming)
                if size > self._room:
                    raise Stopped(Fault.OVERSIZED if size < 2**36 else Fault.GARBLED)
                if len(self._incoming) >= (end := HEADER.size + size):
                    payload = bytes(self._incoming[HEADER.size : end])
                    del self._incoming[:end]
                    self._room -= end
                    try:
                        return decode(payload)
                    except Malformed as error:
                        raise Stopped(Fault.GARBLED) from error
            self._exchange()

    def _exchange(self) -> None:
        poller = select.poll()
        poller.register(self._channel, select.POLLIN | (select.POLLOUT if self._outgoing else 0))
        try:
            for _, events in poller.poll(TICK * 1000):
                if events & select.POLLOUT:
                    self._outgoing = self._outgoing[self._channel.send(self._outgoing) :]
                if events & ~select.POLLOUT:
                    if not (data := self._channel.recv(1 << 18)):
                        raise Stopped(Fault.CRASH)
                    self._incoming += data
        except BlockingIOError:
            pass
        except ConnectionError as error:
            raise Stopped(Fault.CRASH) from error

    def _sample(self) -> None:
        now = time.monotonic()
        # A long gap means that the judge itself was held up, which is not the student's doing.
        elapsed, self._sampled_at = min(now - self._sampled_at, 2 * TICK), now
        try:
            with self._process.oneshot():
                cpu = sum(self._process.cpu_times()[:2])
                size = self._process.memory_info().vms if self._memory_ceiling else 0
                status, threads = self._process.status(), self._process.num_threads()
        except psutil.Error as error:
            raise Stopped(Fault.CRASH) from error
        if cpu == self._cpu and self._is_asleep(status):
            self._idle += elapsed
        if self._is_extended:
            self._allowed_for_load += cpu - self._cpu
        self._cpu = cpu
        if self._cpu_deadline is None:
            self._cpu_deadline = cpu + self._seconds
        is_at_limit = cpu > self._cpu_deadline and not self._is_extended
        if is_at_limit and self._load and self._load.was_busy():
            self._cpu_deadline += (BUSY_FACTOR - 1) * self._seconds
            self._is_extended = True
        self._patience -= elapsed
        if cpu > self._cpu_deadline:
            raise Stopped(Fault.TIMEOUT)
        if self._idle > self._idle_deadline:
            raise Stopped(Fault.STALLED)
        # A process may raise its own soft limit again.
        if size > self._memory_ceiling:
            raise Stopped(Fault.MEMORY)
        if threads > self._limits.threads:
            raise Stopped(Fault.THREADS)
        if bytes_used(self._scratch, self._process.pid) > self._limits.disk_mb * MB:
            raise Stopped(Fault.DISK)
        if self._patience < 0:
            raise Starved("the machine was too busy to run this work; grade again")

    def _is_asleep(self, status: str) -> bool:
        """Waiting for a turn on a busy machine counts as running, and so is free."""
        if status != psutil.STATUS_RUNNING:
            is_waiting = status in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
            return is_waiting and not self._has_running_thread()
        # macOS calls every process running, even the zygote, which is only waiting for us.
        try:
            return psutil.Process(self._process.ppid()).status() == psutil.STATUS_RUNNING
        except psutil.Error as error:
            raise Stopped(Fault.CRASH) from error

    def _has_running_thread(self) -> bool:
        """Whether any thread runs. A process has the status of its first, which may wait."""
        with suppress(psutil.Error):
            threads = self._process.threads() if sys.platform == "linux" else []
            statuses = (psutil.Process(thread.id).status() for thread in threads)
            return psutil.STATUS_RUNNING in statuses
        return False
