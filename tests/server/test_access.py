"""Who may reach each route."""

import json
import stat
import time

import flask
import pytest

from mlcourse.web.access import WHO_MAY
from mlcourse.web.app import BLUEPRINTS
from support.course import PLAIN, TINY, read_csv
from support.notebooks import save
from support.serving import MIXED, User

OWNER, CLASS, STAFF, ANYONE = {"owner"}, {"owner", "other"}, {"staff"}, None
MARKERS = {"marker", "staff"}
# Who gets an answer that is no refusal, where the assignment is open and all is published.
ALLOWED = {
    "students.home": CLASS | MARKERS,
    "students.assignment": CLASS | STAFF,
    "students.download": CLASS | STAFF,
    "students.hand_in": CLASS,
    "students.choose": CLASS,
    "students.late_cost": CLASS,
    "students.attempt": OWNER | STAFF,
    "students.status": OWNER | STAFF,
    "students.attempt_download": OWNER | STAFF,
    "students.grade": OWNER,
    "students.solutions": CLASS | STAFF,
    "students.solution_page": CLASS | STAFF,
    "students.leaderboard": CLASS | STAFF,
    "api.hand_in": CLASS,
    "api.attempt": OWNER,
    "deployment.identity": ANYONE,
    "marking.rubric": STAFF,
    **dict.fromkeys(("marking.home", "marking.question", "marking.forget_comment"), MARKERS),
    **dict.fromkeys(("answers.answer", "answers.save", "answers.next_answer"), MARKERS),
    **dict.fromkeys(("answers.notebook", "regrades.queue"), MARKERS),
    "regrades.ask": OWNER,
    # test_lti_launches.py tries the guards of the last four.
    **dict.fromkeys(("static", "sessions.form", "sessions.sign_in", "sessions.sign_out"), ANYONE),
    **dict.fromkeys(("lti.keys", "lti.login", "lti.launch", "lti.choose"), ANYONE),
}


def rules():
    app = flask.Flask(__name__)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    return list(app.url_map.iter_rules())


ALLOWED |= {rule.endpoint: STAFF for rule in rules() if rule.rule.startswith("/staff")}


@pytest.fixture(scope="module")
def scene(_module_server):
    """Five people, and the parts of the paths that lead to the owner's work."""
    served, course = _module_server, _module_server.course
    served.set()
    people = {"owner": served.student(), "other": served.student(), "staff": served.staff()}
    # With the owner's id for a name, which must give them nothing of the owner's.
    link = course.mlcourse("links", "--marker", people["owner"].id)
    people["marker"] = User(served)
    people["marker"].token = link.partition("#")[2].split()[0]
    people = {role: user.sign_in() for role, user in people.items()} | {"stranger": User(served)}
    people["stranger"].request("GET", "/sign-in")
    attempt = people["owner"].attempt()["url"].rpartition("/")[2]
    course.submit(people["owner"].id, course.answered({"essay": "Words."}, PLAIN), PLAIN)
    course.mlcourse("grade", TINY, PLAIN, "--student", people["owner"].id)
    ((grade_id, cell_id),) = course.query("SELECT id, cell_id FROM grade WHERE needs_manual_grade")
    for name in ("tiny-solutions.html", "tiny-solutions.ipynb"):
        save(course.root / "worked-solutions" / TINY / name, b"worked")
    values = {"name": TINY, "attempt_id": attempt, "file": "tiny-solutions.html"}
    return people, values | {
        "grade_id": grade_id,
        "cell_id": cell_id,
        "student": people["owner"].id,
        "place": "",
    }


def ask(user, rule, values):
    path = rule.build({name: values[name] for name in rule.arguments})[1]
    files = {"files": ("tiny.ipynb", json.dumps(user.served.course.answered()))}
    if path.startswith("/api/"):
        return (
            user.api("POST", path, files=files) if "POST" in rule.methods else user.api("GET", path)
        )
    return user.post(path, files) if "POST" in rule.methods else user.request("GET", path)


def admitted(scene, wanted):
    people, values = scene
    found = {}
    for rule in (rule for rule in rules() if ALLOWED[rule.endpoint] and wanted(rule)):
        statuses = {who: ask(user, rule, values).status_code for who, user in people.items()}
        assert max(statuses.values()) < 500
        # A form that is sent empty gets 400 or 409, but only from those who may send it.
        found[rule.endpoint] = {who for who, n in statuses.items() if n < 401 or n == 409}
    return found


def test_every_route_admits_just_those_whom_it_is_for(served, scene):
    assert {rule.endpoint for rule in rules()} == set(ALLOWED) == set(WHO_MAY)
    served.set("c.Server.published = c.Server.leaderboard = True")
    found = admitted(scene, lambda rule: "hand_in" not in rule.endpoint)
    served.set()
    found |= admitted(scene, lambda rule: "hand_in" in rule.endpoint)
    assert found == {endpoint: who for endpoint, who in ALLOWED.items() if who}


