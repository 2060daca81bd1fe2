"""What grading returns and the gradebook stores: plain data that survives JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from mlcourse.judging.repair.locate import Submission
from mlcourse.notebook_kit.faults import FailingExample, Fault

GRADED, NEEDS_REVIEW, MISSING = "graded", "needs_review", "missing"
# A mark keeps this much of its answer.
ANSWER_CHARACTERS = 20_000


@dataclass
class CaseResult:
    """The points of one case. `note` is a sentence from the judge, such as the student's figure.

    `figure` is that figure, and the share that it would earn if there were no bounds.
    """

    label: str
    points: float
    earned: float
    fault: Fault | None = None
    note: str = ""
    figure: Sequence[float] | None = None


@dataclass
class Criterion:
    """An item of a written answer's rubric."""

    label: str
    points: float


@dataclass
class Mark:
    """The finding for one graded cell. `score` is None where a person must decide.

    `digest` changes when the work that the cell is about does; format 1 has none.
    `test_digest` changes when a declared exercise does; formats 1 and 2 have none.
    `hint_lines` are those of the student's own that the hint points to.
    `pictures` holds those attached to a written answer, or drawn by a plot, as data addresses.
    Only a declared written answer has a `question` and a `rubric`.
    `wrong_results` is a digest of unusual wrong results, for `mlcourse similar` and no student.
    """

    cell: str
    answer_cell: str
    kind: str
    title: str
    points: float
    score: float | None
    attempted: bool = True
    problem: str = ""
    line: str = ""
    hint: str = ""
    hint_lines: str = ""
    answer: str = ""
    cases: list[CaseResult] = field(default_factory=list)
    example: FailingExample | None = None
    digest: str = ""
    test_digest: str = ""
    pictures: dict[str, str] = field(default_factory=dict)
    question: str = ""
    rubric: list[Criterion] = field(default_factory=list)
    wrong_results: str = ""

    @property
    def is_by_hand(self) -> bool:
        return self.kind in ("written", "manual") or self.score is None

    @property
    def is_choice(self) -> bool:
        """So few answers are possible that to say whether one is right gives the right one away."""
        return self.kind == "choice"

    @property
    def plots(self) -> list[str]:
        """The addresses of what the answer drew on a public input."""
        return list(self.pictures.values()) if self.kind == "plot" else []

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        cases = [
            CaseResult(**{**case, "fault": Fault(case["fault"]) if case["fault"] else None})
            for case in data["cases"]
        ]
        example = data["example"] and FailingExample(**data["example"])
        rubric = [Criterion(**item) for item in data.get("rubric", ())]
        return cls(**{**data, "cases": cases, "example": example, "rubric": rubric})


@dataclass
class NotebookResult:
    """The findings for one notebook. `review` says why it could not be graded, if it could not.

    `libraries` names the set that it ran on, with the versions; formats 1 to 6 have none.
    """

    name: str
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    review: str = ""
    libraries: str = ""

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**{**data, "marks": [Mark.from_dict(mark) for mark in data["marks"]]})


@dataclass
class GradedBefore(Submission):
    """Work that this very grader has marked under the same seed and settings."""

    earlier: list[NotebookResult] = field(default_factory=list)


@dataclass
class GradedSubmission:
    """All that grading gives. `notebooks` go to autograded/. `retry` marks a fault that may pass.

    `files` are those that notebooks with ordinary tests wrote or changed.
    Work that was `stopped_for_time` has no results yet, and must be judged once more.
    """

    results: list[NotebookResult] = field(default_factory=list)
    notebooks: dict[str, str] = field(default_factory=dict)
    retry: bool = False
    files: dict[str, bytes] = field(default_factory=dict)
    stopped_for_time: bool = False

    @property
    def review(self) -> str:
        return "; ".join(dict.fromkeys(result.review for result in self.results if result.review))

    def add(self, result: NotebookResult, notebook: str) -> None:
        self.results.append(result)
        self.notebooks[result.name] = notebook
