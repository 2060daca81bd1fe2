"""The Course and Assignment pages, and what holds for every change that is made on a page."""

import html
import re
from datetime import timedelta
from types import SimpleNamespace

import pytest

from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.web.jobs import backups
from mlcourse.web.jobs.queue import JobQueue
from support.commands import wait_until
from support.course import PLAIN, PLAIN_RIGHT, TINY, CourseFolder
from support.serving import serving

DUE, LATE = "2020-03-01 12:00 UTC", "2020-03-02 09:00 UTC"


@pytest.fixture(scope="module")
def term(with_class, database, tmp_path_factory):
    """Past its due date. s01 and s02 are a day late with TINY, and PLAIN is not ready."""
    course = with_class.copy_to(tmp_path_factory.mktemp("term") / "course", database)
    course.configure("c.LatePolicy.percent_per_day = 10", "c.LatePolicy.zero_after_days = 2")
    for name in (TINY, PLAIN):
        course.mlcourse("schedule", name, "--due", DUE)
    for student in ("s01", "s02"):
        course.submit(student, timestamp=LATE)
    course.submit("s01", course.answered(PLAIN_RIGHT | {"essay": "Words."}, PLAIN), PLAIN)
    for student in ("s02", "s03"):
        course.submit(student, b"%PDF-1.4", PLAIN)
    course.mlcourse("excuse", PLAIN, "s04")
    course.mlcourse("grade")
    with serving(course) as served:
        yield served.staff().sign_in(), course


def part(page, name):
    """The words of the element with this id, up to the next section or fold."""
    rest = re.split(r"</section>|</details>", page.partition(f'id="{name}"')[2])[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", f"<{rest}")).split())


def send_again(staff, path, question, **more):
    form = question.text.partition('id="again"')[2].partition("</form>")[0]
    fields = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form)
    return staff.post(path, **{name: html.unescape(value) for name, value in fields} | more)


def test_all_that_blocks_publishing_is_named_beforehand(term):
    staff, path = term[0], f"/staff/assignments/{PLAIN}"
    assert "Mend 2 hand-ins" in part(staff.page("/staff"), "current")
    page = staff.page(path)
    to_mend = part(page, "to-mend")
    assert re.findall(r"\bs\d\d\b", to_mend) == ["s02", "s02", "s03", "s03"]
    assert "PDF" in to_mend and "mlcourse" not in to_mend and "s01" in part(page, "to-mark")
    assert "3 of 39" in page and "s04" in part(page, "excused")
    assert not {"s01", "s02", "s04"} & set(part(page, "no-work").split())
    refusal = staff.post(f"{path}/publish", form="publish")
    assert refusal.status_code == 400 and "3 of the students" in refusal.text


def test_publishing_twice_withdrawing_and_freezing(term):
    (staff, course), path = term, f"/staff/assignments/{TINY}"
    assert "Ready" in part(staff.page(path), "standing")
    course.mlcourse("extend", TINY, "s05", "--until", "2999-01-01 09:00 UTC")
    question = staff.post(f"{path}/publish", form="publish")
    assert "It stays open for 1 whose" in question.text and "Ready" in staff.page(path)
    send_again(staff, f"{path}/publish", question)
    assert "in. It is published, and 39 of the 40 students" in part(staff.page(path), "standing")
    staff.post(f"{path}/publish", form="publish")
    assert "is published already" in staff.page(path)

    question = staff.post(f"{path}/freeze", form="freeze")
    assert "it closes at once for 1 whose" in question.text
    send_again(staff, f"{path}/freeze", question)
    assert "Published, frozen" in staff.page(path)
    # From a page that was opened earlier: a frozen assignment has no such form.
    sent = staff.post(f"{path}/groups/member", form="move-member", student="s01", group="Red")
    refusal = part(sent.text, "refused")
    assert "stop freezing it" in refusal and "group Red" in refusal
    assert "mlcourse" not in refusal and "Go to the form" not in refusal
    staff.post(f"{path}/freeze", form="thaw")
    staff.post(f"{path}/withdraw", form="withdraw")
    assert "Ready" in part(staff.page(path), "standing")
    assert course.query("SELECT * FROM mlcourse_frozen_grade") == []


def test_a_backup_from_the_page_is_a_course_and_is_made_again_after_a_day(term, monkeypatch):
    staff, course = term
    assert "Back up now, and then daily" in staff.page("/staff")
    staff.post("/staff/backup", form="backup")
    wait_until(lambda: "The last backup was" in staff.page("/staff"), "the backup")
    assert CourseFolder(course.root.with_name("course-backup")).scores(PLAIN) == course.scores(
        PLAIN
    )

    served = SimpleNamespace(course=Course.open(course.root))
    jobs = JobQueue(served)
    for hours, is_started in [(23, False), (25, True)]:
        monkeypatch.setattr(
            backups, "utc_now", lambda hours=hours: utc_now() + timedelta(hours=hours)
        )
        backups.back_up_if_due(served, jobs)
        assert jobs.has_news.is_set() == is_started


def test_a_change_that_moves_marks_is_counted_explained_logged_and_undone(term):
    staff, course = term

    def undo(words):
        found = course.query(f"SELECT max(id) FROM mlcourse_change_log WHERE words LIKE '{words}%'")
        return staff.post("/staff/changes", form="undo", change=found[0][0])

    def scores():
        return [course.scores()[student] for student in ("s01", "s02")]

    course.mlcourse("schedule", TINY, "--due", LATE)
    ((words,),) = course.query("SELECT words FROM mlcourse_change_log WHERE moved = 2")
    assert scores() == [10, 10]
    question = undo(words)
    assert "This moves 2 marks" in question.text and scores() == [10, 10]
    assert "Say why" in send_again(staff, "/staff/changes", question).text

    # What they agreed to is no longer what would happen.
    course.mlcourse("extend", TINY, "s02", "--days", "1")
    question = send_again(staff, "/staff/changes", question, why="<b>Wrong day</b>")
    assert "This moves 1 mark<" in question.text and "&lt;b&gt;Wrong day" in question.text
    assert send_again(staff, "/staff/changes", question, why="Wrong day").status_code == 303
    assert scores() == [9, 10]
    wait_until(
        lambda: re.search(r"teacher, .*: Wrong day", staff.page("/staff/changes")), "the log"
    )
    assert "undone that change already" in undo(words).text
    assert staff.post("/staff/changes", form="undo", change="9" * 30).status_code == 400

    course.mlcourse("extend", TINY, "s02", "--days", "2")
    assert "first undo the later change" in undo("An extension of 1 d").text
