"""Remake the archive of every course that `mlcourse init` has made, from the history in git.

    python tests/upkeep/make_shipped.py

It needs a full clone. Run it whenever the version number changes.
"""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

from mlcourse.authoring.upkeep.bases import SHIPPED, packed
from mlcourse.authoring.upkeep.edits import as_base
from mlcourse.judging.provenance import sha256

SCAFFOLD = "src/mlcourse/authoring/scaffold.py"
COPIED = ("source", "solutions", "grader_tests", "nbgrader_config.py", "autograded/README.md")


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=Path(__file__).parents[2])


@cache
def shipped_file(path, blob):
    content = git("cat-file", "blob", blob)
    if path == SCAFFOLD:
        return ".gitignore", re.search(rb'IGNORED = """\\\n(.*?)"""', content, re.DOTALL)[1]
    return path, as_base(path, content)


def course_at(commit):
    """Empty for a commit from before there was an `init`."""
    entries = git("ls-tree", "-rz", commit, SCAFFOLD, *COPIED).decode()
    blobs = {path: blob for blob, path in re.findall(r"(\w+)\t([^\0]+)", entries)}
    blobs.pop("grader_tests/audited.json", None)
    return dict(map(shipped_file, blobs, blobs.values())) if SCAFFOLD in blobs else {}


def main():
    if git("rev-parse", "--is-shallow-repository").strip() == b"true":
        raise SystemExit("This clone is shallow. Run `git fetch --unshallow` first.")
    members, courses = {}, {}
    for commit in git("rev-list", "--reverse", "--topo-order", "HEAD").decode().split():
        files = course_at(commit)
        # The versions of one file lie side by side, where they compress best.
        listed = {name: f"{name}@{sha256(content)[:12]}" for name, content in files.items()}
        members |= {listed[name]: content for name, content in files.items()}
        if listed and listed not in courses.values():
            courses[commit[:7]] = listed
    SHIPPED.write_bytes(packed(members | {"courses.json": json.dumps(courses).encode()}, preset=6))
    print(f"{len(courses)} courses, and {len(members)} versions of their files")


if __name__ == "__main__":
    main()
