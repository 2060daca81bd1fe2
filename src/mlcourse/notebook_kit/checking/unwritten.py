"""Tell an answer that has not been begun from one that still reaches `NotImplementedError`."""

import traceback
from typing import Any

from mlcourse.notebook_kit.checking.report import Report


def report_on_stub(error: NotImplementedError, name: str, namespace: dict[str, Any]) -> Report:
    frames = traceback.walk_tb(error.__traceback__)
    own = [(f.f_code, n) for f, n in frames if f.f_globals is namespace and f.f_code.co_name != "_"]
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
