"""Two markers, an instructor and a student in Chromium, from the first mark to the final grades."""

import re
from fractions import Fraction

import pytest
from browser.driving import SCROLLS_SIDEWAYS

from support.course import PLAIN, TINY, read_csv
from support.marking import CLASS, manual_marks
from support.serving import MIXED, STUDENTS, serving

SETTINGS = f"""
c.Marking.markers = {{"ann": 1, "bo": 1}}
c.LatePolicy.percent_per_day = 10
c.LatePolicy.slip_days = 2
c.FinalGrade.groups = {{
    "quizzes": {{"assignments": [{TINY!r}, {PLAIN!r}], "weight": 30, "drop_lowest": 1}},
    "essay": {{"assignments": "03-*", "weight": 70}},
}}
c.FinalGrade.letters = {{"A": 85, "B": 70, "C": 50, "F": 0}}
"""
COMMENT = "Say why it is the least."


def items_for(number):
    return [item for item in (1, 2, 3) if number >> (item - 1) & 1]


def expected_percent(number):
    """From the fixture's description of the class, and from what the test does. No mlcourse."""
    worth = {1: Fraction(3, 2), 2: 1, 3: 1}
    items = [1, 2] if number == 2 else items_for(number)
    essay = 3 + 5 * (number % 4 > 0) + sum(worth[item] for item in items) if number < 30 else 0
    tiny = (10 if number % 2 else 4) if number < 8 else 0
    # s03's two slip days cover 30 hours. s04 has one left for 50 hours, and s05 has two and a
    # standing day for 100.
    essay *= {4: Fraction(8, 10), 5: Fraction(8, 10)}.get(number, 1)
    quizzes = Fraction(max(tiny, 5 if number == 0 else 0), 10)
    if number == 7:
        return 100 * quizzes
    return 30 * quizzes + 70 * Fraction(essay) / 12


def signed_in(window, served, name, **options):
    page = window(served, **options).page
    page.goto(f"{served.url}/sign-in#{served.tokens[name]}")
    page.get_by_role("button", name="Sign out").wait_for()
    return page


@pytest.mark.exhaustive
def test_a_term_from_marking_to_the_final_export(window, graded_class, tmp_path):
    course = graded_class.copy_to(tmp_path / "course")
    course.configure(SETTINGS)
    course.mlcourse("accommodate", "s05", "--days", 1)
    course.mlcourse("excuse", MIXED, "s07")
    with serving(course) as served:
        markers, errors = [signed_in(window, served, name) for name in ("ann", "bo")], []
        for page in markers:
            page.on("console", lambda message: message.type == "error" and errors.append(message))
            page.on("pageerror", errors.append)
            page.get_by_role("link", name="Mark why").press("Enter")
        seen = []
        for done in range(15):
            for page in markers:
                page.locator("#progress", has_text=f"{done} of 15").wait_for()
                page.wait_for_load_state()
                assert not re.search(r"\bs\d\d\b", page.content().replace('class="s', ""))
                seen.append(int(re.search(r"answer (\d+)", page.inner_text("#work"))[1]))
                for key in items_for(seen[-1]) or [0]:
                    page.keyboard.press(str(key))
                total = sum({1: 2}.get(item, 1) for item in items_for(seen[-1]))
                assert page.inner_text("output") == str(total)
            if done == 0:
                markers[0].keyboard.type(f"c{COMMENT}")
                markers[0].keyboard.press("Escape")
                markers[0].keyboard.press("k")
            if done == 2:
                markers[1].keyboard.press("Shift+Digit1")
            # Neither waits for the other's reply.
            for page in markers:
                page.keyboard.press("Enter")
        for page in markers:
            page.get_by_text("All of yours are marked.").wait_for()
        assert sorted(seen) == list(range(30))
        comments = {student: text for student, (_, text) in manual_marks(course).items() if text}
        assert comments == {CLASS[seen[0]]: COMMENT, CLASS[seen[5]]: COMMENT}

        teacher = signed_in(window, served, "teacher")
        teacher.get_by_role("link", name="Marking").click()
        teacher.get_by_text("ann 15/15 · bo 15/15").wait_for()
        teacher.get_by_role("link", name="why").click()
        teacher.get_by_label("Points of item 1").fill("1.5")
        teacher.get_by_role("button", name="Save the rubric").click()
        teacher.get_by_label("Why?").fill("It was worth too much.")
        teacher.get_by_role("button", name="Make the change").click()
        teacher.get_by_text("Marks that changed: 15.").wait_for()

        served.set(f"c.Server.published = [{MIXED!r}]")
        student = signed_in(window, served, "s02", width=360)
        student.goto(f"{served.url}/assignments/{MIXED}/grade")
        assert "9 of 12" in student.inner_text(".score")
        student.get_by_label("Exercise").select_option("why")
        student.get_by_label("What should be looked at").fill("I did name the squared error.")
        student.get_by_role("button", name="Send the request").click()
        student.get_by_text("It waits for an answer.").wait_for()

        page = markers[seen.index(2) % 2]
        page.get_by_role("link", name="Marking").first.click()
        page.get_by_role("link", name="Regrade requests: 1").click()
        page.get_by_role("link", name="why").click()
        page.get_by_text("I did name the squared error.").wait_for()
        page.wait_for_load_state()
        page.keyboard.type("1rYou did.")
        page.keyboard.press("Control+Enter")
        page.get_by_text("None waits for an answer.").wait_for()
        student.reload()
        assert "10.5 of 12" in student.inner_text(".score")
        assert "You did." in student.inner_text("#regrades")
        assert not student.evaluate(SCROLLS_SIDEWAYS) and errors == []

    course.mlcourse("export", "--final", "--to", "final.csv")
    rows = {row["student_id"]: row for row in read_csv(course.root / "final.csv")}
    assert sorted(rows) == STUDENTS
    for number, row in enumerate(map(rows.get, STUDENTS)):
        percent = int(100 * expected_percent(number) + Fraction(1, 2)) / 100
        letter = "FCBA"[sum(percent >= least for least in (50, 70, 85))]
        assert (float(row["percent"]), row["letter"], row["status"]) == (percent, letter, "graded")
    with course.gradebook() as gradebook:
        assert gradebook.find_submission(MIXED, "s02").score == 10.5
        assert gradebook.find_submission(MIXED, "s04").notebooks[0].late_submission_penalty == 0.8
