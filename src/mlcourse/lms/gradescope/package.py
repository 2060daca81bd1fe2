"""Build the zip. It holds mlcourse itself, which no package index has."""

import sys
from collections.abc import Sequence
from pathlib import Path

import mlcourse
from mlcourse.course.files import write_zip
from mlcourse.judging.judge import make_keys
from mlcourse.judging.provenance import grading_files
from mlcourse.lms.gradescope.manifest import COURSE_FOLDER, MANIFEST, Manifest
from mlcourse.lms.gradescope.requirements import constraints, direct_constraints, requirements

SCRIPTS = ("setup.sh", "run_autograder")


def write_autograder(manifest: Manifest, path: Path, libraries: Sequence[str] = ()) -> None:
    assignment = manifest.assignment
    make_keys(assignment)  # Refuses tests that fail, or that have changed since the release.
    # A checkout made on Windows may have line ends that bash cannot read.
    texts = {name: Path(__file__).with_name(name).read_text() for name in SCRIPTS} | {
        MANIFEST: manifest.to_json(),
        "python-version": "{}.{}\n".format(*sys.version_info),
        "requirements.txt": requirements(libraries),
        "constraints.txt": constraints(),
        "direct-constraints.txt": direct_constraints(libraries),
    }
    course = grading_files(assignment.root, assignment.name)
    members = {name: text.encode() for name, text in texts.items()}
    members |= {f"{COURSE_FOLDER}/{name}": content for name, content in course.items()}
    write_zip(path, members | _grader(), executable=SCRIPTS)


def _grader() -> dict[str, bytes]:
    """Without `bundled`, the installed copy of every assignment's answers."""
    home = Path(mlcourse.__file__).parent
    names = [path.relative_to(home) for path in sorted(home.rglob("*")) if path.is_file()]
    return {
        f"grader/mlcourse/{name.as_posix()}": (home / name).read_bytes()
        for name in names
        if name.parts[0] != "bundled"
        if not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }
