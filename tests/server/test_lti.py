"""Launches, links, the roster and grades, against another implementation of LTI 1.3."""

import html
import re
import time

import pytest

from mlcourse.web.lti.launches import CLAIM
from support.commands import wait_until
from support.course import RIGHT, SUMMED, TINY
from support.lms import INSTRUCTOR, LEARNER, ROLE, new_keys, running_lms
from support.serving import MIXED, User


@pytest.fixture(scope="module")
def _module_lms(_module_server):
    with running_lms(_module_server.url) as lms:
        yield lms


@pytest.fixture
def lms(served, _module_lms):
    _module_lms.changes = {}
    served.set(*_module_lms.settings)
    return _module_lms


def fields_of(page):
    return {k: html.unescape(v) for k, v in re.findall(r'name="(\w+)" value="(.*?)"', page)}


def signed_launch(user, lms, member, link="menu"):
    return fields_of(user.browser.get(f"{lms.url}/open/{member}/{link}").text)


def launch(served, lms, member, link="menu"):
    user = User(served)
    return user, user.request("POST", "/lti/launch", data=signed_launch(user, lms, member, link))


def add_link(served, lms, name):
    teacher, chooser = launch(served, lms, lms.enrol("teacher", INSTRUCTOR), "new")
    form = fields_of(chooser.text) | {"assignment": name}
    reply = teacher.request("POST", "/lti/choose", data=form)
    assert teacher.browser.post(f"{lms.url}/linked", fields_of(reply.text)).ok
    assert teacher.request("GET", "/staff").status_code == 401
    return len(lms.links) - 1


def enrolled(served, lms):
    student = served.student()
    return student, lms.enrol(f"user-{student.id}", email=f"{student.id}@EXAMPLE.org")


def test_a_deep_link_leads_a_student_on_the_roster_to_their_own_work(served, lms):
    link, (student, member) = add_link(served, lms, TINY), enrolled(served, lms)
    assert lms.links[link]["lineItem"]["scoreMaximum"] == 10
    receipt = student.attempt()
    user, reply = launch(served, lms, member, link)
    assert reply.headers["Location"] == f"/assignments/{TINY}"
    assert user.request("GET", receipt["page"]).ok
    # Once matched, the LMS's own id is what counts.
    victim = served.student()
    lms.members[member]["email"] = f"{victim.id}@example.org"
    assert launch(served, lms, member)[0].request("GET", receipt["page"]).ok
    _, reply = launch(served, lms, lms.enrol("impostor", email=f"{student.id}@example.org"))
    assert reply.status_code == 403 and "another account in the LMS" in reply.text
    del lms.members["impostor"]


@pytest.mark.parametrize(
    ("roles", "link", "staff_page"),
    [
        ([INSTRUCTOR], "menu", 200),
        ([f"{ROLE[:-1]}/Instructor#TeachingAssistant"], "menu", 200),
        ([LEARNER, f"{ROLE[:-11]}institution/person#Instructor"], "menu", 403),
        ([f"{ROLE[:-11]}institution/person#Administrator"], "menu", 401),
        ([f"{ROLE}Mentor"], "menu", 401),
        ([LEARNER], "new", 401),
    ],
)
def test_only_a_role_in_this_course_counts(served, lms, roles, link, staff_page):
    lms.changes = {f"{CLAIM}roles": roles}
    user, reply = launch(served, lms, enrolled(served, lms)[1], link)
    assert reply.status_code == (403 if staff_page == 401 else 303)
    assert user.request("GET", "/staff").status_code == staff_page


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"aud": "1002"}, "not found in settings"),
        ({"iss": "https://other.example.org"}, "not found in settings"),
        ({f"{CLAIM}deployment_id": "8"}, "is not recognised"),
        ({f"{CLAIM}context": {"id": "course-2"}}, "adds 'course-2' to"),
        ({f"{CLAIM}context": None}, "may not use this server"),
    ],
)
def test_a_launch_from_anywhere_else_is_refused(served, lms, changes, words):
    lms.changes = changes
    user, reply = launch(served, lms, lms.enrol("teacher", INSTRUCTOR))
    assert reply.status_code == 403 and words in html.unescape(reply.text)
    assert user.request("GET", "/").status_code == 401


