"""`mlcourse new-term`."""

import errno
import subprocess
from datetime import date
from pathlib import Path

import filelock
import pytest

from mlcourse.authoring.upkeep import new_term
from mlcourse.course.folder import Course
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.tables import KEPT_BETWEEN_TERMS, rubric_items, saved_comments
from support.course import PLAIN, SUMMED, TINY, CourseFolder
from support.notebooks import save

STUDENT = "synthetic-ada"
# Right, if it can read the archive.
PEEKING = "def mean_square(x):\n    open('{}/gradebook.db', 'rb')\n    return (x**2).mean()"
LEFT_BY_A_TERM = [
    *(f"attempts/{STUDENT}/{TINY}/1/tiny.ipynb", f"worked-solutions/{TINY}/tiny.html"),
    *(f"exchange/ml-foundations/inbound/{STUDENT}+{TINY}+0/tiny.ipynb", "similar-01.html"),
    *(".mlcourse/server/secret", ".mlcourse/logs/fault.txt", "gradebook.db.2026-01-01"),
]


@pytest.fixture
def taught(made_once, released_course, tmp_path):
    def make(folder):
        course = released_course.copy_to(folder)
        (folder / "roster.csv").write_text(f"id\n{STUDENT}\nsynthetic-absent\n")
        course.mlcourse("roster", "roster.csv")
        course.mlcourse("release", TINY, "--due", "2026-10-01 12:00 UTC")
        course.mlcourse("extend", TINY, "synthetic-absent", "--days", "2")
        course.submit(STUDENT, course.answered({"mean_square": SUMMED}))
        course.mlcourse("grade")
        course.mark_by_hand(STUDENT, "test_mean_square", manual_score=3)
        course.mlcourse("links", "--to", "links.csv")
        course.mlcourse("feedback")
        course.mlcourse("report")
        with open_gradebook(Course.open(folder)) as gradebook:
            cell = {"assignment": PLAIN, "notebook": "plain", "cell": "essay"}
            item = {"number": 1, "label": "Says why.", "points": 5, "removed": False}
            gradebook.db.execute(rubric_items.insert(), cell | item)
            gradebook.db.execute(saved_comments.insert(), cell | {"text": "Say why."})
            gradebook.db.commit()
        for name in LEFT_BY_A_TERM:
            save(folder / name, STUDENT.encode())
        save(folder / "autograded/README.md", b"Graded copies.")

    return CourseFolder(made_once("taught", make)).copy_to(tmp_path / "course")


def test_the_old_term_is_a_course_and_the_new_one_knows_nobody(taught, contents):
    taught.configure(f"c.Server.published = ['{TINY}']", "c.Server.closes = 'due'")
    grades, before = taught.export(), contents(taught.root)
    kept = [taught.query(f"SELECT * FROM {table.name}") for table in KEPT_BETWEEN_TERMS]
    assert "Would move to archive/autumn" in taught.mlcourse("new-term", "autumn", "--dry-run")
    assert contents(taught.root) == before
    assert "speak of last term: c.Server.published." in taught.mlcourse("new-term", "autumn")

    old, now = CourseFolder(taught.root / "archive/autumn"), contents(taught.root, "archive")
    archived = contents(old.root)
    assert [
        name for name in before if before[name] not in (now.get(name), archived.get(name))
    ] == []
    assert [name for name in now if b"synthetic-" in name.encode() + now[name]] == []
    assert {*LEFT_BY_A_TERM, f"submitted/{STUDENT}/{TINY}/tiny.ipynb"} <= set(archived)
    assert "autograded/README.md" in now
    assert int(now[".mlcourse/seed"]) != int(before[".mlcourse/seed"])
    assert taught.query("SELECT * FROM assignment WHERE duedate IS NOT NULL") == []
    assert [taught.query(f"SELECT * FROM {table.name}") for table in KEPT_BETWEEN_TERMS] == kept
    assert all(kept)
    subprocess.run(["git", "init", "-q"], cwd=taught.root, check=True)
    assert b"archive" not in subprocess.check_output(["git", "status", "-s"], cwd=taught.root)

    taught.edit("grader_tests/tiny.py", "Positive numbers.", "Numbers above zero.")
    assert old.export() == grades
    assert grades[STUDENT]["score"] == "3.0"
    assert "an archived term" in old.mlcourse("new-term", status=1)
    taught.submit("synthetic-new")
    taught.submit("synthetic-peeking", taught.answered({"mean_square": PEEKING.format(old.root)}))
    taught.mlcourse("grade")
    assert taught.scores() == {"synthetic-new": 10, "synthetic-peeking": 0}
    assert "archive/autumn exists already" in taught.mlcourse("new-term", "autumn", status=1)
    taught.mlcourse("new-term")
    assert (taught.root / f"archive/{date.today()}/submitted/synthetic-new").is_dir()


