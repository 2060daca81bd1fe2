"""The public checks, as a notebook's cells call them."""

import inspect
import io
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from mlcourse.notebook_kit.calling import bans
from mlcourse.notebook_kit.calling.snippets import run_snippet
from mlcourse.notebook_kit.checking.clues import clues_in, error_clue
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.evidence import Seen, silently
from mlcourse.notebook_kit.checking.forms import option_in, other_form
from mlcourse.notebook_kit.checking.imports import lacking_for, lacking_in
from mlcourse.notebook_kit.checking.likeness import numbers_in, resembled
from mlcourse.notebook_kit.checking.relations import relation_in
from mlcourse.notebook_kit.checking.report import (
    FAILED,
    PASSED,
    UNWRITTEN,
    WARNING,
    Report,
    example_text,
    own_line,
    report_on_stub,
    show_rich,
    side_by_side,
)
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.checking.steps import seen_steps, step_hint
from mlcourse.notebook_kit.checking.typesetting import typeset_step
from mlcourse.notebook_kit.faults import FAULTS, Fault
from mlcourse.notebook_kit.values import as_data, brief, fresh_copy, numeric, snapshot
from mlcourse.notebook_kit.versions import loaded_versions, record_line

CHANGED = "Your function changed an argument passed to it. Work on a copy."
NOT_OURS = "`{}`, which is not one of this course's libraries. Grading may not have it"
# An answer draws a warning if it seems to need this share of its time in grading.
SLOW_SHARE = 0.5
# Allowed for the libraries that an answer imports on its first call.
IMPORT_SECONDS = 3


