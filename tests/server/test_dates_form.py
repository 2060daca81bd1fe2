"""The form "Dates and rules", and the term's schedule on the Course page."""

import pytest

from mlcourse.course.folder import Course
from mlcourse.course.page_settings import SETTINGS_FILE
from support.course import PLAIN, TINY
from support.forms import open_form, undo_last
from support.serving import MIXED

NEW_YORK = "c.Exchange.timezone = 'America/New_York'"


@pytest.fixture
def staff(served):
    (served.course.root / SETTINGS_FILE).unlink(missing_ok=True)
    return served.staff()


def dates_form(staff, name=TINY):
    return open_form(staff, f"/staff/assignments/{name}", "dates-form")


def test_one_form_sets_the_zone_and_the_dates_and_one_undo_takes_both_back(served, staff):
    form, before = dates_form(staff), served.course.mlcourse("schedule", TINY)
    twin = dates_form(staff)
    assert "Choose the course's time zone" in form.refusal({"due": "2999-01-10T23:59"})
    assert "before due" in form.refusal({"zone": "Asia/Tokyo", "closes": "2999-01-09T23:59"})
    assert not Course.open(served.course.root).chosen_zone
    assert "the due date is 2999-01-10 23:59 Asia/Tokyo" in form.save({"closes": ""})
    listed = served.course.mlcourse("schedule", TINY)
    assert "2001-01-01 09:00:00 UTC  2999-01-10 14:59:00 UTC" in listed
    assert "Nothing has changed" in twin.save({"zone": "Asia/Tokyo", "due": "2999-01-10T23:59"})
    undo_last(staff).save()
    assert served.course.mlcourse("schedule", TINY) == before
    assert not Course.open(served.course.root).chosen_zone


def test_a_time_that_the_clocks_skip_is_refused_and_one_that_they_repeat_is_asked(served, staff):
    served.set(NEW_YORK)
    form = dates_form(staff, PLAIN)
    assert "there is no 2037-03-08 02:30" in form.refusal({"due": "2037-03-08T02:30"})
    assert "comes twice" in form.refusal({"due": "2037-11-01T01:30"})
    form.save({"offset:due": "-0500"})
    assert "2037-11-01 06:30" in served.course.mlcourse("schedule", PLAIN)
    assert "Nothing has changed" in dates_form(staff, PLAIN).save()


def test_rules_bind_students_and_an_old_form_undoes_nobodys_change(served, staff):
    served.set(NEW_YORK, f"c.Server.counts = {{{MIXED!r}: 'best'}}")
    mine, theirs = dates_form(staff, MIXED), dates_form(staff, MIXED)
    assert "counts" not in mine.fields
    assert "c.Server.counts in nbgrader_config.py" in dates_form(staff, MIXED).refusal(
        {"counts": "last"}
    )
    theirs.save({"attempts": "1", "feedback": "score", "regrades": "never", "closing": "never"})
    assert "attempts changed after you opened" in mine.refusal({"attempts": "2"})
    mine.save({"attempts_per_hour": ""})
    now = dates_form(staff, MIXED).fields
    assert (now["attempts"], now["attempts_per_hour"], now["feedback"]) == ("2", "", "score")
    assert (now["regrades"], now["closing"]) == ("never", "never")
    student, work = served.student(), served.course.answered({"essay": "A word"}, PLAIN)
    dates_form(staff, PLAIN).save({"attempts": "1"})
    student.send(work, PLAIN)
    assert (
        "attempt"
        in student.send(served.course.answered({"essay": "More"}, PLAIN), PLAIN, 429)["error"]
    )


def test_a_section_opens_by_its_own_date_from_the_form_or_a_file(served, staff):
    served.set(NEW_YORK)
    inside, outside = served.student(), served.student()
    (served.course.root / "roster.csv").write_text(f"id,section\n{inside.id},<b>Lab: 1\n")
    served.course.mlcourse("roster", "roster.csv")
    dates_form(staff).save({"opens:<b>Lab: 1": "2999-01-01T09:00"})
    assert TINY not in inside.page("/") and TINY in outside.page("/")

    form, saved = open_form(staff, "/staff", "schedule-file"), staff.page("/staff/schedule.csv")
    assert "0 new or changed" in form.save(files={"file": ("term.csv", saved)})
    edited = saved.replace("2999-01-01 09:00 America/New_York", "1/2/2002 9:00")
    assert "could be two days" in form.refusal(files={"file": ("term.csv", edited)})
    assert "the opening time is 2002-02-01 09:00" in form.save({"order": "day"})
    assert TINY in inside.page("/")
