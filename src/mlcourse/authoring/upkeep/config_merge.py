"""Merge nbgrader_config.py, so that it loads and each of the instructor's settings still holds."""

import ast
import re
import tempfile
from pathlib import Path

from traitlets.config.loader import PyFileConfigLoader

from mlcourse.authoring.upkeep.contents import as_bytes, as_text
from mlcourse.authoring.upkeep.text_merge import Merged, Side, merge_text
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE

# In the value of each setting that names one of our classes.
_HOOK = "mlcourse."


def merge_config(
    root: Path, base: bytes | None, yours: bytes, new: bytes, side: Side, has_grades: bool
) -> Merged:
    """With grades, a default that we have changed is a conflict too, as it could move them."""
    mine, ours = as_text(yours), as_text(new)
    was, now = _settings(root, as_text(base or b"")), _settings(root, mine)
    if base is None:
        text = ours if side is Side.NEW else mine
        conflicts = ["it differs, and its original is not known"]
    else:
        text, lines = merge_text(as_text(base), mine, ours, side)
        conflicts = [f"line {line}" for line in lines]
    try:
        then = _settings(root, text)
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


def _settings(root: Path, text: str) -> dict[str, str]:
    """What this text would set, if it were the course's file."""
    with tempfile.TemporaryDirectory() as temporary:
        real = str(root / CONFIG_FILE)
        path = Path(temporary, CONFIG_FILE)
        path.write_text(f"__file__ = {real!a}\nexec(compile({as_bytes(text)!r}, __file__, 'exec'))")
        try:
            config = PyFileConfigLoader(str(path), str(root)).load_config()
        except Exception as error:
            raise CourseError(f"{CONFIG_FILE} fails: {type(error).__name__}: {error}") from error
    return {
        f"c.{section}.{key}": re.sub(r" at 0x\w+", "", repr(value))
        for section, values in config.items()
        if isinstance(values, dict)
        for key, value in values.items()
    }


def _plain_settings(text: str) -> dict[str, str]:
    """The lines that can stand anywhere, as they use no other name than `c`."""
    return {
        ast.unparse(node.targets[0]): ast.get_source_segment(text, node) or ""
        for node in ast.parse(text).body
        if isinstance(node, ast.Assign)
        if {name.id for name in ast.walk(node) if isinstance(name, ast.Name)} == {"c"}
    }
