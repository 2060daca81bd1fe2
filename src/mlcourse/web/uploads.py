"""The files of an upload, under names that are safe to write."""

import re
from collections.abc import Iterable, Sequence

from werkzeug.exceptions import BadRequest

from mlcourse.judging.repair.folder import printable
from mlcourse.judging.repair.locate import RECEIPTS
from mlcourse.lms.collecting.versions import safe_name
from mlcourse.web.handouts import Handout

MOST_FILES = 20


def named_files(handout: Handout, uploads: Sequence[tuple[str, bytes]]) -> dict[str, bytes]:
    """Under names that are safe to write. An upload with no name is a request's whole body."""
    if not 0 < len(uploads) <= MOST_FILES:
        raise BadRequest(f"Choose your notebook, and at most {MOST_FILES} files in all.")
    only, *others = handout.templates
    if len(uploads) == 1 and not others:
        return {f"{only}.ipynb": uploads[0][1]}
    files: dict[str, bytes] = {}
    for sent, content in uploads:
        if not sent:
            raise BadRequest(
                f"{handout.name} has several notebooks, so send them as multipart/form-data, "
                "each in a field called `files`."
            )
        name = safe_name(sent.replace("\\", "/").rpartition("/")[2])
        if name.casefold() in (*RECEIPTS, *map(str.casefold, files)):
            raise BadRequest(f"Rename {printable(sent)}, as that name is taken.")
        files[name] = content
    return files


def with_names_as_sent(words: str, stored: Iterable[str], sent: Iterable[str]) -> str:
    """A refusal's words, about the files as their sender knows them."""
    names = dict(zip(stored, sent, strict=True))
    pattern = rf"(?<![\w.-])({'|'.join(map(re.escape, names))})(?![\w-])"
    return re.sub(pattern, lambda found: printable(names[found[0]]) or "the file", words)
