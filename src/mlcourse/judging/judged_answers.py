"""Call each answer at the point of the notebook where it is to be judged.

That is where the student's check ran, or after their last definition if that comes later.
An answer that raises there is tried again once a later cell may have supplied what it lacks.
A variable is read where its check stands, or where it is first bound if that comes later.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.trials import Credit, Verdicts
from mlcourse.judging.student_session import FOR_TIME, Answers, StudentSession
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.faults import Fault

# Besides these, there is one more try at the end of the notebook.
MAX_RETRIES = 3


class StoppedForTime(Exception):
    """Work ran out of time. The machine's load may be the cause, so it must be judged again."""


@dataclass
class JudgedAnswer:
    """One definition's results, once `position` steps had run. `home` is the slot that holds it."""

    answers: Answers
    verdicts: Verdicts
    credits: list[Credit]
    position: int = 0
    home: int | None = None

    @property
    def earned(self) -> list[float]:
        return [credit.points for credit in self.credits]

    @property
    def errors(self) -> list[Outcome]:
        return [outcome for case in self.answers.cases for outcome in case if outcome.error]

    @property
    def is_complete(self) -> bool:
        return all(self.verdicts) and not self.answers.stopped

    @property
    def has_run(self) -> bool:
        return not (self.errors or self.answers.untouched or self.answers.stopped == Fault.CRASH)

    def improves_on(self, other: "JudgedAnswer") -> bool:
        """Whether it raises less and earns no less. More points alone would allow guessing."""
        if self.answers.banned or self.answers.stopped:
            return False
        return len(self.errors) < len(other.errors) and sum(self.earned) >= sum(other.earned)


@dataclass
class _Exercise:
    answer_key: AnswerKey
    check: int
    home: int | None = None
    due: bool = False
    may_lack: bool = False
    retries: int = 0
    judged: JudgedAnswer | None = None


def judge_answers(
    session: StudentSession,
    answer_keys: Iterable[AnswerKey],
    checks: Mapping[str, int],
    is_final: bool,
) -> dict[str, JudgedAnswer]:
    """Run the cells, and judge each exercise on the way. `checks` gives each check's slot.

    Unless this `is_final`, an answer that is stopped for time raises StoppedForTime.
    """
    exercises = {
        p.exercise.name: _Exercise(p, checks.get(p.exercise.name, -1)) for p in answer_keys
    }
    for step in session.run_steps():
        following = session.next_step
        for name, exercise in exercises.items():
            if exercise.judged and exercise.answer_key.exercise.is_value:
                continue
            if name in step.defined:
                exercise = exercises[name] = _Exercise(
                    exercise.answer_key, exercise.check, step.index, due=True
                )
            elif exercise.may_lack and name in step.supplied and exercise.retries < MAX_RETRIES:
                exercise.due, exercise.retries = True, exercise.retries + 1
            elif exercise.may_lack and not following:
                exercise.due = True
            if exercise.due and not (following and following.index < exercise.check):
                stopped = _ask(exercise, session).stopped
                if stopped in FOR_TIME and not is_final:
                    raise StoppedForTime
    return {
        name: exercise.judged or _judge(exercise.answer_key, Answers(untouched=True))
        for name, exercise in exercises.items()
    }


def _ask(exercise: _Exercise, session: StudentSession) -> Answers:
    answer_key = exercise.answer_key
    declared = answer_key.exercise
    answer = _judge(answer_key, session.ask(declared, answer_key.rounds, declared.banned))
    answer.position, answer.home = session.position, exercise.home
    if exercise.judged is None or answer.improves_on(exercise.judged):
        exercise.judged = answer
    # The student's process can see whether it is asked again, so that must not tell what is right.
    errors = {outcome.error for outcome in answer.errors}
    exercise.may_lack = bool(errors) and "MemoryError" not in errors and not answer.answers.stopped
    exercise.due = False
    return answer.answers


def _judge(answer_key: AnswerKey, answers: Answers) -> JudgedAnswer:
    verdicts: Verdicts = [[] for _ in answer_key.cases]
    if not (answers.banned or answers.untouched):
        verdicts = answer_key.verdicts(answers.cases, answers.stopped)
    return JudgedAnswer(answers, verdicts, answer_key.credit(verdicts))
