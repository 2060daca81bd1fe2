"""Scores reach the right column of Canvas and of Moodle, or the staff are told why not."""

import pytest

from mlcourse.web.lti.calls import CallFailed
from mlcourse.web.lti.retries import Retry
from support.commands import wait_until
from support.course import PLAIN, RIGHT, SUMMED, TINY
from support.launching import Teacher, add_link, enrolled, launch
from support.lms import Canvas, Moodle, running_lms
from support.serving import MIXED, STUDENTS, serving

on_both = pytest.mark.parametrize("lms", [Canvas, Moodle], indirect=True)
PUBLISHED = "c.Server.published = True"
# They have 10 on TINY. The first has 4 on PLAIN, and the others did not hand it in.
GRADED = STUDENTS[-12:]


@pytest.fixture(scope="module", autouse=True)
def _graded(_module_server):
    course = _module_server.course
    for student in GRADED:
        course.submit(student, timestamp="2020-01-01 12:00:00 UTC")
    course.submit(GRADED[0], course.answered({"double": "double = lambda n: 2 * n"}, PLAIN), PLAIN)
    course.mlcourse("grade")
    course.mark_by_hand(GRADED[0], "essay", PLAIN, manual_score=2)


def members(lms, count=2):
    return [lms.enrol(f"user-{one}", email=f"{one}@example.org") for one in GRADED[:count]]


def gets(lms, link, member, grade):
    wait_until(lambda: lms.grade(link, member) == grade, f"{grade} in column {link}")


def grades_ever(lms, link):
    sent = lms.activities[link].scores.values()
    return {score.get("scoreGiven") for scores in list(sent) for score in scores}


@on_both
def test_grades_go_back_once_published_and_nothing_unsettled_goes_as_a_number(served, lms):
    course, links = served.course, [add_link(served, lms, name) for name in (TINY, MIXED)]
    (student, member), (_, absent) = enrolled(served, lms), enrolled(served, lms)
    # Nobody opens the links, so the columns and the students must come from the services.
    staff = Teacher(served, lms)
    receipt = student.attempt(RIGHT | {"mean_square": SUMMED})
    student.attempt({"why": "Because."}, MIXED)
    course.mlcourse("grade", "--student", student.id)
    staff.fetch()
    assert "scores" not in lms.calls

    lms.faults["scores"] = "", 503
    served.set(*lms.settings, PUBLISHED)
    wait_until(lambda: "scores" in lms.calls, "a refusal")
    del lms.faults["scores"]
    final, waiting = (wait_until(lambda n=n: lms.score(n, member), "a score") for n in links)
    assert not lms.score(links[0], absent)
    assert [final[key] for key in ("scoreGiven", "scoreMaximum")] == [6, 10]
    assert final["submission"]["submittedAt"][:23] == receipt["received"][:23]
    assert waiting["gradingProgress"] == "PendingManual" and "scoreGiven" not in waiting

    course.mark_by_hand(student.id, "why", MIXED, manual_score=2)
    wait_until(lambda: lms.score(links[1], member).get("scoreGiven") == 2, "the mark")
    assert len(lms.activities[links[0]].scores[member]) == 1
    course.mlcourse("excuse", TINY, student.id)
    course.submit(student.id, b"damaged")
    course.mlcourse("grade", TINY, "--student", student.id)
    course.mark_by_hand(student.id, "why", MIXED, manual_score=1)
    wait_until(lambda: lms.score(links[1], member).get("scoreGiven") == 1, "a later round")
    assert len(lms.activities[links[0]].scores[member]) == 1
    course.mlcourse("excuse", TINY, student.id, "--undo")
    wait_until(lambda: "scoreGiven" not in lms.score(links[0], member), "the score to be withdrawn")
    assert lms.score(links[0], member)["gradingProgress"] == "PendingManual"


@on_both
def test_a_copied_activity_gets_only_the_scores_of_what_it_opens(served, lms):
    first, (one, other) = add_link(served, lms, TINY), members(lms)
    copy, staff = lms.copy(first, assignment=PLAIN), Teacher(served, lms)
    served.set(*lms.settings, PUBLISHED)
    gets(lms, first, other, 10)
    staff.fetch()
    assert grades_ever(lms, copy) == set()
    assert "gets no scores: another column is for 01-tiny too" in staff.text("/staff")

    launch(served, lms, one, copy)
    gets(lms, copy, one, 4)
    staff.fetch()
    assert (grades_ever(lms, first), grades_ever(lms, copy)) == ({10}, {4})
    assert "gets no scores" not in staff.text("/staff")


