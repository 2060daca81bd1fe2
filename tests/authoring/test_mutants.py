"""The one mutator: the audit's mutants, and the edits that the search for a bug adds to them."""

import ast

import numpy as np

from mlcourse.exercises.mutants import mutants
from mlcourse.sandbox.runner.edits import basic_edits, edits_of


def scaled(x, power=2):
    """Has a default, an axis and a conversion."""
    return float(np.max(x**power, axis=0)) > 0.5


def repeated(x):
    """Has the same term twice."""
    return -x, -x


def test_mutants_have_the_names_that_authors_list_as_equivalent():
    assert sorted(dict(mutants(scaled))) == sorted(
        [
            "2 -> 3",
            "2 -> 1",
            *(
                f"float(np.max(x ** power, axis=0)) > 0.5 -> float(np.max(x ** power, axis=0)) {to}"
                for to in (">= 0.5", "< 0.5", "> 1.5", "> 0.25")
            ),
            "np.max(x ** power, axis=0) -> np.max(x ** power)",
            "np.max(x ** power, axis=0) -> np.min(x ** power, axis=0)",
            "np.max(x ** power, axis=0) -> x ** power",
            "x ** power -> x * power",
            "axis=0 -> axis=1",
        ]
    )


def test_each_mutant_has_one_change_and_a_repeated_name_is_numbered():
    results = {name: mutant(1) for name, mutant in mutants(repeated)}
    assert results == {"-x -> x": (1, -1), "-x -> x #2": (-1, 1)}


def test_the_search_tries_the_basic_edits_and_more_but_leaves_the_signature():
    tree = ast.parse("def f(a, b=1):\n    return a - b").body[0]

    def results(edits):
        found = set()
        for edit in edits:
            with edit.applied():
                found.add(ast.unparse(tree).removeprefix("def f(a, ").replace(":\n    return", ""))
        return found

    assert results(basic_edits(tree)) == {"b=2) a - b", "b=0) a - b", "b=1) a + b"}
    searched = results(edits_of(tree))
    assert searched >= {"b=1) a + b", "b=1) b - a", "b=1) a - b / 2"}
    assert all(text.startswith("b=1)") for text in searched)
