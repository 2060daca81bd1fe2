import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.records.late import late_rules
from mlcourse.records.people import Person
from mlcourse.records.schedule import Schedule, SectionDates
from mlcourse.records.standing import Grade, Standing, Work
from mlcourse.records.window import Window
from mlcourse.reports.final import best_without, final_grades, two_places
from support.course import PLAIN, TINY, read_csv
from support.serving import MIXED

GROUPS = f"""c.FinalGrade.groups = {{
    "quizzes": {{"assignments": [{TINY!r}, {PLAIN!r}], "weight": 25, "drop_lowest": 1}},
    "essay": {{"assignments": {MIXED!r}, "weight": 75}},
}}"""


def finals(course, *options):
    output = course.mlcourse("export", "--final", "--to", "final.csv", *options)
    return output, {row.get("student_id"): row for row in read_csv(course.root / "final.csv")}


def test_with_no_settings_all_that_was_set_counts_by_its_points(course):
    assert finals(course)[1]["s01"]["percent"] == str(round(100 * 22 / 32, 2))
    course.configure("c.CourseDirectory.student_id_exclude = 's39'")
    with course.gradebook() as gradebook:
        gradebook.remove_submission(PLAIN, "s00")
    (course.root / "submitted/s00" / PLAIN).rename(course.root / "elsewhere")
    output, rows = finals(course)
    assert f"these do not count: {PLAIN}" in output and "s39" not in rows
    assert [rows[one]["percent"] for one in ("s01", "s38")] == ["100.0", "0.0"]


def test_weights_dropping_excusals_and_letters(course):
    course.configure(GROUPS, "c.FinalGrade.letters = {'F': 0, 'A': 85, 'B+': 56.25}")
    course.mlcourse("excuse", PLAIN, "s02")
    course.mlcourse("excuse", MIXED, "s06")
    rows = finals(course)[1]
    columns = "quizzes_percent", "percent", "letter", "dropped"
    assert {one: [rows[one][c] for c in columns] for one in ("s00", "s02", "s06", "s09")} == {
        "s00": ["50.0", "56.25", "B+", TINY],
        "s02": ["40.0", "85.0", "A", ""],
        "s06": ["40.0", "40.0", "F", PLAIN],
        "s09": ["0.0", "75.0", "B+", PLAIN],
    }
    assert (rows["s02"][PLAIN], rows["s03"][TINY]) == ("excused", "8.0")
    assert "Final grade, on the work set so far: 85.00% A" in course.mlcourse("student", "s02")
    course.mlcourse("export", "--final", "--to", "canvas.csv", "--format", "canvas")
    assert [row["Final grade"] for row in read_csv(course.root / "canvas.csv")][:2] == [
        "100",
        "56.25",
    ]


def test_what_is_unsettled_or_not_yet_due_is_never_a_zero(course):
    course.configure(GROUPS)
    course.submit("s01", b"%PDF", PLAIN)
    course.mlcourse("extend", MIXED, "s35", "--days", 3000)
    output, rows = finals(course)
    assert [rows["s01"][column] for column in ("status", "percent", PLAIN)] == [
        "needs_review",
        "",
        "",
    ]
    assert f"so no final grade: {PLAIN}, s01" in output
    assert rows["s35"]["not_yet_due"] == MIXED and f"left out for now: {MIXED}: s35" in output
    course.mlcourse("excuse", PLAIN, "s01")
    assert finals(course)[1]["s01"]["percent"] == "100.0"


def test_an_excusal_from_canvas_counts_until_canvas_ends_it(course):
    head = "Student,ID,SIS Login ID,Section,Tiny (7)\nPoints Possible,,,,10\n"
    for cell, shown in ("EX", "excused"), ("", "4.0"):
        (course.root / "canvas.csv").write_text(f"{head}Synthetic,5,s02,A,{cell}\n")
        course.mlcourse("roster", "canvas.csv")
        assert finals(course)[1]["s02"][TINY] == shown
        output = course.mlcourse("excuse", TINY, "s02", "--undo", status=bool(cell))
        assert ("Canvas excuses s02" in output) == bool(cell)


def test_a_date_for_another_section_or_unsettled_work_gives_no_zero(course):
    late = late_rules(opened := Course.open(course.root))

    def row(who, name, is_set, **grade):
        sections = (SectionDates("another", opens=utc_now()),)
        window = Window(Schedule(name, 10, is_set=is_set, sections=sections), late, utc_now())
        return Standing(name, None, 10, Person(who), window=window, work=Work(), **grade)

    rows = [row(who, PLAIN, True, status="graded", raw_score=8) for who in "abcd"]
    rows += [row("a", TINY, True, status="graded", raw_score=10), row("b", TINY, True)]
    rows += [row("c", TINY, False), row("d", TINY, False, status="graded", raw_score=2)]
    found = final_grades(opened, rows).finals
    assert [(one.percent, one.not_yet_due) for one in found] == [
        *((90, []), (40, []), (80, [TINY]), (50, []))
    ]
    rows[4].status = "needs_review"
    held = final_grades(opened, rows).finals[0]
    assert (held.status, held.percent, held.percent_so_far) == ("needs_review", None, 80)


def test_a_wrong_scheme_is_named_and_writes_nothing(course):
    for old, new, words in [
        ("75", "65", "the weights come to 90"),
        ("'03-mixed'", "'03-mixd'", "did you mean 03-mixed?"),
        ("'03-mixed'", "'0*'", "is in both 'quizzes' and 'essay'"),
        (
            ', \'02-plain\'], "weight": 25, "drop_lowest": 1',
            '], "weight": 25',
            "no place for 02-plain",
        ),
        ("drop_lowest", "drop", "did you mean drop_lowest?"),
        (": 1}", ": 2}", "would drop 2 of its 2"),
        (",\n}", ",\n}\nc.FinalGrade.letters = {'A': 90}", "none is for a grade below 90"),
    ]:
        course.configure(GROUPS.replace(old, new))
        assert words in course.mlcourse("export", "--final", "--to", "final.csv", status=1)
    assert not (course.root / "final.csv").exists()


@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.sampled_from([1, 5, 10, 100])), min_size=2, max_size=7
    ),
    st.integers(0, 4),
)
def test_dropping_leaves_the_best_result(pairs, dropped):
    rows = [
        Grade(str(n), None, most, Person("s"), raw_score=most * tenths / 10)
        for n, (tenths, most) in enumerate(pairs)
    ]

    def share(kept):
        return sum(row.score for row in kept) / sum(row.max_score for row in kept)

    choices = itertools.combinations(rows, max(1, len(rows) - dropped))
    assert share(best_without(rows, dropped)) == pytest.approx(max(map(share, choices)), abs=1e-9)


def test_a_half_rounds_up_whatever_its_binary_form():
    assert [two_places(n) for n in (89.995, 84.125, 0.3 * 89.95 + 0.7 * 89.95, 89.9949)] == [
        *(90, 84.13, 89.95, 89.99)
    ]
