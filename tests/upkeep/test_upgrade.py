"""`mlcourse upgrade` from one version of the tiny course to the next."""

import shutil
from types import SimpleNamespace

import pytest

from mlcourse.authoring.upkeep import planning
from mlcourse.authoring.upkeep.bases import BASE_FILE
from support.course import PLAIN, REPOSITORY, TINY, CourseFolder
from support.notebooks import cell, load, notebook, save

SOLUTIONS, TESTS = "solutions/tiny.py", "grader_tests/tiny.py"
NOTEBOOK, FACTOR = f"source/{TINY}/tiny.ipynb", f"source/{PLAIN}/factor.txt"
SHARED = "solutions/__init__.py"
UP_TO_DATE = "Nothing to do: the course is up to date."


@pytest.fixture(autouse=True)
def states(monkeypatch):
    """Stands in for the gradebook, unless a test sets `is_real`: to make one is the slow part."""
    states = SimpleNamespace(graded=set(), frozen=set(), is_real=False)
    real = planning.assignment_states

    def stated(course):
        return real(course) if states.is_real else (states.graded, states.graded, states.frozen)

    monkeypatch.setattr(planning, "assignment_states", stated)
    return states


def text(course, name):
    return (course.root / name).read_text()


def new_version(package):
    package.edit(TESTS, "Positive numbers.", "Numbers above zero.")
    package.edit(NOTEBOOK, "Fourth line.", "Line four.")
    (package.root / "grader_tests/_shared.py").write_text("ONE = 1\n")


def split_tests(package):
    save(package.root / "grader_tests/tiny/both.py", (package.root / TESTS).read_bytes())
    (package.root / TESTS).unlink()


def test_untouched_files_are_replaced_after_a_dry_run(package, mine, contents):
    assert UP_TO_DATE in mine.mlcourse("upgrade", "--dry-run")
    new_version(package)
    (mine.root / TESTS).write_bytes(text(mine, TESTS).replace("\n", "\r\n").encode())
    before = contents(mine.root)
    shown = mine.mlcourse("upgrade", "--diff")
    assert "-Fourth line.\n+Line four." in shown
    assert contents(mine.root) == before
    assert f"mlcourse release {TINY}" in mine.mlcourse("upgrade")
    for name in (TESTS, NOTEBOOK, "grader_tests/_shared.py"):
        assert text(mine, name) == text(package, name)
    (backup,) = (mine.root / ".mlcourse/backups").iterdir()
    assert contents(backup) == {name: before[name] for name in (TESTS, NOTEBOOK, BASE_FILE)}
    after = contents(mine.root)
    assert UP_TO_DATE in mine.mlcourse("upgrade")
    assert contents(mine.root) == after


@pytest.mark.parametrize("is_touched", [False, True])
def test_only_an_untouched_students_copy_is_replaced(is_touched, package, tmp_path):
    copy = f"release/{TINY}/tiny.ipynb"
    book = load(package.root / copy)
    book["cells"].insert(1, load(package.root / NOTEBOOK)["cells"][1])
    save(package.root / copy, book)
    package.edit(NOTEBOOK, "First line.", "<span data-keep>First line.</span>")
    CourseFolder(tmp_path).mlcourse("init", "mine")
    mine = CourseFolder(tmp_path / "mine")
    new_version(package)
    package.edit(copy, "Fourth line.", "Line four.")
    if is_touched:
        mine.edit(copy, "Second line.", "Mine.")
    mine.mlcourse("upgrade")
    assert ("Line four." in text(mine, copy)) != is_touched


def test_edits_are_merged_and_a_conflict_in_prose_is_listed_until_settled(package, mine):
    new_version(package)
    package.edit(NOTEBOOK, "# A tiny assignment", "# Our title")
    mine.edit(NOTEBOOK, "# A tiny assignment", "# My title")
    mine.edit(NOTEBOOK, "First line.", "Line one.")
    mine.edit(SOLUTIONS, "x * x", "x**2")
    for _ in range(2):
        assert f'conflict in {NOTEBOOK}: the cell "# My title' in mine.mlcourse("upgrade")
    for words in ("# My title", "Line one.", "Line four.", "x**2"):
        assert words in text(mine, NOTEBOOK)
    assert "Numbers above zero." in text(mine, TESTS)
    assert "# Our title" in text(mine, f"upgrade-conflicts/{NOTEBOOK}")
    settled = mine.mlcourse("upgrade", "--keep-mine", NOTEBOOK)
    assert "your version stands" in settled and "conflict" not in settled
    assert UP_TO_DATE in mine.mlcourse("upgrade")
    assert "# My title" in text(mine, NOTEBOOK)
    assert not (mine.root / "upgrade-conflicts").exists()


