"""An exercise in which the student writes a function that draws a plot."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.exercises import mutants, sources
from mlcourse.exercises.base import Case, Function, Rng, is_positive
from mlcourse.exercises.checks import checks_for
from mlcourse.exercises.compared import CHANGED_SHARE, Mistake
from mlcourse.exercises.drawing import compressed_size
from mlcourse.exercises.function import trials_in
from mlcourse.exercises.judged import AnswerKey, JudgedExercise, RunSnippet, written_out_once
from mlcourse.exercises.shown import candidates, public_key
from mlcourse.exercises.trials import Question, Trial, Verdict, Verdicts
from mlcourse.exercises.written_out import written_out
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Snippet
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.faults import FailingExample, Fault, Unusable
from mlcourse.notebook_kit.plots.checking import traces_of
from mlcourse.notebook_kit.plots.likeness import Traces, mistakes_in, trace_of, wrong_aspects
from mlcourse.notebook_kit.plots.panels import Panel, panels_in
from mlcourse.notebook_kit.plots.reading import plot_data
from mlcourse.notebook_kit.plots.rule import ASPECTS, PlotRule, has_word
from mlcourse.notebook_kit.values import as_data

# Compressed bytes for one check: as a rule, and where there is no smaller one.
USUAL_BYTES, MOST_BYTES = 2000, 40_000
# A change to these keywords and calls is a change of style, and so makes no mutant.
_STYLE = {"alpha", "c", "color", "cmap", "edgecolor", "figsize", "fontsize", "linewidth", "lw"}
_STYLE |= {"markersize", "ms", "s", "width", "rwidth", "rotation", "zorder", "dpi", "capsize"}
_STYLE |= {"vmin", "vmax", "sharex", "sharey", "label", "annot", "grid", "tight_layout", "show"}
_STYLE |= {"colorbar", "figure", "legend", "text", "annotate", "tick_params", "margins", "axis"}
_STYLE |= {f"{prefix}{axis}lim" for prefix in ("", "set_") for axis in "xy"}
_STYLE |= {f"{p}{text}" for p in ("", "set_", "sup") for text in ("xlabel", "ylabel", "title")}


class Plot(JudgedExercise):
    """A function that draws with Matplotlib. Its `data`, `scales` and `labels` earn separately.

    It needs each label that the reference has. Where that label has one of the `words`, so must
    the student's. A list among them stands for any one of its words.
    """

    kind = "plot"
    task = "plot"
    draws = True
    min_mistakes = 2
    min_right_forms = 1

    def __init__(
        self,
        reference: Function,
        *,
        data: float = 0,
        scales: float = 0,
        labels: float = 0,
        words: Sequence[str | Sequence[str]] = (),
        rtol: float = 1e-6,
        **options: Any,
    ) -> None:
        if isinstance(reference, type):
            raise CourseError(f"{reference.__name__} is a class, and a Plot takes a function")
        super().__init__(reference, rtol=rtol, **options)
        if not is_positive(data):
            raise CourseError("give the plot's data some points, as in Plot(..., data=3, labels=1)")
        self.words = [[group] if isinstance(group, str) else list(group) for group in words]
        is_text = all(g and all(isinstance(w, str) and w for w in g) for g in self.words)
        if isinstance(words, str) or not is_text:
            raise CourseError('`words` takes a list, as in words=["loss", ["epoch", "step"]]')
        if words and not labels:
            raise CourseError("`words` are judged with the labels, so give `labels` some points")
        self._draws: list[Function] = []
        for name, points in zip(ASPECTS, (data, scales, labels), strict=True):
            if points:
                self.add_case(Case(name, ASPECTS[name], points, self._trials))
        constants = (
            n for n in ast.walk(sources.definition_of(reference)) if type(n) is ast.Constant
        )
        self._texts = sorted({node.value for node in constants if isinstance(node.value, str)})
        _draw_without_windows()

    def case(self, draw: Function | None = None, /, **points: Any) -> Function:
        """Declare hidden inputs: given a generator, it returns arguments or yields several sets."""
        if not callable(draw) or points:
            raise CourseError("write `@plot.case` alone; the points go to Plot(..., data=3)")
        self._draws.append(draw)
        return draw

    def _trials(self, rng: Rng) -> list[Trial]:
        if not self._draws:
            raise CourseError(
                f"{self.name} needs a function that draws its arguments: `@plot.case`"
            )
        return [trial for draw in self._draws for trial in trials_in(draw(rng))]

    def runnable(self, form: Function) -> Function:
        return partial(plot_data, form)

    @property
    def rule(self) -> PlotRule:
        aspects = [case.name for case in self.cases]
        return PlotRule(
            self.rtol, self.atol, aspects=aspects, words=self.words, public_texts=self._texts
        )

    # ---- The notebook

    def public_checks(self, namespace: dict[str, Any]) -> str:
        self._require_comparable()
        return checks_for(self.name, [f"check_plot({self.name})"])

    def _require_comparable(self) -> None:
        plots = [panels_in(question.expected) for question in public_key(self).questions]
        panels = [panel for plot in plots for panel in plot]
        if unread := [name for panel in panels for name in panel.unread]:
            raise CourseError(
                f"{self.name} draws what cannot be compared ({unread[0]}). A plot can have lines, "
                "points, bars, histograms, images and `fill_between`"
            )
        texts = [text for panel in panels for text in _labels_of(panel)]
        if "labels" in self.rule.aspects and not any(texts):
            raise CourseError(f"{self.name} has points for labels, and its reference draws none")
        for group in self.words:
            if not any(has_word(text, group) for text in texts):
                raise CourseError(f"no label that {self.name} draws has the word {group[0]!r}")

    def drawn_checks(self, namespace: Mapping[str, Any]) -> Drawn:
        """Every small input, and whatever else it takes to show each mistake."""
        key = public_key(self)
        written = (written_out(self, question, namespace) for question in key.cases[0])
        found = [one for one in written if one and compressed_size(one) <= MOST_BYTES]
        if not found:
            raise CourseError(
                f"{self.name} needs a case with small arguments that can be written as code, and "
                "on which its right forms pass, for the notebook's check"
            )
        usual = max(USUAL_BYTES, min(map(compressed_size, found)))
        chosen = [one for one in found if compressed_size(one) <= usual]
        for _, form in (forms := self.wrong_forms()):
            if all(one.is_passed_by(form) for one in chosen):
                chosen += [one for one in found if not one.is_passed_by(form)][:1]
        known = [
            (mistake.hint, traces_of(self.rule, [(one.check, one.run(form)) for one in chosen]))
            for mistake, form in forms
        ]
        # Which texts the reference has as constants is a part of its code.
        names = {s.name for q in key.questions for p in panels_in(q.expected) for s in p.series}
        rule = replace(self.rule, public_texts=sorted(names.intersection(self._texts)))
        options = {"plot": vars(rule), "mistakes": known}
        return Drawn(options, checks=[one.check for one in chosen])

    # ---- The verdict

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        if outcome.error:
            return Verdict(outcome, Fault.ERROR)
        if outcome is question.of_reference:
            _require_data(outcome.value)
        aspect = question.case.name
        if trace := trace_of(self.rule, aspect, outcome.value, question.expected):
            note = f"{trace[0][0].upper()}{trace[0][1:]}."
            return Verdict(outcome, Fault.VALUE, got=trace, note=note)
        if outcome.changed and aspect == "data":
            return Verdict(outcome, Fault.CHANGED, share=CHANGED_SHARE)
        return Verdict(outcome)

    # ---- Feedback

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        return " ".join(match.hint for match in self.matching_mistakes(key, verdicts))

    def matching_mistakes(self, key: AnswerKey, verdicts: Verdicts) -> list[Mistake]:
        known = [(mistake, self._traces(found)) for mistake, found in key.mistake_verdicts]
        return mistakes_in(self._traces(verdicts), known)

    def _traces(self, verdicts: Verdicts) -> Traces:
        def trace(verdict: Verdict) -> list[Any]:
            return verdict.got or ([verdict.fault] if verdict.fault == Fault.CHANGED else [])

        pairs = zip(self.cases, verdicts, strict=True)
        return wrong_aspects({case.name: list(map(trace, own)) for case, own in pairs})

    def failing_example(
        self, question: Question, verdict: Verdict, run: RunSnippet
    ) -> FailingExample | None:
        if verdict.fault != Fault.VALUE:
            example = super().failing_example(question, verdict, run)
            is_of_error = example and example.fault == Fault.ERROR
            return replace(example, expected="a plot") if example and is_of_error else example
        written = written_out_once(self, question)
        if not (written and (ran := run(written.check.snippet))) or ran[0].error:
            return None
        code, expected = str(written.check.snippet), as_data(written.check.wanted())
        return self.rule.example(question.case.name, code, ran[0].value, expected)

    def illustration(self) -> Snippet | None:
        questions = candidates(self, public_key(self).cases[0])
        written = next(filter(None, (written_out_once(self, one) for one in questions)), None)
        return written.check.snippet if written else None

    # ---- The audit

    def declaration_problems(self) -> Iterator[str]:
        yield from super().declaration_problems()
        for group in self.words:
            if not has_word(self.contract(), group):
                yield f"the docstring does not mention the word {group[0]!r}, which a label needs"

    def mutants(self) -> Iterator[tuple[str, Function]]:
        return mutants.mutants(self.reference, _is_style)


def _draw_without_windows() -> None:
    """A kernel keeps its own way of showing figures. Elsewhere none must open on the desktop."""
    import matplotlib

    ipython = sys.modules.get("IPython")
    if not (ipython and ipython.get_ipython()):
        matplotlib.use("agg")


def _require_data(plot: Any) -> None:
    try:
        if not panels_in(plot):
            raise CourseError("the reference draws no data")
    except Unusable as problem:
        raise CourseError(f"the reference is unusable: {problem}") from problem


def _labels_of(panel: Panel) -> list[str]:
    ticks = [tick for series in panel.series for tick in series.ticks]
    return [panel.xlabel, panel.ylabel, panel.title, *panel.legend, *ticks]


def _is_style(node: ast.AST) -> bool:
    match node:
        case ast.keyword(arg=name):
            return name in _STYLE - {"axis"}
        case ast.Expr(ast.Call(ast.Attribute(attr=name))):
            return name in _STYLE
    return False
