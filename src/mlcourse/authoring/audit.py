"""Test the tests of one exercise, on the course's own code and in this process."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mlcourse.exercises.answer_key import AnswerKey, quietly
from mlcourse.exercises.base import Function
from mlcourse.exercises.judged import JudgedExercise, LazyAnswer
from mlcourse.exercises.trials import run_here
from mlcourse.runner.bans import watching
from mlcourse.values import brief

LAZY_SHARE = 0.1
MUTANT_SECONDS = 3


@dataclass
class Finding:
    assignment: str
    exercise: str
    points: float
    cases: int
    right_forms: int
    mistakes: int
    lazy_share: float = 0.0
    mutants: int = 0
    equivalent: int = 0
    survivors: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


def audit_exercise(
    assignment: str, exercise: JudgedExercise, seeds: Sequence[int], namespace: dict[str, Any]
) -> Finding:
    counts = len(exercise.cases), len(exercise.right_forms), len(exercise.mistakes)
    finding = Finding(assignment, exercise.name, exercise.points, *counts)
    problems = [*exercise.declaration_problems(), *_public_problems(exercise, namespace)]
    caught: dict[str, list[bool]] = {}
    laziest = 0.0, ""
    for seed in seeds:
        answer_key = AnswerKey(exercise, seed)
        problems += _fairness_problems(answer_key)
        for mistake, verdicts in answer_key.mistake_verdicts:
            lost = sum(answer_key.earned(verdicts)) < exercise.points - 1e-9
            caught.setdefault(mistake.name, []).append(lost)
            matched = [match.name for match in exercise.matching_mistakes(answer_key, verdicts)]
            if lost and matched != [mistake.name]:
                others = ", ".join(name for name in matched if name != mistake.name)
                cause = (
                    f"cannot be told from {others}" if others else "gives no results to recognise"
                )
                problems.append(f"the mistake {mistake.name} {cause}")
        if seed in seeds[:2]:
            laziest = max(laziest, _laziest(answer_key))
    for name, lost_marks in caught.items():
        if not any(lost_marks):
            problems.append(f"the mistake {name} keeps full marks")
        elif not all(lost_marks):
            problems.append(f"the verdict on the mistake {name} changes with the seed")
    finding.lazy_share, results = laziest
    if finding.lazy_share > LAZY_SHARE + 1e-9:
        share = finding.lazy_share
        problems.append(f"a constant or do-nothing answer earns {share:.0%}, by giving {results}")
    first = AnswerKey(exercise, seeds[0])
    problems += [*_ban_problems(first), *_try_mutants(first, finding)]
    finding.advice += exercise.advice(first)
    finding.problems = list(dict.fromkeys(problems))
    return finding


def _public_problems(exercise: JudgedExercise, namespace: dict[str, Any]) -> Iterator[str]:
    checks, names = exercise.public_checks(namespace).source, exercise.names_for_checks(namespace)
    for form in [exercise.reference, *exercise.right_forms]:
        try:
            with quietly():
                exec(checks, {**names, exercise.name: exercise.as_in_notebook(form, namespace)})
        except Exception as error:
            yield f"the right form {form.__name__} fails a public check: {error}"


def _fairness_problems(answer_key: AnswerKey) -> Iterator[str]:
    for form in answer_key.exercise.right_forms:
        for case, verdicts in zip(
            answer_key.exercise.cases, answer_key.try_trusted(form), strict=True
        ):
            if failed := next((verdict for verdict in verdicts if verdict.fault), None):
                cause = failed.outcome.error or failed.note or failed.fault
                yield f"the right form {form.__name__} loses the case {case.name} ({cause})"


def _ban_problems(answer_key: AnswerKey) -> Iterator[str]:
    exercise = answer_key.exercise
    for form in [
        exercise.reference,
        *exercise.right_forms,
        *(m.function for m in exercise.mistakes),
    ]:
        broken: list[str] = []
        run = run_here(exercise.runnable(form))
        with quietly(), watching(exercise.banned, broken.append):
            for case in answer_key.cases if exercise.banned else ():
                case[0].put(run)
        if broken:
            yield f"{form.__name__} reaches the banned {broken[0]}"


def _laziest(answer_key: AnswerKey) -> tuple[float, str]:
    """The best share of the points for an answer that computes nothing, and what it gives."""
    exercise = answer_key.exercise

    def tried(answer: LazyAnswer) -> tuple[float, str]:
        verdicts = [[exercise.verdict(q, answer(q)) for q in case] for case in answer_key.cases]
        earned = answer_key.earned(verdicts)
        best = verdicts[earned.index(max(earned))][0]
        return sum(earned) / exercise.points, brief(best.got, 3, 80) if any(earned) else ""

    with quietly():
        return max(map(tried, exercise.lazy_answers(answer_key)))


def _try_mutants(answer_key: AnswerKey, finding: Finding) -> Iterator[str]:
    unused = set(answer_key.exercise.equivalents)
    for name, mutant in answer_key.exercise.mutants():
        survives = _survives(answer_key, mutant)
        if survives and name in unused:
            unused.remove(name)
            finding.equivalent += 1
            continue
        finding.mutants += 1
        if survives:
            finding.survivors.append(name)
    for name in sorted(unused):
        yield f"listed as equivalent, but no such mutant keeps full marks: {name}"


class _OutOfTime(BaseException):
    pass


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: Any) -> None:
        raise _OutOfTime

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def _survives(answer_key: AnswerKey, mutant: Function) -> bool:
    exercise = answer_key.exercise
    run = run_here(exercise.runnable(mutant))
    try:
        with _time_limit(max(MUTANT_SECONDS, exercise.limits.seconds)), quietly():
            return not any(
                exercise.verdict(question, question.put(run)).fault
                for question in sorted(answer_key.questions, key=lambda question: question.size)
            )
    except _OutOfTime:
        return False
