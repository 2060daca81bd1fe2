"""`mlcourse collect`. It never opens a notebook, so any bytes will do for one."""

import zipfile

import pytest


def snapshot(desk):
    paths = [desk.root / "gradebook.db", *desk.root.glob("submitted/**/*")]
    return {path: path.stat().st_mtime_ns for path in (*paths, *desk.root.glob("attempts/**/*"))}


def kept(desk, student):
    """The files under attempts/ that are not also in submitted/."""
    shown, files = desk.work(student).values(), desk.files(f"attempts/{student}")
    return [text for name, text in files.items() if "/." not in name and text not in shown]


def test_canvas(desk):
    desk.roster("canvas")
    download = {
        "leeann_101_900_tiny.ipynb": b"first",
        "leeann_101_1000_tiny-1.ipynb": b"\xef\xbb\xbfsecond\r\n",
        "leeann_101_1001_helpers-1.py": b"help",
        "kimsam_LATE_104_950_my_1_2_work.ipynb": b"late",
        "kimsam_LATE_104_951_timestamp.txt": b"2020-01-01 00:00 UTC",
        "núñezjosé_102_text.html": b"see email",
        "stranger_555_960_tiny.ipynb": b"",
        "anon_x1Y2z_970_tiny.ipynb": b"",
        "__MACOSX/._leeann_101_900_tiny.ipynb": b"",
    }
    output = desk.collect(download)
    assert desk.work("ann") == {"helpers.py": b"help", "tiny.ipynb": b"\xef\xbb\xbfsecond\r\n"}
    assert kept(desk, "ann") == [b"first"]
    assert list(desk.work("kim2")) == ["my_1_2_work.ipynb", "uploaded-timestamp.txt"]
    assert list(desk.work("00123")) == ["text.html"]
    assert "stranger_555_960_tiny.ipynb: nobody on the roster has the Canvas ID 555" in output
    assert "anon_x1Y2z_970_tiny.ipynb: it is anonymous" in output
    assert "No work yet from: kim1" in output
    assert "Marked LATE by Canvas: kim2" in output
    assert "No hand-in time is known for 3 submissions" in output
    before = snapshot(desk)
    assert "0 new, 0 replaced, 3 unchanged" in desk.collect(download, day=11)
    assert snapshot(desk) == before


def test_an_older_canvas_download_neither_returns_old_work_nor_clears_the_late_mark(desk):
    desk.roster("canvas")
    desk.collect({"leeann_LATE_101_7_tiny-2.ipynb": b"new"})
    assert "older: ann" in desk.collect({"leeann_101_5_tiny.ipynb": b"old"}, day=20)
    assert "LATE by Canvas: ann" in desk.collect({"leeann_101_6_tiny-1.ipynb": b"new"})
    assert (desk.work("ann"), kept(desk, "ann")) == ({"tiny.ipynb": b"new"}, [b"old"])
    assert "replaced: ann" in desk.collect({"leeann_LATE_101_8_tiny-3.ipynb": b"old"})
    assert (desk.work("ann"), kept(desk, "ann")) == ({"tiny.ipynb": b"old"}, [b"new"])


def test_work_sent_by_email_keeps_the_late_mark_and_is_not_undone(desk):
    desk.roster("canvas")
    download = {"leeann_LATE_101_7_tiny.ipynb": b"broken"}
    desk.collect(download)
    assert "LATE by Canvas: ann" in desk.collect({"ann.ipynb": b"sent again"}, day=11)
    assert "older: ann" in desk.collect(download, day=12)


def test_a_wrapper_is_not_taken_for_a_student(desk):
    desk.roster("id\n01\n02\n03\n")
    desk.collect({"01-tiny/02/tiny.ipynb": b"2", "01-tiny/03_hw_01.ipynb": b"3"})
    assert list(desk.files("submitted")) == ["02/01-tiny/tiny.ipynb", "03/01-tiny/03_hw_01.ipynb"]


def test_names_serve_only_where_they_fit_one_student(desk):
    desk.roster("plain")
    names = ("nunezjose_1_1", "kimsam_2_2", "leeann_3_3", "leeann_4_4")
    output = desk.collect({f"{name}_tiny.ipynb": b"" for name in names})
    assert list(desk.files("submitted")) == ["00123/01-tiny/tiny.ipynb"]
    assert "Matched by name alone: 00123" in output
    assert "it could be kim1 or kim2" in output
    assert output.count("another account also fits ann") == 2


