"""A lab hands out files that its simulator made, and never the simulator."""

import ast

import pandas as pd
import pytest
from content.make_lab_data import tables_of

from mlcourse.course.naming import module_of
from support.course import REPOSITORY, CourseFolder
from support.notebooks import load
from support.real import LABS

each_lab = pytest.mark.parametrize("lab", [name for name in LABS if name != "capstone"])


@each_lab
def test_the_files_are_what_the_simulator_gives(lab):
    """If this fails after a change to a simulator, run tests/content/make_lab_data.py."""
    tables = tables_of(lab)
    assert set(tables) == set((REPOSITORY / "source" / lab).glob("*.csv*"))
    for path, table in tables.items():
        stored = pd.read_csv(path)
        assert (list(stored), len(stored)) == (list(table), len(table))
        numbers = table.select_dtypes("number").astype(float).reset_index(drop=True)
        pd.testing.assert_frame_equal(stored[list(numbers)].astype(float), numbers, rtol=1e-3)


@each_lab
def test_the_notebook_names_its_files_and_defines_no_part_of_the_simulator(lab):
    text = "\n".join(
        cell["source"] for cell in load(CourseFolder(REPOSITORY).released(lab))["cells"]
    )
    assert [path.name for path in tables_of(lab) if f"`{path.name}`" not in text] == []
    simulator = REPOSITORY / "grader_tests" / module_of(REPOSITORY, lab) / "_simulator.py"
    names = [node.name for node in ast.parse(simulator.read_text()).body if hasattr(node, "name")]
    assert names and [name for name in names if f"def {name}(" in text] == []
