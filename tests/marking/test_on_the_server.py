"""Marking by question, through the server's real pages and forms."""

import base64
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from support.commands import wait_until
from support.course import read_csv
from support.marking import CLASS, Marker, fields_of, manual_marks, mixed_answers
from support.notebooks import find
from support.serving import MIXED, serving

PUBLISHED = f"c.Server.published = [{MIXED!r}]"


@pytest.fixture(scope="module")
def _server(graded_class, database, tmp_path_factory):
    course = graded_class.copy_to(tmp_path_factory.mktemp("marking") / "course", database)
    with serving(course) as served:
        yield served


@pytest.fixture
def served(_server, graded_class):
    """With nothing marked, whatever earlier tests did."""
    root = _server.course.root
    # The server must not grade a course that is half restored.
    with _server.course.locked():
        _server.course.restore_gradebook(graded_class)
        for name in ("grader_tests/mixed.py", f"submitted/s01/{MIXED}/mixed.ipynb"):
            shutil.copy(graded_class.root / name, root / "restored").replace(root / name)
        for mended in root.glob("attempts/*/*/mended-*"):
            shutil.rmtree(mended)
    _server.set()
    return _server


@pytest.fixture
def people(served):
    return [Marker(served, name) for name in ("ann", "bo", "teacher")]


def history(course, student):
    course.mlcourse("marks", MIXED, "--history", "--to", "history.csv")
    rows = read_csv(course.root / "history.csv")
    return [(r["from"], r["to"], r["who"], r["why"]) for r in rows if r["student_id"] == student]


def agree(marker, form, asked, why):
    (again := asked.find(id="again"))["action"] = form["action"]
    marker.submit(again, why=why)


def students_of(marker):
    rows = marker.read(marker.question()).select("#answers tr:has(a)")
    return sorted(re.search(r"\((s\d+)\)", row.text)[1] for row in rows)


def test_a_marker_sees_the_question_and_the_answer_but_no_name(served, people):
    ann, _, teacher = people
    path = ann.path_to("s07")
    page = ann.read(path)
    assert "Why a mean?" in page.find(id="asked").text
    assert "least squared error" in page.find(id="model").text
    assert page.find(id="work").math and "<script>x</script>" in page.find(id="work").text
    for place in (path, f"{path}?names=1", f"{path}/notebook", f"{ann.question()}?names=1"):
        assert "s07" not in ann.page(place) and "<script>x" not in ann.page(place)
    assert "Synthetic answer 7" in ann.page(f"{path}/notebook")
    assert "s07" not in teacher.page(path) and "s07" in teacher.page(f"{path}?names=1")


def test_the_notebook_shows_what_the_student_saw_and_no_file_name(served, people):
    course, picture = served.course, base64.b64encode(b"a picture").decode()
    book = course.answered(mixed_answers(29), MIXED)
    find(book, "level")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": ["error 6.37 <b>\n"]},
        {"output_type": "stream", "name": "stderr", "text": "/home/s29/x.py: warning"},
        {"data": {"image/png": picture, "text/html": "<script>1</script>"}},
        {"data": {"image/png": "abcde", "image/svg+xml": "<svg onload='1'/>"}},
        {"data": {"text/html": "<table onclick='1'><td>9.19<img src='/sign-out'>"}},
        None,
    ]
    course.submit("s29", book, MIXED).rename(course.root / "submitted/s29" / MIXED / "s29.ipynb")
    page = people[0].read(f"{people[0].path_to('s29')}/notebook")
    assert [image["src"] for image in page.select("img")] == [f"data:image/png;base64,{picture}"]
    assert "error 6.37 <b>" in page.text and page.td.text == "9.19" and page.find(id="answer")
    assert not re.search("s29|<script|<svg|onclick|_PACKED|Generated from", str(page))
    (course.root / "submitted/s29" / MIXED / "s29.ipynb").unlink()
    assert people[0].request("GET", f"{people[0].path_to('s29')}/notebook").status_code == 404
    course.submit("s29", course.answered(mixed_answers(29), MIXED), MIXED)


def test_sections_and_shares_divide_the_class(served, people):
    ann, bo, teacher = people
    named = "c.Marking.anonymous = False"
    served.set(named, "c.Marking.markers = {'ann': 2, 'bo': 1}")
    assert [len(students_of(one)) for one in people] == [20, 10, 30]
    assert sorted(students_of(ann) + students_of(bo)) == CLASS
    served.set(named, "c.Marking.markers = {'ann': ['a'], 'bo': 1, 'cy': 'C'}")
    assert (students_of(ann), students_of(bo)) == (CLASS[::2], CLASS[1::2])
    assert ann.request("GET", ann.path_to("s01")).status_code == 403
    assert ann.post(ann.path_to("s01"), other="4").status_code == 403
    ann.mark("s00", item=[1])
    assert "1 of 15" in ann.page("/marking") and "0 of 15" in bo.page("/marking")
    overview = teacher.read("/marking").text
    assert "ann 1/15 · bo 0/15" in overview
    assert "which no student is in" in overview and "cy has a share and no link" in overview


