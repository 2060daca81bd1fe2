"""Earlier terms and leaked solutions."""

import shutil

import pytest
from similarity.samples import DISGUISED, ESSAY, ODD, Similar, hand_in, obvious_class

from support.course import PLAIN, TINY
from support.notebooks import cell, notebook, save


@pytest.fixture
def term(course):
    obvious_class(course, 6)
    hand_in(course, "a", {"double": DISGUISED})
    return course


@pytest.mark.parametrize("given", ["../old", "../old/submitted", "archive", "."])
def test_an_earlier_term(term, released_course, given):
    old = released_course.copy_to(term.root.parent / "old")
    for student in ("past-1", "past-2"):
        hand_in(old, student, {"double": ODD, "essay": ESSAY})
    old.submit("past-1")
    shutil.copytree(old.root / "submitted", old.root / "autograded")
    shutil.copytree(old.root / "submitted", term.root / "archive" / "autumn" / "submitted")
    run = Similar(term, "--against", given)
    where = "../old/submitted" if "old" in given else "archive/autumn/submitted"
    assert set(run.found) == {("a", f"outside: {where}/past-{n}/{PLAIN}") for n in (1, 2)}
    assert {row["b_is_outside"] for row in run.found.values()} == {"yes"}
    assert "7 students and 2 outside sources" in run.page


def test_loose_notebooks_and_modules_from_several_folders(term):
    save(term.root / "leaks" / "forum.py", ODD.replace("double", "solve").encode())
    save(term.root / "leaks" / "broken.ipynb", b"{")
    save(term.root / "found" / "own.ipynb", notebook(cell(ODD.replace("double", "solve"))))
    save(term.root / "found" / "ours.ipynb", term.answered({"double": ODD}, PLAIN))
    run = Similar(
        term, *("--against", "leaks", "--against", "found"), "--against", "leaks/forum.py"
    )
    sources = ["found/ours.ipynb", "found/own.ipynb", "leaks/forum.py"]
    assert sorted(run.found) == [("a", f"outside: {name}") for name in sources]
    assert len([row for row in run.rows if row["student_a"] == "a"]) == 3
    assert "broken.ipynb, as it is incomplete" in run.output


def test_a_folder_with_nothing_usable_is_refused(term):
    save(term.root / "other" / "tiny.ipynb", term.answered(assignment=TINY))
    save(term.root / "other" / "blank.ipynb", term.answered({}, PLAIN))
    save(term.root / "other" / "notes.txt", ODD.encode())
    for folder in ("other", "submitted", "."):
        output = term.mlcourse("similar", PLAIN, "--against", folder, status=1)
        assert f"{folder} holds nothing to compare with {PLAIN}" in output
    assert "no folder absent" in term.mlcourse("similar", PLAIN, "--against", "absent", status=1)
