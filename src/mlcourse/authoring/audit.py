"""Test the tests of one exercise, on the course's own code and in this process."""

import ast
import inspect
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from mlcourse.authoring.checks import public_checks
from mlcourse.authoring.mutants import mutants
from mlcourse.authoring.sources import as_answer
from mlcourse.exercises.base import BaseExercise, Function
from mlcourse.judging.answer_key import AnswerKey, Question, quietly
from mlcourse.judging.diagnose import matching_mistakes
from mlcourse.judging.examples import candidates, size_of
from mlcourse.runner.bans import CALCULUS, watching
from mlcourse.runner.calls import Outcome, invoke

LAZY_SHARE = 0.1
MUTANT_SECONDS = 3
SMALL_EXAMPLE = 60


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
    assignment: str, exercise: BaseExercise, seeds: Sequence[int], namespace: dict[str, Any]
) -> Finding:
    counts = len(exercise.cases), len(exercise.right_forms), len(exercise.mistakes)
    finding = Finding(assignment, exercise.name, exercise.points, *counts)
    problems = [*_declaration_problems(exercise), *_public_problems(exercise, namespace)]
    caught: dict[str, list[bool]] = {}
    for seed in seeds:
        answer_key = AnswerKey(exercise, seed)
        problems += _fairness_problems(answer_key)
        for mistake, verdicts in answer_key.mistake_verdicts:
            lost = sum(answer_key.earned(verdicts)) < exercise.points - 1e-9
            caught.setdefault(mistake.name, []).append(lost)
            matched = [match.name for match in matching_mistakes(answer_key, verdicts)]
            if lost and matched != [mistake.name]:
                others = ", ".join(name for name in matched if name != mistake.name)
                cause = (
                    f"cannot be told from {others}" if others else "gives no results to recognise"
                )
                problems.append(f"the mistake {mistake.name} {cause}")
        finding.lazy_share = max(
            finding.lazy_share, _lazy_share(answer_key) if seed in seeds[:2] else 0
        )
    for name, lost_marks in caught.items():
        if not any(lost_marks):
            problems.append(f"the mistake {name} keeps full marks")
        elif not all(lost_marks):
            problems.append(f"the verdict on the mistake {name} changes with the seed")
    if finding.lazy_share > LAZY_SHARE + 1e-9:
        problems.append(f"a constant or do-nothing answer earns {finding.lazy_share:.0%}")
    first = AnswerKey(exercise, seeds[0])
    problems += [*_ban_problems(first), *_try_mutants(first, finding)]
    finding.advice += _example_advice(first)
    finding.problems = list(dict.fromkeys(problems))
    return finding


def _declaration_problems(exercise: BaseExercise) -> Iterator[str]:
    if len(exercise.mistakes) < exercise.min_mistakes:
        yield f"declare at least {exercise.min_mistakes} mistakes"
    if len(exercise.right_forms) < exercise.min_right_forms:
        yield f"declare at least {exercise.min_right_forms} other right forms"
    contract = (inspect.getdoc(exercise.reference) or "").lower().replace("scikit-learn", "sklearn")
    if exercise.kind == "function" and "tolerance" not in contract:
        yield "the docstring does not state the tolerance"
    for ban in exercise.banned:
        if ban != CALCULUS and ban.rsplit(".", 1)[-1].lower() not in contract:
            yield f"the docstring does not mention the ban on {ban}"
    for function in [*exercise.right_forms, *(mistake.function for mistake in exercise.mistakes)]:
        ast.parse(as_answer(function, exercise.name))


def _public_problems(exercise: BaseExercise, namespace: dict[str, Any]) -> Iterator[str]:
    checks = public_checks(exercise, namespace)
    for form in [exercise.reference, *exercise.right_forms]:
        try:
            with quietly():
                exec(checks, {**namespace, exercise.name: form})
        except Exception as error:
            yield f"the right form {form.__name__} fails a public check: {error}"


def _fairness_problems(answer_key: AnswerKey) -> Iterator[str]:
    for form in answer_key.exercise.right_forms:
        for case, verdicts in zip(
            answer_key.exercise.cases, answer_key.try_trusted(form), strict=True
        ):
            if failed := next((verdict for verdict in verdicts if verdict.fault), None):
                cause = failed.outcome.error or failed.fault
                yield f"the right form {form.__name__} loses the case {case.name} ({cause})"


def _ban_problems(answer_key: AnswerKey) -> Iterator[str]:
    exercise = answer_key.exercise
    for form in [
        exercise.reference,
        *exercise.right_forms,
        *(m.function for m in exercise.mistakes),
    ]:
        broken: list[str] = []
        with quietly(), watching(exercise.banned, broken.append):
            for case in answer_key.cases:
                invoke(form, case[0].packed, answer_key.given)
        if broken:
            yield f"{form.__name__} reaches the banned {broken[0]}"


def _lazy_share(answer_key: AnswerKey) -> float:
    """The best share of the points for an answer that computes nothing."""
    exercise = answer_key.exercise

    def filled(value: Any, number: float) -> Any:
        if isinstance(value, list):
            return [filled(item, number) for item in value]
        return np.full(np.shape(value), number)

    def share(answer: Function) -> float:
        verdicts = [[answer_key.verdict(q, answer(q)) for q in case] for case in answer_key.cases]
        return sum(answer_key.earned(verdicts)) / exercise.points

    def constant(value: Any, question: Question) -> Outcome:
        return Outcome(value)

    def right_shape(number: float, question: Question) -> Outcome:
        return Outcome(filled(question.expected, number))

    def echo(index: int, question: Question) -> Outcome:
        return invoke(lambda *args, **kwargs: args[index], question.packed, answer_key.given)

    constants: list[Any] = [None, 0.0, 1.0]
    answers = [partial(echo, index) for index in range(3)]
    if exercise.kind == "function":
        constants += [case[0].expected for case in answer_key.cases]
        answers += [partial(right_shape, number) for number in (0, 0.5, 1)]
    elif exercise.kind == "derivation":
        constants += [[number] * len(exercise.cases) for number in (0, 1)]
    else:
        keys = [case.name for case in exercise.cases]
        constants += [dict.fromkeys(keys, question.expected) for question in answer_key.questions]
    with quietly():
        return max(map(share, answers + [partial(constant, value) for value in constants]))


def _try_mutants(answer_key: AnswerKey, finding: Finding) -> Iterator[str]:
    unused = set(answer_key.exercise.equivalents)
    for name, mutant in mutants(answer_key.exercise.reference):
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
    try:
        with _time_limit(MUTANT_SECONDS), quietly():
            return not any(
                answer_key.verdict(
                    question, invoke(mutant, question.packed, answer_key.given)
                ).fault
                for question in sorted(answer_key.questions, key=size_of)
            )
    except _OutOfTime:
        return False


def _example_advice(answer_key: AnswerKey) -> Iterator[str]:
    exercise = answer_key.exercise
    if exercise.kind != "function":
        return
    for mistake in exercise.mistakes:
        function = partial(mistake.function, **mistake.variants[0])
        with quietly():
            found = any(
                public.verdict(question, invoke(function, question.packed, public.given)).fault
                for public, question in candidates(exercise, [c.name for c in exercise.cases])
                if size_of(question) <= SMALL_EXAMPLE
            )
        if not found:
            yield f"feedback has no small failing example for the mistake {mistake.name}"
