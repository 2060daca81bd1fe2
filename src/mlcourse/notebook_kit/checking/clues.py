"""Where no cause is known, say what the results show about where to look."""

import re
from collections.abc import Callable, Sequence
from math import comb
from typing import Any

import numpy as np

from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.likeness import is_constant, numbers_in
from mlcourse.notebook_kit.checking.parts import (
    WHOLE,
    Pair,
    keys_of,
    parts_of,
    passes_with_expected,
    sentence,
)
from mlcourse.notebook_kit.checking.traits import PASSED, striking
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import describe, numeric, within
from mlcourse.notebook_kit.values.base import walk

BY_CHANCE = 0.002
# An error's own words could spell out hidden inputs, so they only choose among ours.
_ERRORS = {
    r"(Name|UnboundLocal)Error": "A name is used before it has a value. Check its spelling, and "
    "that it is assigned or imported on every path to that line.",
    r"\w+: .*(broadcast|matmul|not aligned|[Mm]atrix size|core dimension|same number of dim|"
    r"must match exactly|must be square|cannot reshape)": "The shapes of two arrays do not match. "
    "Print each `.shape` on the line that fails, and look for a missing transpose or a wrong axis.",
    r"ValueError: The truth value": "`if`, `and`, `or`, `max` and `min` take one value, but were "
    "given an array. Use NumPy's entry-by-entry forms, such as `np.where` and `&`.",
    r"\w+: (Cannot cast|.*casting rule)": "An in-place operation puts floats into an array of "
    "integers. Start from an array of floats.",
    r"TypeError: .*boolean (subtract|negative)": "Booleans cannot be subtracted or negated. "
    "Convert them into numbers first.",
    r"\w+: .*(cannot be interpreted as an integer|indices must be|only integers|as indices must)": (
        "A float is used where a count or an index is needed. `/` always gives a float."
    ),
    r"IndexError: .*(out of bounds|out of range)": "An index is beyond the end of its array.",
    r"ZeroDivisionError": "Something is divided by zero.",
    r"LinAlgError: Singular": "The matrix that you invert or solve with has no inverse.",
    r"OverflowError": "A number grows too large for a float. Can you work with logarithms?",
    r"TypeError: .*(\^|bitwise_xor)": "`^` is not a power in Python. Write `**`.",
    r"ValueError: setting an array element with a sequence": "A tuple or list is used where an "
    "array or a number is needed. Does a function that you call return several values?",
    r"TypeError: .*'NoneType'": "Something on that line is `None`. Does a function have no "
    "`return`, or work in place?",
    r"\w+: .*(has no callable \w+ method|Cannot convert expression to float)": "A NumPy or `math` "
    "function is given a symbol. Use SymPy's, such as `sp.exp` and `sp.sqrt`.",
}
_PLACES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "its first entry or row": lambda at: at[0] == 0,
    "its last entry or row": lambda at: at[0] == at[0].max(),
    "its last column": lambda at: at[1] == at[1].max(),
    "its first column": lambda at: at[1] == 0,
    "the entries on its diagonal": lambda at: (at[0] == at[1]) & (at[0].max() == at[1].max()),
    "the entries outside its diagonal": lambda at: (at[0] != at[1]) & (at[0].max() == at[1].max()),
    "the entries or rows after the first": lambda at: at[0] > 0,
}


def clues_in(seen: Sequence[Seen]) -> str:
    """Each sentence states a fact about the results, and none guesses at the code."""
    failed = [one for one in seen if one.fault]
    if not failed:
        return ""
    wrong = [one for one in failed if one.is_wrong]
    if not wrong:
        return (
            "Your results are right, but you change an argument. `+=`, `sort` and assigning to "
            "entries all work in place, so make a copy first."
        )
    if is_constant(seen) and len(numbers_in(wrong[0].got)) and not any(one.error for one in seen):
        return "Your result does not depend on the arguments."
    with np.errstate(all="ignore"):
        # A second mistake on some corner need not hide what the ordinary inputs show.
        main = [one for one in wrong if one.ordinary] or wrong
        found = [
            _corner(seen),
            error_clue(main) or _not_finite(wrong) or _form(main) or _place(seen),
        ]
    return " ".join(filter(None, found))


def _corner(seen: Sequence[Seen]) -> str:
    """A trait that all the failures share, where chance is no likely reason for that."""
    wrong, right = [s for s in seen if s.is_wrong], [s for s in seen if not s.is_wrong]
    ordinary = [not one.is_wrong for one in seen if one.ordinary]
    if 3 * sum(ordinary) < len(ordinary) or len(right) < max(2, len(seen) / 4):
        return ""
    shared = frozenset.intersection(*(one.traits for one in wrong))
    passes = {trait: sum(trait in one.traits for one in right) for trait in sorted(shared)}

    def is_telling(trait: str) -> bool:
        by_chance = comb(len(wrong) + passes[trait], len(wrong)) / comb(len(seen), len(wrong))
        parts_them = not passes[trait] and trait in striking(shared)
        return 2 * passes[trait] < len(right) and (parts_them or by_chance < BY_CHANCE)

    telling = frozenset(filter(is_telling, shared))
    least = min(map(passes.__getitem__, telling), default=0)
    best = frozenset(trait for trait in telling if passes[trait] == least)
    passed = [t for t in passes if best and t.endswith(PASSED) and passes[t] == least]
    chosen = passed or sorted(striking(best) or best)
    return f"It fails only where {' and '.join(chosen)}." if 0 < len(chosen) <= 3 else ""


