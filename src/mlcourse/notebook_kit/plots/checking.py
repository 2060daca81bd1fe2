"""The public check of a plot."""

import io
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from functools import partial
from typing import Any

from mlcourse.notebook_kit.calling.snippets import Ran, Snippet, run_snippet
from mlcourse.notebook_kit.checking.drawn import Drawn, DrawnCheck
from mlcourse.notebook_kit.checking.report import Report, own_line, side_by_side
from mlcourse.notebook_kit.plots.capturing import new_figures, pictures_of
from mlcourse.notebook_kit.plots.likeness import Traces, mistakes_in, trace_of, wrong_aspects
from mlcourse.notebook_kit.plots.reading import plot_data
from mlcourse.notebook_kit.plots.rule import ASPECTS, PlotRule
from mlcourse.notebook_kit.values import as_data

# Longer code is not printed unless the student asks for it.
LONGEST_CODE = 1500


def check_plot(
    name: str, answer: Any, drawn: Drawn, names: dict[str, Any]
) -> tuple[Report, Snippet]:
    """The findings, and the code of the plot to show: the first that fails, if any does."""
    rule, runs = PlotRule(**drawn.options["plot"]), []
    for check in drawn.checks:
        ran = run_snippet(check.snippet, names, name, partial(plot_data, answer), False)
        if isinstance(ran.exception, NotImplementedError):
            raise ran.exception
        if error := ran.exception:
            failure = f"Your function raised {ran.outcome.error}: {error}{own_line(error, names)}"
            return Report(failed=[failure], detail=_to_run(name, check.snippet)), check.snippet
        runs.append((check, ran))
    report, shown = Report(), drawn.checks[0].snippet
    for aspect in rule.aspects:
        for check, ran in runs:
            if found := rule.difference(aspect, ran.outcome.value, as_data(check.wanted())):
                if not report.failed:
                    shown, results = check.snippet, side_by_side(found.yours, found.expected)
                    report.detail = f"{_to_run(name, shown)}\n\n{results}"
                report.failed.append(f"{aspect.capitalize()}: {found.sentence}.")
                break
        else:
            report.passed.append(ASPECTS[aspect])
    if report.failed:
        report.hint = " ".join(mistakes_in(traces_of(rule, runs), drawn.options["mistakes"]))
    return report, shown


def traces_of(rule: PlotRule, runs: Sequence[tuple[DrawnCheck, Ran]]) -> Traces:
    """An answer that raises has none."""
    if any(ran.exception for _, ran in runs):
        return {}
    pairs = [(ran.outcome.value, as_data(check.wanted())) for check, ran in runs]
    return wrong_aspects({a: [trace_of(rule, a, *pair) for pair in pairs] for a in rule.aspects})


def _to_run(name: str, snippet: Snippet) -> str:
    if len(str(snippet)) > LONGEST_CODE:
        return f'The input is long; `show_failure("{name}")` prints code to run.'
    return f"To see it, run:\n\n{snippet}"


def pictures_for(snippet: Snippet, name: str, answer: Any, names: dict[str, Any]) -> list[str]:
    """What this code draws, as PNGs in base64. There are none if it raises."""

    def draw(*args: Any, **kwargs: Any) -> None:
        with redirect_stdout(io.StringIO()):
            answer(*args, **kwargs)

    with suppress(Exception), warnings.catch_warnings(action="ignore"), new_figures() as figures:
        if not run_snippet(snippet, names, name, draw, False).exception:
            return pictures_of(figures)
    return []
