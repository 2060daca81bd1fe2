"""Name the factor by which results are off: a constant, or one made of the arguments' sizes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

_KNOWN = {
    math.log(2): "Check the base of your logarithm.",
    math.log(10): "Check the base of your logarithm.",
    math.log2(10): "Check the base of your logarithm.",
    100.0: "Did you use a percentage instead of a fraction, or the reverse?",
}
_SIMPLE = {1: "", -1: "-", 2: "2 * ", 0.5: "0.5 * ", -2: "-2 * ", 4: "4 * ", 0.25: "0.25 * "}
_POWERS = {
    1: "{}",
    -1: "1 / {}",
    0.5: "sqrt({})",
    -0.5: "1 / sqrt({})",
    2: "{}**2",
    -2: "1 / {}**2",
}
_RATIOS = {1: "{} / {}", 0.5: "sqrt({} / {})"}


def factor_in(ratios: np.ndarray, sizes: Sequence[Mapping[str, float]]) -> str:
    """The end of a sentence about a result that is `ratios[n]` times the nth expected one."""
    if _is_steady(ratios):
        return _fixed_size(float(ratios[0]), sizes) or _constant(float(ratios[0]))
    if len(np.unique(ratios.round(9))) < 2:
        return ""
    rows = next((name for name in sizes[0] if name.startswith("len(")), "")
    for text, values in _candidates(sizes):
        left = ratios / values
        times = _SIMPLE.get(round(float(left[0]), 6)) if _is_steady(left) else None
        if times == "" and text == rows:
            return "is the expected one times the number of rows. Should a sum be a mean?"
        if times == "" and text == f"1 / {rows}":
            return "is the expected one divided by the number of rows. Should a mean be a sum?"
        if times is not None:
            factor = (times + text).replace("* 1 /", "/")
            return f"is the expected one times `{factor}`. Check what you multiply and divide by."
    return ""


def _is_steady(ratios: np.ndarray) -> bool:
    return bool(np.isfinite(ratios).all() and np.allclose(ratios, ratios[0], 1e-6, 0))


def _fixed_size(factor: float, sizes: Sequence[Mapping[str, float]]) -> str:
    """A size that never varies, such as the N of a derivation with matrices, is no constant."""
    for name, value in sizes[0].items():
        if value > 2 and all(one.get(name) == value for one in sizes):
            for text, size in ((name, value), (f"1 / {name}", 1 / value)):
                if math.isclose(factor, size, rel_tol=1e-6):
                    return f"is {factor:.4g} times the expected one, which here is `{text}`."
    return ""


def _constant(factor: float) -> str:
    if factor == 0 or abs(factor - 1) < 1e-3:
        return ""
    if math.isclose(factor, -1, rel_tol=1e-6):
        return "has the right size and the opposite sign."
    size = max(abs(factor), 1 / abs(factor))
    known = (t for n, t in _KNOWN.items() if math.isclose(size, max(n, 1 / n), rel_tol=1e-6))
    advice = next(known, "Look for a constant factor.")
    return f"is always {factor:.4g} times the expected one. {advice}"


def _candidates(sizes: Sequence[Mapping[str, float]]) -> Iterator[tuple[str, np.ndarray]]:
    """Simplest first. A size that repeats another, or never varies, is passed over."""
    plain: dict[str, np.ndarray] = {}
    for name in sizes[0]:
        values = np.array([one.get(name, np.nan) for one in sizes], float)
        is_new = not any(np.array_equal(values, other) for other in plain.values())
        if np.isfinite(values).all() and np.ptp(values) and is_new and len(plain) < 6:
            plain[name] = values
    whole = {name: values for name, values in plain.items() if (values % 1 == 0).all()}
    terms = dict(plain)
    terms |= {f"({name} - 1)": values - 1 for name, values in whole.items()}
    terms |= {f"({name} + 1)": values + 1 for name, values in whole.items()}
    terms |= {f"({a} - {b})": whole[a] - whole[b] for a, b in permutations(whole, 2)}
    for power, form in _POWERS.items():
        yield from ((form.format(name), values**power) for name, values in terms.items())
    for power, form in _RATIOS.items():
        for a, b in permutations(terms, 2):
            yield form.format(a, b), (terms[a] / terms[b]) ** power
