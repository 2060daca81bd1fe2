"""Test the tests of one exercise, on the course's own code and in this process."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mlcourse.authoring.public_checks import PublicChecks
from mlcourse.course.time_limit import OutOfTime, time_limit
from mlcourse.exercises.base import Function, quietly
from mlcourse.exercises.judged import AnswerKey, JudgedExercise, LazyAnswer
from mlcourse.exercises.probes import lacks, probe_questions
from mlcourse.exercises.shown import PUBLIC_SEEDS, candidates
from mlcourse.exercises.trials import Question, Verdict, put_all, run_here
from mlcourse.notebook_kit.calling.bans import watching
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.values import brief

MUTANT_SECONDS = 3
_VARY = "vary the right results more"


@dataclass
class Finding:
    """`problems` can make a mark wrong. `weaknesses` and `missing_forms` fail a strict audit."""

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
    weaknesses: list[str] = field(default_factory=list)
    missing_forms: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


def audit_exercise(
    assignment: str,
    exercise: JudgedExercise,
    seeds: Sequence[int],
    namespace: dict[str, Any],
    drawn: Drawn | None = None,
) -> Finding:
    """Try its right forms, mistakes and mutants on each seed, and on any `drawn` checks."""
    counts = len(exercise.cases), len(exercise.right_forms), len(exercise.mistakes)
    finding = Finding(assignment, exercise.name, exercise.points, *counts)
    public = PublicChecks(exercise, namespace, drawn or Drawn())
    problems = [*exercise.declaration_problems(), *_public_problems(exercise, public)]
    weaknesses = list(exercise.declaration_weaknesses())
    for seed in PUBLIC_SEEDS:
        problems += _probe_problems(exercise, seed)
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
                weaknesses.append(f"the mistake {mistake.name} {cause}")
        if seed in seeds[:2]:
            laziest = max(laziest, _laziest(answer_key, exercise.lazy_answers(answer_key)))
            share, how = _laziest(answer_key, exercise.lucky_answers(answer_key))
            if share > exercise.most_lazy_share + 1e-9 and seed == seeds[0]:
                weaknesses.append(f"one lucky guess earns {share:.0%}, {how}; {_VARY}")
    for name, lost_marks in caught.items():
        if not any(lost_marks):
            problems.append(f"the mistake {name} keeps full marks")
        elif not all(lost_marks):
            problems.append(f"the verdict on the mistake {name} changes with the seed")
    finding.lazy_share, how = laziest
    if finding.lazy_share > exercise.most_lazy_share + 1e-9:
        share = finding.lazy_share
        problems.append(f"a constant or do-nothing answer earns {share:.0%}, {how}; {_VARY}")
    first = AnswerKey(exercise, seeds[0])
    problems += _ban_problems(first)
    weaknesses += _try_mutants(first, finding)
    if drawn:
        problems += _hard_coded(first)
        weaknesses += _surprises(first, public)
    finding.weaknesses = list(dict.fromkeys(weaknesses))
    finding.missing_forms += exercise.missing_forms()
    finding.advice += exercise.advice(first)
    finding.problems = list(dict.fromkeys(problems))
    return finding


def _public_problems(exercise: JudgedExercise, public: PublicChecks) -> Iterator[str]:
    for form in [exercise.reference, *exercise.right_forms]:
        if failure := public.failure(form):
            yield f"the right form {form.__name__} fails a public check: {failure}"


def _surprises(answer_key: AnswerKey, public: PublicChecks) -> Iterator[str]:
    """Wrong forms that pass the public checks, and lose a case that those could have shown."""
    exercise = answer_key.exercise
    shown = list(filter(exercise.may_show, answer_key.questions))
    forms = [(f"the mistake {mistake.name}", form) for mistake, form in exercise.wrong_forms()]
    forms += [(f"the mutant `{name}`", mutant) for name, mutant in exercise.mutants()]
    for name, form in forms if shown else ():
        with suppress(OutOfTime), time_limit(max(MUTANT_SECONDS, exercise.limits.seconds)):
            if not public.failure(form) and not _passes(exercise, form, shown):
                advice = "add a small input or an example that shows it"
                yield f"{name} passes every public check and loses marks; {advice}"


def _hard_coded(answer_key: AnswerKey) -> Iterator[str]:
    """An answer that knows the result for every public input, and for no other."""
    exercise = answer_key.exercise
    public = {
        tuple(q.requests)
        for q in candidates(exercise, answer_key.questions)
        if q.size and not q.trial.view
    }

    def looked_up(question: Question) -> Verdict:
        is_known = tuple(question.requests) in public
        return exercise.verdict(
            question, question.of_reference if is_known else Outcome(error="KeyError")
        )

    earned = answer_key.earned([list(map(looked_up, case)) for case in answer_key.cases])
    for case, points in zip(exercise.cases, earned, strict=True):
        if points and not case.stated:
            yield f"the case {case.name} draws too little from `rng`: its checks give it away"


def _fairness_problems(answer_key: AnswerKey) -> Iterator[str]:
    for form in answer_key.exercise.right_forms:
        for case, verdicts in zip(
            answer_key.exercise.cases, answer_key.try_trusted(form), strict=True
        ):
            if failed := next((verdict for verdict in verdicts if verdict.fault), None):
                cause = failed.outcome.error or failed.note or failed.fault
                yield f"the right form {form.__name__} loses the case {case.name} ({cause})"


def _probe_problems(exercise: JudgedExercise, seed: int) -> Iterator[str]:
    for number, probe in enumerate(exercise.probes):
        questions = probe_questions(exercise, number, seed)
        for form in exercise.right_forms:
            with quietly():
                outcomes = put_all(questions, run_here(exercise.runnable(form)))
            if any(map(lacks, outcomes)):
                yield f"the right form {form.__name__} fails the probe {probe.name}"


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


def _laziest(answer_key: AnswerKey, answers: Sequence[LazyAnswer]) -> tuple[float, str]:
    """The best share of the points among these answers, and how it is earned."""
    exercise = answer_key.exercise

    def tried(answer: LazyAnswer) -> tuple[float, str]:
        verdicts = [[exercise.verdict(q, answer(q)) for q in case] for case in answer_key.cases]
        earned = answer_key.earned(verdicts)
        if not any(earned):
            return 0.0, ""
        best = earned.index(max(earned))
        result, case = brief(verdicts[best][0].got, 3, 80), exercise.cases[best].name
        how = f"by giving {result} in the case {case}"
        return sum(earned) / exercise.points, how

    with quietly():
        return max(map(tried, answers), default=(0.0, ""))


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


def _survives(answer_key: AnswerKey, mutant: Function) -> bool:
    exercise = answer_key.exercise
    try:
        with time_limit(max(MUTANT_SECONDS, exercise.limits.seconds)):
            return _passes(exercise, mutant, answer_key.questions)
    except OutOfTime:
        return False


def _passes(exercise: JudgedExercise, form: Function, questions: Sequence[Question]) -> bool:
    run = run_here(exercise.runnable(form))
    with quietly():
        return not any(
            exercise.verdict(question, question.put(run)).fault
            for question in sorted(questions, key=lambda question: question.size)
        )
