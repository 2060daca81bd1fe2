"""The tests that staff have accepted for each assignment. The server grades with no others."""

import json
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.judging.provenance import digest_of, grading_files, sha256
from mlcourse.records.current import CurrentTests, current_tests
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.schema import accepted_tests, attempts, results


class Permission(NamedTuple):
    """What the server may grade by itself with today's tests.

    `graded_work` has marks that other tests, another seed or other limits gave.
    """

    new_work: bool = False
    graded_work: bool = False
    published_work: bool = False


def accept_tests(
    course: Course, gradebook: api.Gradebook, name: str, even_if_published: bool = False
) -> None:
    """As they are now. The caller holds the course's lock, and commits."""
    if (tests := current_tests(course, gradebook, name)).fault:
        return
    digests = _digests(tests)
    if even_if_published or not rows_of(gradebook, accepted_tests, assignment=name, **digests):
        row = {"assignment": name, "even_if_published": even_if_published, **digests}
        put(gradebook, accepted_tests, **row)


def digest_sources(course: Course, name: str) -> str:
    """Of what a release is made from. No code of the course is run."""
    folder = course.path("source", name)
    paths = (p for p in sorted(folder.rglob("*")) if p.is_file())
    files = {p.relative_to(folder).as_posix(): p for p in paths}
    ignored = {".ipynb_checkpoints", "__pycache__"}
    own = {f"/{n}": p.read_bytes() for n, p in files.items() if ignored.isdisjoint(n.split("/"))}
    adapting = repr(course.settings.adapting(name)).encode()
    return digest_of({"": adapting, **own, **grading_files(course.root, name)})


def note_released_sources(course: Course, gradebook: api.Gradebook, name: str) -> None:
    """After `accept_tests`."""
    put(gradebook, accepted_tests, assignment=name, sources=digest_sources(course, name))


def released_sources(gradebook: api.Gradebook, name: str) -> str:
    """What `digest_sources` gave at the last release, if that is known."""
    return "".join(row.sources for row in rows_of(gradebook, accepted_tests, assignment=name))


def permission(gradebook: api.Gradebook, tests: CurrentTests) -> Permission:
    if tests.fault or not (tests.tests and tests.seed):
        return Permission()
    for row in rows_of(gradebook, accepted_tests, assignment=tests.name):
        digests = _digests(tests)
        is_same = row.tests == digests["tests"]
        is_all_same = is_same and row.conditions == digests["conditions"]
        return Permission(is_same, is_all_same, is_all_same and row.even_if_published)
    # It was released elsewhere or by an earlier version, so the marks show what staff have used.
    query = sql.select(results.c.tests).join(attempts, attempts.c.id == results.c.attempt)
    query = query.where(attempts.c.assignment == tests.name, results.c.submission_id.is_not(None))
    used = set(gradebook.db.scalars(query.distinct()))
    return Permission(not used or tests.tests in used)


def _digests(tests: CurrentTests) -> dict[str, str]:
    return {
        "tests": sha256(f"{tests.tests} {tests.settings.get('source')}"),
        "conditions": sha256(json.dumps([tests.seed, tests.settings], sort_keys=True)),
    }
