"""What one check cell has found, and how a notebook shows it."""

import os
import sys
import traceback
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from mlcourse.notebook_kit.faults import FAULTS, FailingExample, Fault
from mlcourse.notebook_kit.versions import loaded_versions, record_line

PASSED, FAILED, UNWRITTEN = "\u2713", "\u2717", "\u25cb"
WARNING = "\u26a0"


@dataclass
class Report:
    """`warnings` fail nothing."""

    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    detail: str = ""
    hint: str = ""
    is_unwritten: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def sign(self) -> str:
        return UNWRITTEN if self.is_unwritten else FAILED if self.failed else PASSED

    def show(self, failure: type[Exception]) -> None:
        """Standard error fails Validate and lets Run All go on. Older nbgrader needs an error."""
        lines = [f"{FAILED} {line}" for line in self.failed]
        if self.is_unwritten:
            lines = [f"{UNWRITTEN} Not written yet: fill in the cell above and run it."]
        else:
            # Every check prints the versions, since any one may be run again or cleared.
            print(record_line(loaded_versions()))
            print(*(f"{PASSED} {line}\n" for line in self.passed), sep="", end="")
            print(*(f"{WARNING} {line}\n" for line in self.warnings), sep="", end="", flush=True)
        text = "\n\n".join(filter(None, ["\n".join(lines), self.detail]))
        if lines and os.environ.get("NBGRADER_VALIDATING"):
            raise failure(f"{text}\nHint: {self.hint}" if self.hint else text)
        if lines:
            print(text, file=sys.stderr, flush=True)
        if self.hint:
            show_rich(
                {"text/markdown": f"**Hint.** {self.hint}", "text/plain": f"Hint: {self.hint}"}
            )


def show_rich(forms: dict[str, str]) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display(forms, raw=True)
    else:
        print(forms["text/plain"])


def side_by_side(got: str, expected: str) -> str:
    pairs = ("yours:   ", got), ("expected:", expected)
    return "\n".join(f"  {name} " + text.replace("\n", "\n" + " " * 12) for name, text in pairs)


def example_text(example: FailingExample, name: str, where: str) -> str:
    heading = FAULTS[Fault(example.fault)].capitalize()
    if example.problem:
        heading += f": {example.problem}"
    heading += f".{where}\n" if where else ". "
    if not example.is_short:
        return f'{heading}The input is long; `show_failure("{name}")` prints code to run.'
    # Not indented, so that it can be pasted however it is selected.
    results = side_by_side(example.got, example.expected)
    return f"{heading}To see it, run:\n\n{example.inputs}\n\n{results}"


def _own_frames(error: BaseException, namespace: dict[str, Any]) -> list[tuple[FrameType, int]]:
    """Those of the student's code, with their lines. A check cell's function is called `_`."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(f, n) for f, n in frames if f.f_globals is namespace and f.f_code.co_name != "_"]


def own_line(error: BaseException, namespace: dict[str, Any]) -> str:
    """The innermost line of the student's that led to the error."""
    for place in traceback.StackSummary.extract(iter(_own_frames(error, namespace)[-1:])):
        return f"\n  in {place.name}, line {place.lineno}: {place.line}"
    return ""


def report_on_stub(error: NotImplementedError, name: str, namespace: dict[str, Any]) -> Report:
    """Tell an answer that has not been begun from one that still reaches the stub's error."""
    own = [(frame.f_code, line) for frame, line in _own_frames(error, namespace)]
    if not own:
        return Report(is_unwritten=True)
    code, line = own[-1]
    owner = code.co_qualname.partition(".")[0]
    if any(number and code.co_firstlineno < number < line for *_, number in code.co_lines()):
        return Report(
            failed=[
                f"`{code.co_qualname}` reaches NotImplementedError on line {line}. "
                "If your code above that line is complete, delete the line."
            ]
        )
    if owner == name:
        return Report(is_unwritten=True)
    is_called = any(one.co_qualname.partition(".")[0] == name for one, _ in own)
    if is_called:
        return Report(failed=[f"It calls `{owner}`, which is not written yet."])
    return Report(is_unwritten=True, detail=f"These checks need `{owner}` too.")