@pytest.mark.parametrize("joint", ["_/", "/", "_"])
def test_moodle(desk, joint):
    desk.roster("plain")
    download = {
        f"ML-tiny-5/Ann Lee_11_assignsubmission_file{joint}tiny.ipynb": b"ann",
        f"ML-tiny-5/Ann Lee_11_assignsubmission_file{joint}TIMESTAMP.txt": b"2020-01-01 00:00 UTC",
        f"ML-tiny-5/Sam Kim_13_assignsubmission_file{joint}tiny.ipynb": b"sam",
        f"ML-tiny-5/Group B_12_assignsubmission_file{joint}tiny.ipynb": b"group",
    }
    assert "Sam Kim_13: it could be kim1 or kim2" in desk.collect(download)
    assert list(desk.work("ann")) == ["tiny.ipynb", "uploaded-TIMESTAMP.txt"]
    desk.worksheet()
    output = desk.collect(download)
    assert desk.work("ann")["timestamp.txt"] == b"2026-01-11 04:58:00 UTC"
    assert desk.work("kim1") == {"timestamp.txt": b"2026-01-11 14:00:00 UTC", "tiny.ipynb": b"sam"}
    assert "unmatched: Group B_12" in output
    assert "Every hand-in time is known" in output


def test_a_worksheet_speaks_only_for_its_own_assignment_and_work(desk):
    desk.roster("plain")
    desk.worksheet(assignment="02-plain")
    desk.collect({"Ann Lee_21_assignsubmission_file/tiny.ipynb": b"first"})
    assert list(desk.work("ann")) == ["tiny.ipynb"]
    desk.worksheet()
    output = desk.collect({"Ann Lee_21_assignsubmission_file/tiny.ipynb": b"x"}, status=1)
    assert "for another assignment?" in output
    desk.collect({"Ann Lee_11_assignsubmission_file/tiny.ipynb": b"first"})
    output = desk.collect({"Ann Lee_11_assignsubmission_file/tiny.ipynb": b"second"}, day=12)
    assert "the worksheet may be out of date" in output


@pytest.mark.parametrize("start", ["ann/", "leeann_101_5_", "Ann Lee_11_assignsubmission_file_"])
def test_a_files_own_name_cannot_make_it_another_students(desk, start):
    desk.roster("plain")
    desk.worksheet()
    desk.collect({f"{start}Sam Kim_13_assignsubmission_file_103_6_tiny.ipynb": b""})
    assert [path.name for path in (desk.root / "submitted").iterdir()] == ["ann"]


def test_a_plain_folder(desk):
    desk.roster("plain")
    download = {
        "hw/ANN/01-tiny/tiny.ipynb": b"ann",
        "hw/ANN/01-tiny/timestamp.txt": b"2020-01-01 00:00 UTC",
        "hw/ANN/02-plain/plain.ipynb": b"other",
        "hw/week 1_00123 (1).ipynb": b"jose",
        "hw/s.kim@example.edu.ipynb": b"sam",
        "hw/kim1_kim2.ipynb": b"both",
        "hw/joanna.ipynb": b"nobody",
        "hw/ann_b@example.org.ipynb": b"nobody",
    }
    zipfile.ZipFile(desk.zip(download)).extractall(desk.downloads / "unpacked")
    output = desk.mlcourse("collect", "01-tiny", desk.downloads / "unpacked")
    assert list(desk.files("submitted")) == [
        "00123/01-tiny/week 1_00123 (1).ipynb",
        "ann/01-tiny/tiny.ipynb",
        "ann/01-tiny/uploaded-timestamp.txt",
        "kim2/01-tiny/s.kim@example.edu.ipynb",
    ]
    assert "kim1_kim2.ipynb: it could be kim1 or kim2" in output
    assert "3 unmatched" in output
    assert "3 unchanged" in desk.collect(download)


def test_older_work_is_known_by_its_date_or_by_having_been_replaced(desk):
    desk.roster("plain")
    desk.collect({"ann/tiny.ipynb": b"second"}, day=10)
    assert "older: ann" in desk.collect({"ann/tiny.ipynb": b"first"}, day=9)
    assert "replaced: ann" in desk.collect({"ann/tiny.ipynb": b"third"}, day=11)
    assert "older: ann" in desk.collect({"ann/tiny.ipynb": b"second"}, day=12)
    assert desk.work("ann") == {"tiny.ipynb": b"third"}
    desk.collect({"ann/tiny.ipynb": b"first", "kim1/a": b""}, "--force", "--student", "ann")
    assert desk.files("submitted") == {"ann/01-tiny/tiny.ipynb": b"first"}
    assert kept(desk, "ann") == [b"second", b"third"]