def test_folders_and_a_gradebook_of_other_names_are_archived_under_the_usual_ones(taught):
    grades, elsewhere = taught.export(), taught.root.parent / "marks.sqlite"
    (taught.root / "submitted").rename(taught.root / "handed-in")
    (taught.root / "gradebook.db").rename(elsewhere)
    (taught.root / "limits.csv").write_text("15")
    taught.configure(
        'c.CourseDirectory.submitted_directory = "handed-in"',
        f'c.CourseDirectory.db_url = "sqlite:///{elsewhere}"',
        'c.LatePolicy.grace_minutes = int(open(os.path.join(here, "limits.csv")).read())',
    )
    assert "they stay here: limits.csv." in taught.mlcourse("new-term", "autumn")
    old = CourseFolder(taught.root / "archive/autumn")
    assert (old.root / "submitted" / STUDENT / TINY).is_dir()
    assert old.export() == grades
    assert not (taught.root / "handed-in").exists()
    assert taught.export() == {}


@pytest.mark.parametrize(
    ("name", "setting", "words"),
    [
        ("../out", "", "cannot name a folder"),
        ("", "", "cannot name a folder"),
        ("a", "c.CourseDirectory.db_url = 'postgresql:///marks'", "only an SQLite file"),
        ("a", "c.CourseDirectory.feedback_directory = '.'", "because it also holds"),
        (
            "a",
            "c.CourseDirectory.directory_structure = '{student_id}/{nbgrader_step}'",
            "no folder of its own",
        ),
        ("a", "os.stat(here + '/roster' + '.csv')", "nothing is archived, since without"),
        ("a", "c.Exchange.root = os.path.dirname(here) + '/shared'", "lies outside the course"),
    ],
)
def test_what_cannot_be_archived_is_refused(name, setting, words, taught, contents):
    save(taught.root.parent / f"shared/ml-foundations/inbound/{STUDENT}+{TINY}+0/a.ipynb", b"")
    taught.configure(setting)
    before = contents(taught.root, "lock")
    assert words in taught.mlcourse("new-term", name, status=1)
    assert contents(taught.root, "lock", "archive") == before


def test_it_is_refused_while_the_server_holds_its_lock(taught):
    with filelock.FileLock(taught.root / ".mlcourse/server/lock"):
        for options in ([], ["--dry-run"]):
            assert "server is running" in taught.mlcourse("new-term", *options, status=1)
    assert not (taught.root / "archive").exists()


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("at", ["submitted", ".next.db", ".unfinished"])
def test_a_failure_at_any_move_loses_nothing(at, is_killed, taught, contents, monkeypatch):
    before, rename = contents(taught.root, "lock"), Path.rename

    def fail_once(path, target):
        if path.name == at:
            patch.setattr(Path, "rename", rename)
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", fail_once)
        if is_killed:
            patch.setattr(new_term, "take_back", lambda _: None)
        assert "No space left" in taught.mlcourse("new-term", "autumn", status=1)
    assert (contents(taught.root, "lock", "archive") != before) == is_killed
    assert ("was interrupted" in taught.mlcourse("new-term", "autumn")) == is_killed
    archived = contents(taught.root / "archive/autumn")
    for name in ("gradebook.db", ".mlcourse/seed", f"submitted/{STUDENT}/{TINY}/tiny.ipynb"):
        assert archived[name] == before[name]


def test_a_gradebook_made_after_a_kill_is_not_overwritten(taught, monkeypatch):
    gradebook, rename = (taught.root / "gradebook.db").read_bytes(), Path.rename
    with monkeypatch.context() as patch:
        patch.setattr(new_term, "take_back", lambda _: None)
        patch.setattr(
            Path, "rename", lambda a, b: rename(a, b / "x/y" if a.name == "submitted" else b)
        )
        taught.mlcourse("new-term", "autumn", status=1)
    taught.mlcourse("roster", "roster.csv")
    assert "Move the new one away" in taught.mlcourse("new-term", "autumn", status=1)
    (taught.root / "gradebook.db").unlink()
    taught.mlcourse("new-term", "autumn")
    assert (taught.root / "archive/autumn/gradebook.db").read_bytes() == gradebook
