"""The Students page and a student's page, as staff use them."""

import csv
import html
import io
import json
import re
import time
import zipfile

import pytest

from mlcourse.course.files import zipped
from support.commands import wait_until
from support.course import MEAN_SQUARE, PLAIN, PLAIN_RIGHT, TINY
from support.serving import MIXED, User

ROSTER, ADD, FORM = "/staff/class/import", "/staff/class/add", {"form": "any"}


@pytest.fixture(scope="module")
def staff(_module_server):
    return _module_server.staff().sign_in()


def text_of(page):
    return " ".join(
        html.unescape(
            re.sub(r"(?s)<style.*?</style>|<.*?>", "", re.sub("</t[dh]>|</dt>", " ", page))
        ).split()
    )


def send_again(staff, reply, **more):
    """Press the button of a page that asks first. With no stamp, a repeat reaches the action."""
    assert reply.status_code == 200, text_of(reply.text)
    form = re.search(r'(?s)<form id="again".*?</form>', reply.text)[0]
    fields = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form)
    sent = {name: html.unescape(value) for name, value in fields if name != "once"}
    return staff.post(reply.request.path_url, **sent | more)


def done(staff, reply):
    """What the next page says of it."""
    assert reply.status_code == 303, text_of(reply.text)
    return text_of(
        re.search(r'(?s)id="done">(.*?)</div>', staff.page(reply.headers["Location"]))[1]
    )


def refusal(reply):
    assert reply.status_code == 400, text_of(reply.text)
    return text_of(re.search(r'(?s)id="refused">(.*?)</div>', reply.text)[1])


def undo_last(staff):
    ((number,),) = staff.served.course.query(
        "SELECT max(id) FROM mlcourse_change_log WHERE can_undo"
    )
    return staff.post("/staff/changes", change=number, **FORM)


def listed(staff, query=""):
    page = staff.page(f"/staff/students?{query}")
    return re.findall(r'href="/staff/students/(.*?)"', page.partition('id="dropped"')[0])


def holder_of(served, link):
    user = User(served)
    user.token = link.rpartition("#")[2]
    return user


def link_in(reply):
    assert reply.status_code == 200, text_of(reply.text)
    return re.search(r'id="link".*?>(.*?)<', reply.text)[1]


def test_a_roster_is_previewed_imported_and_undone_but_never_with_a_students_work(served, staff):
    course = served.course
    content = "Kennung;Name;Section\nr1;Müller, Zoë;A\nr2;<i>Synthetic</i>;B\ns39;;B\n"
    files = {"file": ("class.csv", content.encode())}
    reply = staff.post(ROSTER, files, form="import")
    assert "name it with the field “Column of ids”" in refusal(reply)
    before, kept = course.rows(), re.search(r'name="kept" value="(.*?)"', reply.text)[1]
    preview = staff.post(ROSTER, kept=kept, id_column="Kennung", **FORM)
    words = text_of(preview.text)
    assert "2 to add, 1 to change and 0 unchanged" in words and "Section: none → B" in words
    assert "Not in this file: 39" in words and "<i>Synthetic" not in preview.text
    assert course.rows() == before

    assert "with 2 added and 1 changed" in done(staff, send_again(staff, preview))
    assert "0 to add, 0 to change and 3 unchanged" in text_of(send_again(staff, preview).text)
    assert listed(staff, "search=zoe+MULLER") == ["r1"]
    assert sorted(listed(staff, "section=B")) == ["r2", "s39"]
    done(staff, undo_last(staff))
    assert listed(staff, "section=B") == listed(staff, "search=r1") == []

    done(staff, send_again(staff, preview))
    holder_of(served, link_in(staff.post("/staff/students/r1/link", do="issue", **FORM))).send()
    assert "would remove r1, who now has work" in refusal(undo_last(staff))
    assert listed(staff, "section=A") == ["r1"]


def test_one_student_is_added_and_edited(served, staff):
    new = {"id": "a#1 ü", "last_name": "Synthetic", "email": "a1@example.org", **FORM}
    assert "Add the student a#1 ü" in done(staff, staff.post(ADD, **new))
    assert "Nothing has changed" in done(staff, staff.post(ADD, **new))
    for wrong, words in [
        ({"id": "S01", "email": ""}, "student s01 already has the id"),
        ({"id": "../x"}, "cannot be a student id"),
        ({"id": "a2", "email": "no address"}, "is no email address"),
    ]:
        reply = staff.post(ADD, **new | wrong | {"form": "add"})
        assert words in refusal(reply) and f'value="{wrong["id"]}"' in reply.text
    (path,) = listed(staff, "search=a1@example")
    details = f"/staff/students/{path}/details"
    reply = staff.post(details, last_name="Synthetic", section="C", **FORM)
    assert "email none, section C" in done(staff, reply)
    assert "student s02 already has" in refusal(
        staff.post(details, email="S02@example.org", **FORM)
    )
    assert listed(staff, "section=C") == [path]


