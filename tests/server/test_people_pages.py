"""The Students page and a student's page, as staff use them."""

import csv
import html
import io
import re

import pytest

from support.serving import User

ROSTER, ADD, FORM = "/staff/class/import", "/staff/class/add", {"form": "any"}


@pytest.fixture(scope="module")
def staff(_module_server):
    return _module_server.staff().sign_in()


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<.*?>", "", page)).split())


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
