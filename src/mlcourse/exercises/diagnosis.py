"""Name the cause of wrong results, or stay silent when the evidence is thin."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.trials import Question, Verdict, Verdicts
from mlcourse.faults import Fault
from mlcourse.values import near, numeric, same_data, same_labels, within

if TYPE_CHECKING:
    from mlcourse.exercises.judged import Mistake

ALMOST = (
    "Your results are close to the expected ones, but not within the tolerance. The usual causes "
    "are rounding, a small constant added for safety, single precision and stopping early."
)

Pair = tuple[Question, np.ndarray, np.ndarray]


def matching_mistakes(answer_key: AnswerKey, verdicts: Verdicts) -> list[Mistake]:
    """The declared mistakes that fail on the same inputs, with the same results."""
    theirs = [verdict for case in verdicts for verdict in case]
    faults = {verdict.fault for verdict in theirs}
    # Failing everywhere with no numbers to compare could have any cause.
    is_vague = not any(verdict.outcome.telling_error for verdict in theirs)
    if (is_vague and faults <= {Fault.ERROR, Fault.TYPE, Fault.BLANK}) or faults == {None}:
        return []

    def matching(alike: Callable[[float, Verdict, Verdict], bool]) -> list[Mistake]:
        same = partial(alike, answer_key.exercise.atol)
        known = answer_key.mistake_verdicts
        return list({m: 0 for m, ours in known if all(map(same, theirs, chain(*ours)))})

    has_wrong_numbers = bool(faults & {Fault.VALUE, Fault.NAN})
    return matching(_alike) or (matching(_alike_in_numbers) if has_wrong_numbers else [])


def _alike(atol: float, a: Verdict, b: Verdict) -> bool:
    if a.fault != b.fault or a.outcome.error != b.outcome.error:
        return False
    if a.outcome.telling_error != b.outcome.telling_error:
        return False
    return a.fault in (None, Fault.CHANGED, Fault.ERROR) or same_data(atol, a.got, b.got)


def _alike_in_numbers(atol: float, theirs: Verdict, ours: Verdict) -> bool:
    """A second slip, which raises an error or changes an argument, need not hide the first."""
    passes = {theirs.fault, ours.fault} <= {None, Fault.CHANGED}
    return passes or theirs.fault == Fault.ERROR or _alike(atol, theirs, ours)


def general_diagnosis(answer_key: AnswerKey, verdicts: Verdicts) -> str:
    """A relation counts only if it holds for every input, the passed ones too."""
    parts: dict[str, list[Pair]] = defaultdict(list)
    wrong: set[str] = set()
    for case, found in zip(answer_key.cases, verdicts, strict=True):
        for question, verdict in zip(case, found, strict=True):
            pieces = _pieces(question, verdict)
            if pieces is None:
                return ""
            for subject, got, expected in pieces:
                parts[subject].append((question, got, expected))
                if verdict.fault and not near(got, expected):
                    wrong.add(subject)
    faults = {verdict.fault for verdict in chain.from_iterable(verdicts)} - {None}
    everything = chain.from_iterable(parts.values())
    if faults == {Fault.VALUE} and all(_almost(got, expected) for _, got, expected in everything):
        return ALMOST
    with np.errstate(all="ignore"):
        relations = {subject: _relation(parts[subject]) for subject in sorted(wrong)}
    return " ".join(f"{subject} {text}" for subject, text in relations.items() if text)


def _almost(got: np.ndarray, wanted: np.ndarray) -> bool:
    return got.shape == wanted.shape and bool(within(got, wanted, 1e-4, 1e-7).all())


def _pieces(
    question: Question, verdict: Verdict
) -> list[tuple[str, np.ndarray, np.ndarray]] | None:
    got, expected = verdict.got, question.expected
    if not question.trial.is_compared:
        return []
    if verdict.note:
        return None
    if question.trial.view:
        if verdict.fault not in (None, Fault.VALUE, Fault.SHAPE):
            return []
        named = [(f"The step `{question.case.name}`", got, expected)]
    elif isinstance(expected, list) and isinstance(got, list) and len(got) == len(expected) <= 6:
        named = [(f"Part {i + 1} of your result", got[i], e) for i, e in enumerate(expected)]
    else:
        named = [("Your result", got, expected)]
    pieces = []
    for subject, ours, wanted in named:
        left, right = numeric(ours), numeric(wanted)
        if left is None or right is None or not same_labels(ours, wanted):
            return None
        pieces.append((subject, left, right))
    return pieces


def _relation(pairs: list[Pair]) -> str:
    def holds(transform: Callable[[Question, np.ndarray], np.ndarray]) -> bool:
        return all(near(got, transform(question, expected)) for question, got, expected in pairs)

    expected = np.concatenate([pair[2].ravel() for pair in pairs])
    telling = np.isfinite(expected) & (expected != 0)
    if len(np.unique(expected[telling])) < 3:
        return ""
    if holds(lambda q, e: e.swapaxes(-1, -2) if e.ndim > 1 else e):
        return "is transposed: its rows should be its columns."
    if any(got.shape != wanted.shape for _, got, wanted in pairs):
        if all(near(got.ravel(), wanted.ravel()) for _, got, wanted in pairs):
            return "has the right numbers in the wrong shape."
        return ""
    got = np.concatenate([pair[1].ravel() for pair in pairs])
    factor = float(np.median(got[telling] / expected[telling]))
    if holds(lambda q, e: -e):
        return "has the right size and the opposite sign."
    if (
        np.isfinite(factor)
        and factor != 0
        and abs(factor - 1) > 1e-3
        and holds(lambda q, e: factor * e)
    ):
        return f"is always {factor:.4g} times the expected one. Look for a constant factor."
    if holds(lambda q, e: e * _rows(q)):
        return "is too large by the number of rows. Is there a sum where a mean belongs?"
    if holds(lambda q, e: e / _rows(q)):
        return "is too small by the number of rows. Is there a mean where a sum belongs?"
    return ""


def _rows(question: Question) -> float:
    arrays = (arg for arg in question.trial.args if isinstance(arg, np.ndarray) and arg.ndim)
    return next((float(len(array)) for array in arrays), np.nan)