def test_links_go_to_those_who_never_signed_in_and_are_kept_nowhere(served, staff):
    by_page, by_api, absent = served.student().sign_in(), served.student(), served.student()
    with served.course.locked_gradebook():
        assert by_api.api("GET", "/api/attempts/none").status_code == 404
    never = listed(staff, "show=new")
    assert absent.id in never and not {by_page.id, by_api.id} & set(never)
    assert "only on the server's own machine" in text_of(staff.page("/staff/students"))

    reply = staff.post("/staff/links/class", who="new", **FORM)
    rows = csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))
    links = {row["student_id"]: row["link"] for row in rows}
    assert len(links) == len(never) and links[absent.id].startswith(f"{served.url}/sign-in#")
    holder_of(served, links[absent.id]).sign_in()
    assert absent.id not in listed(staff, "show=new")

    path = f"/staff/students/{absent.id}/link"
    link = link_in(staff.post(path, do="reissue", **FORM))
    absent.sign_in(status=401)
    holder_of(served, link).sign_in()
    assert "no longer work" in done(staff, staff.post(path, do="withdraw", **FORM))
    assert "Nothing has changed" in done(staff, staff.post(path, do="withdraw", **FORM))
    holder_of(served, link).sign_in(status=401)
    assert link.rpartition("#")[2] not in f"{served.course.rows()}{served.log.read_text()}"


def test_staff_are_named_and_the_last_cannot_be_shut_out(served, staff):
    def send(do, name, role):
        return staff.post("/staff/links/staff", do=do, name=name, role=role, **FORM)

    marker = holder_of(served, link_in(send("issue", "Ada L", "marker"))).sign_in()
    assert marker.request("GET", "/staff/students").status_code == 403
    assert "would shut the staff out" in refusal(send("withdraw", "teacher", "staff"))
    assert "has a staff link" in refusal(send("issue", "teacher", "marker"))
    link_in(send("reissue", "teacher", "staff"))
    served.staff().sign_in(status=401)
    done(staff, send("withdraw", "Ada L", "marker"))
    assert marker.request("GET", "/marking").status_code == 401


def agreed(staff, reply):
    assert "This moves" in text_of(reply.text)
    return done(staff, send_again(staff, reply, why="They wrote to me"))


def wait_for(staff, student, wanted):
    """Wait until the server has graded by itself."""
    words = f"{TINY} {wanted}"

    def is_there():
        time.sleep(0.3)  # The server gives one person 300 pages a minute.
        return words in text_of(staff.page(f"/staff/students/{student.id}"))

    wait_until(is_there, words)


def attempts_of(served, student):
    rows = f"SELECT id FROM mlcourse_attempt WHERE student = '{student.id}' ORDER BY recorded"
    return [one for (one,) in served.course.query(rows)]


def test_staff_hand_in_after_closing_and_the_undoing_leaves_no_marks(served, staff):
    student, course = served.student(), served.course
    served.set('c.Server.closes = "2002-01-01 00:00 UTC"')
    path, own = f"/staff/students/{student.id}/hand-in", f"/assignments/{TINY}"
    form = {"assignment": TINY, "handed_in": "2001-06-01T12:00", **FORM}
    work = {"file": ("mine (1).ipynb", json.dumps(course.answered()))}
    for files, more, words in [
        ({"file": ("scan.pdf", b"%PDF-1.7")}, {}, "it is a PDF"),
        ({"file": ("a.ipynb", course.released().read_bytes())}, {}, "has no answers"),
        (work, {"handed_in": "2999-01-01T00:00"}, "in the future"),
    ]:
        assert words in refusal(staff.post(path, files, **form | more))
    question = staff.post(path, work, **form)
    assert not list(course.root.glob(f"attempts/{student.id}/*/*"))
    agreed(staff, question)
    assert "Nothing has changed" in done(staff, send_again(staff, question, why="Again"))
    wait_for(staff, student, "Graded 10 / 10")
    assert "handed in work for you" in student.page(own)
    assert course.export()[student.id]["timestamp"] == "2001-06-01 12:00:00"

    course.mark_by_hand(student.id, "test_mean_square", manual_score=1)
    agreed(staff, undo_last(staff))
    assert course.scores()[student.id] == "missing" and student.id not in course.marks()
    assert not any(course.root.glob(f"[sa]u*/{student.id}/{TINY}"))
    assert "handed in work for you" not in student.page(own)
    agreed(staff, undo_last(staff))
    assert course.scores()[student.id] == 7


