"""Choose public checks from an exercise's hidden cases, under public seeds."""

import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from mlcourse.exercises.base import Function
from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.shown import candidates, public_key
from mlcourse.exercises.trials import Question
from mlcourse.exercises.written_out import WrittenOut, written_out
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.likeness import Sketches, sketch
from mlcourse.notebook_kit.values import Unwritable

# Compressed bytes for one check: as a rule, and where a case or a mistake has no smaller one.
USUAL_BYTES, MOST_BYTES = 700, 12_000
MOST_ENTRIES = 25_000
# Of each mistake's wrong results, the notebook keeps this many, and so many entries of each.
SKETCHES, SKETCH_ENTRIES = 5, 6


def drawn_checks(exercise: JudgedExercise, at_hand: Container[str]) -> Drawn:
    """Every small trial of every case, and whatever else it takes to show each mistake."""
    key, chosen = public_key(exercise), []
    for questions, ordinary in zip(key.cases, key.ordinary, strict=True):
        found = [
            replace(written, check=replace(written.check, ordinary=is_ordinary))
            for question, is_ordinary in zip(questions, ordinary, strict=True)
            if (written := _written(exercise, question, at_hand))
        ]
        least = min(map(compressed_size, found), default=0)
        chosen += [one for one in found if compressed_size(one) <= max(least, USUAL_BYTES)]
    forms = exercise.wrong_forms()
    for _, form in forms if chosen else ():
        if all(one.is_passed_by(form) for one in chosen):
            chosen += next(([one] for one in _failed_by(form, key, at_hand)), [])
    options, compares = _options(exercise)
    if not compares:
        return Drawn(checks=[replace(one.check, expected="") for one in chosen])
    mistakes = [(m.hint, sketches([_seen(one, form) for one in chosen])) for m, form in forms]
    return Drawn(options, checks=[one.check for one in chosen], mistakes=mistakes)


def sketches(seen: Sequence[Seen]) -> Sketches:
    failed = [place for place, one in enumerate(seen) if one.is_wrong]
    kept = sorted(failed, key=lambda place: not seen[place].ordinary)[:SKETCHES]
    return {n: sketch(seen[n], SKETCH_ENTRIES) if n in kept else None for n in failed}


def _written(
    exercise: JudgedExercise, question: Question, at_hand: Container[str], exactly: bool = False
) -> WrittenOut | None:
    if not exercise.may_show(question) or question.size > MOST_ENTRIES:
        return None
    written = written_out(exercise, question, at_hand, exactly)
    return written if written and compressed_size(written) <= MOST_BYTES else None


def compressed_size(written: WrittenOut) -> int:
    return len(zlib.compress(f"{written.check.snippet}{written.check.expected}".encode()))


def _failed_by(form: Function, key: AnswerKey, at_hand: Container[str]) -> Iterator[WrittenOut]:
    exercise = key.exercise
    for question in candidates(exercise, key.questions):
        for exactly in (False, True) if exercise.fails(form, [question]) else ():
            written = _written(exercise, question, at_hand, exactly)
            if written and not written.is_passed_by(form):
                yield replace(written, check=replace(written.check, ordinary=False))


def _seen(written: WrittenOut, form: Function) -> Seen:
    exercise = written.exercise
    return written.check.seen(
        written.run(form).outcome, exercise.rule, exercise.name, written.given
    )


def _options(exercise: JudgedExercise) -> tuple[dict[str, object], bool]:
    """Its Rule's options, and whether they can be public: not if its judge uses an answer."""
    rule = exercise.rule
    options = {name: value for name, value in vars(rule).items() if name != "accepts"}
    with suppress(Unwritable):
        if rule.accepts:
            writer = CodeWriter(exercise.secrets, ())
            options["accepts"] = writer.code(writer(rule.accepts))
        return options, True
    return options, False
