"""Change a function's arguments, and tell where its result responds unlike the reference's.

Nothing is declared for this. Each sentence is a fact that was seen on two public inputs.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.course.time_limit import OutOfTime, time_limit
from mlcourse.exercises.base import quietly
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.shown import PUBLIC_SEEDS, public_key
from mlcourse.exercises.trials import Ask, Question, call
from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.likeness import numbers_in
from mlcourse.notebook_kit.checking.parts import WHOLE, keys_of, sentence
from mlcourse.notebook_kit.faults import Fault

Arguments: TypeAlias = dict[str, Any]
LEAST_ROWS, MOST_ENTRIES, SECONDS = 3, 400, 2
FACTOR = 3
# In place of a power: the inputs disagree, or the change is too small to be told from rounding.
_UNCLEAR = 99


class Change(NamedTuple):
    """`words` follow "when". `powers` are those of FACTOR by which a result may respond.

    If it `must_tell`, a result that stays the same is a finding too.
    """

    words: str
    arguments: Callable[[Arguments], Arguments]
    powers: tuple[int, ...] = (0,)
    must_tell: bool = False


class Experiment(NamedTuple):
    """One change, on each of the inputs."""

    change: Change
    questions: list[Question]


def unlike_response(exercise: JudgedExercise, ask: Ask) -> str:
    """The first difference in a part that is wrong. Where several results are right, nothing."""
    before = _inputs(exercise)
    if exercise.accepts or len(before) < 2:
        return ""
    parts = keys_of([Seen(None, q.expected, q.expected) for q in before]) or {WHOLE: None}

    def results(questions: Sequence[Question]) -> list[Any]:
        verdicts = list(map(exercise.verdict, questions, ask(questions)))
        is_usable = all(v.fault in (None, Fault.VALUE, Fault.CHANGED) for v in verdicts)
        return [verdict.got for verdict in verdicts] if is_usable else []

    def response(key: Any, powers: Sequence[int], old: list[Any], new: list[Any]) -> int | None:
        return _response(exercise, powers, _parts(old, key), _parts(new, key))

    theirs, again, ours = results(before), results(before), [q.expected for q in before]
    # A result that varies by chance responds to nothing that can be named.
    if not (theirs and again) or response(None, [0], theirs, again) != 0:
        return ""
    wrong = {name: key for name, key in parts.items() if response(key, [0], ours, theirs) is None}
    for change, questions in _experiments(exercise) if wrong else ():
        changed = results(questions)
        for name, key in wrong.items() if changed else ():
            right = response(key, change.powers, ours, [q.expected for q in questions])
            found = response(key, change.powers, theirs, changed)
            is_telling = right is not None or (change.must_tell and found == 0)
            if is_telling and right != found and _UNCLEAR not in (right, found):
                yours = "changes in another way" if right and found is None else _in_words(found)
                told = f"{name} {yours}, but the right one {_in_words(right)}."
                return sentence(f"when {change.words}, {told}")
    return ""


def _in_words(power: int | None) -> str:
    if power is None:
        return "changes"
    if power == 0:
        return "stays the same"
    return f"is {'multiplied' if power > 0 else 'divided'} by {FACTOR ** abs(power)}"


def _response(
    exercise: JudgedExercise, powers: Sequence[int], old: list[np.ndarray], new: list[np.ndarray]
) -> int | None:
    """The power of FACTOR that leads from each old result to the new. None if each just changes."""

    def agree(power: int, slack: float) -> list[bool]:
        rtol, atol = slack * max(exercise.rtol, 1e-8), slack * max(exercise.atol, 1e-10)
        return [
            a.shape == b.shape and np.allclose(b, a * float(FACTOR) ** power, rtol, atol, True)
            for a, b in zip(old, new, strict=True)
        ]

    for power in powers:
        if all(agree(power, 1)):
            return power
    return _UNCLEAR if any(any(agree(power, 100)) for power in powers) else None


def _parts(results: list[Any], key: Any) -> list[np.ndarray]:
    return [numbers_in(result if key is None else result[key]) for result in results]


@lru_cache(maxsize=512)
def _inputs(exercise: JudgedExercise) -> list[Question]:
    """The largest small and ordinary input of the first case, under each of two seeds."""
    found = []
    for key in (public_key(exercise, seed) for seed in PUBLIC_SEEDS[:2]):
        ordinary = compress(key.cases[0], key.ordinary[0])
        small = [q for q in ordinary if q.packed and 0 < q.size <= MOST_ENTRIES]
        found += sorted(small, key=lambda question: question.size)[-1:]
    return found


@lru_cache(maxsize=512)
def _experiments(exercise: JudgedExercise) -> list[Experiment]:
    """Those on which all right forms agree. Others may have left the contract."""
    before, found = _inputs(exercise), []
    # The reference need not end on arguments outside its contract.
    with suppress(OutOfTime), time_limit(SECONDS), quietly():
        for change in _changes(exercise.arguments(before[0])):
            with suppress(CourseError, ValueError, TypeError, LookupError):
                questions = list(map(partial(_changed, exercise, change), before))
                is_finite = all(np.isfinite(numbers_in(q.expected)).all() for q in questions)
                forms = exercise.right_forms
                if is_finite and not any(exercise.fails(form, questions) for form in forms):
                    found.append(Experiment(change, questions))
    return found


def _changed(exercise: JudgedExercise, change: Change, question: Question) -> Question:
    """Arguments go as the case sent them, since an answer may give them other names."""
    given = exercise.arguments(question)
    new, count = given | change.arguments(given), len(question.trial.args)
    by_name = {name: new[name] for name in question.trial.kwargs}
    trial = call(*list(new.values())[:count], **by_name)
    return trial.set(question.case, exercise.reference, exercise.secrets)


def _changes(given: Arguments) -> Iterator[Change]:
    """The most telling first. Whole numbers may be labels or counts, so they keep their values."""
    measured = [name for name, value in given.items() if _is_measured(value)]
    for name in measured:
        yield Change(f"`{name}` changes", partial(_each, [name], _shrunk), must_tell=True)
    rows = _row_arrays(given)
    listed = " and ".join(f"`{name}`" for name in rows)
    if rows:
        yield Change(f"the rows of {listed} are put in another order", partial(_each, rows, _mixed))
    for name in (name for name in measured if not _is_share(given[name])):
        plus, times = (lambda value: value + FACTOR), (lambda value: value * FACTOR)
        yield Change(f"{FACTOR} is added to `{name}`", partial(_each, [name], plus))
        powers = (0, 1, 2, -1, -2)
        yield Change(f"`{name}` is multiplied by {FACTOR}", partial(_each, [name], times), powers)
    if rows:
        twice = partial(np.repeat, repeats=2, axis=0)
        yield Change(f"each row of {listed} is given twice", partial(_each, rows, twice))


def _each(names: Sequence[str], change: Callable[[Any], Any], given: Arguments) -> Arguments:
    return {name: change(given[name]) for name in names}


def _is_measured(value: Any) -> bool:
    if not isinstance(value, float | np.ndarray) or np.asarray(value).dtype.kind != "f":
        return False
    return bool(np.any(value != np.round(value)))


def _is_share(value: Any) -> bool:
    """It may be a probability, which must stay below 1."""
    return bool(np.all((value >= 0) & (value <= 1)))


def _row_arrays(given: Arguments) -> list[str]:
    """The arrays that are as long as the first."""
    lengths = {n: len(v) for n, v in given.items() if isinstance(v, np.ndarray) and v.ndim}
    first = next(iter(lengths.values()), 0)
    return [name for name, length in lengths.items() if length == first >= LEAST_ROWS]


def _shrunk(value: Any) -> Any:
    """Signs are kept, and a probability stays one."""
    return value * np.random.default_rng(0).uniform(0.2, 0.9, np.shape(value) or None)


def _mixed(value: np.ndarray) -> np.ndarray:
    """No row keeps its place."""
    order = np.random.default_rng(0).permutation(len(value))
    return value[np.roll(order, 1)[np.argsort(order)]]