def test_mended_work_keeps_its_time_until_that_is_corrected(served, staff):
    student, course = served.student(), served.course
    broken = course.submit(student.id, b"{ not JSON", timestamp="2001-06-01 12:00:00 UTC")
    broken.with_name("helper.py").write_text("x = 1")
    course.mlcourse("times", TINY)
    wait_for(staff, student, "Needs your review")
    home, (first,) = f"/staff/students/{student.id}", attempts_of(served, student)
    with zipfile.ZipFile(io.BytesIO(staff.request("GET", f"{home}/attempts/{first}").content)) as z:
        assert [z.read(name) for name in sorted(z.namelist())] == [b"x = 1", b"{ not JSON"]

    form = {"assignment": TINY, "attempt": first, **FORM}
    files = {"file": ("mended.ipynb", json.dumps(course.answered()))}
    agreed(staff, staff.post(f"{home}/mend", files, **form))
    assert "Nothing has changed" in done(staff, staff.post(f"{home}/mend", files, **form))
    wait_for(staff, student, "Graded 10 / 10")
    assert broken.with_name("helper.py").exists()
    assert course.export()[student.id]["timestamp"] == "2001-06-01 12:00:00"
    assert "mended your work" in student.page(f"/assignments/{TINY}")
    ((mending,),) = course.query("SELECT max(id) FROM mlcourse_change_log")

    form["handed_in"] = "2001-05-01T08:30"
    assert "has replaced inbox hand-in 1" in refusal(staff.post(f"{home}/time", **form))
    form["attempt"] = attempts_of(served, student)[1]
    agreed(staff, staff.post(f"{home}/time", **form))
    assert "Tue 1 May 2001, 08:30" in student.page(f"/assignments/{TINY}")
    assert "first undo that" in refusal(staff.post("/staff/changes", change=mending, **FORM))
    agreed(staff, undo_last(staff))
    agreed(staff, staff.post("/staff/changes", change=mending, **FORM))
    assert broken.read_bytes() == b"{ not JSON"


def test_staff_see_a_students_pages_with_just_the_same_held_back(served, staff):
    def main(page):
        return text_of(re.search(r"(?s)<main>.*</main>", page)[0])

    student, other = served.student(), served.student()
    served.set('c.Server.feedback = "none"', f"c.Server.opens = {{{PLAIN!r}: 'never'}}")
    receipt, view = student.attempt(), f"/staff/students/{student.id}/view"
    for path in "/", f"/assignments/{TINY}", receipt["page"]:
        page = staff.page(view + path)
        assert main(page) == main(student.page(path)) and "10 / 10" not in main(page)
        assert "sees it" in page and " disabled>" in page and 'href="/a' not in page
    for path in f"/assignments/{TINY}/grade", f"/assignments/{PLAIN}", "/staff", "/marking":
        assert staff.request("GET", view + path).status_code == 404
    assert (
        staff.request("GET", f"/staff/students/{other.id}/view{receipt['page']}").status_code == 404
    )
    assert staff.post(f"{view}/assignments/{TINY}/attempts").status_code == 405
    staff.page(f"/staff/students/{other.id}/view/")
    assert other.id in listed(staff, "show=new")
    wait_for(staff, student, "Graded 10 / 10")
    preview = text_of(staff.page(f"/staff/students/{student.id}/feedback/{TINY}"))
    assert "10 of 10" in preview and "cannot read it yet" in preview


def test_allowances_and_the_choice_of_an_attempt_are_set_and_withdrawn(served, staff):
    student, course = served.student(), served.course
    served.set('c.Exchange.timezone = "Asia/Tokyo"')
    course.mlcourse("schedule", MIXED, "--due", "2098-01-10 23:59")
    home = f"/staff/students/{student.id}"

    def after(path, **form):
        done(staff, staff.post(f"{home}/{path}", assignment=MIXED, **form, **FORM))
        return text_of(staff.page(home))

    assert "12 Jan 2098, 11:59 JST, with an extension of 1 d 12 h" in after(
        "extension", until="2098-01-12T11:59"
    )
    assert "with an extension" not in after("extension", days="0")
    words = after("accommodation", days="1,5", slip_days="2", note="A letter")
    assert "with an accommodation of 1 d 12 h" in words and "Slip days left 2 of 2" in words
    assert "They have none" in after("accommodation")
    both = staff.post(
        f"{home}/extension", assignment=MIXED, days="1", until="2098-01-12T11:59", **FORM
    )
    assert "either a number of days or a new deadline" in refusal(both)
    agreed(staff, staff.post(f"{home}/excusal", assignment=MIXED, **FORM))
    assert "Excused: They wrote to me" in text_of(staff.page(home))
    agreed(staff, staff.post(f"{home}/excusal", assignment=MIXED, withdraw="yes", **FORM))

    first, _ = (student.send()["url"].rpartition("/")[2] for _ in range(2))
    # A mark that came between the question and its answer would have it asked again.
    wait_for(staff, student, "Graded 10 / 10")
    assert "It counts, as the last one" in text_of(staff.page(home))
    agreed(staff, staff.post(f"{home}/choice", assignment=TINY, attempt=first, **FORM))
    assert "It counts, because teacher chose it" in text_of(staff.page(home))


