"""What an adapted notebook may still get wrong, for its author to look at."""

import ast
import re
from collections.abc import Iterator

from mlcourse.course.adaptation import Adaptation, source_points
from mlcourse.course.adapting.outline import is_prose
from mlcourse.course.notebooks import Notebook, grade_id, points_of, role

_HIDDEN = re.compile(r"^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*$", re.MULTILINE)


def advice_on(notebook: Notebook) -> Iterator[str]:
    prose = "\n".join(cell["source"] for cell in notebook["cells"] if is_prose(cell))
    for name in Adaptation.of(notebook).left_out:
        if re.search(rf"`{re.escape(name)}[`(]", prose):
            yield f"the prose still mentions `{name}`, which is left out; see docs/adapting.md"
    for cell in notebook["cells"]:
        scaled = role(cell) == "test" and "mlcourse" in cell["metadata"]
        if scaled and _may_give_credit(_HIDDEN.sub("", cell["source"])):
            yield (
                f"if {grade_id(cell)} returns partial credit out of {source_points(cell):g}, "
                f"grading scales it to {points_of(cell):g}, but a student's Validate cannot; "
                "put that line among the hidden tests"
            )


def _may_give_credit(test: str) -> bool:
    try:
        last = ast.parse(test).body[-1]
    except (SyntaxError, IndexError):
        return False
    quiet = re.match(r"""[\w.]*(assert|print|check)|['"]""", ast.unparse(last))
    return isinstance(last, ast.Expr) and not quiet
