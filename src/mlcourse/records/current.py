"""An assignment's tests as they are today, to hold its results against.

The versions of the grader and its libraries play no part, so an upgrade unsettles nothing.
"""

import copy
import json
import shlex
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.provenance import digest_of, grading_files, settings_of, sha256, versions_with
from mlcourse.records.gradebook import read_only
from mlcourse.records.registered import Registered, behind_settings
from mlcourse.records.released import load_released
from mlcourse.records.results import Result

# What has changed, and the step that comes before grading again.
Change = tuple[str, str]


def provenance(assignment: Assignment, sandbox: bool) -> dict[str, str]:
    """The fields of a `Result` that say what gave it."""
    settings = {"sandbox": sandbox, "run_illustrations": assignment.run_illustrations}
    return {
        "tests": assignment.digest,
        "code": assignment.code_digest,
        "seed": sha256(str(assignment.seed)),
        "versions": versions_with(assignment.libraries),
        "settings": json.dumps(settings | settings_of(assignment)),
    }


@dataclass(frozen=True)
class CurrentTests:
    """The digests are those of a `Result`, and are empty where their folder is gone.

    A `fault` holds back every grade. An assignment that has left source/ `is_archived`.
    """

    name: str
    tests: str = ""
    code: str = ""
    cells: str = ""
    seed: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    fault: Change | None = None
    is_archived: bool = False

    @property
    def release_step(self) -> str:
        return f"run `mlcourse release {shlex.quote(self.name)}`"

    @property
    def other_tests(self) -> Change:
        change = "the tests, solutions, points or released files have changed since it was graded"
        return change, f"{self.release_step} if you have not"

    def gave(self, practice: Result) -> bool:
        """Whether it can be compared with a result that is given today."""
        return self.tests in ("", practice.tests)

    def change_since(self, result: Result) -> Change | None:
        if self.fault:
            return self.fault
        if self.tests:
            is_same = result.tests == self.tests
        else:
            is_same = result.cells == self.cells and len({self.code, result.code} - {""}) < 2
        if not is_same:
            return self.other_tests
        if self.is_archived:
            return None
        if not self.seed:
            return "the seed that it was graded with is gone", "restore .mlcourse/seed if you can"
        if result.seed != self.seed:
            return "the seed has changed since it was graded", ""
        # A setting that only one release of the grader knows has not been changed by anyone.
        then = json.loads(result.settings)
        changed = [name for name, now in self.settings.items() if then.get(name, now) != now]
        if changed == ["source"]:
            return self.other_tests
        return (
            (f"the setting {changed[0]} has changed since it was graded", "") if changed else None
        )


def current_tests(course: Course, gradebook: api.Gradebook, name: str) -> CurrentTests:
    """It only reads."""
    registered = Registered(gradebook, name)
    found = CurrentTests(name, cells=registered.digest)
    if name not in course.assignments():
        return replace(found, is_archived=True)
    try:
        seed = course.stored_seed()
        found = replace(found, seed="" if seed is None else sha256(str(seed)))
        if behind_settings(course, name):
            change = "nbgrader_config.py now asks for other exercises or points than were released"
            return replace(found, fault=(change, found.release_step))
        if registered.behind_source(course):
            change = "tests or points in source/ have changed since the release"
            return replace(found, fault=(change, found.release_step))
        if not any(course.path("release", name).glob("*.ipynb")):
            code = digest_of(grading_files(course.root, name))
            return replace(found, code=code, settings=asdict(course.settings.limits))
        seeded = copy.copy(course)
        seeded.seed = seed or 0
        with read_only(gradebook, "release/ is not the release that the gradebook knows"):
            released = load_released(seeded, gradebook, name)
        return replace(found, tests=released.digest, settings=settings_of(released))
    except (CourseError, OSError) as error:
        change = f"what it was graded with cannot be checked ({error})"
        return replace(found, fault=(change, f"put that right or {found.release_step}"))
