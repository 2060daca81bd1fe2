"""The scores of a paper exam, from a file."""

import openpyxl
import pytest

from mlcourse.actions.changes import MovesMarks, Requester
from mlcourse.actions.scores import ScoreImport, import_scores
from mlcourse.actions.undoing import undo
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.lms.score_files import NoScore, score_in
from mlcourse.records.gradebook import open_gradebook
from support.course import TINY, read_csv

EXAM = "Paper exam"
WEIGHTS = f"""c.FinalGrade.groups = {{
    "work": {{"assignments": "0*", "weight": 40}},
    "exam": {{"assignments": {EXAM!r}, "weight": 60}},
}}"""


@pytest.fixture
def course(with_class, database, tmp_path):
    return with_class.copy_to(tmp_path / "course", database)


def give(course, rows, *options, name=EXAM, heading="student_id,score", status=0):
    (course.root / "exam.csv").write_text("\n".join([heading, *rows.split()]))
    return course.mlcourse("scores", name, "--from", "exam.csv", *options, status=status)


def scored(course):
    return {who: score for who, score in course.scores(EXAM).items() if score != "missing"}


def undo_change(course, number):
    opened = Course.open(course.root)
    with open_gradebook(opened) as gradebook:
        undo(opened, gradebook, Requester(), number)


def last_change(course):
    return course.query("SELECT max(id) FROM mlcourse_change_log")[0][0]


@pytest.mark.parametrize(
    ("text", "score"),
    [
        *(("7", 7), ("7,5", 7.5), ("0", 0), ("7.125", 7.125), ("7.5 / 20", 7.5), ("85 %", 17)),
        *(("７", 7), ("Absent", NoScore.ABSENT), ("no-show", NoScore.ABSENT)),
        ("EX", NoScore.EXCUSED),
    ],
)
def test_a_score_is_read_as_people_write_it(text, score):
    assert score_in(text, 20) == score


@pytest.mark.parametrize(
    ("text", "points", "words"),
    [
        *(("7/10", 20, "out of 10"), ("−1", 20, "below 0"), ("21", 20, "above the full score")),
        *(("101%", 20, "above"), ("B+", 20, "no score"), ("inf", 20, "no score")),
        *(("1,234", 2000, "could be 1.234 or 1234"), ("2027-07-10 00:00:00", 10, "no score")),
    ],
)
def test_a_doubtful_score_is_refused(text, points, words):
    with pytest.raises(CourseError, match=words):
        score_in(text, points)


def test_it_counts_like_any_assignment(course):
    course.configure(WEIGHTS, "c.LatePolicy.slip_days = 2")
    said = give(course, "s00,40 s01@example.org,50% s02, s03,EX s04,0", "--out-of", 50)
    assert "3 scores, from 0 to 40 out of 50" in said and "0 in the final grade: s02, s05" in said
    assert scored(course) == {"s00": 40, "s01": 25, "s04": 0}
    course.submit("s00")
    assert "Warning" not in course.mlcourse("grade")
    course.mlcourse("excuse", EXAM, "s04")
    course.mlcourse("export", "--final", "--to", "final.csv")
    assert [(row[EXAM], row["percent"]) for row in read_csv(course.root / "final.csv")][:5] == [
        *(("40.0", "88.0"), ("25.0", "30.0"), ("0.0", "0.0"), *[("excused", "0.0")] * 2)
    ]
    course.mlcourse("export", EXAM, "--to", "lms.csv", "--format", "canvas", "--missing-as-zero")
    cells = [row[EXAM] for row in read_csv(course.root / "lms.csv")]
    assert cells[:6] == ["50", "40", "25", "0", "EX", "EX"]
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission(EXAM, "s00")
        assert (submission.score, submission.max_score) == (40, 50)
    assert "imported from exam.csv" in course.mlcourse("student", "s00", EXAM)
    course.mlcourse("report", EXAM)
    assert "median 25 of 50" in (course.root / "report.html").read_text()
    assert not (course.root / "feedback/s00" / EXAM).exists()
    for command in ("grade", "release", "new", "similar"):
        assert "imported from a file" in course.mlcourse(command, EXAM, status=1)
    assert "no dates" in course.mlcourse("schedule", EXAM, "--due", "2001-01-01 9:00 UTC", status=1)
    assert "nothing that is marked by hand" in course.mlcourse("marks", EXAM, status=1)
    course.mlcourse("publish", EXAM)
    assert "with 3 grades" in course.mlcourse("freeze", EXAM)
    assert "is frozen" in give(course, "s00,41", status=1)


