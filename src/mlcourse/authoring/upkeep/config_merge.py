"""Merge nbgrader_config.py, so that it loads and each of the instructor's settings still holds."""

import ast
import re
from pathlib import Path

from mlcourse.authoring.upkeep.edits import as_bytes, as_text, is_same
from mlcourse.authoring.upkeep.text_merge import Merged, Side, merge_text
from mlcourse.course.config_file import CONFIG_FILE, run_config
from mlcourse.course.errors import CourseError

# In the value of each setting that names one of our classes.
_HOOK = "mlcourse."


def merge_config(
    root: Path, base: bytes | None, yours: bytes, new: bytes, side: Side, has_grades: bool
) -> Merged:
    """Merge by line. With grades, a changed default is a conflict too, as it could move them."""
    if side is Side.NEW_WHOLE:
        return Merged(new, new)
    if is_same(CONFIG_FILE, base, new) or is_same(CONFIG_FILE, yours, new):
        return Merged(yours, new)
    mine, ours = as_text(yours), as_text(new)
    was, now = settings_in(root, base or b""), settings_in(root, yours)
    if base is None:
        text = ours if side is Side.NEW else mine
        conflicts = ["it differs, and its original is not known"]
    else:
        text, lines = merge_text(as_text(base), mine, ours, side)
        conflicts = [f"line {line}" for line in lines]
    try:
        then = settings_in(root, as_bytes(text))
    except CourseError as error:
        if side is Side.NEW:
            raise CourseError(f"with the new lines, {error}; use --replace instead") from error
        text, then, conflicts = mine, now, ["it would not load with the new lines"]
    theirs = [k for k in now if now[k] != was.get(k) or (has_grades and _HOOK not in now[k])]
    if side is not Side.NEW and (moved := [key for key in theirs if then.get(key) != now[key]]):
        text, then, conflicts = mine, now, [f"{key} would change" for key in moved]
    lacking = [
        line
        for key, line in _plain_settings(ours).items()
        if key not in then and key not in was and (base is not None or _HOOK in line)
    ]
    if lacking:
        text = "\n".join([text.rstrip(), "", "# Added by `mlcourse upgrade`.", *lacking, ""])
    conflicts = conflicts if side is Side.UNSAID else []
    return Merged(as_bytes(text), base if conflicts else new, conflicts)


def settings_in(root: Path, content: bytes) -> dict[str, str]:
    """The `repr` of each setting, if this were the course's file."""
    return {
        f"c.{section}.{key}": re.sub(r" at 0x\w+", "", repr(value))
        for section, values in run_config(root / CONFIG_FILE, content).items()
        if isinstance(values, dict)
        for key, value in values.items()
    }


def _plain_settings(text: str) -> dict[str, str]:
    """The lines that can stand anywhere, as they use no other name than `c`."""
    return {
        ast.unparse(node.targets[0]): ast.unparse(node)
        for node in ast.parse(text).body
        if isinstance(node, ast.Assign)
        if {name.id for name in ast.walk(node) if isinstance(name, ast.Name)} == {"c"}
    }
