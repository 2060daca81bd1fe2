"""A graded synthetic class with a written question to mark, and its markers."""

import csv
import re

from bs4 import BeautifulSoup

from support.course import MEAN_SQUARE, PLAIN, PLAIN_RIGHT, RIGHT, TINY, CourseFolder
from support.serving import MIXED, STUDENTS, User

# In this class the written answer of MIXED is worth 4, and the whole assignment 12.
RUBRIC = {"Names the squared error.": 2, "Says that it is least.": 1, "Gives a caveat.": 1}
CLASS, DUE = STUDENTS[:30], "2026-01-10 12:00 UTC"
LEVEL = "def level(readings):\n    return readings.mean()"
TREND = 'def trend():\n    return {"variance": "falls", "bias": "stays"}'
# Hours after the due date, on TINY and then on MIXED, which is due a week later.
HOURS_LATE = {"s03": (30, 0), "s04": (20, 50), "s05": (0, 100)}


def essay(number):
    return (
        f"Synthetic answer {number}: the mean minimises $\\sum_i (x_i - m)^2$. <script>x</script>"
    )


def mixed_answers(number, **more):
    return {"why": essay(number), "trend": TREND} | ({"level": LEVEL} if number % 4 else {}) | more


def graded_class(made_once, with_class):
    """Students with even numbers are in section A. Markers' links are in links-markers.csv."""

    def make(folder):
        course = with_class.copy_to(folder)
        lines = "\n".join(f"why.criterion({n}, {text!r})" for text, n in RUBRIC.items())
        course.edit("grader_tests/mixed.py", 'why.criterion(2, "Names the squared error.")', lines)
        course.mlcourse("release", TINY, PLAIN, "--due", DUE)
        course.mlcourse("release", MIXED, "--due", DUE.replace("-10", "-17"))
        rows = "".join(f"{one},{'AB'[int(one[1:]) % 2]}\n" for one in STUDENTS)
        (folder / "roster.csv").write_text(f"id,section\n{rows}")
        course.mlcourse("roster", "roster.csv")
        course.mlcourse("links", "--marker", "ann", "--marker", "bo", "--to", "links-markers.csv")
        for number, student in enumerate(CLASS):
            first, second = (
                f"2026-01-{day + (12 + hours) // 24} {(12 + hours) % 24}:00 UTC"
                for day, hours in zip((10, 17), HOURS_LATE.get(student, (0, 0)), strict=True)
            )
            work = course.answered(mixed_answers(number), MIXED)
            course.submit(student, work, MIXED, timestamp=second)
            if number < 8:
                answers = RIGHT if number % 2 else {"mean_square": MEAN_SQUARE}
                course.submit(student, course.answered(answers), timestamp=first)
        course.submit("s00", course.answered(PLAIN_RIGHT, PLAIN), PLAIN)
        (folder / "graded.txt").write_text(course.mlcourse("grade"))

    return CourseFolder(made_once("graded-class", make))


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def manual_marks(course, cell="why"):
    """By student, as nbgrader's own API reads them: the mark and the comment."""
    with course.gradebook() as gradebook:
        return {
            one.student_id: (grade.manual_score, comment.manual_comment)
            for one in gradebook.assignment_submissions(MIXED)
            for grade in [gradebook.find_grade(cell, "mixed", MIXED, one.student_id)]
            for comment in [gradebook.find_comment("why", "mixed", MIXED, one.student_id)]
        }


def fields_of(form):
    fields = {}
    for box in form.select("input:not([type=file]), textarea"):
        if box.get("type") != "checkbox" or box.has_attr("checked"):
            unset = "on" if box.get("type") == "checkbox" else ""
            value = box.text if box.name == "textarea" else box.get("value", unset)
            fields.setdefault(box["name"], []).append(value)
    return fields


class Marker(User):
    """Sends each form as a browser would, with what the page had filled in."""

    def read(self, path):
        return BeautifulSoup(self.page(path), "html.parser")

    def path_to(self, student, cell="why"):
        with self.served.course.gradebook() as gradebook:
            return f"/marking/answers/{gradebook.find_grade(cell, 'mixed', MIXED, student).id}"

    def question(self):
        return re.search(r"/marking/questions/\w+", self.page("/marking"))[0]

    def submit(self, form, status=303, **typed):
        reply = self.request("POST", form["action"], data=fields_of(form) | typed)
        assert reply.status_code == status, BeautifulSoup(reply.text, "html.parser").body.text
        return BeautifulSoup(reply.text, "html.parser")

    def mark(self, student, status=303, cell="why", **typed):
        return self.submit(self.read(self.path_to(student, cell)).find(id="mark"), status, **typed)