def test_two_markers_are_led_to_different_answers(served, people):
    ann, bo, _ = people
    first, second = (one.read(f"{one.question()}/next").find(id="mark") for one in (ann, bo))
    assert first["action"] != second["action"]
    assert "ann opened this" in bo.page(first["action"])


def test_nobody_overwrites_a_mark_that_they_have_not_seen(served, people):
    ann, bo, teacher = people
    forms = [one.read(one.path_to("s01")).find(id="mark") for one in people]
    ann.submit(forms[0], item=[1, 2], comment="From Ann.")
    page = bo.submit(forms[1], 409, item=[3], comment="From Bo.")
    assert all(words in page.find(id="conflict").text for words in ("ann gave it 3", "From Ann."))
    assert manual_marks(served.course)["s01"] == (3, "From Ann.")
    assert "Say why" in bo.submit(page.find(id="mark"), 400).text
    bo.submit(page.find(id="mark"), why="Ann misread it.")
    assert manual_marks(served.course)["s01"] == (1, "From Bo.")

    served.course.mark_by_hand("s01", "why", MIXED, manual_score=2.5)
    assert "Formgrader gave it 2.5" in teacher.submit(forms[2], 409, other="0").text
    assert history(served.course, "s01") == [
        ("", "3.0", "ann", "first mark"),
        ("3.0", "1.0", "bo", "Ann misread it."),
        ("1.0", "2.5", "Formgrader", ""),
    ]


@pytest.mark.both_databases
def test_of_saves_at_the_same_moment_just_one_is_taken(served, people):
    def save(marker, form, points):
        version = form.find(attrs={"name": "version"})["value"]
        return marker.post(form["action"], version=version, other=points, why="Mine.").status_code

    for student in CLASS[:5]:
        forms = [one.read(one.path_to(student)).find(id="mark") for one in people]
        with ThreadPoolExecutor(3) as pool:
            statuses = list(pool.map(save, people, forms, [1, 2, 3]))
        assert sorted(statuses) == [303, 409, 409]
        assert manual_marks(served.course)[student][0] == 1 + statuses.index(303)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({}, "no mark yet"),
        ({"other": "44"}, "44 is not between 0 and 4"),
        ({"item": [1], "other": "-3"}, "-1 is not between"),
        ({"other": "nan"}, "not a number"),
        ({"item": [9]}, "no longer in the rubric"),
    ],
)
def test_a_wrong_mark_is_refused_and_the_comment_is_not_lost(served, people, typed, words):
    page = people[0].mark("s01", 400, comment="<b>Long</b> thought.", **typed)
    assert words in page.find(role="alert").text
    assert page.find("textarea").text == "<b>Long</b> thought."
    assert manual_marks(served.course)["s01"] == (None, None)


def test_a_comment_is_kept_for_reuse_and_a_mark_can_be_taken_back(served, people):
    ann, bo, _ = people
    ann.mark("s01", other="1,5", comment="Why is it\r\nthe least?", keep="on")
    (offered,) = bo.read(bo.path_to("s02")).select("[name=reuse]")
    bo.mark("s02", other="0", reuse=offered["value"], comment="And more.")
    assert manual_marks(served.course)["s02"] == (0, "Why is it\nthe least?\n\nAnd more.")
    bo.mark("s02", clear="yes")
    assert manual_marks(served.course)["s02"] == (None, "Why is it\nthe least?\n\nAnd more.")
    assert served.course.scores(MIXED)["s01"] == 9.5
    assert "no mark yet" in served.course.scores(MIXED)["s02"]


