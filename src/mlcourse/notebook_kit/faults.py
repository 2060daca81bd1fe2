"""Why a case earns less than its points. The values are what the gradebook stores."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

LONGEST_EXAMPLE = 1500


class Fault(StrEnum):
    # The result came back.
    VALUE = auto()
    SHAPE = auto()
    TYPE = auto()
    NAN = auto()
    CHANGED = auto()
    FORMULA = auto()
    GUESS = auto()  # Only in results that older versions stored.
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


FAULTS = {
    Fault.VALUE: "wrong values",
    Fault.SHAPE: "wrong shape",
    Fault.TYPE: "wrong kind of result",
    Fault.NAN: "NaN or infinity in the result",
    Fault.CHANGED: "right values, but an argument was changed",
    Fault.ERROR: "raised an error",
    Fault.FORMULA: "not a formula in the given symbols",
    Fault.BLANK: "not answered",
    Fault.GUESS: "the same option for every question earns nothing",
    Fault.SHORT: "did not reach the target",
    Fault.UNSUPPORTED: "counts only if another case passes",
    Fault.BANNED: "used a banned routine",
    Fault.UNREACHED: "not reached",
    Fault.TIMEOUT: "ran out of time",
    Fault.STALLED: "waited too long",
    Fault.CRASH: "ended the Python process",
    Fault.MEMORY: "ran out of memory",
    Fault.THREADS: "started too many threads",
    Fault.DISK: "wrote too much to disk",
    Fault.OVERSIZED: "returned too much data",
    Fault.GARBLED: "interfered with the grader",
}


class Unusable(Exception):
    """A result that cannot be compared with the expected one."""

    def __init__(self, fault: Fault, detail: str = "") -> None:
        super().__init__(detail)
        self.fault, self.detail = fault, detail


@dataclass
class FailingExample:
    """A failure on public inputs. `inputs` is code that shows `got` when pasted into a notebook."""

    fault: str
    problem: str
    inputs: str
    got: str
    expected: str

    @property
    def has_long_numbers(self) -> bool:
        return bool(re.search(r"\.\d{8}", self.inputs))

    @property
    def is_short(self) -> bool:
        """A long one is left out, never cut. NumPy and pandas cut their own with `...`."""
        results = self.got, self.expected
        is_whole = not any(re.search(r"\.\.\.[ ,\n]", text) for text in results)
        return is_whole and max(map(len, (self.inputs, *results))) <= LONGEST_EXAMPLE
