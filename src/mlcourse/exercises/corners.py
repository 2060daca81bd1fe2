"""Points where corners are declared: the main idea carries them, and a bug is paid for once."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from mlcourse.exercises.base import BaseExercise, Case
from mlcourse.exercises.trials import Credit, Tried, Verdict
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.checking.traits import Traits, striking, usual
from mlcourse.notebook_kit.faults import Fault

# Shares of an exercise's points: the most that all its corners can cost, and what one costs that
# has no case of its own.
CORNERS_SHARE, ODD_INPUT_SHARE = 0.3, 0.15
PAID = "Another case shows the same error, so it is counted only once."
ODD = "The idea is right, but some of the inputs show a small error."
CAPPED = f"Edge cases never cost more than {CORNERS_SHARE:.0%} of an exercise."
# It takes this many unexplained failures, each far out, to show that an idea is wrong.
LEAST_SCATTERED = 3
_NEARLY = Rule(rtol=1e-3, atol=1e-9)
_STOPPED = (Fault.TIMEOUT, Fault.STALLED, Fault.MEMORY, Fault.CRASH, Fault.UNREACHED)


class _Failure(NamedTuple):
    """A case that lost points. `signs` are common to its failures, and so may be their cause."""

    place: int
    case: Case
    loss: float
    is_main: bool
    share_failed: float
    signs: frozenset[str]


def ordinary_trials(cases: Sequence[Case], traits: Sequence[Sequence[Traits]]) -> list[list[bool]]:
    """Mark the trials of each main case with the fewest traits unusual both there and at first."""
    mains = [own for case, own in zip(cases, traits, strict=True) if case.is_main]
    expected, found = usual(mains[0]) if mains else frozenset(), []
    for case, own in zip(cases, traits, strict=True):
        odd = [len(striking(one) - expected - usual(own)) for one in own]
        found.append([case.is_main and count == min(odd) for count in odd])
    return found


def credit_with_corners(
    exercise: BaseExercise, trials: list[list[Tried]], credits: list[Credit]
) -> list[Credit]:
    """Limit what the corners cost. `credits` are those that each case would earn by itself."""
    failures = _failures(exercise.cases, trials, credits)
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
        if note != PAID:
            charged.append(one)
        credits[one.place] = Credit(round(one.case.points - loss, 6), note)
    return credits


def _failures(
    cases: Sequence[Case], trials: list[list[Tried]], credits: list[Credit]
) -> list[_Failure]:
    harmless = usual([one.traits for one in chain(*trials) if not one.verdict.fault])
    scattered, found = _scattered(cases, trials, harmless), []
    for index, (case, row) in enumerate(zip(cases, trials, strict=True)):
        if signs := [_signs(t.verdict, t.traits - harmless) for t in row if t.verdict.fault]:
            loss, shared = case.points - credits[index].points, frozenset.intersection(*signs)
            is_main = case.is_main and (index in scattered or not _has_the_idea(row, shared))
            found.append(_Failure(index, case, loss, is_main, len(signs) / len(row), shared))
    return found


def _scattered(cases: Sequence[Case], trials: list[list[Tried]], harmless: Traits) -> set[int]:
    """The main cases in which a wrong idea shows, even if most of their inputs pass.

    A wrong idea is often right by luck, as when it picks one of a few candidates. Unlike a bug, it
    then gives wrong values in several cases, on ordinary inputs too, and with no one cause.
    """
    failed, passed = Counter[str](), Counter[str]()
    for _, verdict, traits, _ in chain(*trials):
        if verdict.fault in (None, Fault.CHANGED):
            passed.update(striking(traits))
        elif verdict.fault not in _STOPPED:
            failed.update(striking(traits))
    causes = set(failed - passed)
    unexplained = [
        (i, one)
        for i, row in enumerate(trials)
        for one in row
        if _is_far_out(one.verdict, one.question.expected)
        and not (cases[i].stated or one.traits & causes)
    ]
    signs = [one.traits - harmless for _, one in unexplained]
    if len(unexplained) < LEAST_SCATTERED or len({i for i, _ in unexplained}) < 2:
        return set()
    if frozenset.intersection(*signs):
        return set()
    found = {i for i, one in unexplained if one.is_ordinary}
    # A later main case may hold a corner that no trait describes, so one alone shows too little.
    return found if len(found) > 1 or _first_main(cases) in found else set()


def _is_far_out(verdict: Verdict, expected: Any) -> bool:
    """Whether a value shows a wrong idea. An error, a NaN or a few lost digits shows only a bug."""
    if verdict.fault != Fault.VALUE or verdict.note:
        return False
    return bool(_NEARLY.compare(verdict.got, expected).fault)


def _first_main(cases: Sequence[Case]) -> int:
    return next(place for place, case in enumerate(cases) if case.is_main)


def _has_the_idea(row: Sequence[Tried], shared: frozenset[str]) -> bool:
    """Right on the first input and two in three, or on all ordinary ones with one cause left."""
    right = [one.verdict.fault in (None, Fault.CHANGED) for one in row]
    if right[0] and 3 * sum(right) >= 2 * len(right):
        return True
    wrong = [one for one, was in zip(row, right, strict=True) if not was]
    if any(one.is_ordinary for one in wrong):
        return False
    is_cut_short = all(one.verdict.fault in _STOPPED for one in wrong)
    return is_cut_short or (sum(right) > 1 and bool(striking(shared)))


def _signs(verdict: Verdict, traits: Traits) -> frozenset[str]:
    outcome = verdict.outcome
    if verdict.fault in (Fault.CHANGED, Fault.UNREACHED):
        return frozenset([Fault.CHANGED] if outcome.changed else [])
    return (
        traits | {f"{outcome.error} at {outcome.cell}:{outcome.line}"} if outcome.error else traits
    )