def test_a_change_to_the_rubric_reaches_just_the_answers_that_have_the_item(served, people):
    ann, _, teacher = people
    for student, items, other in [("s01", [1, 2], ""), ("s02", [2], "0.5"), ("s03", [1, 3], "")]:
        ann.mark(student, item=items, other=other)
    ann.mark("s04", item=[1])
    served.course.mark_by_hand("s04", "why", MIXED, manual_score=0.25)
    form = teacher.read(teacher.question()).find(id="rubric")
    labels = ["Names it.", "Least.", "", "Rambles."]
    assert ann.post(form["action"]).status_code == 403
    assert "cannot give" in teacher.submit(form, 400, points=[20, 1, 1, ""]).text
    asked = teacher.submit(form, 200, label=labels, points=[3.5, 1, "", -1])
    assert asked.h1.text == "This moves 2 marks" and manual_marks(served.course)["s01"][0] == 3
    agree(teacher, form, asked, "Too harsh.")
    marks = manual_marks(served.course)
    assert [marks[student][0] for student in CLASS[1:6]] == [4, 1.5, 3.5, 0.25, None]
    page = teacher.submit(form, 409, label=["Mine.", "B", "C", ""])
    assert "Someone else has just changed" in page.text and "Names it.: 3.5" in page.text
    assert fields_of(page.find(id="rubric"))["label"] == ["Mine.", "B", "C", "Rambles.", ""]
    assert history(served.course, "s01")[-1] == (
        *("3.0", "4.0", "teacher"),
        'in the rubric, "Names the squared error." went from 2 to 3.5; Too harsh.',
    )
    ann.mark("s01", item=[2, 4], other="2")
    served.course.mlcourse("feedback", MIXED)
    rubric = re.search(r'cases rubric">(.*?)</table', served.course.feedback("s01", MIXED), re.S)[1]
    assert re.sub(r"<.*?>|\s", "", rubric) == "✗Namesit.0/3.5✓Least.1/1✗Rambles.-1Otheradjustment+2"


@pytest.mark.both_databases
def test_a_change_to_the_rubric_is_undone_with_the_marks_given_since(served, people):
    ann, _, teacher = people

    def marks():
        return [manual_marks(served.course)[student][0] for student in ("s01", "s02")]

    def undo_last():
        form = teacher.read("/staff/changes").select_one("main form")
        agree(teacher, form, teacher.submit(form, 200), "A mistake.")

    ann.mark("s01", item=[1, 3])
    form = teacher.read(teacher.question()).find(id="rubric")
    teacher.submit(form)
    assert "was so already" in teacher.page("/marking")
    asked = teacher.submit(form, 200, label=["A", "B", "", "New"], points=[1, 1, "", 2])
    agree(teacher, form, asked, "Fairer.")
    ann.mark("s02", item=[1, 4])
    assert marks() == [1, 3] and "Fairer." in teacher.page("/staff/changes")
    undo_last()
    assert marks() == [3, 2] and history(served.course, "s01")[-1][2:] == ("teacher", "A mistake.")
    # A reason may name the student.
    assert "A mistake." not in ann.read(ann.path_to("s01")).find(id="history").text
    assert fields_of(ann.read(ann.path_to("s01")).find(id="mark"))["item"] == ["1", "3"]
    undo_last()
    assert marks() == [1, 3]


def test_marking_is_done_only_when_no_more_answers_can_come(served, people):
    (ann, bo, teacher), course = people, served.course
    rows = "".join(f"{student},2\n" for student in CLASS if student != "s01")
    (course.root / "marks.csv").write_text(f"student_id,mark\n{rows}")
    course.mlcourse("marks", MIXED, "--from", "marks.csv")
    question, form = ann.question(), ann.read(f"{ann.question()}/next").find(id="mark")
    taken = bo.read(f"{question}/next").find(id="taken")
    assert "ann opened" in taken.text and taken.a["href"] == form["action"]
    ann.submit(form, other="1")

    def shown(marker):
        section = marker.read("/marking").find("h2", string=MIXED).parent.text
        return section + marker.read(question).main.header.text

    assert "Done" in shown(ann) and "All of yours are marked" in shown(ann)
    served.set("c.Server.closes = '2999-01-01 09:00 UTC'")
    assert shown(ann).count("40 students who can still hand in, until Tue 1 Jan 2999") == 2
    assert "Done" not in shown(ann) and "All of yours" not in shown(ann)
    assert "See who" in shown(teacher) and "See who" not in shown(ann)
    served.set()

    # The server cannot grade while a command is at work.
    with FileLock(course.root / ".mlcourse/lock"):
        course.submit("s01", b"%PDF-1.7", MIXED)
        wait_until(lambda: "1 student whose work waits" in shown(ann), "the work to be noticed")
        assert "Done" not in shown(ann) and "All of yours" not in shown(ann)
        form = ann.read(form["action"]).find(id="mark")
        assert "Newer work of this student" in form.find(id="newer").text
        assert "tick the box" in ann.submit(form, 400, other="3").text
        ann.submit(form, other="3", earlier="on")
        assert manual_marks(course)["s01"][0] == 3
    course.mlcourse("grade", MIXED, "--student", "s01")
    assert "1 student whose work could not be read" in shown(ann) and "Done" not in shown(ann)
    assert shown(ann).count("29 of 29") == 3


