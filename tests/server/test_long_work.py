"""What an assignment's page starts: releases, previews, reports and worked solutions."""

import shutil
import signal

import pytest
from stored.synthetic_term import SHORT_ONLY

from support.commands import wait_until
from support.course import PLAIN, TINY
from support.marking import Marker
from support.notebooks import save

PAGE = f"/staff/assignments/{TINY}"
TESTS, NINE, TWELVE = "grader_tests/tiny.py", "rng.normal(size=9)", "rng.normal(size=12)"


def press(staff, form, page=PAGE):
    """Return what the page then says that it did."""
    staff.submit(wait_until(lambda: staff.read(page).find("form", id=form), f"the form {form}"))
    return staff.read(page).find(id="done").text


def follow(staff, words):
    link = wait_until(lambda: staff.read(PAGE).find("a", string=words), f"the link {words}")
    return staff.read(link["href"])


def total(course, student):
    return sum(course.marks().get(student, {}).values())


def test_a_changed_test_is_shown_first_and_then_taken_once(own_server):
    course, staff = own_server.course, Marker(own_server, "teacher")
    course.submit("s00", course.answered(SHORT_ONLY))
    course.submit("s01")
    course.mlcourse("grade")
    own_server.set("c.Server.published = True")
    course.edit(TESTS, NINE, TWELVE)
    form = staff.read(PAGE).find("form", id="preview")
    staff.submit(form), staff.submit(form, once="from another tab")
    assert "being done already" in staff.page(PAGE)
    link = wait_until(lambda: staff.read(f"{PAGE}/live").select_one("#tests a"), "the preview")
    preview = staff.read(link["href"])
    (moved,) = preview.select("#moves tr:has(td)")
    assert "s00" in moved.text and total(course, "s00") == 10
    form = preview.find("form", id="take")
    assert "Say why" in staff.submit(form, 400).text

    course.edit(TESTS, TWELVE, "rng.normal(size=13)")
    refused = staff.submit(form, 400, why="It was too short.")
    assert "changed again" in refused.text and refused.find(value="It was too short.")
    course.edit(TESTS, "rng.normal(size=13)", TWELVE)
    staff.submit(form, why="It was too short."), staff.submit(form, why="From another tab.")
    assert "taken already" in staff.page(PAGE)
    then = float(moved.select("td")[-1].text)
    wait_until(lambda: total(course, "s00") == then < 10, "the published marks to move")
    logged = "SELECT who, why, moved, can_undo FROM mlcourse_change_log WHERE words LIKE 'Take%'"
    assert course.query(logged) == [("teacher", "It was too short.", 1, False)]


@pytest.mark.exhaustive
def test_a_release_goes_on_after_a_kill_and_a_failure_is_shown(own_server):
    course, staff, page = (
        own_server.course,
        Marker(own_server, "teacher"),
        "/staff/assignments/04-new",
    )
    shutil.copytree(course.root / "source" / PLAIN, course.root / "source/04-new")
    (factor := course.root / "source/04-new/factor.txt").write_text("3")
    press(staff, "release", page)
    wait_until(lambda: "is not released: the reference" in staff.page(page), "the refusal")
    factor.write_text("2")
    with course.locked():
        press(staff, "release", page)
        wait_until(lambda: "Checking that" in staff.page(page), "its progress")
        own_server.stop(signal.SIGKILL)
    assert not (course.root / "release/04-new").exists()
    own_server.start()
    wait_until(lambda: "teacher released it" in staff.page(page), "the release")
    assert (course.root / "upload/04-new.zip").exists()
    assert "Release 04-new" in staff.page("/staff/changes")
    own_server.student().send(b"{}", "04-new", status=404)


@pytest.mark.exhaustive
def test_publishing_makes_the_solutions_and_each_report_leads_to_its_students(own_server):
    course, staff, student = own_server.course, Marker(own_server, "teacher"), own_server.student()
    for who in (student.id, "s01"):
        course.submit(who, course.answered(SHORT_ONLY))
    course.mlcourse("grade")
    course.mlcourse("schedule", TINY, "--due", "2001-02-01 09:00 UTC")
    assert "solutions are being made" in press(staff, "publish")
    press(staff, "make-report"), press(staff, "make-similar")
    for title in ("The class report", "Similar pairs"):
        made = follow(staff, title)
        assert "This page was made on" in made.text and "mlcourse " not in made.body.text
        links = {link["href"] for link in made.select('a[href^="/"]')}
        assert all(staff.page(link) for link in links)
        assert title == "Similar pairs" or f"/staff/students/s01#work-{TINY}" in links
    assert "Common mistakes" in student.page(f"/assignments/{TINY}/solutions/tiny-solutions.html")
    assert "Made the worked" not in course.mlcourse("publish", TINY)
    course.edit(TESTS, "A mean divides", "An average divides")
    assert "has changed since they were made" in staff.page(PAGE)
    own_server.stop()
    course.mlcourse("release", TINY)
    course.mlcourse("grade")
    assert "Made the worked solutions" in course.mlcourse("publish", TINY)
    page = course.root / "worked-solutions" / TINY / "tiny-solutions.html"
    assert "An average divides" in page.read_text()
    page.write_text("Edited by hand.")
    course.edit(TESTS, "An average divides", "A mean divides")
    course.mlcourse("release", TINY)
    course.mlcourse("grade")
    assert "stay as they are" in course.mlcourse("publish", TINY)
    assert page.read_text() == "Edited by hand."


def test_publishing_keeps_the_solutions_of_an_earlier_release(course):
    page = save(course.root / "worked-solutions" / TINY / "tiny-solutions.html", b"Last year's")
    save(course.root / "worked-solutions" / ".mlcourse-solutions", f"{TINY}/{page.name}".encode())
    assert "stay as they are" in course.mlcourse("publish", TINY)
    assert page.read_text() == "Last year's"


def test_solutions_that_cannot_be_made_hold_no_grades_back(course):
    (course.root / "worked-solutions").write_text("In the way.")
    output = course.mlcourse("publish", TINY)
    assert f"{TINY} is published" in output and "solutions could not be made" in output