@pytest.mark.exhaustive
def test_an_assignments_page_takes_extensions_and_an_lms_download(served, staff):
    first, second, course = served.student(), served.student(), served.course
    course.mlcourse("schedule", PLAIN, "--due", "2098-01-10 23:59 UTC")
    path = f"/staff/assignments/{PLAIN}"
    files = {"file": ("x.csv", f"student_id,until\n{first.id},1/2/2098 12:00\n{second.id},\n")}
    words = refusal(staff.post(f"{path}/extensions", files, order="day", **FORM))
    assert "Row 2" in words and "the field “Time zone”" in words
    reply = staff.post(f"{path}/extensions", files, order="day", timezone="UTC", **FORM)
    assert "New or changed: 1. Rows with no extension: 3." in done(staff, reply)
    assert "Due Sat 1 Feb 2098, 12:00 UTC" in first.page("/")

    first.send(PLAIN_RIGHT, PLAIN)
    work = json.dumps(course.answered({"essay": "Words."}, PLAIN)).encode()
    members = {f"{who}/plain.ipynb": work for who in (first.id, second.id, "stranger")}
    preview = staff.post(f"{path}/collect", {"file": ("all.zip", zipped(members))}, **FORM)
    assert re.search(f"may move marks.*{first.id}.*stranger", text_of(preview.text))
    assert "Nothing has changed yet" in text_of(send_again(staff, preview).text)
    assert not attempts_of(served, second)
    assert "New work: 1" in text_of(send_again(staff, preview, why="From Canvas").text)
    assert "same as before: 2" in text_of(send_again(staff, preview, why="Again").text)
    assert text_of(staff.page("/staff/changes")).count("Collect all.zip") == 1
    words = refusal(staff.post(f"{path}/collect", {"file": ("all.zip", b"text")}, **FORM))
    assert "not a zip" in words and str(course.root) not in words


@pytest.mark.exhaustive
def test_a_groups_work_is_mended_from_any_members_page_and_undone(served, staff):
    ann, bob, course = served.student(), served.student(), served.course
    (course.root / "pair.csv").write_text(f"student_id,group\n{ann.id},G\n{bob.id},G\n")
    course.mlcourse("groups", TINY, "--from", "pair.csv")
    ann.send({"mean_square": MEAN_SQUARE})
    wait_for(staff, bob, "Graded 4 / 10")
    home, work = f"/staff/students/{bob.id}", json.dumps(course.answered()).encode()
    files = {"file": ("all.zip", zipped({"mine/tiny.ipynb": work, "mine/timestamp.txt": b"x"}))}
    form = {"assignment": TINY, "attempt": attempts_of(served, ann)[0], **FORM}
    for path in "mend", "hand-in":
        agreed(staff, staff.post(f"{home}/{path}", files, handed_in="2001-06-01T12:00", **form))
        wait_for(staff, ann, "Graded 10 / 10")
        agreed(staff, undo_last(staff))
        wait_for(staff, bob, "Graded 4 / 10")
    assert bob.id not in course.marks() and course.scores()[ann.id] == 4


@pytest.mark.exhaustive
def test_a_section_with_other_dates_moves_marks_so_its_change_asks_why(served, staff):
    student, course = served.student(), served.course
    served.set("c.LatePolicy.percent_per_day = 10")
    done(staff, staff.post(ADD, id="early", section="Early", **FORM))
    course.mlcourse("schedule", TINY, "--section", "Early", "--due", "2001-06-01 12:00 UTC")
    course.submit(student.id, timestamp="2001-06-02 11:00:00 UTC")
    wait_for(staff, student, "Graded 10 / 10")
    files = {"file": ("class.csv", f"id,section\n{student.id},Early\n")}
    agreed(staff, send_again(staff, staff.post(ROSTER, files, **FORM)))
    assert course.scores()[student.id] == 9
    agreed(staff, staff.post(f"/staff/students/{student.id}/details", section="", **FORM))
    assert course.scores()[student.id] == 10