def test_a_changed_link_has_the_scores_of_its_old_assignment_withdrawn(served, lms):
    link, (one, other) = add_link(served, lms, TINY), members(lms)
    served.set(*lms.settings, f"c.Server.published = [{TINY!r}]")
    launch(served, lms, one, link)
    gets(lms, link, other, 10)
    lms.activities[link].custom["assignment"] = PLAIN
    launch(served, lms, one, link)
    for member in one, other:
        gets(lms, link, member, None)
    served.set(*lms.settings, PUBLISHED)
    gets(lms, link, one, 4)
    assert lms.grade(link, other) is None


def test_staff_settle_a_doubt_and_can_take_that_back(served, lms):
    first, (one, _) = add_link(served, lms, TINY), members(lms)
    copy, staff = lms.copy(first), Teacher(served, lms)
    served.set(*lms.settings, PUBLISHED)
    staff.fetch()
    assert [staff.choose(copy, name) for name in ("absent", PLAIN, PLAIN)] == [404, 303, 303]
    gets(lms, copy, one, 4)
    assert staff.choose(copy, "") == 303
    staff.reads("Copy gets no scores.")
    assert staff.choose(copy, "/") == 303
    staff.reads("Copy is in doubt")
    assert grades_ever(lms, copy) == {4}
    student = served.student().sign_in()
    assert student.post("/staff/lms/column", url="x", assignment=TINY).status_code == 403


def test_a_copied_course_has_its_own_people_and_columns(served, lms):
    first, (one,) = add_link(served, lms, TINY), members(lms, 1)
    lms.course = "course-2"
    copy, other = lms.copy(first), lms.enrol("other", email=f"{GRADED[1]}@example.org")
    assert launch(served, lms, other, copy)[1].status_code == 403
    served.set(*lms.settings_with(courses=["course-1", "course-2"]), PUBLISHED)
    launch(served, lms, other, copy)
    gets(lms, first, one, 10), gets(lms, copy, other, 10)
    assert lms.calls.count("scores") == 2


def test_a_column_that_refuses_all_is_tried_as_one_and_staff_see_why(served, lms):
    links, everyone = [add_link(served, lms, name) for name in (TINY, PLAIN)], members(lms, 12)
    lms.activities[links[0]].is_published, staff = False, Teacher(served, lms)
    staff.fetch()
    tokens = lms.calls.count("token")
    served.set(*lms.settings, PUBLISHED)
    gets(lms, links[1], everyone[0], 4)
    staff.reads(
        "refuses scores: the LMS answered 422: This assignment is still unpublished", "/staff"
    )
    staff.fetch()
    # One for each round that was due or asked for, and never one for each student.
    assert lms.calls.count("scores") < len(everyone) and lms.calls.count("token") == tokens + 1
    lms.activities[links[0]].is_published = True
    staff.fetch()
    assert {lms.grade(links[0], one) for one in everyone} == {10}
    assert "refuses" not in staff.text("/staff")


def test_the_waits_double_and_follow_what_the_lms_asks():
    retry, waits = Retry("A column"), []
    for asked in (0, 0, 0, 100, 0, 0, 0, 0):
        retry.failed(CallFailed("no", 429, asked), ["waiting"])
        waits.append(retry.wait)
    assert waits == [2, 4, 8, 100, 200, 400, 800, 900]
    assert not retry.is_due(["waiting"]) and retry.is_due(["waiting", "regraded"])


@on_both
def test_a_deleted_column_is_given_up_and_its_successor_is_filled(served, lms):
    link, (one, _) = add_link(served, lms, TINY), members(lms)
    launch(served, lms, one, link)
    staff = Teacher(served, lms)
    staff.fetch()
    lms.activities[link].is_deleted = True
    served.set(*lms.settings, f"c.Server.published = [{TINY!r}]")
    staff.reads(f"No column of the LMS is known to be for {TINY}", "/staff")
    staff.fetch()
    assert lms.calls.count("scores") == 1
    again = add_link(served, lms, TINY)
    staff.fetch()
    gets(lms, again, one, 10)


@on_both
def test_students_who_have_left_keep_nobody_waiting(served, lms):
    link, everyone = add_link(served, lms, TINY), members(lms, 8)
    staff = Teacher(served, lms)
    staff.fetch()
    for member in everyone[:5]:
        del lms.members[member]
    lms.enrol(everyone[5], status="Inactive")
    staff.fetch()
    served.set(*lms.settings, PUBLISHED)
    gets(lms, link, everyone[6], 10), gets(lms, link, everyone[7], 10)
    staff.reads(f"lacks the score of {', '.join(GRADED[:5])}: the LMS answered 4", "/staff")
    assert lms.grade(link, everyone[5]) is None


