"""An instructor runs a small term in Chromium, with no command but `init` and `serve`."""

import json
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

import pytest
from browser.accessible import faults_of

from support.commands import wait_until
from support.course import CourseFolder, read_csv
from support.notebooks import find, load, save
from support.serving import serving

LESSON, LAB, ZONE = "02-least-squares", "lab-1-regression", "Asia/Kolkata"
SECTIONS = {"ann": "Monday", "bob": "Monday", "cy": "Thursday", "dee": "Thursday", "eve": "Monday"}
GROUPS = {"ann": "red", "cy": "red", "bob": "blue", "eve": "blue"}
# Hours ago. All work is late, so that publishing closes it without a wait.
DUE = {"Monday": 30, "Thursday": 5}
# How many of the lesson's exercises each has right. The others are blank.
RIGHT = {"ann": 4, "bob": 3, "cy": 2, "dee": 1}
WRITTEN_MARKS, REGRADED = {"red": 2, "blue": 1}, 3
EXAM = {"ann": 45, "bob": 31.5, "cy": 50, "dee": 12}
WEIGHTS = {LESSON: 30, LAB: 45, "exam": 25}


def hours_ago(hours):
    return f"{datetime.now(ZoneInfo(ZONE)) - timedelta(hours=hours):%Y-%m-%dT%H:%M}"


def graded_cells(course, name):
    """The points of each exercise, and the ids of the written questions."""
    marks = [cell["metadata"].get("nbgrader", {}) for cell in load(course.released(name))["cells"]]
    marks = [one for one in marks if one.get("grade")]
    points = {m["grade_id"].removeprefix("test_"): m["points"] for m in marks if not m["solution"]}
    return points, [one["grade_id"] for one in marks if one["solution"]]


def right_answers(course, name, count):
    source = load(*(course.root / "source" / name).glob("*.ipynb"))
    return {one: find(source, one)["source"] for one in [*graded_cells(course, name)[0]][:count]}


def expected_percentages(course):
    """From the rules in docs/term.md, with 10% lost for each day begun."""
    lesson, (lab, written) = graded_cells(course, LESSON)[0], graded_cells(course, LAB)
    # ann's extension makes her work punctual. A group has the latest deadline of its members.
    kept = {"ann": 1, "bob": 0.8, "cy": 0.9, "dee": 0.9, "red": 0.9, "blue": 0.8}
    marks = {group: mark * len(written) for group, mark in WRITTEN_MARKS.items()}
    marks["blue"] += REGRADED - WRITTEN_MARKS["blue"]
    found = {}
    for student in SECTIONS:
        scores = {LESSON: sum([*lesson.values()][: RIGHT.get(student, 0)]) * kept.get(student, 0)}
        if group := GROUPS.get(student):
            scores[LAB] = ([*lab.values()][0] + marks[group]) * kept[group]
        scores["exam"] = 2 * EXAM.get(student, 0)
        total = sum(Decimal(f"{score:.6f}") * WEIGHTS[name] for name, score in scores.items()) / 100
        found[student] = float(total.quantize(Decimal("0.01"), ROUND_HALF_UP))
    return found


class Visitor:
    """Presses every button and link by keyboard. Each kind of page that it meets is checked."""

    faults = {}

    def __init__(self, window, link, folder):
        self.page, self.folder, self.errors = window.page, folder, []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.set_default_timeout(90_000)
        self.page.goto(link)
        self.page.get_by_role("button", name="Sign out").wait_for()

    def look(self, kind):
        if kind not in self.faults:
            self.faults[kind] = faults_of(self.page)

    def follow(self, name, within=None):
        with self.page.expect_navigation():
            (within or self.page).get_by_role("link", name=name).first.press("Enter")
        self.page.wait_for_load_state()

    def open(self, *links):
        self.follow("ml-foundations")
        for name in links:
            self.follow(name)

    def unfold(self, words, within=None):
        summary = (within or self.page).locator("summary", has_text=words).first
        if not summary.evaluate("(one) => one.parentElement.open"):
            summary.press("Enter")
        return summary.locator("..")

    def press(self, name, within=None):
        with self.page.expect_navigation():
            (within or self.page).get_by_role("button", name=name).first.press("Enter")
        self.page.wait_for_load_state()
        assert not self.page.locator("#refused").count(), self.page.inner_text("#refused")

    def agree(self, why):
        self.look("the question before marks move")
        self.page.get_by_label("Why?").fill(why)
        self.press("Make the change")

    def choose_file(self, within, name, content):
        content = content.encode() if isinstance(content, str) else content
        within.locator("[type=file]").first.set_input_files(save(self.folder / name, content))

    def download(self, control):
        with self.page.expect_download() as found:
            control.press("Enter")
        return found.value.path()

    def hand_in(self, title, notebook):
        self.open(title)
        self.look("a student's assignment")
        self.choose_file(self.page, "work.ipynb", notebook)
        self.page.get_by_role("button", name="Hand in").press("Enter")
        self.page.locator(".score").or_(self.page.get_by_text("Not handed in")).wait_for()


