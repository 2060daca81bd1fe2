"""Several moves and writes happen all together or not at all."""

import pytest

from mlcourse.authoring.upkeep.transaction import DRAFT, change_files, take_back, transaction
from mlcourse.course.errors import CourseError
from support.notebooks import save

BEFORE = {"moved": b"1", "written": b"2", "only/removed": b"3", "same": b"4"}
WRITES = {"written": b"two", "only/removed": None, "new/made": b"five", "same": b"4", "last": b"6"}


@pytest.fixture
def root(tmp_path):
    for name, content in BEFORE.items():
        save(tmp_path / name, content)
    return tmp_path


def change(root, then=lambda: None):
    with transaction(root / "kept/done") as draft:
        save(draft / ".next", b"one")
        moves = {root / "moved": draft / "moved", draft / ".next": root / "moved"}
        change_files(draft, moves, {root / n: (WRITES[n], draft / n) for n in WRITES})
        then()


def test_what_is_replaced_is_kept_and_modes_and_links_stand(root, contents):
    (root / "written").rename(root / "linked").chmod(0o700)
    (root / "written").symlink_to("linked")
    change(root)
    assert contents(root / "kept/done") == {n: BEFORE[n] for n in BEFORE if n != "same"}
    now = {name: content for name, content in WRITES.items() if content}
    assert contents(root, "kept") == now | {"moved": b"one", "linked": b"two"}
    assert (root / "linked").stat().st_mode & 0o777 == 0o700
    assert not (root / "only").exists()


def test_an_error_takes_everything_back(root, contents):
    with pytest.raises(ZeroDivisionError):
        change(root, lambda: 1 / 0)
    assert contents(root) == BEFORE


@pytest.mark.parametrize("at", [".renames.json", "moved", ".next", "written", "made", DRAFT])
def test_a_kill_at_any_step_is_taken_back_even_if_the_course_has_moved(
    at, root, contents, killed_at, tmp_path_factory
):
    with killed_at(at), pytest.raises(OSError, match="No space"):
        change(root)
    root = root.rename(tmp_path_factory.mktemp("elsewhere") / "course")
    take_back(root / "kept" / DRAFT)
    assert contents(root) == BEFORE
    assert not (root / "new").exists()


def test_an_edit_made_after_a_kill_stands_and_the_original_is_kept(root, contents, killed_at):
    with killed_at("last"), pytest.raises(OSError, match="No space"):
        change(root)
    save(root / "written", b"edited")
    take_back(root / "kept" / DRAFT)
    assert contents(root, "kept") == BEFORE | {"written": b"edited"}
    assert [path.read_bytes() for path in root.glob("kept/interrupted-*/written")] == [b"2"]


def test_a_file_made_after_a_kill_is_not_overwritten(root, contents, killed_at):
    with killed_at(".next"), pytest.raises(OSError, match="No space"):
        change(root)
    save(root / "moved", b"made since")
    with pytest.raises(CourseError, match="Move the new one away"):
        take_back(root / "kept" / DRAFT)
    (root / "moved").unlink()
    take_back(root / "kept" / DRAFT)
    assert contents(root) == BEFORE
