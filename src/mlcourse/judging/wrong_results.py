"""Digest an answer's wrong results, so that two students' can be compared without keeping them."""

import hashlib
from itertools import chain

import numpy as np

from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.trials import Verdicts
from mlcourse.notebook_kit.checking.likeness import numbers_in
from mlcourse.notebook_kit.faults import Fault

# Two programs with the same bug agree to about this many digits, however they are arranged.
DIGITS = 6


def wrong_results_digest(answer_key: AnswerKey, verdicts: Verdicts) -> str:
    """A digest, but none for an error, a NaN, a placeholder or a mistake, which many get alone."""
    wrong = {
        place: np.nan_to_num(numbers_in(verdict.got), posinf=0, neginf=0)
        for place, verdict in enumerate(chain(*verdicts))
        if verdict.fault in (Fault.VALUE, Fault.SHORT)
    }
    seen = {number for numbers in wrong.values() for number in numbers[:50].tolist()}
    is_placeholder = len(seen) < 3 and not any(2 * (number % 1) % 1 for number in seen)
    if is_placeholder or answer_key.exercise.matching_mistakes(answer_key, verdicts):
        return ""
    digest = hashlib.sha256()
    for place, numbers in wrong.items():
        scale = np.abs(numbers).max(initial=0) or 1
        digest.update(f"{place} {scale:.{DIGITS}g} ".encode())
        digest.update(np.rint(numbers / scale * 10**DIGITS).astype("<i4").tobytes())
    return digest.hexdigest()[:16]