def rows(heading, values):
    return "\n".join([heading, *(f"{key},{value}" for key, value in values.items())])


def set_up_class(staff):
    """Return each student's link."""
    page = staff.page
    staff.look("an empty course")
    staff.follow("Import the roster")
    staff.choose_file(page, "roster.csv", rows("id,section", SECTIONS))
    staff.press("Preview the roster")
    staff.look("the question before a roster is imported")
    staff.press("Import the roster")
    staff.look("students")
    links = staff.download(page.get_by_role("button", name="Download the links"))
    staff.open("Settings")
    page.get_by_label("Percentage lost each day").fill("10")
    staff.press("Save the late policy")
    return {row["student_id"]: row["link"] for row in read_csv(links)}


def schedule(staff, title):
    page = staff.page
    staff.open(f"Set the dates for {title}")
    if (zone := page.get_by_label("The course's time zone")).count():
        zone.select_option(ZONE)
    page.locator("[name=due]").fill(hours_ago(DUE["Monday"]))
    staff.unfold("Dates by section")
    page.get_by_role("group", name="Thursday").get_by_label("Due").fill(hours_ago(DUE["Thursday"]))
    staff.press("Save the dates and rules")
    assert "Due by section" in page.inner_text("#standing")


def mend(staff, student, stray_line):
    page = staff.page
    staff.open("Students", student)
    work = page.locator(f"#work-{LESSON}")
    broken = staff.download(work.get_by_role("link", name="Download attempt 1")).read_text()
    form = staff.unfold("Mend attempt 1", work)
    staff.choose_file(form, "mended.ipynb", broken.replace(stray_line, ""))
    staff.press("Upload the mended copy", form)
    staff.look("the question before work is mended")
    page.get_by_label("Why?").fill("A stray line")
    staff.press(re.compile("^(?!Sign out)"))
    staff.look("one student")


def mark_all(marker, count):
    page = marker.page
    for _ in range(count):
        marker.open()
        marker.look("marking")
        marker.follow(re.compile("^Mark (?!ing)"))
        marker.look("an answer")
        group = re.search("Written by (\\w+)", page.inner_text("#work"))[1]
        page.locator("[name=other]").fill(str(WRITTEN_MARKS[group]))
        marker.press("Save and next")
    marker.look("a marked question")


def publish(staff, title):
    """The page follows the server's grading by itself."""
    staff.open(title)
    staff.page.get_by_role("button", name="Publish the grades").wait_for()
    staff.look("an assignment")
    staff.press("Publish the grades")
    if staff.page.get_by_role("button", name="Publish now").count():
        staff.look("the question before publishing")
        staff.press("Publish now")
    assert "is published" in staff.page.inner_text("#done")


def set_weights(staff):
    staff.open("Grades", "Weights and letters")
    for number, (name, weight) in enumerate(WEIGHTS.items(), 1):
        group = staff.unfold(f"Add group {number}")
        group.get_by_label("Name", exact=True).fill(f"part {number}")
        group.get_by_label("Weight in %").fill(str(weight))
        group.get_by_label(name, exact=True).press("Space")
    staff.press("Save the groups")
    staff.agree("As the syllabus says")
    staff.look("settings")


