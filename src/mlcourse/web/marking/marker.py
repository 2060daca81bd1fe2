"""The marker who sent the request, with the gradebook open for them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from flask import request
from nbgrader import api
from werkzeug.exceptions import Forbidden, NotFound

from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.answers import Answer, QuestionToMark, find_answer, find_question
from mlcourse.records.marking.shares import ANYONE, A, Pile, Shares
from mlcourse.records.marking.tallies import Tally
from mlcourse.web.context import account, is_staff, parts

LOCKED_SECONDS = 15


@dataclass(frozen=True)
class Progress:
    marked: int
    total: int

    @classmethod
    def of(cls, answers: Sequence[Answer | Tally]) -> "Progress":
        return cls(sum(not answer.is_waiting for answer in answers), len(answers))


class Marker:
    def __init__(self, gradebook: api.Gradebook) -> None:
        self.gradebook, self.served, self.me = gradebook, parts().served, account().name
        self.shares = Shares(self.served.course, gradebook, self.served.marking)

    def own(self, pile: Pile[A]) -> list[A]:
        """Staff who have been given no share may help with anyone's."""
        has_all = is_staff() and self.me not in self.served.marking.markers
        return pile.answers if has_all else pile.of(self.me, ANYONE)

    def may_mark(self, answer: Answer, pile: Pile[A]) -> bool:
        """Late work can shift an answer to a neighbour's share while its marker has it open."""
        if is_staff() or pile.owners.get(answer.id) in (self.me, ANYONE):
            return True
        return answer.marker == self.me or parts().leases.is_held(self.me, answer.id)

    def question(self, cell_id: str) -> QuestionToMark:
        if not (question := find_question(self.gradebook, cell_id)):
            raise NotFound("There is no such question. It may have been left out of the course.")
        return question

    def answer(self, grade_id: str) -> tuple[Answer, Pile[Answer]]:
        if not (answer := find_answer(self.gradebook, grade_id)):
            raise NotFound("There is no such answer. Newer work may have taken its place.")
        if not self.may_mark(answer, pile := self.shares.pile(answer.question)):
            raise Forbidden("That answer is in another marker's share.")
        return answer, pile

    def name_of(self, assignment: str, student: str) -> str:
        """Staff see who wrote an answer only if they ask."""
        if self.served.marking.anonymous and not (is_staff() and request.args.get("names")):
            return ""
        if group := self.served.class_list.groups.of(assignment, student):
            return f"Group {group.name} ({', '.join(group.members)})"
        return f"{self.served.person(student).name} ({student})".lstrip()

    def is_frozen(self, question: QuestionToMark) -> bool:
        return self.served.term.schedules[question.assignment].is_frozen


@contextmanager
def as_marker() -> Iterator[Marker]:
    with open_gradebook(parts().served.course, LOCKED_SECONDS) as gradebook:
        yield Marker(gradebook)
