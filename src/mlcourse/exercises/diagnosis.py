"""Find the declared mistakes that give a student's very results."""

from collections.abc import Callable
from functools import partial
from itertools import chain

from mlcourse.exercises.compared import Mistake
from mlcourse.exercises.trials import Verdict, Verdicts
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import same_data


def matching_mistakes(
    verdicts: Verdicts, known: Callable[[], list[tuple[Mistake, Verdicts]]], atol: float
) -> list[Mistake]:
    """Those that fail on the same inputs with the same results. `known` gives their verdicts."""
    theirs = [verdict for case in verdicts for verdict in case]
    faults = {verdict.fault for verdict in theirs}
    # Failing everywhere with no numbers to compare could have any cause.
    is_vague = not any(verdict.outcome.telling_error for verdict in theirs)
    if (is_vague and faults <= {Fault.ERROR, Fault.TYPE, Fault.BLANK}) or faults == {None}:
        return []

    def matching(are_alike: Callable[[float, Verdict, Verdict], bool]) -> list[Mistake]:
        same = partial(are_alike, atol)
        return list({m: 0 for m, ours in known() if all(map(same, theirs, chain(*ours)))})

    has_wrong_numbers = bool(faults & {Fault.VALUE, Fault.NAN})
    return matching(alike) or (matching(_alike_in_numbers) if has_wrong_numbers else [])


def alike(atol: float, a: Verdict, b: Verdict) -> bool:
    if a.fault != b.fault or a.outcome.error != b.outcome.error:
        return False
    if a.outcome.telling_error != b.outcome.telling_error:
        return False
    return a.fault in (None, Fault.CHANGED, Fault.ERROR) or same_data(atol, a.got, b.got)


def _alike_in_numbers(atol: float, theirs: Verdict, ours: Verdict) -> bool:
    """Like `alike`, but blind to a second bug that raises an error or changes an argument."""
    passes = {theirs.fault, ours.fault} <= {None, Fault.CHANGED}
    return passes or theirs.fault == Fault.ERROR or alike(atol, theirs, ours)
