"""Work is found as it really arrives, and users' text stays text."""

import shutil
from itertools import combinations

from bs4 import BeautifulSoup
from similarity.samples import DISGUISED, ESSAY, ODD, Similar, hand_in, obvious_class

from support.course import PLAIN
from support.notebooks import find, insert, save


def test_one_copied_answer_is_found_wherever_it_was_put(course):
    obvious_class(course, 20)
    hand_in(course, "a", {"double": ODD})
    retyped = insert(course.answered({}, PLAIN), f"%%time\n{DISGUISED}")
    for cell in retyped["cells"]:
        cell["metadata"] = {}
    course.submit("b", retyped, PLAIN, name="inner/My Work (1).ipynb")
    imported = hand_in(course, "c", {"double": "from mine import twice as double"})
    save(imported.with_name("mine.py"), ODD.replace("double", "twice").encode())
    hand_in(course, "d", {"double": ODD.replace("carry = 0", "carry = = 0")})
    run = Similar(course)
    assert {(row["student_a"], row["student_b"]) for row in run.rows} == set(
        combinations("abcd", 2)
    )
    assert "A group of 3: a, b, c\n" in run.output
    assert "c, in twice" in run.page
    # Its broken line changes much of what it computes, so it stands out only without the ring.
    for student in "bc":
        shutil.rmtree(course.root / "submitted" / student)
    assert list(Similar(course).found) == [("a", "d")]


def test_blank_unreadable_and_excluded_work_is_left_out(course):
    for student in ("blank-1", "blank-2", "blank-3"):
        hand_in(course, student, {})
    for student in ("a", "staff"):
        hand_in(course, student, {"double": ODD})
    course.submit("cut", b'{"cells": [', PLAIN)
    course.configure('c.CourseDirectory.student_id_exclude = "staff"')
    run = Similar(course)
    assert run.rows == []
    assert "cut is skipped altogether: plain.ipynb cannot be read" in run.output
    assert "3 of 4 submissions hold nothing" in run.output
    assert "No pair stands out" in run.page


def test_a_class_of_blanks(course):
    for student in "ab":
        hand_in(course, student, {})
    assert Similar(course).rows == []


def test_the_text_of_an_earlier_release_is_not_evidence(real):
    name = "06-logistic-regression"
    for student in "abc":
        book = real.answered({}, name)
        next(c for c in book["cells"] if len(c["source"]) > 300)["source"] += ESSAY * (
            student < "c"
        )
        stub = find(book, "sigmoid")
        stub["source"] = stub["source"].replace('"""', f'"""{ESSAY * (student < "c")}', 1)
        stub["source"] += f"\n    return {student} + z"
        real.submit(student, book, name)
    assert Similar(real, assignment=name).rows == []


def test_a_second_notebook_is_compared_too(course):
    for step in ("source", "release"):
        folder = course.root / step / PLAIN
        shutil.copy(folder / "plain.ipynb", folder / "second.ipynb")
    for student, essay in {"a": ESSAY, "b": ESSAY, "c": "It is even, I think."}.items():
        course.submit(student, course.answered({}, PLAIN), PLAIN, name="plain.ipynb")
        course.submit(student, course.answered({"essay": essay}, PLAIN), PLAIN, name="second.ipynb")
    assert list(Similar(course).found) == [("a", "b")]


def test_huge_and_deep_cells_hide_nothing_and_no_code_is_run(course, tmp_path):
    book = course.answered({"double": f"table = {list(range(200_000))}\n{ODD}"}, PLAIN)
    doubling = "def g(x):\n" + "    x = x * x + g(x)\n" * 300 + "    return x"
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    deep = "(" * 900 + ")" * 900, "1" + "+x" * 900, "x" + ".y" * 900, "-" * 1900 + "x"
    for source in (*deep, doubling, touch, "'''", "0x" + "f" * 1900):
        insert(book, source)
    course.submit("a", book, PLAIN)
    hand_in(course, "b", {"double": ODD})
    run = Similar(course)
    assert list(run.found) == [("a", "b")]
    assert "a is so long that only part of it is compared" in run.output
    assert not (tmp_path / "ran").exists()


def test_users_text_stays_text(course):
    answers = {
        "double": ODD + "  # </pre><script>alert(1)</script>",
        "essay": f"<img src=x> {ESSAY}",
    }
    for student in ("=cmd()", "b\x1b[31m<b>"):
        hand_in(course, student, answers)
    run = Similar(course)
    assert list(run.found) == [("'=cmd()", "b?[31m<b>")]
    assert "\x1b" not in run.output
    page = BeautifulSoup(run.page, "html.parser")
    assert not page.select("script, img, link, h2 b")
    assert "<script>alert(1)</script>" in page.select_one(".sides").parent.text
    assert "only these 2 of 2 wrote this" in page.text


def test_the_default_page_and_refusals(course):
    assert "nothing to compare: 0 readable" in course.mlcourse("similar", PLAIN, status=1)
    for student in "ab":
        hand_in(course, student, {"double": ODD})
    assert "identical work" in course.mlcourse("similar", PLAIN)
    assert "ledger" in (course.root / f"similar-{PLAIN}.html").read_text()
    for target in ("gradebook.db", "pairs.html", "release/pairs.csv"):
        assert "refusing to write" in course.mlcourse("similar", PLAIN, "--to", target, status=1)
    assert "no assignment is called" in course.mlcourse("similar", "nothing", status=1)
    shutil.rmtree(course.root / "release" / PLAIN)
    assert "has not been released" in course.mlcourse("similar", PLAIN, status=1)


def test_identical_short_work_is_listed_first_and_the_obvious_is_not(course):
    obvious_class(course, 25)
    answers = {"double": "def double(n):\n    twice = sum([n, n])  # add it up\n    return twice"}
    for student in "abc":
        hand_in(course, student, answers | {"halve": "def halve(n):\n    return 0.5 * float(n)"})
    rows = Similar(course).rows
    assert [(row["student_a"], row["student_b"]) for row in rows] == list(combinations("abc", 2))
