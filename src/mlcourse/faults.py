"""Why a case earns less than its points. The values are what the gradebook stores."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Fault(StrEnum):
    # The result came back.
    VALUE = auto()
    SHAPE = auto()
    TYPE = auto()
    NAN = auto()
    CHANGED = auto()
    FORMULA = auto()
    GUESS = auto()
    SHORT = auto()
    UNSUPPORTED = auto()
    # There is no result.
    ERROR = auto()
    BLANK = auto()
    BANNED = auto()
    UNREACHED = auto()
    # The student's process was stopped.
    TIMEOUT = auto()
    STALLED = auto()
    CRASH = auto()
    MEMORY = auto()
    THREADS = auto()
    DISK = auto()
    OVERSIZED = auto()
    GARBLED = auto()


class Unusable(Exception):
    """A result that cannot be compared with the expected one."""

    def __init__(self, fault: Fault, detail: str = "") -> None:
        super().__init__(detail)
        self.fault, self.detail = fault, detail


@dataclass
class FailingExample:
    """A failure on public inputs."""

    fault: str
    problem: str
    inputs: str
    got: str
    expected: str