class Toolkit:
    """`drawn` gives each exercise's drawn checks, and `namespace` is the notebook's."""

    def __init__(
        self, namespace: dict[str, Any], drawn: Callable[[str], Drawn], failure: type[Exception]
    ) -> None:
        self.namespace, self.failure, self._drawn_for = namespace, failure, drawn
        self.results: dict[str, tuple[str, Any]] = {}
        self._failures: dict[str, str] = {}
        self._drawn, self._report = Drawn(), Report()
        self._banned: list[str] = []
        self._name, self._calls = "", 0

    # ---- Whole cells

    def checks_for(self, answer: Any) -> Callable[[Any], None]:
        return lambda checks: self._run_cell(checks, answer, is_value=False)

    def checks_for_variable(self, name: str) -> Callable[[Any], None]:
        return lambda checks: self._run_cell(checks, checks.__globals__.get(name, ...), True)

    def check_summary(self, *names: str) -> None:
        passed = 0
        for name in names:
            sign, answer = self.results.get(name, (UNWRITTEN, None))
            words = {PASSED: "", FAILED: "fails a check", UNWRITTEN: "not written yet"}[sign]
            if name not in self.results:
                words = "its check has not been run"
            elif callable(answer) and self.namespace.get(name) is not answer:
                words = ", ".join(filter(None, [words, "defined again after its check ran"]))
            passed += sign == PASSED
            print(f"{sign} {name}: {words}" if words else f"{sign} {name}")
        print(f"\n{passed} of {len(names)} exercises pass their checks.")
        print(record_line(loaded_versions()))
        for warning in self._import_warnings():
            print(WARNING, warning)

    def show_failure(self, name: str) -> None:
        print(self._failures.get(name, f"# No generated check of {name} has failed."))

    def not_passing(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if self.results.get(name, (PASSED,))[0] != PASSED]

    def not_known_to_pass(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if self.results.get(name, (UNWRITTEN,))[0] != PASSED]

    def any_fail(self, names: Sequence[str]) -> bool:
        return any(self.results.get(name, (PASSED,))[0] == FAILED for name in names)

    def _run_cell(self, checks: Any, answer: Any, is_value: bool) -> None:
        name = self._name = checks.__code__.co_varnames[0]
        self._drawn, self._report = self._drawn_for(name), Report()
        self._calls, started, loaded = 0, time.perf_counter(), len(sys.modules)
        try:
            if answer is ...:
                raise NotImplementedError
            # Validate counts anything on standard error as a failure, and warnings cost nothing.
            with redirect_stderr(sys.stdout), self._tripwires():
                self._run_examples(
                    checks, fresh_copy(answer) if is_value else self._watched(answer)
                )
                if "plot" not in self._drawn.options:
                    self._run_drawn(
                        name, (lambda: fresh_copy(answer)) if is_value else answer, is_value
                    )
        except NotImplementedError as error:
            self._report = report_on_stub(error, name, self.namespace)
        else:
            has_imported = len(sys.modules) > loaded
            self._warn_if_slow(time.perf_counter() - started, has_imported)
            self._check_imports(answer)
        called = answer.__code__.co_names if inspect.isfunction(answer) else ()
        if self._report.failed and (earlier := self.not_passing([n for n in called if n != name])):
            advice = f"It calls `{earlier[0]}`, which does not pass its own checks yet."
            self._report.hint = f"{advice} {self._report.hint}".strip()
        self.results[name] = self._report.sign, answer
        self._show()

    def _warn_if_slow(self, spent: float, has_imported: bool) -> None:
        """Grading makes more calls than the checks do, and on inputs that are no smaller."""
        drawn, calls = self._drawn, self._calls + len(self._drawn.checks)
        working = spent - IMPORT_SECONDS if has_imported else spent
        expected = working * drawn.calls / calls if calls else 0
        if drawn.seconds and expected > SLOW_SHARE * drawn.seconds:
            self._report.warnings.append(
                f"This may be too slow. These checks took {spent:.1f} s, so grading may need "
                f"about {expected:.0f} s. It allows {drawn.seconds:g} s, on one core."
            )

    def _check_imports(self, answer: Any) -> None:
        used = lacking_for(answer, self.namespace, self._drawn.modules)
        for module in used:
            self._fail(f"Your answer uses {NOT_OURS.format(module)}. The answer would then fail.")
        self._report.warnings += self._import_warnings(but=used)

    def _import_warnings(self, but: Sequence[str] = ()) -> list[str]:
        return [
            f"The notebook imports {NOT_OURS.format(module)}, so do not use it in an answer."
            for module in lacking_in(self.namespace, [*self._drawn.modules, *but])
        ]

    def _show(self) -> None:
        self._report.show(self.failure)

    def _typeset(self, name: str, step: Any) -> None:
        typeset_step(name, step)

    def _show_plot(self, pictures: Callable[[], list[str]]) -> None:
        for picture in pictures():
            show_rich({"image/png": picture, "text/plain": "(Your plot.)"})

    def _fail(self, text: str) -> None:
        if text not in self._report.failed:
            self._report.failed.append(text)

    @contextmanager
    def _tripwires(self) -> Iterator[None]:
        self._banned = [name for name in self._drawn.banned if bans.exists(name)]
        bans.arm(self._banned)
        try:
            yield
        finally:
            bans.arm([])

    def _watching(self) -> Any:
        return bans.watching(self._banned, lambda routine: self._fail(bans.in_words(routine)))

    def _watched(self, function: Any) -> Any:
        def watched(*args: Any, **kwargs: Any) -> Any:
            before, self._calls = snapshot([args, kwargs]), self._calls + 1
            with self._watching():
                result = function(*args, **kwargs)
                result = list(result) if isinstance(result, Iterator) else result
            if snapshot([args, kwargs]) != before:
                self._fail(CHANGED)
            return result

        return watched

    def _run_examples(self, checks: Any, answer: Any) -> None:
        try:
            checks(answer)
        except NotImplementedError:
            raise
        except Exception as error:
            where = own_line(error, self.namespace)
            self._fail(f"The checks above raised {type(error).__name__}: {error}{where}")
            seen = Seen(Fault.ERROR, None, None, type(error).__name__, str(error))
            self._report.hint = error_clue([seen])

    def _run_drawn(self, name: str, answer: Any, is_value: bool) -> None:
        checks, rule, runs = self._drawn.checks, self._drawn.rule(), []
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            for check in checks:
                with self._watching():
                    ran = run_snippet(check.snippet, self.namespace, name, answer, is_value)
                if isinstance(ran.exception, NotImplementedError):
                    raise ran.exception
                runs.append((check, ran, check.compare(ran.outcome, rule, name, self.namespace)))
                if runs[-1][2].fault:
                    self._fail(check.label)
        failed = [run for run in runs if run[2].fault]
        labels = dict.fromkeys(check.label for check in checks)
        self._report.passed += [label for label in labels if label not in self._report.failed]
        if not failed:
            return
        # One or two numbers seldom show a pattern, so short inputs count as equally short.
        check, ran, found = min(
            failed, key=lambda run: (max(len(run[0].snippet.inputs), 250), not run[0].ordinary)
        )
        example = check.example(found, ran.shown(), rule, self.namespace, ran.outcome.value)
        self._failures[name] = example.inputs
        where = own_line(ran.exception, self.namespace) if ran.exception else ""
        self._report.detail = example_text(example, name, where)
        seen = [check.seen(ran.outcome, rule, name, self.namespace) for check, ran, _ in runs]
        known = self._drawn.mistakes
        self._report.hint = silently(
            lambda: resembled(seen, known) or relation_in(seen) or clues_in(seen)
        )

    # ---- The lines of a cell

    def check(self, label: str, got: Any, expected: Any, tolerance: float = 1e-4) -> None:
        """Compare one result with a rounded expected value."""
        if expected is True and isinstance(got, bool | np.bool_) and not got:
            self._fail(f"{label}: this is not true")
        elif problem := self._mismatch(as_data(got), expected, tolerance):
            values = "" if self._report.failed else f"\n{side_by_side(str(got), str(expected))}"
            self._fail(f"{label}: {problem}{values}")
        else:
            self._report.passed.append(label)

    def _mismatch(self, got: Any, expected: Any, tolerance: float) -> str:
        """Each part has its own scale, below a thousandth of which the digits do not count."""
        if isinstance(expected, tuple) and isinstance(got, list) and len(got) == len(expected):
            parts = (self._mismatch(g, e, tolerance) for g, e in zip(got, expected, strict=True))
            return next((f"in part {n}, {text}" for n, text in enumerate(parts, 1) if text), "")
        wanted, options = _as_floats(expected), self._drawn.options
        sizes = np.abs(numbers_in(wanted))
        floor = 1e-3 * tolerance * sizes[np.isfinite(sizes)].max(initial=0)
        rule = Rule(
            max(tolerance, options.get("rtol", 0)), max(floor, options.get("atol", 0), 1e-9)
        )
        if not (found := rule.compare(got, wanted)).fault:
            return ""
        if got is None:
            return "the result is None; is a `return` missing?"
        return rule.explain(found, wanted) or FAULTS[found.fault]

    def check_steps(self, steps: Any, at: Mapping[str, float], expected: Mapping[str, Any]) -> None:
        """Typeset each step of a derivation, and try it at this point and at the drawn ones."""
        names, data = list(expected), as_data(steps)
        points = {name: np.array([value]) for name, value in at.items()}
        here = seen_steps(
            data, {name: np.array([v], float) for name, v in expected.items()}, points
        )
        points = {name: np.array(values) for name, values in self._drawn.points.items()} or points
        drawn = seen_steps(data, {n: np.array(v) for n, v in self._drawn.steps.items()}, points)
        if not isinstance(data, list) or len(data) != len(names):
            self._fail(f"Return the steps {', '.join(names)}, in that order.")
            return
        place = ", ".join(f"{name} = {value:.6g}" for name, value in at.items())
        for index, (name, step, one) in enumerate(zip(names, steps, here, strict=True)):
            self._typeset(name, step)
            if one.message:
                self._fail(f"{name}: {one.message}")
            elif self._mismatch(one.got[0], expected[name], 1e-4):
                self._fail(f"{name}: yours is {brief(one.got[0], 6, 200)}, not {expected[name]}")
                self._report.detail = f"That is at {place}."
            elif drawn and drawn[index].fault:
                self._fail(f"{name}: it is right at {place}, but not everywhere")
            else:
                self._report.passed.append(name)
        if drawn:
            known = self._drawn.mistakes
            self._report.hint = silently(
                lambda: step_hint(names, drawn, [points] * len(names), known)
            )

    def check_plot(self, answer: Any) -> None:
        """Compare the plots that a function draws for the drawn inputs, and show one of them."""
        from mlcourse.notebook_kit.plots import checking

        name, names = self._name, self.namespace
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            found, shown = checking.check_plot(name, answer, self._drawn, names)
        for text in found.failed:
            self._fail(text)
            self._failures[name] = str(shown)
        self._report = replace(found, failed=self._report.failed)
        self._show_plot(lambda: checking.pictures_for(shown, name, answer, names))

    def check_choices(self, answers: Any, questions: list[str], options: list[str]) -> None:
        """See that each question has one of the options. Only grading says which are right."""
        if not isinstance(answers, Mapping):
            self._fail(f"Return a dict with the keys {questions}.")
            return
        for question in (q for q in questions if option_in(answers.get(q)) not in options):
            self._fail(f"The answer to {question!r} must be one of {options}.")
        if not self._report.failed:
            text = "Every question has an answer. Whether it is right is decided in grading."
            self._report.passed.append(text)

    def check_form(self, value: Any, expected: str) -> None:
        """See that a variable holds the right kind of value."""
        if found := other_form(value, expected):
            self._fail(f"It is {found}, and should be {expected}.")
        else:
            self._report.passed.append(
                f"It is {expected}. Whether it is right is decided in grading."
            )


def _as_floats(expected: Any) -> Any:
    """In a check cell a list stands for an array, and every number has been rounded."""
    if isinstance(expected, tuple):
        return list(map(_as_floats, expected))
    if isinstance(expected, dict):
        return as_data({key: _as_floats(item) for key, item in expected.items()})
    array = numeric(expected) if isinstance(expected, list | int | float) else None
    return as_data(expected if array is None else array)


def for_notebook(
    namespace: dict[str, Any], packed: Mapping[str, str], failure: type[Exception]
) -> Toolkit:
    def drawn(name: str) -> Drawn:
        return Drawn.unpacked(packed[name]) if name in packed else Drawn()

    return Toolkit(namespace, drawn, failure)