def test_a_launch_works_once_in_its_own_browser_and_only_as_signed(served, lms):
    teacher, user = lms.enrol("teacher", INSTRUCTOR), User(served)

    def refusal(form, sender=user):
        reply = sender.request("POST", "/lti/launch", data=form)
        assert reply.status_code == 403
        return reply.text

    form = signed_launch(user, lms, teacher)
    assert "State not found" in refusal(form, User(served))
    assert user.request("POST", "/lti/launch", data=form).status_code == 303
    assert "Invalid Nonce" in refusal(form)
    form, other = signed_launch(user, lms, teacher), signed_launch(user, lms, teacher)
    resigned = f"{form['id_token'].rpartition('.')[0]}.{other['id_token'].rpartition('.')[2]}"
    assert "Signature verification failed" in refusal(form | {"id_token": resigned})
    private = lms.registration.get_platform_private_key()
    lms.registration.set_platform_private_key(new_keys()[0])
    form = signed_launch(user, lms, teacher)
    lms.registration.set_platform_private_key(private)
    assert "Unable to find public key" in refusal(form)
    assert "must contain 3 parts" in refusal({"id_token": "x", "state": "y"})
    assert user.request("POST", "/lti/choose", data={"ticket": "x"}).status_code == 403
    assert user.request("GET", "/lti/login?iss=x&login_hint=y").status_code == 400
    served.set()
    assert user.request("POST", "/lti/launch", data=other).status_code == 404


def test_the_roster_comes_from_the_lms_without_doubling_anyone(served, lms):
    teacher, _ = launch(served, lms, lms.enrol("teacher", INSTRUCTOR))
    student, _ = enrolled(served, lms)
    lms.enrol("new", lis_person_sourcedid="n1", given_name="Synthetic", family_name="Newcomer")
    lms.enrol("private", lis_person_sourcedid="../x")
    lms.enrol("gone", lis_person_sourcedid="n2", status="Inactive")
    teacher.page("/staff")
    for _ in range(2):
        assert teacher.post("/staff/roster").status_code == 303
    added = served.course.query("SELECT id, last_name FROM student WHERE id NOT LIKE 's__'")
    assert [(name[:4], last) for name, last in sorted(added)] == [
        ("lti-", None),
        ("n1", "Newcomer"),
    ]
    assert (student.id,) in served.course.query("SELECT student_id FROM mlcourse_lti_student")


def test_grades_go_back_once_published_and_nothing_unsettled_goes_as_a_number(served, lms):
    course, links = served.course, [add_link(served, lms, name) for name in (TINY, MIXED)]
    (student, member), (_, absent) = enrolled(served, lms), enrolled(served, lms)
    # Nobody opens the links, so the columns and the students must come from the services.
    teacher, _ = launch(served, lms, "teacher")
    teacher.page("/staff")
    teacher.post("/staff/roster")
    receipt = student.attempt(RIGHT | {"mean_square": SUMMED})
    student.attempt({"why": "Because."}, MIXED)
    course.mlcourse("grade", "--student", student.id)
    time.sleep(1.5)
    assert lms.scores == {}

    lms.refusals_left = 1
    served.set(*lms.settings, "c.Server.published = True")
    final, waiting = (wait_until(lambda n=n: lms.score(n, member), "a score") for n in links)
    assert lms.refusals_left == 0 and not lms.score(links[0], absent)
    assert [final[key] for key in ("scoreGiven", "scoreMaximum")] == [6, 10]
    assert final["submission"]["submittedAt"][:23] == receipt["received"][:23]
    assert waiting["gradingProgress"] == "PendingManual" and "scoreGiven" not in waiting

    course.mark_by_hand(student.id, "why", MIXED, manual_score=2)
    wait_until(lambda: lms.score(links[1], member).get("scoreGiven") == 2, "the mark")
    assert len(lms.scores[links[0], member]) == 1
    course.mlcourse("excuse", TINY, student.id)
    course.submit(student.id, b"damaged")
    course.mlcourse("grade", TINY, "--student", student.id)
    course.mark_by_hand(student.id, "why", MIXED, manual_score=1)
    wait_until(lambda: lms.score(links[1], member).get("scoreGiven") == 1, "a later round")
    assert len(lms.scores[links[0], member]) == 1
    course.mlcourse("excuse", TINY, student.id, "--undo")
    wait_until(lambda: "scoreGiven" not in lms.score(links[0], member), "the score to be withdrawn")
    assert lms.score(links[0], member)["gradingProgress"] == "PendingManual"
