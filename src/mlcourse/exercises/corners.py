"""Points where corners are declared: the main idea carries them, and a slip is paid for once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress
from typing import TYPE_CHECKING, Any, NamedTuple

from mlcourse.exercises.base import Case
from mlcourse.exercises.trials import Credit, Verdict, Verdicts, plain_credit
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.checking.traits import Traits, striking, usual
from mlcourse.notebook_kit.faults import Fault

if TYPE_CHECKING:
    from mlcourse.exercises.answer_key import AnswerKey

# Shares of an exercise's points: the most that all its corners can cost, and what one costs that
# has no case of its own.
CORNERS_SHARE, ODD_INPUT_SHARE = 0.3, 0.15
PAID = "The same slip as in another case, and counted once."
ODD = "The idea is right, and some of the inputs show a slip."
CAPPED = f"Corners never cost more than {CORNERS_SHARE:.0%} of an exercise."
# It takes this many unexplained failures, each far out, to show that an idea is wrong.
LEAST_SCATTERED = 3
_NEARLY = Rule(rtol=1e-3, atol=1e-9)
_STOPPED = (Fault.TIMEOUT, Fault.STALLED, Fault.MEMORY, Fault.CRASH, Fault.UNREACHED)


class _Failure(NamedTuple):
    """`signs` are what all the case's failures have in common, and so may be their cause."""

    place: int
    case: Case
    loss: float
    is_main: bool
    share_failed: float
    signs: frozenset[str]


def ordinary_trials(cases: Sequence[Case], traits: Sequence[Sequence[Traits]]) -> list[list[bool]]:
    """In each main case, those with the fewest traits that are unusual both there and at first."""
    mains = [own for case, own in zip(cases, traits, strict=True) if case.is_main]
    expected, found = usual(mains[0]) if mains else frozenset(), []
    for case, own in zip(cases, traits, strict=True):
        odd = [len(striking(one) - expected - usual(own)) for one in own]
        found.append([case.is_main and count == min(odd) for count in odd])
    return found


def credit_with_corners(key: AnswerKey, verdicts: Verdicts) -> list[Credit]:
    exercise = key.exercise
    credits = plain_credit(exercise.cases, verdicts)
    failures = _failures(key, verdicts, credits) if all(verdicts) else []
    missed = {one.place for one in failures if one.is_main}
    # Without the first main case there is no main idea for the rest to be corners of.
    if _first_main(exercise.cases) in missed:
        return credits
    room, charged = CORNERS_SHARE * exercise.points, [one for one in failures if one.is_main]
    for one in sorted(
        failures, key=lambda f: (bool(f.case.stated), -f.share_failed, f.case.is_main)
    ):
        if one.is_main:
            continue
        loss, note = one.loss, ""
        if any(one.case.stated or one.signs & other.signs for other in charged):
            loss, note = 0, PAID
        elif one.case.is_main:
            loss = min(loss, ODD_INPUT_SHARE * exercise.points)
            note = "" if Fault.CHANGED in one.signs else ODD
        if loss > room + 1e-9:
            loss, note = room, CAPPED
        room -= loss
        charged += [one] * (note != PAID)
        credits[one.place] = Credit(round(one.case.points - loss, 6), note)
    return credits


def _failures(key: AnswerKey, verdicts: Verdicts, credits: list[Credit]) -> list[_Failure]:
    trials = [list(zip(*row, strict=True)) for row in zip(verdicts, key.traits, strict=True)]
    harmless = usual([traits for row in trials for verdict, traits in row if not verdict.fault])
    scattered, found = _scattered(key, verdicts, harmless), []
    for index, (case, row) in enumerate(zip(key.exercise.cases, trials, strict=True)):
        if signs := [
            _signs(verdict, traits - harmless) for verdict, traits in row if verdict.fault
        ]:
            loss, shared = case.points - credits[index].points, frozenset.intersection(*signs)
            is_main = case.is_main and (
                index in scattered
                or not _has_the_idea(verdicts[index], key.ordinary[index], shared)
            )
            found.append(_Failure(index, case, loss, is_main, len(signs) / len(row), shared))
    return found


def _scattered(key: AnswerKey, verdicts: Verdicts, harmless: Traits) -> set[int]:
    """The main cases in which a wrong idea shows, even if most of their inputs pass.

    A wrong idea is often right by luck, as when it picks one of a few candidates. Unlike a slip, it
    then gives wrong values in several cases, on ordinary inputs too, and with no one cause.
    """
    cases, failed, passed = key.exercise.cases, Counter[str](), Counter[str]()
    for verdict, traits in zip(chain(*verdicts), chain(*key.traits), strict=True):
        if verdict.fault in (None, Fault.CHANGED):
            passed.update(striking(traits))
        elif verdict.fault not in _STOPPED:
            failed.update(striking(traits))
    causes = set(failed - passed)
    unexplained = [
        (i, j)
        for question, (i, j) in key.places.items()
        if _is_far_out(verdicts[i][j], question.expected)
        and not (cases[i].stated or key.traits[i][j] & causes)
    ]
    signs = [key.traits[i][j] - harmless for i, j in unexplained]
    if len(unexplained) < LEAST_SCATTERED or len({i for i, _ in unexplained}) < 2:
        return set()
    if frozenset.intersection(*signs):
        return set()
    found = {i for i, j in unexplained if key.ordinary[i][j]}
    # A later main case may hold a corner that no trait describes, so one alone shows too little.
    return found if len(found) > 1 or _first_main(cases) in found else set()


def _is_far_out(verdict: Verdict, expected: Any) -> bool:
    """An error, a NaN or a few lost digits is how a slip shows, and not a wrong idea."""
    if verdict.fault != Fault.VALUE or verdict.note:
        return False
    return bool(_NEARLY.compare(verdict.got, expected).fault)


def _first_main(cases: Sequence[Case]) -> int:
    return next(place for place, case in enumerate(cases) if case.is_main)


def _has_the_idea(
    verdicts: Sequence[Verdict], ordinary: Sequence[bool], shared: frozenset[str]
) -> bool:
    """Right on the first input and two in three, or on all ordinary ones with one cause left."""
    right = [verdict.fault in (None, Fault.CHANGED) for verdict in verdicts]
    if right[0] and 3 * sum(right) >= 2 * len(right):
        return True
    if not all(compress(right, ordinary)):
        return False
    is_cut_short = all(was or v.fault in _STOPPED for was, v in zip(right, verdicts, strict=True))
    return is_cut_short or (sum(right) > 1 and bool(striking(shared)))


def _signs(verdict: Verdict, traits: Traits) -> frozenset[str]:
    outcome = verdict.outcome
    if verdict.fault in (Fault.CHANGED, Fault.UNREACHED):
        return frozenset([Fault.CHANGED] if outcome.changed else [])
    return (
        traits | {f"{outcome.error} at {outcome.cell}:{outcome.line}"} if outcome.error else traits
    )