def test_no_route_gives_a_student_what_is_unpublished_or_unopened(served, scene):
    found = admitted(scene, lambda rule: "name" in rule.arguments and "GET" in rule.methods)
    reached = {endpoint for endpoint, who in found.items() if who & CLASS}
    assert reached == {"students.assignment", "students.download", "students.late_cost"}
    hidden = f"c.Server.opens = {{{TINY!r}: 'never', {MIXED!r}: 'never'}}"
    served.set("c.Server.published = c.Server.leaderboard = True", hidden)
    assert set().union(*admitted(scene, lambda rule: "name" in rule.arguments).values()) == STAFF


@pytest.mark.parametrize(
    "path",
    [
        "/assignments/%2E%2E/download",
        f"/assignments/..%2Fsource%2F{TINY}/download",
        "/assignments/*/download",
        f"/assignments/{PLAIN}/solutions/..%2F{TINY}%2Ftiny-solutions.html",
        "/static/..%2Fapp.py",
        "/attempts/%00",
    ],
)
def test_a_path_leads_nowhere_else(served, scene, path):
    served.set(f"c.Server.published = [{PLAIN!r}]")
    assert scene[0]["other"].request("GET", path).status_code == 404


def test_no_form_works_without_its_csrf_token_and_no_cookie_works_on_the_api(served, scene):
    people, values = scene
    forms = [r for r in rules() if "POST" in r.methods and r.endpoint[:3] not in ("api", "lti")]
    assert len(forms) > 12
    for rule in forms:
        path = rule.build(values, append_unknown=False)[1]
        user = people["staff" if path.startswith(("/staff", "/marking")) else "owner"]
        for token in ("", people["other"].csrf):
            reply = user.post(path, csrf_token=token, token=user.token)
            assert reply.status_code == 400 and "form is out of date" in reply.text
    assert (
        people["owner"].request("GET", f"/api/attempts/{values['attempt_id']}").status_code == 401
    )


def test_a_session_ends_with_time_or_by_signing_out(served):
    student, thief = served.student().sign_in(), User(served)
    (cookie,) = student.browser.cookies
    assert cookie.has_nonstandard_attr("HttpOnly") and student.token not in cookie.value
    thief.browser.cookies.set_cookie(cookie)
    assert thief.request("GET", "/").status_code == 200
    student.post("/sign-out")
    assert thief.request("GET", "/").status_code == 401
    student.sign_in()
    served.set("c.Server.session_hours = 0.0001")
    time.sleep(0.4)
    refusal = student.post(f"/assignments/{TINY}/attempts", {"files": ("tiny.ipynb", "{}")})
    assert "Nothing was handed in. Your session has ended." in refusal.text


def test_links_can_be_issued_again_withdrawn_and_replaced(served):
    student, other, course = served.student().sign_in(), served.student(), served.course
    first = student.token

    def works(token):
        student.token = token
        return student.api("GET", "/api/attempts/none").status_code != 401

    def issue(*options):
        course.mlcourse("links", "--student", student.id, "--to", "one.csv", *options)
        (row,) = read_csv(course.root / "one.csv")
        assert row["link"] == f"{served.url}/sign-in#{row['token']}"
        return row["token"]

    second = issue()
    assert works(first) and works(second)
    third = issue("--reissue")
    assert (works(first), works(second), works(third)) == (False, False, True)
    assert student.request("GET", "/").status_code == 401
    assert "Withdrew 1 link." in course.mlcourse("links", "--revoke", "--student", student.id)
    assert not works(third)
    student.sign_in(status=401)
    other.sign_in()
    served.set(f"c.CourseDirectory.student_id_exclude = {other.id!r}")
    assert other.request("GET", "/").status_code == 401

    assert stat.S_IMODE((course.root / "one.csv").stat().st_mode) == 0o600
    stored = [path for path in course.root.rglob("*") if path.is_file() and path.suffix != ".csv"]
    everything = b"".join(path.read_bytes() for path in [*stored, served.log])
    assert not any(token.encode() in everything for token in (first, second, third, other.token))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "give --to FILE.csv"),
        (("--student", "nobody"), "no student has the id 'nobody'"),
        (("--reissue", "--to", "gradebook.db"), "refusing to write"),
        (("--reissue", "--to", "release/links.csv"), "outside release/"),
        (("--revoke", "--to", "x.csv"), "use --reissue"),
    ],
)
def test_links_that_cannot_be_written_change_nothing(own_course, options, words):
    before = own_course.query("SELECT * FROM mlcourse_token")
    assert words in own_course.mlcourse("links", *options, status=1)
    assert own_course.query("SELECT * FROM mlcourse_token") == before
