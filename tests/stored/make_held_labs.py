"""Store the labs as a release handed them out, filled in with that release's own answers.

    python tests/stored/make_held_labs.py d1b60ec

It needs a full clone.
"""

import io
import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).parent


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=HERE.parents[1], text=True)


def cells_by_id(book):
    return {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in book["cells"]}


def filled_in(commit, path):
    book = json.loads(git("show", f"{commit}:release/{path}"))
    source = cells_by_id(json.loads(git("show", f"{commit}:source/{path}")))
    for name, cell in cells_by_id(book).items():
        if cell["cell_type"] == "code" and cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = re.sub(r" *### \w+ SOLUTION\n?", "", "".join(source[name]["source"]))
    return json.dumps(book, indent=1).encode()


def main(commit):
    paths = git("ls-tree", "-r", "--name-only", f"{commit}:release").split()
    with tarfile.open(HERE / f"held-labs-{commit}.tar.xz", "w:xz") as archive:
        for path in paths:
            if path.endswith(".ipynb") and not path[0].isdigit():
                content, member = filled_in(commit, path), tarfile.TarInfo(path)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    main(sys.argv[1])
