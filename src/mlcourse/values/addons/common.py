# ruff: noqa: F821
# mypy: ignore-errors

# Sets, and what the checks of tables and sparse matrices share.
import numbers as _numbers

_array_mismatch, _array_checks_for = _mismatch, checks_for
# Types with their functions: to compare with an expected value, and to note an argument's state.
_COMPARED, _WATCHED = [], [(set, frozenset)]


def _key(label: _t.Any) -> _t.Any:
    """Equal for two labels that count as the same."""
    if label is None or isinstance(label, float | _np.floating) and _np.isnan(label):
        return None
    if isinstance(label, _numbers.Real) and not isinstance(label, _np.timedelta64):
        return int(label) if float(label).is_integer() else float(f"{float(label):.12g}")
    if isinstance(label, list | tuple | _np.ndarray):
        return tuple(map(_key, label))
    if isinstance(label, dict):
        return frozenset((_key(name), _key(item)) for name, item in label.items())
    return frozenset(map(_key, label)) if isinstance(label, set | frozenset) else _other_key(label)


def _other_key(label: _t.Any) -> _t.Any:
    return label if label.__hash__ else id(label)


def _set_mismatch(got: _t.Any, expected: _t.Any, tolerance: float) -> str:
    if not isinstance(got, set | frozenset):
        return "the result should be a set"
    for ours, theirs, text in ((expected, got, "is missing"), (got, expected, "is extra")):
        known = _key(theirs)
        if odd := [member for member in ours if _key(member) not in known]:
            return f"the member {min(map(repr, odd))} {text}"
    return ""


def _dict_mismatch(got: _t.Any, expected: _t.Any, tolerance: float) -> str:
    if isinstance(got, dict):
        spelt = {_key(name): name for name in expected}
        got = {spelt.get(_key(name), name): item for name, item in got.items()}
    return _array_mismatch(got, expected, tolerance)


_COMPARED += [(set | frozenset, _set_mismatch), (dict, _dict_mismatch)]


def _mismatch(got: _t.Any, expected: _t.Any, tolerance: float) -> str:
    compare = next((f for kind, f in _COMPARED if isinstance(expected, kind)), _array_mismatch)
    if got is None and compare is not _array_mismatch:
        return "the result is None; is a `return` missing?"
    return compare(got, expected, tolerance)


def _same_number(got: _t.Any, expected: _t.Any, tolerance: float, scale: float) -> bool:
    if not isinstance(got, _numbers.Real | _np.bool_) or isinstance(got, _np.timedelta64):
        return False
    if not isinstance(expected, float):
        return got == expected
    floor = max(1e-3 * scale * tolerance, 1e-9)
    return _np.isclose(float(got), expected, tolerance, floor, equal_nan=True)


def _scale(cells: _t.Any) -> float:
    return max((abs(x) for x in cells if isinstance(x, float) and _np.isfinite(x)), default=0)


def _text(value: _t.Any) -> str:
    if hasattr(value, "toarray") and _np.prod(value.shape, dtype=float) <= 60:
        return f"sparse\n{value.toarray()}"
    if isinstance(value, tuple | list | dict) and "\n" in str(value):
        parts = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return "\n".join(f"part {name}:\n{_text(part)}" for name, part in parts)
    return _re.sub(r"\n?(Name: .*, )?dtype: .*$", "", str(value))


def check(label: str, got: _t.Any, expected: _t.Any, tolerance: float = 1e-4) -> None:
    """Compare one result with a rounded expected value."""
    if problem := _mismatch(got, expected, tolerance):
        texts = [_text(got), _text(expected)]
        if any("\n" in text for text in texts):
            texts = [f"\n{text}".replace("\n", "\n    ") for text in texts]
        raise CheckFailed(f"{label}: {problem}\n  yours:    {texts[0]}\n  expected: {texts[1]}")
    print(f"\u2713 {label}")


def _state(value: _t.Any) -> _t.Any:
    if isinstance(value, list | tuple | dict):
        return [_state(item) for item in (value.values() if isinstance(value, dict) else value)]
    return next((note(value) for kind, note in _WATCHED if isinstance(value, kind)), None)


def checks_for(function: _t.Any) -> _t.Any:
    """Run the checks below at once, and see that the arguments come back unchanged."""

    def watched(*args: _t.Any, **kwargs: _t.Any) -> _t.Any:
        before = _state([args, kwargs])
        result = function(*args, **kwargs)
        if _state([args, kwargs]) != before:
            raise CheckFailed("Your function changed an argument passed to it. Work on a copy.")
        return result

    return _array_checks_for(watched)
