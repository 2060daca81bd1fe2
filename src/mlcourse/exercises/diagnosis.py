"""Find the declared mistakes that give a student's very results."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from mlcourse.course.time_limit import OutOfTime, time_limit
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.trials import Verdict, Verdicts
from mlcourse.notebook_kit.checking.likeness import resembled
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import same_data

if TYPE_CHECKING:
    from mlcourse.exercises.judged import Mistake

MOST_CONSTANTS, SECONDS = 3, 2
_NUMBER = re.compile(r"(?<![\w.])\d{1,20}\.?\d{0,20}(?:[eE][-+]?\d{1,3})?")


def matching_mistakes(answer_key: AnswerKey, verdicts: Verdicts) -> list[Mistake]:
    """The declared mistakes that fail on the same inputs, with the same results."""
    theirs = [verdict for case in verdicts for verdict in case]
    faults = {verdict.fault for verdict in theirs}
    # Failing everywhere with no numbers to compare could have any cause.
    is_vague = not any(verdict.outcome.telling_error for verdict in theirs)
    if (is_vague and faults <= {Fault.ERROR, Fault.TYPE, Fault.BLANK}) or faults == {None}:
        return []

    def matching(are_alike: Callable[[float, Verdict, Verdict], bool]) -> list[Mistake]:
        same = partial(are_alike, answer_key.exercise.atol)
        known = answer_key.mistake_verdicts
        return list({m: 0 for m, ours in known if all(map(same, theirs, chain(*ours)))})

    has_wrong_numbers = bool(faults & {Fault.VALUE, Fault.NAN})
    return matching(alike) or (matching(_alike_in_numbers) if has_wrong_numbers else [])


def alike(atol: float, a: Verdict, b: Verdict) -> bool:
    if a.fault != b.fault or a.outcome.error != b.outcome.error:
        return False
    if a.outcome.telling_error != b.outcome.telling_error:
        return False
    return a.fault in (None, Fault.CHANGED, Fault.ERROR) or same_data(atol, a.got, b.got)


def _alike_in_numbers(atol: float, theirs: Verdict, ours: Verdict) -> bool:
    """A second bug, which raises an error or changes an argument, need not hide the first."""
    passes = {theirs.fault, ours.fault} <= {None, Fault.CHANGED}
    return passes or theirs.fault == Fault.ERROR or alike(atol, theirs, ours)


def hint_with_constants(answer_key: AnswerKey, verdicts: Verdicts, code: str) -> str:
    """Try each family of mistakes with the numbers that the student wrote, such as their `eps`."""
    numbers = list(dict.fromkeys(map(float, _NUMBER.findall(code))))
    known = []
    with suppress(OutOfTime), time_limit(SECONDS):
        for mistake in answer_key.exercise.mistakes:
            for variant in _other_variants(mistake, numbers)[:MOST_CONSTANTS]:
                found = answer_key.try_trusted(partial(mistake.function, **variant))
                known.append((mistake.hint, answer_key.sketches(found)))
    return resembled(answer_key.seen(verdicts), known) if known else ""


def _other_variants(mistake: Mistake, numbers: list[float]) -> list[dict[str, float]]:
    declared = [pair for variant in mistake.variants for pair in variant.items()]
    sizes = [value for _, value in declared if type(value) in (int, float) and value > 0]
    if not declared or len(sizes) < len(declared) or len({name for name, _ in declared}) > 1:
        return []
    is_whole, reach = all(type(size) is int for size in sizes), 1e4 if max(sizes) < 1e-2 else 4
    near = [
        n for n in numbers if min(sizes) / reach <= n <= max(sizes) * reach and n not in (0.5, 1, 2)
    ]
    return [{declared[0][0]: int(n) if is_whole else n} for n in near if n not in sizes]
