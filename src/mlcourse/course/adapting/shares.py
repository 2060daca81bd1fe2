"""Divide points in proportion, into tidy numbers that add up exactly."""

from collections.abc import Sequence
from fractions import Fraction

_UNITS = [Fraction(1, parts) for parts in (1, 2, 10, 20, *(10**n for n in range(2, 7)))]
# How far a share may be moved from its exact size to make it tidy.
_SLACK = Fraction(1, 20)


def shares(total: float, weights: Sequence[float]) -> list[float]:
    """Exact shares if two decimals hold them, or else in the largest unit that is fair to all."""
    whole = Fraction(f"{total:.6f}")
    sizes = [Fraction(str(weight)) if any(weights) else Fraction(1) for weight in weights]
    tidy = exact = [whole * size / sum(sizes) for size in sizes]
    if any(share * 100 % 1 for share in exact):
        for unit in (unit for unit in _UNITS if not whole % unit):
            tidy = _by_largest_remainder(exact, unit)
            if all(abs(a - b) <= _SLACK * b for a, b in zip(tidy, exact, strict=True)):
                break
    return [float(share) for share in tidy]


def _by_largest_remainder(exact: list[Fraction], unit: Fraction) -> list[Fraction]:
    spare = int(sum(share % unit for share in exact) / unit)
    lucky = sorted(range(len(exact)), key=lambda index: -(exact[index] % unit))[:spare]
    return [(share // unit + (index in lucky)) * unit for index, share in enumerate(exact)]