@pytest.mark.both_databases
def test_a_second_file_corrects_and_each_can_be_undone(course):
    before = course.rows()
    give(course, "s00,4 s01,5 s02,6 s03,EX", "--out-of", 10)
    first = last_change(course)
    assert "Nothing is new" in give(course, "s00,4 s01,5 s02,6 s03,EX", "--out-of", 10)
    assert "moved: 4." in give(course, "s00, s01,11 s02,absent s03,7 s04,8", "--bonus")
    assert scored(course) == {"s00": 4, "s01": 11, "s03": 7, "s04": 8}
    assert "There are none" in course.mlcourse("excuse")
    with pytest.raises(CourseError, match="first undo the later change"):
        undo_change(course, first)
    course.mlcourse("scores", EXAM, "--remove")
    assert course.scores(EXAM) == {}
    undo_change(course, first + 2)
    undo_change(course, first + 1)
    assert scored(course) == {"s00": 4, "s01": 5, "s02": 6}
    undo_change(course, first)
    history = "SELECT new_score FROM mlcourse_mark_change WHERE student_id = 's01' ORDER BY id"
    assert [score for (score,) in course.query(history)] == [5, 11, None, 11, 5, None]
    changed = {table for table, rows in course.rows().items() if rows != before[table]}
    assert changed == {"mlcourse_change_log", "mlcourse_mark_change"}


def test_a_bad_file_or_name_changes_nothing(course):
    give(course, "s00,9 s01,5", "--out-of", 10)
    before = course.rows()
    said = give(course, "s00,1 nobody,2 s01,11 s00,3", status=1)
    assert "row 3: no student" in said and "row 4: 11 is above" in said and "in row 2" in said
    assert "s00 from an earlier file is above 8" in give(course, "s01,5", "--out-of", 8, status=1)
    assert "could each be" in give(course, "s00,1,2", heading="id,points,mark", status=1)
    assert "out of 20" in give(course, "s00,1,20", heading="id,score,Max Points", status=1)
    for name, points, words in [
        *((TINY, 5, "with notebooks"), ("../x", 5, "cannot name"), (EXAM.lower(), 5, "there are")),
        *(("oral", 0, "above 0"), ("oral", "nan", "above 0")),
    ]:
        assert words in give(course, "s00,1", "--out-of", points, name=name, status=1)
    assert "how many points" in give(course, "s00,1", name="oral", status=1)
    opened = Course.open(course.root)
    with open_gradebook(opened) as gradebook, pytest.raises(MovesMarks) as asked:
        import_scores(opened, gradebook, Requester(agreed=""), ScoreImport(EXAM, points=20))
    assert [(move.old.out_of, move.new.out_of) for move in asked.value.moves] == [(10, 20)] * 2
    assert course.rows() == before


def test_a_cell_that_shows_a_percentage_is_one(course):
    book = openpyxl.Workbook()
    for row in [("Email", EXAM), ("s00@example.org", 0.85), ("s01@example.org", 0.85)]:
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(course.root / "exam.xlsx")
    course.mlcourse("scores", EXAM, "--from", "exam.xlsx", "--out-of", 20)
    assert scored(course) == {"s00": 17, "s01": 0.85}


def test_a_new_term_keeps_the_weights_and_frees_the_name(course):
    course.configure(WEIGHTS)
    give(course, "s00,9", "--out-of", 10)
    course.mlcourse("publish", EXAM)
    course.mlcourse("new-term", "spring")
    course.mlcourse("roster", "archive/spring/roster.csv")
    assert "no work has been" in course.mlcourse("export", "--final", "--to", "f.csv", status=1)
    assert "Students see nothing" in give(course, "s01,3", "--out-of", 20)
    assert scored(course) == {"s01": 3}
