"""A CSV or xlsx file as rows of text, numbered as a spreadsheet shows them."""

import csv
import io
import math
import re
import unicodedata
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import MB

MAX_BYTES = 50 * MB
SEPARATORS = ",;\t|"
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ufeff]")


@dataclass
class Sheet:
    """`name` is empty for a text file. `problem` is why the rows stop short.

    `untidied` has each row by its number, as it was read.
    """

    name: str = ""
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    problem: str = ""
    guessed_encoding: str = ""
    untidied: dict[int, list[str]] = field(default_factory=dict)

    def add(self, number: int, cells: list[str]) -> None:
        if any(tidied := [tidy(cell) for cell in cells]):
            self.rows.append((number, tidied))
            self.untidied[number] = cells


def read_sheets(path: Path, encoding: str = "") -> list[Sheet]:
    """Each sheet of a workbook, or a text file split at each separator that it might use."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise CourseError(f"it is over {MAX_BYTES // MB} MB, which is too large")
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
    lines, number = io.StringIO(text, newline=None), 0
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            sheet.add(number, cells)
    except (csv.Error, ValueError) as error:
        sheet.problem = f"row {number + 1} has a stray or unclosed quotation mark ({error})"
    return sheet


def _workbook(content: bytes) -> list[Sheet]:
    import openpyxl

    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for page in (page for page in book.worksheets if page.sheet_state == "visible"):
                sheets.append(Sheet(page.title))
                page.reset_dimensions()  # Some programs write wrong ones.
                for number, cells in enumerate(page.iter_rows(), 1):
                    sheets[-1].add(number, [_shown(cell) for cell in cells])
    except Exception as error:  # A damaged workbook raises many kinds.
        raise CourseError("it is no readable xlsx workbook; save it as CSV or xlsx") from error
    return sheets


def _shown(cell: Any) -> str:
    value = cell.value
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