def test_canvas_gets_the_time_of_each_attempt_once(served, lms):
    link, (student, member) = add_link(served, lms, TINY), enrolled(served, lms)
    activity, course, times = lms.activities[link], served.course, []
    activity.attempts = 2
    launch(served, lms, member, link)
    served.set(*lms.settings, PUBLISHED)
    for day, answers, grade in (
        (1, RIGHT, 10),
        (2, RIGHT | {"mean_square": SUMMED}, 6),
        (3, RIGHT, 10),
    ):
        course.submit(
            student.id, course.answered(answers), timestamp=f"2020-01-0{day} 12:00:00 UTC"
        )
        course.mlcourse("grade", TINY, "--student", student.id)
        gets(lms, link, member, grade)
        times.append(f"2020-01-0{day}T12:00:00.000Z")
        if day == 1:
            course.mark_by_hand(student.id, "test_mean_square", extra_credit=1)
            gets(lms, link, member, 11)
            course.mark_by_hand(student.id, "test_mean_square", extra_credit=0)
    # The third is past Canvas's own limit of attempts, and its grade still arrives.
    assert activity.submissions[member] == times[:2]


@pytest.mark.parametrize(
    ("service", "reply", "words"),
    [
        ("scores", ("", 302, {"Location": "/keys"}), "sent the call on to /keys"),
        ("scores", "<h1>Sign in</h1>", "not in the form that LTI asks for"),
        (
            "token",
            ({"error": "invalid_scope"}, 400),
            "no access token, as the LMS answered 400: invalid_scope",
        ),
    ],
)
def test_a_score_that_was_not_taken_is_not_called_sent(served, lms, service, reply, words):
    link, (one, _) = add_link(served, lms, TINY), members(lms)
    staff = Teacher(served, lms)
    staff.fetch()
    lms.faults[service] = reply
    served.set(*lms.settings, PUBLISHED)
    staff.reads(words, "/staff")
    lms.faults.clear()
    staff.fetch()
    gets(lms, link, one, 10)


def test_staff_are_told_of_work_whose_student_is_not_in_the_lms(served, lms):
    add_link(served, lms, TINY), members(lms, 11)
    served.set(*lms.settings, PUBLISHED)
    staff = Teacher(served, lms)
    staff.fetch()
    assert GRADED[11] in staff.text("/staff").partition("No score is sent for")[2]


@pytest.mark.both_databases
def test_last_terms_course_brings_no_student_and_gets_no_score(own_course):
    with serving(own_course) as served, running_lms(served.url) as lms:
        served.set(*lms.settings)
        link, member = add_link(served, lms, TINY), lms.enrol("old", lis_person_sourcedid="old-1")
        assert launch(served, lms, member, link)[1].status_code == 303
        served.stop()
        own_course.mlcourse("new-term", "last")
        served.start()
        # The tool has a new key, which an LMS then fetches.
        lms.registration.set_tool_key_set(None)
        for who in member, "teacher":
            assert "of an earlier term" in launch(served, lms, who, link)[1].text
        staff = served.staff()
        staff.token = (
            own_course.mlcourse("links", "--staff", "teacher").partition("#")[2].split()[0]
        )
        assert "served an earlier term" in staff.page("/staff/lms")
        assert staff.post("/staff/roster").status_code == 303
        assert own_course.query("SELECT id FROM student") == []

        ((key,),) = own_course.query("SELECT id FROM mlcourse_lti_course")
        assert staff.post("/staff/lms/course", course=key).status_code == 303
        Teacher(served, lms).fetch()
        assert own_course.query("SELECT id FROM student") == [("old-1",)]


def test_imported_scores_have_a_link_and_a_column_like_any_assignment(served, lms):
    course, (member, _) = served.course, members(lms)
    (course.root / "oral.csv").write_text(f"id,score\n{GRADED[0]},17\n")
    course.mlcourse("scores", "oral", "--from", "oral.csv", "--out-of", 20)
    link = add_link(served, lms, "oral")
    student, reply = launch(served, lms, member, link)
    assert reply.headers["Location"] == "/" and "oral" not in student.page("/")
    course.mlcourse("publish", "oral")
    gets(lms, link, member, 17)
    course.mlcourse("scores", "oral", "--remove")
