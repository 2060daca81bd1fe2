"""Rosters as people save them."""

import openpyxl
import pytest

from mlcourse.course.errors import CourseError
from mlcourse.lms.names import split_name
from mlcourse.lms.roster.reading import read_roster

ROWS = [
    ["id", "first_name", "last_name", "email"],
    ["00123", "José", "Núñez", "jose@example.edu"],
    ["456", "Zoë", "O’Neil", "zoe@example.edu"],
]


def text(separator=",", rows=ROWS, ending="\n"):
    return "".join(separator.join(row) + ending for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "roster"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(path, **options)

    return read


def people(roster):
    members = [entry.member for entry in roster.entries]
    return [[m.id, m.first_name, m.last_name, m.email] for m in members]


SAVED = {
    **{f"separator {s!r}": text(s) for s in (",", ";", "\t", "|", " , ")},
    **{e: text().encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")},
    "sep line": "sep=;\r\n" + text(";", ending="\r\n"),
    "old Mac lines": text(ending="\r"),
    "title": "Class list, spring; ML 101\nID\n\n" + text(";"),
    "empty rows": text(ending="\n,,,\n\n"),
    "empty columns": "," + text(ending=",,\n,"),
    "synonyms": text(rows=[[" Student ID ", "GIVEN NAME", "Surname", "E-Mail"], *ROWS[1:]]),
    "quoted and spaced": '"' + text('" , "', ending='" \n"')[:-1],
    "text guards": text().replace("00123", '="00123"').replace("456", "'456"),
    "a float": text().replace("456", "456.0"),
    "header again": text(rows=[*ROWS[:2], ROWS[0], ROWS[2]]),
    "one name": 'id,Name,email\n00123,"Núñez, José",jose@example.edu\n'
    "456,Zoë O’Neil,zoe@example.edu",
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_students(read, form):
    assert people(read(SAVED[form])) == ROWS[1:]


def test_a_guessed_encoding_is_shown_and_can_be_overruled(read):
    content = "id,name\n1,Łucja Wójcik\n".encode("cp1250")
    assert "--encoding" in read(content).notes[0]
    assert people(read(content, encoding="cp1250"))[0][1] == "Łucja"


def test_valid_utf_8_is_never_taken_for_a_code_page(read):
    roster = read("id;name\n1;ÉLÉONORE ÂÛÉ\n")
    assert (people(roster)[0][1:3], roster.notes) == (["ÉLÉONORE", "ÂÛÉ"], [])


def test_a_code_page_that_the_names_give_away_is_found(read):
    names = ["Иван Петров", "Мария Смирнова", "Ольга Кузнецова", "Дмитрий Соколов"]
    content = "id,name\n" + "".join(f"{number},{name}\n" for number, name in enumerate(names, 1))
    assert [" ".join(row[1:3]) for row in people(read(content.encode("cp1251")))] == names


def test_a_workbook_is_read_as_it_is_shown(read):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Class")
    for row in (["Spring"], [], ROWS[0], [123, *ROWS[1][1:]], [], [456.0, *ROWS[2][1:]]):
        sheet.append(row)
    sheet["A4"].number_format = "00000"
    assert people(read(book)) == ROWS[1:]
    book.copy_worksheet(sheet)["A6"] = 1234567890123456789
    with pytest.raises(CourseError, match="choose one with --sheet"):
        read(book)
    with pytest.raises(CourseError, match=r"row 6: a spreadsheet has turned an id into '1\.2"):
        read(book, sheet="class copy")


def test_canvas_rows_that_are_not_students_are_left_out(read, rosters):
    roster = read(rosters["canvas"])
    assert [e.member.id for e in roster.entries] == ["ann", "00123", "kim1", "kim2"]
    ann = roster.entries[0].member
    assert (ann.canvas_id, ann.sis_user_id, ann.section) == ("101", "0001", "ML-1")
    assert roster.canvas_columns == {"Tiny (77)": "10.00"}
    assert "row 8 is Canvas's test student" in roster.notes[0]


def test_a_moodle_student_without_an_id_number_goes_by_email(read):
    roster = read(
        "First name,Surname,ID number,Institution,Department,Email address,Course total (Real)\n"
        "Ann,Lee,007,,,ann@example.edu,-\nBo,Ek,,,,bo@example.edu,-\n"
    )
    assert [person[0] for person in people(roster)] == ["007", "bo@example.edu"]


def test_the_id_column_can_be_named(read):
    assert people(read("id,username\n1,ann\n", id_column="USERNAME"))[0][0] == "ann"
    assert people(read("Kennung;Name\nann;Ann Lee\n", id_column="Kennung"))[0][0] == "ann"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\nann,A\n\nANN,B\n", "row 4: the id 'ANN' is also in row 2"),
        ("id,name\n,Ann\n", "row 2: the id is missing"),
        ("id,name\n1,Ann, Jr.\n", "row 2: it has 3 cells but the header has 2"),
        ("id,name,email\n1,Ann\n", "row 2: it has 2 cells but the header has 3"),
        ("id,name,email\n1,Ann, Jr.,\n", "row 2: 'Jr.' is no email address"),
        ('id,name,remark\n1,Ann,"new\n2,Bo,\n', "row 2 has a stray or unclosed quotation mark"),
        ("Title\nid,Username\n1,ann\n", "row 2: the columns 'id' and 'Username' could each be"),
        ("id\n../ann\n", "row 2: '../ann' cannot be a student id"),
        ("id\n1.2E+09\n", "row 2: a spreadsheet has turned an id into '1.2E+09'"),
        ("id;name\n1,23457E+11;Ann\n", "row 2: a spreadsheet has turned"),
        ("id,name\n1,Ann\nTotal,1\n", "row 3: 'Total' looks like a total"),
        ("name,id\nAnn,1\nBo,2\nTotal,3\n", "row 4: 'Total' looks like a total"),
        ("id;name\n1.234.567;Ann\n", "row 2: a spreadsheet has turned"),
        ("ann,Ann Lee\n", "no row heads an id or email column"),
        ("id,name\n", "no students below the header"),
        ("", "no row heads"),
        (b"PK\x03\x04broken", "no readable xlsx"),
        (b"\xd0\xcf\x11\xe0", "save it as CSV or xlsx"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_row(read, content, message):
    with pytest.raises(CourseError) as caught:
        read(content)
    assert message in str(caught.value)


def test_a_suffix_is_not_a_first_name():
    assert split_name("Ann Lee, Jr.") == ("Ann", "Lee, Jr.")
    assert split_name("Lee, Ann, Jr.") == ("Ann", "Lee, Jr.")
    assert split_name("Ann, Jr.") == ("", "Ann, Jr.")