def test_a_conflict_in_code_holds_the_whole_assignment(package, mine, contents):
    new_version(package)
    mine.edit(TESTS, "Positive numbers.", "Mine.")
    before = contents(mine.root / "source")
    assert f"conflict in {TESTS}: line 14" in mine.mlcourse("upgrade")
    assert contents(mine.root / "source") == before
    assert '+    """Mine."""' in text(mine, f"upgrade-conflicts/{TESTS}.yours.diff")
    mine.mlcourse("upgrade", "--take-new", TINY)
    assert [text(mine, name) for name in (TESTS, NOTEBOOK)] == [
        text(package, name) for name in (TESTS, NOTEBOOK)
    ]


def test_an_edited_module_stays_in_force_when_ours_becomes_a_folder(package, mine):
    split_tests(package)
    mine.edit(TESTS, "Positive numbers.", "Mine.")
    assert f"conflict in {TESTS}" in mine.mlcourse("upgrade")
    mine.mlcourse("upgrade", "--keep-mine", TESTS)
    save(package.root / "grader_tests/tiny/_later.py", b"")
    assert UP_TO_DATE in mine.mlcourse("upgrade")
    assert "Mine." in text(mine, TESTS)
    assert not (mine.root / "grader_tests/tiny").exists()
    mine.mlcourse("upgrade", "--replace", TESTS)
    assert not (mine.root / TESTS).exists()
    assert text(mine, "grader_tests/tiny/both.py") == text(package, "grader_tests/tiny/both.py")


def test_edits_that_merge_but_do_not_release_are_held(package, mine):
    package.edit(SOLUTIONS, "import numpy as np", "import numpy as np\n\nUNUSED = 0")
    package.edit(TESTS, "rng.normal(size=9)", "rng.normal(size=9 + solutions.UNUSED)")
    package.edit(TESTS, "import itertools", "import itertools\nfrom grader_tests._sizes import N")
    save(package.root / "grader_tests/_sizes.py", b"N = 1\n")
    save(mine.root / "grader_tests/_sizes.py", b"MINE = 1\n")
    before = text(mine, TESTS)
    output = mine.mlcourse("upgrade")
    assert "with your edits it would not release" in output
    assert "cannot import name 'N'" in output
    assert (text(mine, TESTS), text(mine, "grader_tests/_sizes.py")) == (before, "MINE = 1\n")


@pytest.mark.exhaustive
def test_a_helper_that_an_own_assignment_imports_is_not_taken_away(package, mine):
    split_tests(package)
    mine.mlcourse("new", "own")
    helper = "from grader_tests.tiny import by_loop\n"
    save(mine.root / "grader_tests/own/__init__.py", helper.encode())
    assert "own uses it, and would not release" in mine.mlcourse("upgrade")
    assert "own: the reference scores 10" in mine.mlcourse("release", "own")


def test_what_was_deleted_stays_deleted_and_what_is_new_waits_to_be_added(package, tmp_path):
    CourseFolder(tmp_path).mlcourse("init", "part", "--only", PLAIN)
    part = CourseFolder(tmp_path / "part")
    (part.root / FACTOR).unlink()
    save(package.root / FACTOR, b"02")
    assert f"Not in this course: {TINY}." in part.mlcourse("upgrade")
    assert f"give --add {TINY}" in part.mlcourse("upgrade", TINY, status=1)
    assert not any((part.root / name).exists() for name in (FACTOR, NOTEBOOK, TESTS))
    assert f"{TINY}: added" in part.mlcourse("upgrade", "--add", TINY)
    assert text(part, TESTS) == text(package, TESTS)
    assert not (part.root / "release" / TINY).exists()
    shutil.rmtree(part.root / "source" / TINY)
    new_version(package)
    assert TINY not in part.mlcourse("upgrade")
    assert not (part.root / NOTEBOOK).exists()
    part.mlcourse("upgrade", "--add", TINY)
    assert "Line four." in text(part, NOTEBOOK)


def test_an_own_assignment_with_the_name_of_a_new_one_is_left_alone(package, mine, contents):
    save(package.root / "source/lab/ours.ipynb", notebook(cell("1")))
    save(mine.root / "source/lab/mine.ipynb", notebook(cell("2")))
    assert UP_TO_DATE in mine.mlcourse("upgrade")
    assert "a lab of its own" in mine.mlcourse("upgrade", "--add", "lab", status=1)
    assert list(contents(mine.root / "source/lab")) == ["mine.ipynb"]


def test_with_no_known_base_a_differing_file_is_kept_and_listed(package, mine):
    (mine.root / BASE_FILE).unlink()
    new_version(package)
    for _ in range(2):
        assert f"conflict in {TESTS}: it differs, and its original" in mine.mlcourse("upgrade")
    assert "Positive numbers." in text(mine, TESTS)
    assert "Fourth line." in text(mine, NOTEBOOK)


