"""An exercise in which the student gives a value to a variable of the notebook."""

import ast
import copy
import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from mlcourse.course.errors import CourseError
from mlcourse.exercises import sources
from mlcourse.exercises.base import Case, Function, Rng, quietly
from mlcourse.exercises.checks import call_text, checks_for
from mlcourse.exercises.judged import AnswerKey, LazyAnswer
from mlcourse.exercises.model import Model
from mlcourse.exercises.scripts import Script, construct, script_trials
from mlcourse.exercises.trials import Question, Verdict, Verdicts
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.checking.forms import form_of
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import close, fresh_copy, same_labels

NEAR_MISS = 0.005


class Variable(Model):
    """A value to compute. The reference's body becomes the cell, and its result is the value.

    Its parameters name variables that the notebook has by then: those of the set-up cells, and
    earlier exercises. `points` go to the value as a whole; cases may be declared besides.
    """

    kind = "variable"
    task = "compute"
    noun = "variable"
    is_value = True
    tries_edits = False
    min_mistakes = 1
    min_right_forms = 0

    def __init__(self, reference: Function, points: float | None = None, **options: Any) -> None:
        if inspect.isclass(reference) or "banned" in options:
            raise CourseError("a Variable's reference is a function, and it can have no bans")
        super().__init__(reference, **options)
        self._setup: Callable[[], Mapping[str, Any]] = dict
        _last_return(sources.definition_of(reference))
        if points is not None:
            self.add_case(Case("value", "The value.", points, script_trials(_read, False)))

    def answer_cell(self) -> str:
        node, lines = sources.definition_of(self.reference), sources.source_of(self.reference)
        body = lines.splitlines()[node.body[0].end_lineno :]
        last = _last_return(node).lineno - 1 - (node.body[0].end_lineno or 0)
        body[last] = body[last].replace("return", f"{self.name} =", 1)
        code = textwrap.dedent("\n".join(body))
        if sources.BEGIN not in code:
            code = f"{self.name} = ...\n{sources.BEGIN}\n{code}\n{sources.END}"
        contract = inspect.getdoc(self.reference) or ""
        return "".join(f"# {line}".rstrip() + "\n" for line in contract.splitlines()) + code

    def public_checks(self, namespace: dict[str, Any]) -> str:
        """Check only its form, since its value is the answer."""
        value = self.as_in_notebook(self.reference, namespace)
        form = None if self.any_shape else form_of(value)
        if not (form or self.examples):
            raise CourseError(f"{self.name} needs a public check: call its .example(...)")
        lines = [call_text("check_form", self.name, repr(form))] if form else []
        lines += self.example_checks(namespace, value)
        return checks_for(self.name, lines, f'checks_for_variable("{self.name}")')

    def needs(self) -> set[str]:
        return super().needs() | set(_parameters(self.reference))

    def as_in_notebook(self, form: Function, namespace: dict[str, Any]) -> Any:
        with quietly():
            return self.after_setup(lambda: namespace).runnable(form)()

    def as_answer(self, form: Function, variant: Mapping[str, Any] | None = None) -> str:
        required, node = sources.standing_alone(form, self.builds_on, variant)
        result = ast.unparse(_last_return(node).value or ast.Constant(None))
        return "\n".join([*required, *map(ast.unparse, node.body[:-1]), f"{self.name} = {result}"])

    def after_setup(self, namespace: Callable[[], Mapping[str, Any]]) -> Self:
        prepared = copy.copy(self)
        prepared._setup = namespace
        return prepared

    def runnable(self, form: Function) -> Function:
        return partial(self._value_of, form)

    def _value_of(self, form: Function) -> Any:
        def argument(name: str) -> Any:
            if name in self._setup():
                return fresh_copy(self._setup()[name])
            if name not in self.earlier:
                raise NameError(f"neither the set-up cells nor an earlier exercise defines {name}")
            return self._value_of(self.earlier[name].reference)

        return form(**{name: argument(name) for name in _parameters(form)})

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        """Put a near miss into words, as there can be no failing example."""
        verdict, note = super().verdict(question, outcome), ""
        if verdict.fault != Fault.VALUE or verdict.note or self.accepts:
            return verdict
        if not same_labels(verdict.got, question.expected):
            note = "Its index or columns are not those asked for, or are in another order."
        elif close(verdict.got, question.expected, NEAR_MISS, self.atol):
            note = "It is close, but not within the tolerance. Did you round it?"
        return replace(verdict, note=note)

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        """For a bare value, name only a declared mistake. A relation would give the value away."""
        if any(question.trial.is_compared and not question.size for question in key.questions):
            matches = self.matching_mistakes(key, verdicts)
            return matches[0].hint if len(matches) == 1 else ""
        return super().diagnose(key, verdicts)

    def may_show(self, question: Question) -> bool:
        """With no inputs, the expected result would be the answer itself."""
        return super().may_show(question) and question.size > 0

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        """The right value is a constant, so only trials with inputs or a score can be tried."""

        def where_it_applies(answer: LazyAnswer, question: Question) -> Outcome:
            applies = question.size or not question.trial.is_compared
            return answer(question) if applies else Outcome(error="NotImplementedError")

        return [partial(where_it_applies, answer) for answer in super().lazy_answers(key)]


def _read(rng: Rng) -> Script:
    return (yield construct())


def _parameters(form: Function) -> list[str]:
    parameters = inspect.signature(form).parameters.values()
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


def _last_return(node: sources.Definition) -> ast.Return:
    def returns(parent: ast.AST) -> int:
        children = [c for c in ast.iter_child_nodes(parent) if not isinstance(c, ast.FunctionDef)]
        return isinstance(parent, ast.Return) + sum(map(returns, children))

    if not isinstance(node.body[-1], ast.Return) or returns(node) > 1:
        raise CourseError(f"{node.name} becomes a cell, so it must have one `return`, at its end")
    return node.body[-1]
