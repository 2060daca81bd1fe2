"""The Settings page, and the file in which it keeps what it sets."""

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.page_settings import SETTINGS_FILE
from mlcourse.records.marking.settings import marking_settings
from mlcourse.web.deployment.checks import check_deployment
from support.course import PLAIN, TINY, read_csv
from support.forms import open_form, undo_last
from support.serving import MIXED

PAGE = "/staff/settings"


@pytest.fixture(scope="module")
def _late_work(_module_server):
    """s00 has 10 of 10, an hour late if the course's zone is UTC."""
    course = _module_server.course
    course.mlcourse("schedule", TINY, "--due", "2001-01-10 12:00 UTC")
    course.submit("s00", timestamp="2001-01-10 13:00:00")
    course.mlcourse("grade", TINY)


@pytest.fixture
def staff(served, _late_work):
    (served.course.root / SETTINGS_FILE).unlink(missing_ok=True)
    return served.staff()


def test_a_late_policy_asks_first_and_can_be_undone_and_the_later_word_counts(served, staff):
    form, course = open_form(staff, PAGE, "late"), served.course
    assert form.send({"percent_per_day": "12,5"}).status_code == 200
    assert not (course.root / SETTINGS_FILE).exists()
    assert "lost each day to 12.5" in form.agree({"percent_per_day": "12,5"})
    assert course.scores()["s00"] == 8.75
    assert "Nothing has changed" in form.save({"percent_per_day": "12,5"})
    undo_last(staff).agree()
    assert course.scores()["s00"] == 10
    undo_last(staff).agree()
    opened = Course.open(course.root)
    in_hook = Course.in_nbgrader(opened.file_config, opened.directory)
    assert in_hook.config.LatePolicy.percent_per_day == 12.5
    assert opened.file_config.LatePolicy.percent_per_day == 0

    served.set("c.LatePolicy.percent_per_day = 50")
    assert course.scores()["s00"] == 5
    assert "was edited after this page set the percentage" in staff.page(PAGE)
    assert undo_last(staff).send().status_code == 400


def test_utc_is_a_choice_and_another_zone_moves_times_that_name_none(served, staff):
    served.set("c.LatePolicy.percent_per_day = 10")
    due = ("schedule", TINY, "--due", "2001-01-10 12:00")
    assert "names no zone" in served.course.mlcourse(*due, status=1)
    open_form(staff, PAGE, "zone").save({"zone": "UTC"})
    assert "12:00:00 UTC" in served.course.mlcourse(*due)
    open_form(staff, PAGE, "zone").agree({"zone": "Europe/Berlin"})
    assert served.course.scores()["s00"] == 10


def test_an_old_form_saves_only_what_was_edited_in_it(served, staff):
    mine, theirs = (open_form(staff, PAGE, "late") for _ in range(2))
    theirs.save({"grace_minutes": "30", "slip_days_at_once": "2"})
    typed = {"grace_minutes": "20", "zero_after_days": "7"}
    assert "grace changed after you opened this page" in mine.refusal(typed)
    mine.save()
    late = Course.open(served.course.root).config.LatePolicy
    assert (late.grace_minutes, late.zero_after_days, late.slip_days_at_once) == (20, 7, 2)


def test_groups_and_letters_make_the_final_grade_and_can_wait_for_an_exam(served, staff):
    served.set("c.LatePolicy.percent_per_day = 10")
    groups = {"group-0-name": "Work", "group-0-weight": "60", "group-0-has": [TINY, PLAIN, MIXED]}
    groups |= {"group-1-name": "<b>Exams", "group-1-weight": "40 %", "group-1-later": "oral, exam*"}
    open_form(staff, PAGE, "groups").save(groups)
    assert "Nothing matches these yet: exam*, oral" in staff.page(PAGE)
    open_form(staff, PAGE, "letters").agree({"letters": "A: 92,5, B+ 85%; F=0"}, moves=40)
    for name in ("groups", "letters"):
        assert "Nothing has changed" in open_form(staff, PAGE, name).save()
    assert "exam*, oral" in served.course.mlcourse("export", "--final", "--to", "final.csv")
    first = read_csv(served.course.root / "final.csv")[0]
    assert (float(first["Work_percent"]), first["letter"]) == (90, "B+")


def test_markers_and_the_address_apply_at_once(served, staff):
    typed = {"anonymous": [], "marker-0-name": "Ann", "marker-1-name": "Bo", "marker-1-share": "2"}
    open_form(staff, PAGE, "marking").save(typed)
    found = marking_settings(Course.open(served.course.root))
    assert (found.anonymous, found.shares) == (False, {"Ann": 1, "Bo": 2})
    open_form(staff, PAGE, "address").save({"url": f"{served.url}/"})
    address = check_deployment(Course.open(served.course.root))[0]
    assert address == (f"the address {served.url} reaches this server", True)


GROUP = {"group-0-name": "All", "group-0-weight": "100"}


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("zone", {"zone": ""}, "Choose the course's time zone"),
        ("address", {"url": "127.0.0.1"}, "is no address"),
        ("address", {"url": "http://127.0.0.1:port"}, "is no address"),
        ("late", {"percent_per_day": "101"}, "from 0 to 100"),
        ("late", {"slip_days": "1.5"}, "a whole number"),
        ("late", {"grace_minutes": "nan"}, "minutes of grace must be a number"),
        ("groups", GROUP, "Group 1 needs"),
        ("groups", GROUP | {"group-0-has": [PLAIN]}, f"no place for {TINY}"),
        ("groups", GROUP | {"group-0-has": [TINY], "group-0-weight": "90"}, "come to 90"),
        ("groups", GROUP | {"group-0-has": [TINY], "group-0-drop": "1"}, "drop 1 of its 1"),
        ("letters", {"letters": "A 90, B 80"}, "below 80"),
        ("letters", {"letters": "A 90, a 0"}, "there twice"),
        ("marking", {"marker-0-name": "Ann", "marker-0-share": "0"}, "above 0"),
    ],
)
def test_nothing_invalid_is_saved_and_nothing_typed_is_lost(served, staff, name, typed, words):
    form = open_form(staff, PAGE, name)
    assert words in form.refusal(typed)
    assert form.fields.items() >= typed.items()
    assert not (served.course.root / SETTINGS_FILE).exists()


@pytest.mark.exhaustive
def test_the_settings_go_into_a_backup_and_stay_for_both_terms(served, staff, tmp_path):
    open_form(staff, PAGE, "zone").save({"zone": "Europe/London"})
    served.course.mlcourse("backup", "--to", tmp_path / "copy")
    copy = type(served.course)(tmp_path / "copy")
    copy.mlcourse("new-term", "old")
    for root in (copy.root, copy.root / "archive/old"):
        assert Course.open(root).chosen_zone == "Europe/London"
    (copy.root / SETTINGS_FILE).write_text('{"Grader.sandbox": {"value": 0, "config_said": true}}')
    with pytest.raises(CourseError, match="is damaged"):
        Course.open(copy.root)