def test_a_source_folder_of_another_name_is_followed(package, mine):
    new_version(package)
    (mine.root / "source").rename(mine.root / "master")
    mine.configure('c.CourseDirectory.source_directory = "master"')
    mine.mlcourse("upgrade")
    assert "Line four." in text(mine, f"master/{TINY}/tiny.ipynb")
    assert not (mine.root / "source").exists()


def test_graded_work_holds_its_files_until_it_is_named_and_a_freeze_for_good(package, mine, states):
    states.is_real = True
    mine.submit("synthetic")
    mine.mlcourse("grade", TINY)
    new_version(package)
    save(package.root / "solutions/__init__.py", b'"""Shared."""\n')
    output = mine.mlcourse("upgrade")
    assert f"{TINY}: left as it is, because it has graded work" in output
    assert f"solutions/__init__.py: left as it is, because the grades of {TINY}" in output
    assert mine.scores() == {"synthetic": 10}
    mine.mlcourse("freeze", TINY)
    assert f"{TINY}: left as it is, because it is frozen" in mine.mlcourse("upgrade", TINY)
    assert text(mine, "solutions/__init__.py") == ""
    mine.mlcourse("freeze", TINY, "--undo")
    assert f"mlcourse grade --dry-run {TINY}" in mine.mlcourse("upgrade", TINY)
    assert "have changed" in mine.scores()["synthetic"]


@pytest.mark.parametrize("option", ["--take-new", "--replace", "--keep-mine"])
def test_to_settle_a_conflict_in_graded_work_is_to_name_it(option, package, mine, states):
    states.graded.add(TINY)
    new_version(package)
    mine.edit(TESTS, "Positive numbers.", "Mine.")
    output = mine.mlcourse("upgrade", option, TESTS if option == "--replace" else TINY)
    assert f"{TINY}: upgraded" in output
    assert f"mlcourse grade --dry-run {TINY}" in output
    assert ("Mine." if option == "--keep-mine" else "Numbers above zero.") in text(mine, TESTS)
    assert "Line four." in text(mine, NOTEBOOK)


def test_a_shared_file_that_is_settled_goes_ahead_unless_frozen_work_uses_it(package, mine, states):
    states.graded.add(TINY)
    save(package.root / SHARED, b"WHOSE = 'ours'\n")
    save(mine.root / SHARED, b"WHOSE = 'mine'\n")
    assert f"conflict in {SHARED}" in mine.mlcourse("upgrade")
    states.frozen.add(TINY)
    assert f"the grades of {TINY} depend" in mine.mlcourse("upgrade", "--take-new", SHARED)
    assert "mine" in text(mine, SHARED)
    states.frozen.clear()
    assert f"mlcourse grade --dry-run {TINY}" in mine.mlcourse("upgrade", "--take-new", SHARED)
    assert "ours" in text(mine, SHARED)


def test_an_interrupted_upgrade_is_taken_back_and_starts_again(package, mine, contents, killed_at):
    new_version(package)
    split_tests(package)
    whole, before = mine.copy_to(mine.root.with_name("whole")), contents(mine.root)
    whole.mlcourse("upgrade")
    with killed_at(NOTEBOOK):
        assert "No space left" in mine.mlcourse("upgrade", status=1)
    assert contents(mine.root, ".mlcourse") != before
    for refused in (["upgrade", "--dry-run"], ["new-term"]):
        assert "`mlcourse upgrade` was interrupted" in mine.mlcourse(*refused, status=1)
    assert "was interrupted" in mine.mlcourse("upgrade")
    assert contents(mine.root, ".mlcourse") == contents(whole.root, ".mlcourse")


@pytest.mark.parametrize(
    ("arguments", "damaged", "words"),
    [
        (["tinny"], "", "no assignment is called 'tinny'"),
        (["--add", "lab"], "", "no assignment is called 'lab'"),
        (["--take-new", "notes.txt"], "", "notes.txt is no assignment or file"),
        (["--take-new", TESTS, "--keep-mine", TINY], "", f"both to keep {TESTS}"),
        ([], NOTEBOOK, f"cannot read the notebook {NOTEBOOK}"),
        ([], BASE_FILE, f"{BASE_FILE} is damaged"),
        ([], "gradebook.db", "cannot use the gradebook"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(
    arguments, damaged, words, package, mine, contents, states
):
    states.is_real = True
    new_version(package)
    if damaged:
        save(mine.root / damaged, b"<<<<<<< HEAD")
    before = contents(mine.root)
    assert words in mine.mlcourse("upgrade", *arguments, status=1)
    assert contents(mine.root, ".mlcourse") == before


def test_an_older_installation_does_not_downgrade(mine, monkeypatch):
    monkeypatch.setattr("mlcourse.authoring.upkeep.bases.__version__", "0.9")
    assert "the older 0.9 is installed" in mine.mlcourse("upgrade", status=1)


def test_the_projects_own_clone_is_left_to_git():
    assert "with git" in CourseFolder(REPOSITORY).mlcourse("upgrade", "--dry-run", status=1)
