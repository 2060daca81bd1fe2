"""Tell code that needs a newer Python than the grader's from code that is wrong."""

import re
import sys
from collections.abc import Iterable

from mlcourse.course.libraries.sets import COLAB_PYTHON
from mlcourse.judging.repair.decode import Work
from mlcourse.judging.student_session import Step
from mlcourse.notebook_kit.calling.calls import Outcome


def needs_newer_python(work: Work, steps: Iterable[Step]) -> str:
    """Why a person must look, if a cell ran on the student's Python and cannot on ours."""
    theirs = work.python or (COLAB_PYTHON if work.from_colab else ())
    if theirs <= sys.version_info[:2]:
        return ""
    ran = {cell.source for cell in work.cells if cell.ran_without_error}
    if not any(any(map(_is_of_python, step.errors)) for step in steps if step.source in ran):
        return ""
    version, ours = ("{}.{}".format(*one) for one in (theirs, sys.version_info))
    return (
        f"a cell that ran on Python {version} cannot run on the grader's {ours}; the instructor "
        f"must install the grader on Python {version}, or rewrite that cell"
    )


def _is_of_python(error: Outcome) -> bool:
    """Whether an error is about Python's syntax or standard library, and not another library."""
    module = re.search(r"(?:from|module|named) '(\w+)", error.message)
    if error.error in ("ImportError", "AttributeError"):
        return bool(module and module[1] in sys.stdlib_module_names)
    return error.error == "SyntaxError"