def test_the_instructors_corrections_survive(desk, rosters):
    desk.roster("plain")
    desk.worksheet()
    download = {"Ann Lee_11_assignsubmission_file/tiny.ipynb": b"broken"}
    desk.collect(download)
    desk.submit("ann", b"mended", timestamp="2026-01-01 12:00 UTC")
    desk.worksheet(rosters["worksheet"].replace("11:58", "11:59"))
    desk.collect(download)
    assert desk.work("ann") == {"timestamp.txt": b"2026-01-01 12:00 UTC", "tiny.ipynb": b"mended"}


def test_a_students_own_zip_is_unpacked_unless_it_is_unsafe(desk):
    desk.roster("plain")
    good = desk.zip({"hw/tiny.ipynb": b"inner", "timestamp.txt": b"2020"}).read_bytes()
    bad = desk.zip({"../tiny.ipynb": b"out"}).read_bytes()
    output = desk.collect({"ann.zip": good, "kim1/work.zip": bad, "kim2/a.zip": b"PK"})
    assert list(desk.work("ann")) == ["ann/hw/tiny.ipynb", "ann/timestamp.txt", "ann.zip"]
    assert desk.work("kim1") == {"work.zip": bad}
    assert "kim1: work.zip was left packed: the path ../tiny.ipynb climbs out" in output
    assert "kim2: a.zip was left packed" in output


def test_awkward_names_lose_no_file(desk):
    desk.roster("plain")
    names = ("_..", "/a", "/a/b", "/A", "/" + "é" * 200 + ".ipynb", "/\x1b[2J", "/timestamp.txt/x")
    desk.collect({f"Ann Lee_11_assignsubmission_file{name}": name for name in names})
    assert sorted(desk.work("ann").values()) == sorted(name.encode() for name in names)
    assert not (desk.root / "submitted/ann/01-tiny/timestamp.txt").exists()


def test_an_unsafe_download_is_refused_whole(desk):
    desk.roster("plain")
    link = zipfile.ZipInfo("kim1/tiny.ipynb")
    link.external_attr = 0o120777 << 16
    for members, cause in [
        ({"kim1/../../out": b""}, "climbs out"),
        ({"kim1\\..\\..\\out": b""}, "climbs out"),
        ({f"{desk.downloads}/out": b""}, "climbs out"),
        ({"C:/out": b""}, "climbs out"),
        ({link: b"../../gradebook.db"}, "is a link"),
        ({"kim1/big": bytes(5 * 2**20)}, "the limit of 4 MB"),
        ({"kim1/bomb": bytes(2 * 2**20)}, "zip bomb"),
        ({"a/" * 40 + "deep": b""}, "too long"),
    ]:
        output = desk.collect({"ann/tiny.ipynb": b"fine", **members}, "--max-mb", 4, status=1)
        assert cause in output
        assert output.count("\n") == 1
    assert not (desk.root / "submitted").exists()


def test_other_downloads_that_cannot_be_used(desk, monkeypatch):
    path = desk.zip({"ann/tiny.ipynb": b"fine", "kim1/tiny.ipynb": b"a notebook"})
    assert "the roster is empty" in desk.mlcourse("collect", "01-tiny", path, status=1)
    desk.roster("plain")
    folder, damaged = desk.downloads / "folder", desk.downloads / "damaged.zip"
    (folder / "ann").mkdir(parents=True)
    (folder / "ann/tiny.ipynb").symlink_to(desk.root / "source/01-tiny/tiny.ipynb")
    content = bytearray(path.read_bytes())
    content[content.index(b"kim1/tiny.ipynb") + 18] ^= 1
    damaged.write_bytes(content)
    causes = {folder: "is a link", damaged: "damaged", ".": "overlaps", "none": "No such file"}
    for given, cause in causes.items():
        assert cause in desk.mlcourse("collect", "01-tiny", given, status=1)
    monkeypatch.setattr("mlcourse.lms.collecting.archive.MAX_FILES", 1)
    assert "more than 1 files" in desk.mlcourse("collect", "01-tiny", path, status=1)
    assert not (desk.root / "submitted").exists()
