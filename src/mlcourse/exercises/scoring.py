"""A case that earns a share of its points, decided from data that only the judge holds."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.exercises.scripts import Played, ScriptTrial
from mlcourse.exercises.trials import Verdict
from mlcourse.notebook_kit.faults import Fault, Unusable

# A share is rounded down to this many steps, so that marks are short and a miss is never full.
SHARE_STEPS = 100


@dataclass(frozen=True)
class Share:
    """What a scored script may return: a share from 0 to 1, and a sentence for the student."""

    share: float
    sentence: str = ""


@dataclass(frozen=True)
class _ScaledShare(Share):
    figure: float = math.nan


@dataclass(frozen=True)
class Scale:
    """The share rises in a straight line between two figures, either of which may be the larger."""

    nothing_at: float
    full_at: float

    def __post_init__(self) -> None:
        ends = self.nothing_at, self.full_at
        if not all(isinstance(end, Real) and math.isfinite(end) for end in ends):
            raise CourseError("`nothing_at` and `full_at` go together, and must be numbers")
        if self.nothing_at == self.full_at:
            raise CourseError("`nothing_at` and `full_at` must differ")

    def share_for(self, figure: float) -> Share:
        share = (figure - self.nothing_at) / (self.full_at - self.nothing_at)
        # Enough digits that a near miss does not read as the target itself.
        digits = 4 if share >= 1 or float(f"{figure:.4g}") != self.full_at else 7
        side = "more" if self.full_at > self.nothing_at else "less"
        return _ScaledShare(
            share,
            f"Yours is {figure:.{digits}g}. Points begin at {self.nothing_at:g}, "
            f"and are full at {self.full_at:g} or {side}.",
            figure,
        )


@dataclass(frozen=True)
class ScoredTrial(ScriptTrial):
    """A script that earns a share. `hint` is for a shortfall that matches no declared mistake."""

    is_compared = False
    scale: Scale | None = None
    hint: str = ""

    def finish(self, played: Played) -> Played:
        if played.error or played.problem:
            return played
        result = self._as_share(played.returned)
        if math.isnan(result.share):
            note = "No score could be calculated from your results."
            return replace(played, problem=Unusable(Fault.NAN), note=note)
        share = math.floor(min(max(result.share, 0), 1) * SHARE_STEPS + 1e-7) / SHARE_STEPS
        if isinstance(result, _ScaledShare) and math.isfinite(result.share):
            played = replace(played, figure=(result.figure, result.share))
        return replace(played, value=share, note=result.sentence)

    def _as_share(self, result: Any) -> Share:
        if isinstance(result, Share):
            return result
        match result:
            case Real() as figure if self.scale:
                return self.scale.share_for(float(figure))
            case (Real() as figure, str(finding)) if self.scale:
                scaled = self.scale.share_for(float(figure))
                told = f"{scaled.sentence} {finding}".strip()
                return replace(scaled, sentence=told) if scaled.share < 1 else scaled
        wanted = "one number" if self.scale else "a Share, or be given `nothing_at` and `full_at`"
        raise CourseError(f"a scored case must return {wanted}; this gives {type(result).__name__}")


def scored_verdict(played: Played) -> Verdict:
    """The share earned, with the results by which a mistake is recognised."""
    results = [move.data for move in played.moves if move.is_data]
    fault = None if played.value == 1 else Fault.SHORT
    return Verdict(
        played, fault, got=results, share=played.value, note=played.note, figure=played.figure
    )
