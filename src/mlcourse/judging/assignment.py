"""All that a judge needs to know of an assignment, as plain data."""

from dataclasses import dataclass, field
from pathlib import Path

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.course.limits import Limits
from mlcourse.course.notebooks import Notebook

# The text of each answer cell, by notebook and grade id.
AnswerTexts = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Assignment:
    """A released assignment, with the settings and files that grading it takes.

    `ordinary_tests` holds, by notebook and grade id, the full text of ordinary nbgrader tests,
    and of any other read-only cell that has a hidden part.

    `code_digest` covers solutions/ and grader_tests/; `digest` covers the released files too.
    `source_digest` covers what only source/ has: files, and hidden parts of read-only cells.
    The grader's own set of `libraries` comes first. `withheld` names those of the `files` that
    students are not given. Where there are any, the `reference_answers` show which may be opened.
    """

    name: str
    root: Path
    templates: dict[str, Notebook]
    ordinary_tests: dict[str, dict[str, str]]
    code_digest: str
    digest: str
    seed: int
    limits: Limits = field(default_factory=Limits)
    files: dict[str, bytes] = field(default_factory=dict)
    student_may_replace: tuple[str, ...] = ()
    ordinary_cell_seconds: float = 30
    run_illustrations: bool = False
    ignored_stderr: str = ""
    source_digest: str = ""
    libraries: tuple[LibrarySet, ...] = (LibrarySet(),)
    withheld: tuple[str, ...] = ()
    reference_answers: AnswerTexts = field(default_factory=dict)

    @property
    def adaptation(self) -> Adaptation:
        """What the settings changed in its declared exercises, which have their own notebook."""
        return next(map(Adaptation.of, self.templates.values()), Adaptation())