@pytest.mark.parametrize(
    "screen",
    [
        pytest.param({"width": 360, "color_scheme": "dark"}, id="dark phone"),
        pytest.param({"width": 1280}, id="light desktop", marks=pytest.mark.exhaustive),
    ],
)
def test_a_term_with_no_shell(window, tmp_path, screen):
    CourseFolder(tmp_path).mlcourse("init", "course", "--only", LESSON, LAB)
    course, Visitor.faults = CourseFolder(tmp_path / "course"), {}
    config = (course.root / "nbgrader_config.py").read_bytes()
    with serving(course) as served:

        def visitor(link):
            return Visitor(window(served, **screen), link, tmp_path / "files")

        printed = wait_until(lambda: re.search(r"http\S+#\S+\n", served.log.read_text()), "a link")
        staff = visitor(printed[0].strip())
        page, links = staff.page, set_up_class(staff)
        staff.open()
        lesson, lab = page.locator("#drafts .title").all_inner_texts()
        for title in (lesson, lab):
            schedule(staff, title)
        staff.choose_file(staff.unfold("Import the groups"), "groups.csv", rows("id,group", GROUPS))
        staff.press("Import the groups")

        written, stray = graded_cells(course, LAB)[1], "pasted by mistake ("
        for who, count in RIGHT.items():
            student = visitor(links[who])
            answers = right_answers(course, LESSON, count)
            if who == "cy":
                answers = {name: f"{text}\n{stray}" for name, text in answers.items()}
            student.hand_in(lesson, course.answered(answers, LESSON))
            if who in ("bob", "cy"):
                words = dict.fromkeys(written, f"Written by {GROUPS[who]}, in a few words.")
                student.hand_in(lab, course.answered(right_answers(course, LAB, 1) | words, LAB))
        student.look("an attempt")
        student.hand_in(lesson, json.dumps(course.answered({}, LESSON))[:500])
        student.look("a refusal")

        staff.open("Students", "ann")
        form = staff.unfold("Give an extension", page.locator(f"#work-{LESSON}"))
        form.get_by_label("Or a new deadline").fill(hours_ago(-1))
        wait_until(lambda: course.marks(LESSON).get("ann"), "the server to grade")
        staff.press("Extend", form)
        staff.agree("Ill")
        mend(staff, "cy", stray)

        staff.open("Students")
        form = staff.unfold("Staff and markers")
        form.get_by_label("Name", exact=True).fill("synthetic-marker")
        staff.press("Issue their link")
        staff.look("a new link")
        marker = visitor(re.search(r'http[^"<\s]+#mlc_\w+', page.content())[0])
        staff.open(lab)
        page.get_by_text("Waiting for a marker: 2 hand-ins").wait_for()
        mark_all(marker, 2 * len(written))

        staff.open("Grades")
        form = page.locator("#import")
        form.get_by_label("Name").first.fill("exam")
        form.get_by_label("Out of").fill("50")
        staff.choose_file(form, "exam.csv", rows("student_id,score", EXAM))
        staff.press("Import the scores")
        staff.agree("The paper exam")
        set_weights(staff)
        student = visitor(links["eve"])
        assert "Final" not in student.page.inner_text("main")
        for title in (lesson, lab, "exam"):
            publish(staff, title)

        # eve handed in nothing herself, and asks for her group.
        student.open()
        student.look("a student's home")
        student.follow(lab)
        student.follow("Read the feedback")
        student.look("a final grade")
        student.page.get_by_label("Exercise").select_option(written[0])
        student.page.get_by_label("What should be looked at again?").fill("We named the cause.")
        student.press("Send the request")
        staff.open("Regrade requests that wait for an answer: 1")
        staff.look("regrades")
        staff.follow(written[0])
        page.locator("[name=other]").fill(str(REGRADED))
        page.get_by_label("Your reply").fill("So you did.")
        staff.press("Save and reply")
        student.page.reload()
        assert "So you did." in student.page.inner_text("#regrades")

        for kind in ("The log of changes", "Grades"):
            staff.open()
            staff.look("the course")
            staff.follow(kind)
            staff.look(kind)
        staff.press("Prepare the file")
        staff.look("the question before a download")
        final = read_csv(staff.download(page.get_by_role("button", name="Download the file")))
        assert staff.errors == student.errors == marker.errors == []

    assert {row["student_id"]: float(row["percent"]) for row in final} == expected_percentages(
        course
    )
    assert {kind: found for kind, found in Visitor.faults.items() if found} == {}
    assert (course.root / "nbgrader_config.py").read_bytes() == config
