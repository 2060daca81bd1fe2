"""Seeded fuzzing of the notebook repair, on a really released notebook."""

import copy
import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcourse.course.limits import Limits
from mlcourse.course.notebooks import grade_id, is_experiment, read_notebook, role
from mlcourse.judging.graded_notebook import graded_notebook
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import align
from mlcourse.judging.repair.decode import decode_notebook
from mlcourse.judging.results import NotebookResult
from support.course import REPOSITORY
from support.notebooks import cell

RELEASED = sorted((REPOSITORY / "release").glob("*/*.ipynb"))
TEMPLATE = read_notebook(RELEASED[5])
IDS = sorted(filter(None, map(grade_id, TEMPLATE["cells"])))
EXPERIMENTS = {grade_id(one) for one in TEMPLATE["cells"] if is_experiment(one)}
ANSWERS = {
    grade_id(one): one["source"].replace("raise NotImplementedError()", "return 'mine'")
    for one in TEMPLATE["cells"]
    if role(one) == "answer"
}
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


def answered():
    book = copy.deepcopy(TEMPLATE)
    for one in book["cells"]:
        one["source"] = ANSWERS.get(grade_id(one), one["source"])
    return book


def repaired(content):
    """The repaired cells, having checked all that must hold of them; or None if unreadable."""
    try:
        slots = align(decode_notebook(content, Limits(), TEMPLATE["cells"]), TEMPLATE).slots
    except Unreadable as problem:
        assert str(problem)
        return None
    found = list(filter(None, (slot.grade_id for slot in slots)))
    # An experiment is the student's to delete. Every other cell comes back, and none twice.
    assert sorted([*found, *EXPERIMENTS.difference(found)]) == IDS
    text = graded_notebook(TEMPLATE, slots, [], NotebookResult("n"), Limits(), {})
    nbformat.validate(json.loads(text.encode()))
    return slots


@settings(max_examples=150)
@given(st.randoms(use_true_random=False))
def test_no_shuffling_copying_or_stripping_loses_an_answer(rng):
    cells = (book := answered())["cells"]
    for _ in range(rng.randrange(12)):
        one = rng.choice(cells)
        match rng.randrange(5):
            case 0:
                cells.insert(rng.randrange(len(cells)), copy.deepcopy(one))
            case 1:
                cells.insert(rng.randrange(len(cells)), cells.pop(cells.index(one)))
            case 2:
                cells.insert(rng.randrange(len(cells)), cell("print('scratch')"))
            case 3 if one["source"] not in ANSWERS.values():
                cells.remove(one)
            case _:
                key = rng.choice(["metadata", "id"])
                for stripped in rng.choice([cells, [one]]):
                    stripped.pop(key, None)
    found = {slot.grade_id: slot.source for slot in repaired(json.dumps(book).encode())}
    assert {name: found[name] for name in ANSWERS} == ANSWERS
    left = {one["source"] for one in cells}
    kept = {grade_id(one) for one in TEMPLATE["cells"] if one["source"] in left}
    assert EXPERIMENTS & set(found) == EXPERIMENTS & kept


@settings(max_examples=150)
@given(st.data())
def test_any_json_anywhere_is_repaired_or_refused(data):
    node = book = answered()
    book["cells"][0]["attachments"] = {"a.png": {"image/png": "AAAA"}}
    book["cells"][0]["source"] += "![a](attachment:a.png)"
    while True:
        key = data.draw(st.sampled_from(range(len(node)) if isinstance(node, list) else list(node)))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 4))):
            break
        node = node[key]
    node[key] = data.draw(JSON)
    slots = repaired(json.dumps(book).encode())
    assert slots or key in ("cells", "source") or isinstance(key, int)


@settings(max_examples=150)
@given(st.integers(0, 20_000), st.integers(0, 50), st.binary(max_size=6))
def test_damaged_bytes_are_repaired_or_refused(place, length, replacement):
    content = json.dumps(answered()).encode()
    assert repaired(content[:place]) is None
    repaired(content[:place] + replacement + content[place + length :])


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("path", RELEASED[:5] + RELEASED[6:], ids=lambda path: path.stem)
def test_another_assignment_is_never_taken_for_this_one(path, stripped):
    book = read_notebook(path)
    if stripped:
        book = {"cells": [cell(one["source"], kind=one["cell_type"]) for one in book["cells"]]}
    assert repaired(json.dumps(book).encode()) is None


@settings(max_examples=60)
@given(st.randoms(use_true_random=False))
def test_knowing_the_release_gives_the_same_checksums_as_nbgrader(rng):
    book = answered()
    for one in rng.sample([one for one in book["cells"] if role(one)], 12):
        marks, other = one["metadata"]["nbgrader"], rng.choice(book["cells"])
        part, key, value = rng.choice(
            [
                (one, "source", one["source"] + " "),
                (one, "source", one["source"].replace("\n", "\r\n")),
                (one, "source", other["source"]),
                (one, "cell_type", "raw"),
                (marks, "locked", not marks["locked"]),
                (marks, "grade_id", "another"),
                (marks, "schema_version", 2),
                (marks, "checksum", other["metadata"].get("nbgrader", {}).get("checksum")),
            ]
        )
        part[key] = value
    content = json.dumps(book).encode()
    work = decode_notebook(content, Limits(), TEMPLATE["cells"])
    assert work == decode_notebook(content, Limits())
    assert {one.as_released for one in work.cells if one.grade_id} == {True, False}
