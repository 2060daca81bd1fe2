"""What becomes of one file, given its base, the instructor's version and the new one."""

from mlcourse.authoring.upkeep.contents import as_bytes, as_text, is_notebook, is_same
from mlcourse.authoring.upkeep.notebook_merge import merge_notebook
from mlcourse.authoring.upkeep.text_merge import Merged, Side, merge_text


def merge_file(
    name: str, base: bytes | None, yours: bytes | None, new: bytes | None, side: Side
) -> Merged:
    """None stands for a file that is not there. One that the instructor deleted stays deleted."""
    if is_same(name, base, new) or is_same(name, yours, new):
        return Merged(yours, new)
    if is_same(name, yours, base):
        return Merged(new, new)
    if yours is None:
        return Merged(None, new)
    if name == ".gitignore":
        return Merged(_with_new_patterns(base or b"", yours, new or b""), new)
    if base is None:
        return either(base, yours, new, side, "it differs, and its original is not known")
    if new is None:
        return either(base, yours, new, side, "you edited it, and the new version drops it")
    if is_notebook(name):
        return merge_notebook(name, base, yours, new, side)
    if b"\0" in base + yours + new:
        return either(base, yours, new, side, "both changed it, and it is not text")
    texts = as_text(base), as_text(yours), as_text(new)
    text, lines = merge_text(*texts, side, is_list=not name.endswith(".py"))
    if lines:
        return Merged(yours, base, [f"line {line}" for line in lines], in_code=True)
    return Merged(as_bytes(text), new)


def either(
    base: bytes | None, yours: bytes | None, new: bytes | None, side: Side, why: str
) -> Merged:
    """For a file that cannot be merged."""
    if side is Side.UNSAID:
        return Merged(yours, base, [why], in_code=True)
    return Merged(new if side is Side.NEW else yours, new)


def _with_new_patterns(base: bytes, yours: bytes, new: bytes) -> bytes:
    """One that the instructor has deleted or negated stays out."""
    seen = {line.strip().removeprefix(b"!") for line in (*base.splitlines(), *yours.splitlines())}
    added = [line for line in new.splitlines() if line.removeprefix(b"!") not in seen]
    return b"\n".join([*yours.splitlines(), *added, b""]) if added else yours
