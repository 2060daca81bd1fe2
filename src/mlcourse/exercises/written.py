"""A question that the student answers in words, and that a person marks against a rubric."""

import inspect
import re
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.naming import DECLARED_QUESTION, QUESTION_PREFIX
from mlcourse.exercises.base import BaseExercise, Case, Function, GeneratedCell, is_positive

# What Python makes of `\alpha`, `\beta`, `\frac`, `\rho`, `\theta` and `\vec` in a plain string.
_SWALLOWED_TEX = re.compile(r"[\a\b\f\r\v][a-z]|\$[^$\n]*\t[a-z]")
# nbgrader would release whatever stood outside such a region.
_REGION = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


class Written(BaseExercise):
    """A question in words: the reference's docstring. It returns the model answer, in Markdown.

    Its cases are the items of the rubric.
    """

    kind = "written"
    task = "write"

    def __init__(self, reference: Function) -> None:
        super().__init__(reference)
        if inspect.isclass(reference) or inspect.signature(reference).parameters:
            raise CourseError(f"{self.name} must take no arguments, and return the model answer")
        answer = reference()
        self.question = self._markdown("the question", reference.__doc__)
        self.model_answer = self._markdown("the model answer", "" if answer is None else answer)

    def criterion(self, points: float, text: str) -> None:
        """Add an item to the rubric. A student sees it once their answer has been marked."""
        if not (is_positive(points) and isinstance(text, str) and text.strip()):
            raise CourseError(
                f"{self.name}: a criterion takes points above 0 and then what earns them, "
                'as in criterion(2, "Says that ...")'
            )
        label = " ".join(self._markdown("a criterion", text).split())
        self.add_case(Case(f"criterion_{len(self.cases) + 1}", label, points))

    def cells(self, assignment: str, namespace: dict[str, Any]) -> list[GeneratedCell]:
        """nbgrader empties the answer cell for students. The rubric is in neither."""
        if not self.cases:
            raise CourseError(f"{self.name} has no rubric; call its .criterion(points, text)")
        if not self.model_answer:
            raise CourseError(f"{self.name} has no model answer; return one from its function")
        question = f'{DECLARED_QUESTION}"{assignment}" -->\n\n{self.question}'
        by_hand = {"locked": False, "solution": True, "grade": True, "points": self.points}
        return [
            GeneratedCell(QUESTION_PREFIX + self.name, question, "markdown"),
            GeneratedCell(self.name, self.model_answer, "markdown", by_hand),
        ]

    def marking_guide(self) -> str:
        """Markdown for the marker alone."""
        rubric = "\n".join(f"- **{round(case.points, 2):g}:** {case.label}" for case in self.cases)
        parts = f"**Rubric, out of {self.points:g}**", rubric, "**Model answer**", self.model_answer
        return "\n\n".join(['<div class="alert alert-success marking-guide">', *parts, "</div>"])

    def _markdown(self, what: str, text: Any) -> str:
        if not isinstance(text, str):
            raise CourseError(f"{self.name}: {what} must be text, not {type(text).__name__}")
        if _SWALLOWED_TEX.search(text):
            raise CourseError(f'{self.name}: {what} has lost a backslash; write it as r"..."')
        if region := _REGION.search(text):
            raise CourseError(f"{self.name}: take `{region[0]}` out of {what}; none is needed")
        return inspect.cleandoc(text).strip()
