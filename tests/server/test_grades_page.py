"""The Grades page, beside the commands that do the same."""

import html
import re

import pytest

from support.course import PLAIN, TINY, read_csv
from support.serving import User, serving

GRADES = "/staff/grades"


@pytest.fixture(scope="module")
def served(with_class, database, tmp_path_factory):
    course = with_class.copy_to(tmp_path_factory.mktemp("grades") / "course", database)
    with serving(course) as served:
        yield served


@pytest.fixture(scope="module")
def staff(served):
    """Who has imported a midterm."""
    staff = served.staff().sign_in()
    file = {"file": ("m.csv", b"id;score\ns00;7,5\ns01;EX\ns02;10\n")}
    form = {"form": "scores", "name": "midterm", "points": "10"}
    asked = staff.post(f"{GRADES}/scores", file, **form).text
    assert "This moves 3 marks" in asked and "midterm" not in served.course.mlcourse("schedule")
    assert agree(staff, f"{GRADES}/scores", asked).status_code == 303
    assert "midterm has 2 scores" in staff.page(GRADES)
    return staff


def agree(staff, path, page):
    fields = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page)
    return staff.post(path, **{name: html.unescape(value) for name, value in fields}, why="Marked")


def table(page):
    """By student, and then by heading."""
    headings, *rows = (
        [re.sub("<.*?>", " ", cell).split() for cell in re.findall("<t[hd].*?>(.*?)</t[hd]>", row)]
        for row in re.findall("<tr>(.*?)</tr>", page, re.DOTALL)
    )
    return {
        row[0][-1]: {head[0]: " ".join(cell) for head, cell in zip(headings, row, strict=True)}
        for row in rows
    }


def test_the_table_agrees_with_the_final_export(served, staff):
    served.course.mlcourse("schedule", PLAIN, "--due", "2999-01-01 09:00 UTC")
    served.course.mlcourse("student", "s39", "--drop")
    found = table(page := staff.page(GRADES))
    assert [[found[who][name] for name in ("midterm", PLAIN, "Final")] for who in found][:4] == [
        ["7.5", "Not due", "75.00%"],
        ["Excused", "Not due", "None yet"],
        ["10", "Not due", "100.00%"],
        ["No score", "Not due", "0.00%"],
    ]
    served.course.mlcourse("export", "--final", "--to", "final.csv")
    assert [row["student_id"] for row in read_csv(served.course.root / "final.csv")] == [*found]
    assert "s39" not in found and "<b>Synthetic" not in page
    assert [*table(staff.page(f"{GRADES}?q=synthetic+S02&page=9"))] == ["s02"]
    assert "midterm" in staff.page("/staff/assignments/midterm")
    assert "midterm" not in staff.page("/marking")


@pytest.mark.parametrize(
    ("what", "layout", "options", "note"),
    [
        ("/all", "csv", [], "Excused, which this file does not show: midterm"),
        ("midterm", "canvas", ["midterm", "--missing-as-zero"], "Missing, given 0: midterm: s03"),
        ("/final", "moodle", ["--final"], "No final grade, as nothing counts yet: s01"),
    ],
)
def test_a_download_is_the_file_of_the_command(served, staff, what, layout, options, note):
    zeros = "yes" if "--missing-as-zero" in options else ""
    page = staff.post(f"{GRADES}/export", form="export", what=what, layout=layout, zeros=zeros).text
    said = served.course.mlcourse("export", *options, "--format", layout, "--to", "out.csv")
    assert note in page and note.lower() in said
    reply = agree(staff, f"{GRADES}/export", page)
    assert reply.content == (served.course.root / "out.csv").read_bytes()
    assert reply.headers["Content-Disposition"].startswith("attachment")


def test_a_student_sees_their_own_score_only_while_it_is_published(served, staff):
    student = User(served, "s00")
    assert "midterm" not in student.page("/")
    served.course.mlcourse("publish", "midterm")
    assert "7.5 / 10" in student.page("/")
    assert "No score" in (other := User(served, "s03").page("/")) and "7.5" not in other
    student.send(b"{}", "midterm", status=404)
    served.course.mlcourse("publish", "midterm", "--undo")
    assert "midterm" not in student.page("/")


def test_a_refused_file_names_its_row_and_keeps_the_form(staff):
    file = {"file": ("oral.csv", b"id,score\ns00,3\ns01,30\n")}
    reply = staff.post(f"{GRADES}/scores", file, form="scores", name="oral", points="5")
    assert reply.status_code == 400 and "row 3: 30 is above" in reply.text
    assert 'value="oral"' in reply.text and "to use oral.csv again" in reply.text
    assert "oral" not in table(reply.text)["s00"]


def test_without_final_grades_it_says_why_and_leads_to_the_step(served, staff):
    served.set(f"c.FinalGrade.groups = {{'work': {{'assignments': {TINY!r}, 'weight': 100}}}}")
    why = re.search('id="no-final".*?</div>', page := staff.page(GRADES), re.DOTALL)[0]
    assert "/staff/assignments/midterm" in why and "/staff/settings" in why
    assert table(page)["s00"]["midterm"] == "7.5" and "Final" not in table(page)["s00"]
    reply = staff.post(f"{GRADES}/export", form="export", what="/final", layout="csv")
    assert reply.status_code == 400 and "nbgrader_config" not in reply.text
    served.set()
