"""Store the hidden cases and their expected values for the peers, as their author would."""

import pickle
import shutil
from pathlib import Path
from typing import Any

import cloudpickle

from benchmarks import hidden_tests
from benchmarks.workload import answer_keys
from mlcourse.exercises.packing import pack
from mlcourse.exercises.trials import Question
from mlcourse.notebook_kit.values import numbers
from solutions.lab_3_capacity import oracle_error

FILES = ("hidden_tests.py", hidden_tests.CASES)


def write_tests(folder: Path, assignment: str) -> dict[str, list[float]]:
    """Return the points of each exercise's cases."""
    cases = {
        key.exercise.name: [_case(key.exercise, questions) for questions in key.cases]
        for key in answer_keys(assignment)
    }
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(hidden_tests.__file__, folder)
    # Some `accepts` use its helpers, which must travel with them.
    cloudpickle.register_pickle_by_value(numbers)
    try:
        (folder / hidden_tests.CASES).write_bytes(pack(cases, ()))
    finally:
        cloudpickle.unregister_pickle_by_value(numbers)
    return {name: [case["points"] for case in own] for name, own in cases.items()}


def _case(exercise: Any, questions: list[Question]) -> hidden_tests.Case:
    first: Any = questions[0]
    case = {"points": first.case.points, "rtol": exercise.rtol, "atol": exercise.atol}
    if exercise.kind == "derivation":
        return case | {
            "kind": "step",
            "symbols": exercise.symbols(),
            "index": exercise.step_names.index(first.case.name),
            "points_at": [first.trial.shown[name] for name in exercise.parameters],
            "expected": first.expected,
        }
    if first.case.name == "uses_every_reading":
        return case | {"kind": "readings", "samples": first.of_reference.moves[0].names["samples"]}
    if exercise.name == "sensor_curve":
        drawn = first.of_reference.moves[0].names["sensors"]
        sensors = [(read, truth, oracle_error(*read, truth)) for *read, truth in drawn]
        return case | {"kind": "sensors", "sensors": sensors, "full_at": first.trial.scale.full_at}
    calls = [(*pickle.loads(q.packed).links[0], q.expected) for q in questions]
    return case | {"kind": "calls", "calls": calls, "accepts": exercise.accepts}