def test_a_rubric_changed_in_the_tests_and_a_resubmission(served, people):
    (ann, *_), course = people, served.course
    ann.mark("s01", item=[1]), ann.mark("s02", item=[2, 3])
    open_form = ann.read(ann.path_to("s01")).find(id="mark")
    course.edit("grader_tests/mixed.py", "(2, 'Names the squared error.')", "(1.5, 'Names it.')")
    course.edit("grader_tests/mixed.py", "(1, 'Gives a caveat.')", "(1.5, 'Gives a caveat.')")
    course.submit("s01", course.answered(mixed_answers(1, why="Second thoughts."), MIXED), MIXED)
    course.mlcourse("release", MIXED)
    course.mlcourse("grade", MIXED, "--student", "s01", "--student", "s02")
    assert course.scores(MIXED)["s02"] == 10.5
    assert "before its answer changed" in course.scores(MIXED)["s01"]
    page = ann.submit(open_form, 409)
    assert "changed while you had it open" in page.text and "Second thoughts." in page.text
    ann.submit(page.find(id="mark"))
    course.mlcourse("grade", MIXED, "--student", "s01", "--force")
    assert course.scores(MIXED)["s01"] == 9.5
    course.edit("grader_tests/mixed.py", "(1.5, 'Names it.')", "(2, 'Names the squared error.')")
    course.edit("grader_tests/mixed.py", "(1.5, 'Gives a caveat.')", "(1, 'Gives a caveat.')")
    course.mlcourse("release", MIXED)


def test_regrades_of_a_frozen_assignment(served, people):
    (ann, _, teacher), course = people, served.course
    rows = "".join(f"{student},2\n" for student in CLASS)
    (course.root / "marks.csv").write_text(f"student_id,mark\n{rows}")
    course.mlcourse("marks", MIXED, "--from", "marks.csv", "--marker", "ann")
    student, ask = Marker(served, "s04"), f"/assignments/{MIXED}/regrades"
    assert student.sign_in().post(ask, notebook="mixed", cell="why", request="?").status_code == 404
    served.set(PUBLISHED, "c.LatePolicy.percent_per_day = 10")
    course.mlcourse("freeze", MIXED)
    assert "is frozen" in teacher.mark("s04", 400, other="4", why="Because.").text
    assert course.scores(MIXED)["s04"] == 5 * 0.7

    form = student.read(f"/assignments/{MIXED}/grade").select_one("#regrades form")
    student.submit(form, cell="test_level", request="It is in <i>another</i> cell.")
    assert "still waits" in student.submit(form, 400, cell="test_level", request="Well?").text
    page = student.submit(form, 400, cell="why", request="x" * 2001)
    assert "2,000 characters" in page.text and page.textarea.text == "x" * 2001
    assert page.select_one("#regrade [selected]")["value"] == "why"
    assert not student.read("/").select(".reply")
    assert "None waits" in ann.page("/marking/regrades")
    assert "It is in &lt;i&gt;another" in teacher.page("/marking/regrades")
    answering = teacher.read(teacher.path_to("s04", "test_level")).find(id="mark")
    assert "Write a reply" in teacher.submit(answering, 400, other="5").text
    teacher.submit(answering, other="5", reply="So it is.")
    assert "someone else answered" in teacher.submit(answering, 409, reply="No.").text
    assert course.scores(MIXED)["s04"] == 10 * 0.7
    assert "So it is." in student.page(f"/assignments/{MIXED}/grade")
    for place in ("/", f"/assignments/{MIXED}"):
        assert "So it is." in student.page(student.read(place).select_one(".reply a")["href"])
    assert not Marker(served, "s05").read("/").select(".reply")
    answered = teacher.read("/marking/regrades").find(id="answered").text
    assert "<i>another</i>" in answered and "So it is." in answered and "s04" not in answered
    assert "s04" in teacher.page("/marking/regrades?names=1")
    assert "So it is." not in ann.page("/marking/regrades")
    assert history(course, "s04")[-1] == ("0.0", "5.0", "teacher", "regrade request: So it is.")
    assert "teacher: So it is." in course.mlcourse("student", "s04")

    student.submit(form, cell="why", request="Please.")
    ann.mark("s04", reply="The mark stands.")
    assert course.scores(MIXED)["s04"] == 10 * 0.7
    served.set(PUBLISHED, "c.Server.regrades_until = '2026-02-01 12:00 UTC'")
    page = student.submit(form, 403, cell="why", request="Again.")
    assert "no more regrade" in page.text and "Again." in page.text
