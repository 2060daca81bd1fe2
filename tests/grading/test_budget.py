"""The limit on a whole submission covers its marks, and nothing that only feedback needs."""

from support.course import RIGHT, SUMMED
from support.notebooks import insert

BURNS = "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end: pass"


def test_the_search_for_an_example_cannot_cost_finished_marks(course):
    course.configure("c.Grader.submission_seconds = 0.85")
    for student, cells in [("within", 2), ("beyond", 5)]:
        book = course.answered(RIGHT | {"mean_square": SUMMED})
        for _ in range(cells):
            insert(book, BURNS, before="mean_square")
        course.submit(student, book)
    assert "beyond: it runs too long" in course.mlcourse("grade")
    assert course.marks()["within"] == {"test_mean_square": 0, "test_running_total": 6}
    course.mlcourse("feedback")
    assert "An example to try" in course.feedback("within")
