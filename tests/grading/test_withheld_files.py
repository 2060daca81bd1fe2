"""A file that only the ordinary tests may read earns no marks in a student's hands."""

from support.course import PLAIN, PLAIN_RIGHT
from support.notebooks import find, save

HIDDEN = """### BEGIN HIDDEN TESTS
assert double(21) == int(open("key.secret").read())
### END HIDDEN TESTS"""
HALVE = "def halve(n):\n    return float(open(n).read()) / 2 if isinstance(n, str) else n / 2"
WAYS = {
    "opens": "def double(n):\n    return int(open('key.secret').read())",
    "earlier": "import numpy\nkey = numpy.loadtxt('./key.secret')\ndouble = lambda n: key",
    "renames": """import os, shutil
os.rename("key.secret", "mine")
shutil.copy("mine", "key.secret")
double = lambda n: int(open("mine").read())""",
    "module": "from mine import double",
}


def test_only_what_the_instructors_answer_opens_may_be_opened(course):
    def change(book):
        find(book, "test_double")["source"] = HIDDEN
        find(book, "halve")["source"] = f"### BEGIN SOLUTION\n{HALVE}\n### END SOLUTION"
        find(book, "test_halve")["source"] = "assert halve('input.secret') == 4"

    course.edit_source(PLAIN, change)
    for name, content in {"key.secret": b"42", "input.secret": b"8"}.items():
        save(course.root / "source" / PLAIN / name, content)
    course.configure("c.Grader.withheld = ['*.secret']")
    course.mlcourse("release", PLAIN)
    for student, double in {"honest": PLAIN_RIGHT["double"], **WAYS}.items():
        book = course.answered({"double": double, "halve": HALVE}, PLAIN)
        save(course.submit(student, book, PLAIN).with_name("mine.py"), WAYS["opens"].encode())
    course.mlcourse("grade", "--jobs", 1)
    course.mlcourse("feedback")
    scores = course.scores(PLAIN)
    assert scores.pop("honest") == 5
    for student in WAYS:
        assert "no mark yet for test_double" in scores[student]
        assert "key.secret</code>, which students are not given" in course.feedback(student, PLAIN)
