"""Switch off the statements of nbgrader_config.py that would open last term's assignments."""

import ast
import re
from pathlib import Path
from typing import Any

from mlcourse.authoring.upkeep.config_merge import settings_in
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course

_SCHEDULE = [f"c.Server.{key}" for key in ("opens", "closes", "published", "regrades_until")]
_OTHERS = ["c.Server.lti", "c.Marking.markers", "c.CourseDirectory.student_id_exclude"]
# As a whole value, each of these names no date and no assignment, and so suits any term.
_TIMELESS = ("'due'", "'never'")


def without_schedule(root: Path) -> tuple[bytes, list[str]]:
    """The course's settings file with those statements as comments, and the settings' names."""
    content = (root / CONFIG_FILE).read_bytes()
    before = settings_in(root, content)
    names = [name for name in _SCHEDULE if before.get(name) not in _TIMELESS]
    while statement := next((s for s in ast.walk(ast.parse(content)) if _sets(s, names)), None):
        content = _commented_out(content, statement)
    was_set = [name for name in names if name in before]
    wanted = {name: value for name, value in before.items() if name not in names}
    try:
        after = settings_in(root, content)
        wrong = [name for name in wanted | after if wanted.get(name) != after.get(name)]
    except CourseError:
        wrong = was_set
    if wrong:
        raise CourseError(
            f"nothing is archived, since this term's dates in {CONFIG_FILE} cannot be switched "
            f"off cleanly: see {', '.join(wrong)}. Take them out, or write each as a plain "
            "statement such as `c.Server.opens = ...`, then run this again"
        )
    return content, was_set


def settings_of_last_term(course: Course) -> list[str]:
    """Those that are set, here or in Jupyter's own folders, and that may need a change."""
    return [
        f"c.{section}.{key}"
        for _, section, key in (name.split(".") for name in _SCHEDULE + _OTHERS)
        if (value := course.config.get(section, {}).get(key)) and repr(value) not in _TIMELESS
    ]


def _sets(node: ast.AST, names: list[str]) -> bool:
    """Whether it assigns to one of these settings or to an entry of one, or calls its method."""
    if not isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
        return False
    return any(re.match(rf"{re.escape(name)}\b", ast.unparse(node)) for name in names)


def _commented_out(content: bytes, statement: Any) -> bytes:
    """Make it a comment. One that is in a block, or shares a line, leaves `pass` in its place."""
    lines = content.splitlines(keepends=True)
    span = slice(statement.lineno - 1, statement.end_lineno)
    own = lines[span]
    before, after = own[0][: statement.col_offset], own[-1][statement.end_col_offset :]
    lines[span] = [b"# " + (line if line.endswith(b"\n") else line + b"\n") for line in own]
    if before or after.lstrip().startswith(b";"):
        lines.insert(span.stop, before + b"pass" + after)
    return b"".join(lines)
