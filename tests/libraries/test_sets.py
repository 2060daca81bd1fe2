"""Which sets a course has, and which of them a notebook's record points to."""

import json
import re

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.course.libraries.sets import (
    LibrarySet,
    library_sets,
    nearest_first,
    recorded_sets,
    shipped_set,
)
from mlcourse.notebook_kit.versions import loaded_versions, record_line, records_in
from support.course import REPOSITORY

CURRENT, COLAB = SETS = shipped_set("current"), shipped_set("colab")


def test_the_current_set_is_what_make_installs():
    pinned = (REPOSITORY / "constraints.txt").read_text().split("\n")
    assert {f"{name}=={version}" for name, version in CURRENT.pins.items()} <= set(pinned)
    assert library_sets({}) == (LibrarySet("current"), COLAB)


def test_a_grader_with_other_libraries_keeps_them_and_gets_both_sets(monkeypatch):
    own = CURRENT.pins | {"pandas": "2.3.3"}
    monkeypatch.setattr("mlcourse.course.libraries.sets.installed_version", own.get)
    assert library_sets({}) == (LibrarySet("installed"), CURRENT, COLAB)


def test_an_instructor_adds_replaces_and_leaves_out_sets():
    older = LibrarySet("older", {"scikit-learn": "1.5.1"})
    assert library_sets({"older": [" Scikit_Learn == 1.5.1"], "colab": None})[1:] == (older,)
    assert library_sets({"colab": ["pandas==2.3.3"]})[1].pins == {"pandas": "2.3.3"}


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        (["colab"], "write it as"),
        ({"old": "numpy==2.0.2"}, "write it as"),
        ({"old": []}, "write it as"),
        ({"old": ["numpy<2"]}, "'numpy<2' in 'old' is not one package at one version"),
        ({"old": ["--index-url=x==1"]}, "is not one package"),
        ({"old": ["numpy==2.0.2", "NumPy==2.1.3"]}, "two versions of NumPy"),
        ({"Colab": None}, "None leaves out current or colab"),
        ({"../up": ["numpy==2.0.2"]}, "cannot name a set"),
    ],
)
def test_a_wrong_setting_is_named(setting, words):
    with pytest.raises(CourseError, match=re.escape(words)):
        library_sets(setting)


def test_the_printed_line_is_read_back_from_a_saved_notebook():
    line = record_line(loaded_versions())
    saved = json.dumps({"text": [f"{line}\n", "✓ one\n", f"{line}\n"]})
    assert records_in(saved) == [LibrarySet().versions]


@pytest.mark.parametrize(
    ("records", "recorded", "first"),
    [
        ([], [], CURRENT),
        ([COLAB.versions], [COLAB], COLAB),
        ([COLAB.versions | {"pandas": "2.2.2"}], [COLAB], COLAB),
        ([{"numpy": "2.4.0"}], [CURRENT], CURRENT),
        ([COLAB.versions, CURRENT.versions], [CURRENT, COLAB], CURRENT),
        ([COLAB.versions | {"pandas": "2.3.3"}], [], COLAB),
        ([CURRENT.versions, CURRENT.versions | {"numpy": "1.26.4"}], [], CURRENT),
    ],
)
def test_a_record_settles_the_set_only_if_every_release_agrees(records, recorded, first):
    assert recorded_sets(SETS, records) == recorded
    assert nearest_first(SETS, records, from_colab=False)[0] == first


def test_a_notebook_from_colab_with_no_record_is_tried_on_its_libraries_first():
    assert nearest_first(SETS, [], from_colab=True) == [COLAB, CURRENT]
