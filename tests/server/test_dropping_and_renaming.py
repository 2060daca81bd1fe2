"""A student who leaves or changes id, beside a server that is running."""

from concurrent.futures import ThreadPoolExecutor

from support.commands import wait_until
from support.course import PLAIN, PLAIN_RIGHT, TINY, read_csv
from support.launching import Teacher, add_link, enrolled, fields_of, launch

WRITTEN = PLAIN_RIGHT | {"essay": "It is even."}


def test_a_dropped_student_loses_access_holds_nothing_up_and_can_come_back(served, lms):
    course, link = served.course, add_link(served, lms, TINY)
    (gone, member), (stays, other) = enrolled(served, lms), enrolled(served, lms)
    receipt = gone.sign_in().attempt()
    stays.attempt()
    course.submit(gone.id, course.answered(WRITTEN, PLAIN), PLAIN)
    course.mlcourse("grade")
    assert gone.id in course.mlcourse("publish", PLAIN, status=1)

    assert "Dropped" in course.mlcourse("student", gone.id, "--drop")
    assert "already" in course.mlcourse("student", gone.id, "--drop")
    assert gone.request("GET", "/").status_code == 401
    assert gone.api("GET", receipt["url"]).status_code == 401
    assert launch(served, lms, member)[1].status_code == 403
    assert "dropped" in course.mlcourse("links", "--student", gone.id, status=1)
    assert f"is {gone.id}, who was dropped" in course.mlcourse("roster", "roster.csv")
    for name in PLAIN, TINY:
        course.mlcourse("publish", name)
    staff = Teacher(served, lms)
    staff.fetch()
    staff.reads("was dropped here")
    wait_until(lambda: lms.grade(link, other) == 10, "the other student's score")
    assert not lms.score(link, member)

    def exported(*options):
        course.mlcourse("export", "--to", "grades.csv", *options)
        return (course.root / "grades.csv").read_text()

    for options in ["--final"], ["--format", "moodle", "--missing-as-zero"]:
        assert stays.id in (text := exported(*options)) and gone.id not in text
    exported()
    kept = [row for row in read_csv(course.root / "grades.csv") if row["student_id"] == gone.id]
    assert {row["assignment"]: row["raw_score"] for row in kept} == {TINY: "10.0", PLAIN: "5.0"}

    course.mlcourse("student", gone.id, "--drop", "--undo")
    assert gone.api("GET", receipt["url"]).status_code == 200
    wait_until(lambda: lms.grade(link, member) == 10, "their score")
    for name in PLAIN, TINY:
        course.mlcourse("publish", name, "--undo")


def send_form(staff, student, action, **fields):
    path = f"/staff/students/{student}"
    staff.page(path)
    return staff.post(f"{path}/{action}", form=action, **fields)


def agree(staff, question):
    return staff.post(question.request.path_url, **fields_of(question.text) | {"why": "Asked"})


def test_links_sessions_and_receipts_outlast_a_rename_on_the_page(served, lms):
    (student, member), staff = enrolled(served, lms), served.staff()
    receipt, from_lms = student.sign_in().attempt(), launch(served, lms, member)[0]
    new, where = f"{student.id} é&co", f"/staff/students/{student.id}"
    refused = send_form(staff, student.id, "rename", new_id="a/b")
    assert refused.status_code == 400 and 'value="a/b"' in refused.text
    for words in "Done: Rename", "Nothing has changed":
        assert staff.post(f"{where}/rename", form="rename", new_id=new).status_code == 303
        assert words in staff.page(where)
    for user in student, from_lms, launch(served, lms, member)[0]:
        assert user.request("GET", receipt["page"] + "/download").status_code == 200
    assert student.attempt()["number"] == 2

    assert agree(staff, send_form(staff, student.id, "drop")).status_code == 303
    assert from_lms.request("GET", "/").status_code == 401
    assert "Take back into the class" in (page := staff.page(where))
    assert "They get no final grade" in page
    assert agree(staff, send_form(staff, new, "drop", undo="yes")).status_code == 303
    assert student.api("GET", receipt["url"]).json()["score"] == 10


def test_who_has_signed_in_follows_the_student_and_not_the_id(served):
    came, other, staff = served.student(), served.student(), served.staff()
    came.page("/")
    for old, new in (came.id, "moved"), (other.id, came.id):
        served.course.mlcourse("student", old, "--rename", new)
    pages = [staff.page(f"/staff/students/{one}") for one in ("moved", came.id)]
    assert ["Signed in</dt><dd>Never" in page for page in pages] == [False, True]
    assert came.request("GET", "/").status_code == 200


def test_a_merge_asks_first_and_loses_no_upload_that_arrives_meanwhile(served):
    old, new, staff = served.student(), served.student(), served.staff()
    question = send_form(staff, old.id, "rename", new_id=new.id)
    assert question.status_code == 200 and "cannot be undone" in question.text
    receipts = [new.send(), old.send()]
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(lambda: [old.send() for _ in range(4)])
        served.course.mlcourse("student", old.id, "--rename", new.id)
    receipts += sending.result()
    assert [new.result(one)["score"] for one in receipts] == [10] * 6

    def numbers():
        return sorted(old.api("GET", one["url"]).json()["number"] for one in receipts)

    wait_until(lambda: numbers() == [1, 2, 3, 4, 5, 6], "the attempts to be numbered as one")
    assert not list(served.course.root.glob(f"*/{old.id}/*/*"))
