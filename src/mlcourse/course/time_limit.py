"""Stop code that may not end, such as a mutant, without ending its process."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class OutOfTime(BaseException):
    """Not an Exception, so that nothing on the way takes it for a fault of the code."""


@contextmanager
def time_limit(seconds: float, by_the_clock: bool = False) -> Iterator[None]:
    """Of CPU time, unless it is `by_the_clock`. Only a process's main thread can set one."""

    def expire(*_: Any) -> None:
        raise OutOfTime

    timer = signal.ITIMER_REAL if by_the_clock else signal.ITIMER_PROF
    alarm = signal.SIGALRM if by_the_clock else signal.SIGPROF
    previous = signal.signal(alarm, expire)
    signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        signal.setitimer(timer, 0)
        signal.signal(alarm, previous)
