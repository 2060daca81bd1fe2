"""A small workbook can describe a huge table. It is refused by the limit that it passes."""

import io
import zipfile

import openpyxl
import pytest

from mlcourse.course.errors import CourseError
from mlcourse.lms import spreadsheet
from mlcourse.lms.spreadsheet import read_sheets

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
STRINGS = (
    b'<Override PartName="/xl/sharedStrings.xml" ContentType="application/'
    b'vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/></Types>'
)
CELL = '<c t="s"><v>0</v></c>'


def workbook(path, rows, text="id", sheets=1):
    """The first sheet has these rows, and `text` is the one shared string."""
    openpyxl.Workbook().save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts |= {f"xl/worksheets/sheet{number + 1}.xml": "" for number in range(sheets)}
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>"
    )
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"</Types>", STRINGS)
    parts["xl/sharedStrings.xml"] = f"<sst {MAIN}><si><t>{text}</t></si></sst>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_eight_million_rows_are_refused_before_any_is_parsed(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", "<row/>" * 8_000_000)
    monkeypatch.delattr(openpyxl, "load_workbook")
    with pytest.raises(CourseError, match="too large, with over 2,000,000 XML tags"):
        read_sheets(path)


@pytest.fixture
def small_limits(monkeypatch):
    for name, limit in {"BYTES": 2**20, "ROWS": 50, "CELLS": 20_000}.items():
        monkeypatch.setattr(spreadsheet, f"MAX_{name}", limit)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("1 MB once unpacked", {"rows": "", "text": "a" * 2**20}),
        ("characters in one cell", {"rows": f"<row>{CELL}</row>", "text": "a" * 140_000}),
        ("1 MB of text", {"rows": f"<row>{CELL * 20}</row>", "text": "a" * 100_000}),
        ("50 rows", {"rows": f"<row>{CELL}</row>" * 51}),
        ("20,000 cells", {"rows": f'<row r="2000000000">{CELL}</row>'}),
        ("20,000 cells", {"rows": '<row><c r="XFD1"/></row>' * 2}),
        ("100 sheets", {"rows": "", "sheets": 101}),
    ],
)
def test_each_way_of_being_too_large_names_its_limit(tmp_path, small_limits, limit, content):
    with pytest.raises(CourseError, match=f"too large, with over .*{limit}"):
        read_sheets(workbook(tmp_path / "a.xlsx", **content))


def test_a_stray_empty_cell_far_below_does_no_harm(tmp_path, small_limits):
    rows = f'<row>{CELL}</row><row r="15000"><c r="B15000"/></row>'
    assert read_sheets(workbook(tmp_path / "a.xlsx", rows))[0].rows == {1: ["id"]}


def test_a_text_file_has_the_same_limits(tmp_path, small_limits):
    (tmp_path / "a.csv").write_text("id\n" * 51)
    with pytest.raises(CourseError, match="over 50 rows"):
        read_sheets(tmp_path / "a.csv")
