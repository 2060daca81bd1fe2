"""The program that Gradescope runs on each submission."""

import json
import sys
import time
import traceback
from contextlib import closing
from pathlib import Path
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.libraries.installing import NotInstalled, install
from mlcourse.course.startup import start_quickly
from mlcourse.course.time_limit import OutOfTime, time_limit
from mlcourse.judging.judges.local import LocalJudges, Setup
from mlcourse.judging.judges.second_judgement import Final
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import read_submission
from mlcourse.lms.gradescope.manifest import Manifest
from mlcourse.lms.gradescope.results import AS_TEXT, graded_results, not_graded
from mlcourse.sandbox.probes import try_protections
from mlcourse.sandbox.support import why_unconfined
from mlcourse.sandbox.zygote_client import ZygoteLost


def grade(manifest: Manifest, root: Path) -> dict[str, Any]:
    private = tuple(root / name for name in ("source", "submission", "results"))
    sandbox, breach = _try_confinement(private)
    if breach and not manifest.allow_unconfined:
        print("To grade here regardless, build the zip with `mlcourse gradescope --no-sandbox`.")
        results = not_graded("student code cannot be confined here, so none was run")
    else:
        setup = Setup(sandbox, private, tuple(manifest.preload), one_zygote=True)
        results = _judge(manifest, root, setup)
    verdict = f"Confinement did not hold: {breach}." if breach else "Confinement held."
    print(verdict)
    results["output"] = f"{results['output']}\n{verdict}".strip()
    results["extra_data"]["confined"] = not breach
    return results


def _try_confinement(private: tuple[Path, ...]) -> tuple[bool, str]:
    """Whether the sandbox can be used at all, and how it falls short, if it does."""
    if cause := why_unconfined():
        return False, cause
    try:
        # A container may offer the system calls without enforcing them, so try them for real.
        probes = try_protections(True, private, limits=False)
        failed = [promise for promise, held in probes if not held]
    except (CourseError, ZygoteLost, OSError) as error:
        return False, str(error)
    return True, f"these checks of student code failed: {'; '.join(failed)}" if failed else ""


def _judge(manifest: Manifest, root: Path, setup: Setup) -> dict[str, Any]:
    assignment = manifest.container.as_found().fit(manifest.assignment)
    print(f"Student code gets {assignment.limits.memory_mb} MB.")
    folder = list_folder(root / "submission")
    submission = read_submission(folder, assignment.templates, assignment.limits)
    try:
        with closing(LocalJudges(setup, 1)) as judges:
            # Nothing else of ours runs here, so no later moment would be quieter.
            ((_, graded),) = judges.grade(assignment, [(None, Final(submission))])
    except CourseError as error:
        # Only the instructor sees what is printed, and this may quote the hidden tests.
        print(error)
        return not_graded("the grader failed, not the student")
    return graded_results(graded.results, manifest.visibility)


def check(root: Path) -> None:
    """Work out the answers once, and install the other sets of libraries."""
    from mlcourse.judging.judge import make_keys

    make_keys(assignment := Manifest.read(root / "source").assignment)
    print("The tests load.")
    for libraries in assignment.libraries:
        try:
            install(libraries)
        except NotInstalled as error:
            print(f"WARNING: {error}. Work that needs them will be NOT GRADED.")


def main() -> None:
    start_quickly()
    root, started = Path(sys.argv[1]).resolve(), time.monotonic()
    if sys.argv[2:] == ["--check"]:
        check(root)
        return
    try:
        manifest = Manifest.read(root / "source")
        # At its own limit Gradescope would end the run, and give a 0 that looks final.
        with time_limit(manifest.container.seconds, by_the_clock=True):
            results = grade(manifest, root)
    except OutOfTime:
        results = not_graded(
            "it did not finish within Gradescope's time limit",
            "Look for loops that never end and hand it in again, or tell your instructor.",
        )
    except Exception:
        traceback.print_exc()
        results = not_graded("the grader failed, not the student")
    results |= AS_TEXT
    results |= {"execution_time": round(time.monotonic() - started), "stdout_visibility": "hidden"}
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