def error_clue(seen: Sequence[Seen]) -> str:
    if not (texts := [f"{one.error}: {one.message}" for one in seen if one.is_wrong]):
        return ""
    return next((t for form, t in _ERRORS.items() if all(re.match(form, e) for e in texts)), "")


def _not_finite(wrong: Sequence[Seen]) -> str:
    faults = [one.fault for one in wrong if one.has_result]
    if not faults or 3 * faults.count(Fault.NAN) < 2 * len(faults):
        return ""
    return (
        "Your results contain NaN or infinity. Look for an overflow, a division by zero, or the "
        "logarithm or root of a number that is not positive."
    )


def _form(wrong: Sequence[Seen]) -> str:
    first, faults = wrong[0], {one.fault for one in wrong}
    if not faults <= {Fault.TYPE, Fault.SHAPE}:
        return ""
    if all(one.got is None for one in wrong):
        return "Your function gives `None`. Is a `return` missing?"
    # A list of names is one result, however long.
    if (
        keys_of(wrong)
        and isinstance(first.expected, list)
        and set(map(type, first.expected)) != {str}
    ):
        count = len(first.expected)
        if all(not isinstance(one.got, list) or len(one.got) != count for one in wrong):
            return f"The docstring asks you to return {count} values together."
    if all(_kinds(one.got) == {"b"} and _kinds(one.expected) == {"i"} for one in wrong):
        return "You return boolean masks, but the docstring asks for integers such as indices."
    if (count := _count_returned(wrong)) and not isinstance(first.expected, list | dict):
        return f"Your function returns {count} values together, but it should return only one."
    for name, pairs in parts_of(wrong).items():
        ranks = {(pair.got.ndim, pair.expected.ndim) for pair in pairs}
        if len(pairs) == len(wrong) and len(ranks) == 1 and len(set(rank := ranks.pop())) == 2:
            got, wanted = (f"{n}-d" if n else "one number" for n in (min(rank[0], 8), rank[1]))
            advice = "a missing sum or mean, or arrays that broadcast"
            advice = advice if rank[0] > rank[1] else "a sum, mean or index with a missing axis"
            return sentence(f"{name} is {got}, and should be {wanted}. Look for {advice}.")
    if faults == {Fault.TYPE} and isinstance(first.expected, dict):
        return f"The result should be {describe(first.expected)} with the docstring's keys."
    return ""


def _kinds(data: Any) -> set[str]:
    return {part.dtype.kind for part in walk(data) if isinstance(part, np.ndarray)}


def _count_returned(wrong: Sequence[Seen]) -> int:
    """Of a tuple with parts of different shapes, as many a library function returns."""
    counts = {len(one.got) if isinstance(one.got, list) else 0 for one in wrong}
    is_ragged = all(numeric(one.got) is None for one in wrong)
    return count if len(counts) == 1 and is_ragged and 1 < (count := counts.pop()) < 7 else 0


def _place(seen: Sequence[Seen]) -> str:
    parts, keys = parts_of(seen), keys_of(seen)
    with_results = [one for one in seen if one.has_result]
    if not with_results or any(len(pairs) != len(with_results) for pairs in parts.values()):
        return ""
    wrong = [name for name, pairs in parts.items() if any(pair.differs for pair in pairs)]
    if seen[0].passes:
        wrong = [name for name in wrong if keys and _mends(with_results, keys[name])][:1]
    if len(wrong) == 1 and not seen[0].passes and (place := _only_wrong_in(parts[wrong[0]])):
        return sentence(f"{wrong[0]} is wrong only in {place}.")
    if 0 < len(wrong) < len(parts):
        names = " and ".join(name.removesuffix(f" of {WHOLE}") for name in wrong)
        return f"On the inputs tried, only {names} of {WHOLE} went wrong."
    return ""


def _mends(seen: Sequence[Seen], key: int | str) -> bool:
    """Whether every result would pass with the expected part in this place."""
    return all(
        one.fault in (Fault.VALUE, Fault.NAN) and passes_with_expected(one, [key])
        for one in seen
        if one.is_wrong
    )


def _only_wrong_in(pairs: Sequence[Pair]) -> str:
    failed = [pair for pair in pairs if pair.differs]
    if any(pair.got.shape != pair.expected.shape for pair in failed):
        return ""
    masks = [~within(p.got, p.expected, p.seen.rtol, p.seen.atol) for p in failed if p.got.size > 2]
    for text, where in _PLACES.items() if len(masks) > 1 else ():
        try:
            regions = [where(np.indices(mask.shape)) for mask in masks]
        except IndexError:
            continue  # It has no columns.
        is_inside = not any((m & ~r).any() for m, r in zip(masks, regions, strict=True))
        is_filled = 2 * sum(map(np.sum, masks)) > sum(map(np.sum, regions))
        if is_inside and is_filled and sum((~region).sum() for region in regions) > 3:
            return text
    return ""
