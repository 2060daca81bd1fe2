"""A CSV or xlsx file as rows of text, numbered as a spreadsheet shows them."""

import csv
import io
import math
import re
import unicodedata
import warnings
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import MB

MAX_BYTES = 50 * MB
MAX_ROWS, MAX_SHEETS = 100_000, 100
MAX_CELLS = MAX_TAGS = 2_000_000
MAX_CELL_LENGTH = 131_072  # As the csv module has it.
SEPARATORS = ",;\t|"
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ufeff]")


@dataclass
class Sheet:
    """`name` is empty for a text file. `problem` is why the rows stop short.

    `rows` has those that are not empty, by number, and `untidied` the same as they were read.
    """

    name: str = ""
    rows: dict[int, list[str]] = field(default_factory=dict)
    untidied: dict[int, list[str]] = field(default_factory=dict)
    problem: str = ""
    guessed_encoding: str = ""

    def add(self, number: int, cells: list[str]) -> None:
        if any(cells) and any(tidied := [tidy(cell) for cell in cells]):
            self.rows[number], self.untidied[number] = tidied, cells


@dataclass
class _Size:
    """What has been read so far. A small workbook can repeat one text, or pad rows, without end."""

    rows: int = 0
    cells: int = 0
    characters: int = 0

    def counted(self, cells: list[str]) -> list[str]:
        self.rows += any(cells)
        self.cells += len(cells) or 1
        self.characters += sum(map(len, cells))
        _require(self.rows <= MAX_ROWS, f"{MAX_ROWS:,} rows")
        _require(self.cells <= MAX_CELLS, f"{MAX_CELLS:,} cells, counting empty ones")
        _require(self.characters <= MAX_BYTES, f"{MAX_BYTES // MB} MB of text")
        longest = max(map(len, cells), default=0)
        _require(longest <= MAX_CELL_LENGTH, f"{MAX_CELL_LENGTH:,} characters in one cell")
        return cells


def _require(fits: bool, limit: str) -> None:
    if not fits:
        raise CourseError(
            f"it is too large, with over {limit}; "
            "copy only the rows and columns that are needed into a new file"
        )


def read_sheets(path: Path, encoding: str = "") -> list[Sheet]:
    """Each sheet of a workbook, or a text file split at each separator that it might use."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    _require(len(content) <= MAX_BYTES, f"{MAX_BYTES // MB} MB")
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content)
    if content.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"SQLite")):
        raise CourseError("this kind of file cannot be read; save it as CSV or xlsx")
    text, guessed = _decode(content, encoding)
    separators = SEPARATORS
    # Excel hides this line, so it has no row number.
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*[\r\n]\n?', text, re.IGNORECASE):
        separators, text = declared[1], text[declared.end() :]
    return [_split(text, separator, Sheet(guessed_encoding=guessed)) for separator in separators]


def _decode(content: bytes, encoding: str) -> tuple[str, str]:
    """The text, and the name of its encoding if that is a guess."""
    if encoding:
        try:
            return content.decode(encoding), ""
        except (LookupError, UnicodeError) as error:
            raise CourseError(f"it cannot be read as {encoding}: {error}") from error
    # With a threshold, the library would drop even valid UTF-8 for a name with many accents.
    readings = charset_normalizer.from_bytes(
        content, threshold=math.inf, preemptive_behaviour=False
    )
    best = max(readings, key=_likelihood)
    name = "cp1252" if "cp1252" in best.could_be_from_charset else best.encoding
    return str(best), "" if best.encoding.startswith(("ascii", "utf_")) else name


def _likelihood(reading: charset_normalizer.CharsetMatch) -> tuple[bool, bool]:
    """A few accented names fit many code pages equally well, and Excel's is the likeliest."""
    names = reading.could_be_from_charset
    return "utf_8" in names and "\0" not in str(reading), "cp1252" in names and reading.chaos < 0.2


def _split(text: str, separator: str, sheet: Sheet) -> Sheet:
    # Strict reading catches an unclosed quote, but would also refuse a space after a closed one.
    text = re.sub(rf'" +(?={re.escape(separator)}|[\r\n]|$)', '"', text)
    lines, number, size = io.StringIO(text, newline=None), 0, _Size()
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            sheet.add(number, size.counted(cells))
    except (csv.Error, ValueError) as error:
        sheet.problem = f"row {number + 1} has a stray or unclosed quotation mark ({error})"
    return sheet


def _workbook(content: bytes) -> list[Sheet]:
    import openpyxl

    sheets, size = [], _Size()
    try:
        _require_small_parts(content)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for page in (page for page in book.worksheets if page.sheet_state == "visible"):
                sheets.append(Sheet(page.title))
                page.reset_dimensions()  # Some programs write wrong ones.
                for number, cells in enumerate(page.iter_rows(), 1):
                    sheets[-1].add(number, size.counted([_shown(cell) for cell in cells]))
    except CourseError:
        raise
    except Exception as error:  # A damaged workbook raises many kinds.
        raise CourseError("it is no readable xlsx workbook; save it as CSV or xlsx") from error
    return sheets


def _require_small_parts(content: bytes) -> None:
    """Before openpyxl sees them, as it holds all strings and styles in memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts, tags = archive.infolist(), 0
        unpacked = sum(part.file_size for part in parts)
        _require(unpacked <= MAX_BYTES, f"{MAX_BYTES // MB} MB once unpacked")
        sheets = [part for part in parts if re.search(r"sheets/[^/]+$", part.filename)]
        _require(len(sheets) <= MAX_SHEETS, f"{MAX_SHEETS} sheets")
        for part in parts:
            with archive.open(part) as file:
                while piece := file.read(MB):
                    tags += piece.count(b"<")
    _require(tags <= MAX_TAGS, f"{MAX_TAGS:,} XML tags, or about {MAX_TAGS // 4:,} filled cells")


def _shown(cell: Any) -> str:
    value = cell.value
    # A cell that shows 85% holds 0.85. A sign in quotes, or after a backslash, is only a label.
    if type(value) in (int, float) and "%" in re.sub(r'".*?"|\\.', "", cell.number_format or ""):
        return f"{100 * value:.12g}%"
    if type(value) not in (int, float) or value % 1:
        return "" if value is None else str(value)
    # Excel keeps 15 digits, so a longer id is already damaged.
    if abs(value) >= 1e15:
        return f"{value:E}"
    padded = re.fullmatch("0+", cell.number_format or "")
    return str(int(value)).zfill(len(padded[0]) if padded else 0)


def tidy(cell: str) -> str:
    return _unguarded(" ".join(_visible(cell).split()))


def with_layout(cell: str) -> str:
    """Tidy, but with its line breaks and spaces."""
    return _unguarded(_visible(cell).strip())


def _visible(cell: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).replace("\xa0", " ")


def _unguarded(text: str) -> str:
    """Two ways in which people and programs tell a spreadsheet that a cell is text."""
    if guarded := re.fullmatch(r'="(.*)"|\'([\d=+@-].*)', text, re.DOTALL):
        return guarded[1] or guarded[2] or ""
    return text
