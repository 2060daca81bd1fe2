"""Handing in, and what the rules of an assignment allow and show."""

import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.commands import wait_until
from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED, TINY
from support.leaks import text_of_page
from support.notebooks import cell, find, load, notebook, save
from support.serving import MIXED

WRONG = RIGHT | {"mean_square": SUMMED}
CLOSED = "c.Server.closes = '2001-02-01 09:00 UTC'"
HINT = "A mean divides"
LEVEL = "def level(readings):\n    return readings.mean() + {}"
PICKS = "def trend():\n    return {{'variance': '{}', 'bias': '{}'}}"


def test_a_wrong_answer_gets_its_hint_and_the_mended_one_is_exported(served):
    student = served.student()
    receipt = student.send(WRONG)
    assert receipt["url"].startswith("/api/") and receipt["number"] == 1
    assert student.result(receipt)["score"] == 6 and HINT in student.page(receipt["page"])
    served.course.mlcourse("grade", TINY, "--student", student.id)
    assert served.course.scores()[student.id] == 6
    second = student.send()
    # The server may have graded it already, but the first attempt's score never stands.
    now = served.course.scores()[student.id]
    assert now == 10 or "has not been graded yet" in now
    assert student.result(second)["score"] == 10
    assert "Attempt 2 is the one that counts" in student.page(receipt["page"])
    served.course.mlcourse("grade", TINY, "--student", student.id)
    row = served.course.export()[student.id]
    assert (row["score"], row["timestamp"]) == ("10.0", second["received"][:-1].replace("T", " "))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda good: b"", "the file is empty"),
        (lambda good: good[:500], "incomplete or damaged"),
        (lambda good: b"%PDF-1.7", "it is a PDF"),
        (lambda good: b"[" * 100_000, "nested too deeply"),
        (lambda good: b'{"cells": []}', "none of this assignment's exercises"),
    ],
)
def test_what_cannot_be_graded_is_refused_and_displaces_nothing(served, spoil, words):
    student, good = served.student(), json.dumps(served.course.answered()).encode()
    student.send(good)
    assert words in student.send(spoil(good), status=400)["error"]
    path = served.course.root / "submitted" / student.id / TINY / "tiny.ipynb"
    assert wait_until(path.exists, "the attempt to be filed") and path.read_bytes() == good
    assert len(list((served.course.root / "attempts" / student.id / TINY).glob("*server*"))) == 1


def test_another_assignments_notebook_is_named_and_another_encoding_is_read(served):
    student, text = served.student(), json.dumps(served.course.answered(), indent=1)
    assert f"another assignment, {TINY}" in student.send(text.encode(), MIXED, 400)["error"]
    assert student.attempt(text.replace("\n", "\r\n").encode("utf-16"))["score"] == 10


def test_a_students_own_module_comes_along_and_no_name_escapes_or_forges_a_time(served):
    student, path = served.student().sign_in(), f"/assignments/{TINY}/attempts"
    book = served.course.answered(RIGHT | {"mean_square": "from mine import mean_square"})
    files = [("files", ("my copy (2).ipynb", json.dumps(book)))]
    forged = student.post(path, [*files, ("files", ("timestamp.txt", "2001-01-01 00:00 UTC"))])
    assert forged.status_code == 400 and "Rename timestamp.txt" in forged.text
    sent = student.post(path, [*files, ("files", ("../../mine.py", RIGHT["mean_square"]))])
    page = sent.headers["Location"]
    assert student.result({"url": f"/api{page}"})["score"] == 10
    packed = zipfile.ZipFile(io.BytesIO(student.request("GET", f"{page}/download").content))
    assert sorted(name.split("/")[1] for name in packed.namelist()) == ["mine.py", files[0][1][0]]


def test_an_ordinary_assignment_is_downloaded_with_its_files_and_judged(served):
    student = served.student().sign_in()
    packed = student.request("GET", f"/assignments/{PLAIN}/download").content
    contents = zipfile.ZipFile(io.BytesIO(packed))
    assert contents.namelist() == [f"{PLAIN}/factor.txt", f"{PLAIN}/plain.ipynb"]
    assert contents.read(f"{PLAIN}/plain.ipynb") == served.course.released(PLAIN).read_bytes()
    result = student.attempt(PLAIN_RIGHT, PLAIN)
    assert (result["score"], result["max_score"]) == (5, 5)
    page = student.page(result["page"])
    assert "Another 5 points are marked later" in page and "4321" not in page


def test_several_notebooks_go_in_together_or_not_at_all(served):
    course, student, name = served.course, served.student(), "04-pair"
    for stem in ("one", "two"):
        answer = f"### BEGIN SOLUTION\n{stem} = 1\n### END SOLUTION"
        cells = cell(answer, "answer", stem), cell(f"assert {stem} == 1", "test", f"test_{stem}", 2)
        save(course.root / "source" / name / f"{stem}.ipynb", notebook(*cells))
    course.mlcourse("release", name, "--due", "2999-01-01 09:00 UTC")
    wait_until(lambda: name in student.page("/"), "the release")
    files = []
    for stem in ("one", "two"):
        find(book := load(course.root / "release" / name / f"{stem}.ipynb"), stem)["source"] = (
            f"{stem} = 1"
        )
        files.append(("files", (f"{stem} (1).ipynb", json.dumps(book))))
    path = f"/api/assignments/{name}/attempts"
    assert "has several notebooks" in student.send(book, name, status=400)["error"]
    assert "two.ipynb is missing" in student.api("POST", path, files=files[:1]).json()["error"]
    result = student.result(student.api("POST", path, files=files).json())
    assert (result["number"], result["score"], result["max_score"]) == (1, 4, 4)


def test_size_is_limited(served):
    served.set("c.Server.upload_mb = 0.5")
    student = served.student()
    assert "limit of 0.5 MB" in student.send(b" " * 600_000, status=413)["error"]
    # Only the length is sent, so this answer cannot have waited for the body.
    headers = {"Content-Length": str(10**10)}
    refusal = student.request("POST", f"/api/assignments/{TINY}/attempts", headers=headers)
    assert refusal.status_code == 413 and "more than the limit" in refusal.json()["error"]


def test_the_number_of_attempts_holds_against_several_at_once(served):
    served.set(f"c.Server.attempts = {{{TINY!r}: 2}}")
    student, body = served.student(), json.dumps(served.course.answered())
    path = f"/api/assignments/{TINY}/attempts"
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: student.api("POST", path, data=body), range(6)))
    assert sorted(reply.status_code for reply in replies) == [202] * 2 + [429] * 4
    assert "used all your attempts" in student.page(f"/assignments/{TINY}")
    student.send(PLAIN_RIGHT, PLAIN)


def test_rates_are_limited_for_each_student_alone(served):
    served.set("c.Server.attempts_per_hour = 1")
    student, path = served.student(), f"/api/assignments/{TINY}/attempts"
    student.send()
    refusal = student.api("POST", path, data=b"{}")
    assert "The limit is 1 an hour" in refusal.json()["error"]
    assert 3000 < int(refusal.headers["Retry-After"]) <= 3600
    errors = [student.api("POST", path).json()["error"] for _ in range(60)]
    assert "60 uploads or megabytes a minute" in errors[-1]
    served.student().send()


def test_an_assignment_is_hidden_until_it_opens_and_takes_nothing_once_closed(served):
    student = served.student()
    served.set(f"c.Server.opens = {{{MIXED!r}: 'never', {TINY!r}: '2999-01-01 09:00 UTC'}}")
    offered = re.findall(r'href="/assignments/(.*?)"', student.page("/"))
    assert {TINY, PLAIN, MIXED}.intersection(offered) == {PLAIN}
    assert student.send(status=404) == student.send(b"", "no-such-thing", status=404)
    served.set(CLOSED)
    assert "has closed" in student.send(status=403)["error"]
    assert 'id="hand-in"' not in student.page(f"/assignments/{TINY}")


def test_each_level_of_feedback_shows_no_more_until_publishing(served):
    student = served.student()
    receipt = student.attempt(WRONG)

    def seen(*settings):
        served.set(*settings)
        page, found = student.page(receipt["page"]), student.api("GET", receipt["url"]).json()
        lists = student.page("/") + student.page(f"/assignments/{TINY}")
        assert ("score" in found) == ("6 / 10" in lists)
        return [HINT in page or "An example" in page, "item-test" in page, "score" in found]

    for level, shown in [("full", 3), ("cases", 2), ("score", 1), ("none", 0)]:
        assert seen(f"c.Server.feedback = {level!r}") == [False] * (3 - shown) + [True] * shown
    assert seen("c.Server.feedback = 'none'", CLOSED) == [False] * 3
    assert seen("c.Server.feedback = 'none'", "c.Server.published = True") == [True] * 3


def test_right_and_wrong_choices_look_the_same_until_publishing(served):
    served.set("c.Server.counts = 'best'")
    students, pages = [served.student(), served.student()], []
    # An answer that loses marks would be told to mend the choice that it calls.
    level = "def level(readings):\n    return len(trend())"
    for student, picks in zip(students, [("falls", "stays"), ("falls", "falls")], strict=True):
        result = student.attempt({"trend": PICKS.format(*picks), "level": level}, MIXED)
        assert (result["score"], result["max_score"]) == (0, 5)
        assert "invalid_choices" not in result
        text = text_of_page(student.page(result["page"]))
        pages.append(
            re.sub(r"value=\S+|Attempt 1 was.*?Download this|'bias': '\w+'", "", text, flags=re.S)
        )
        student.attempt({"trend": PICKS.format("rises", "falls"), "level": level}, MIXED)
        assert "Attempt 2 is the one that counts" in student.page(result["page"])
    assert pages[0] == pages[1] and "Shown with the final grade" in pages[0]
    served.set(CLOSED)
    assert students[1].api("GET", result["url"]).json()["score"] == 0
    served.set("c.Server.published = True")
    assert students[1].api("GET", result["url"]).json()["score"] == 2
    assert "More rows bend no line" in students[1].page(result["page"])


@pytest.mark.parametrize("feedback", ["full", "none"])
def test_a_misspelt_option_is_named_at_once_and_the_other_pick_is_not_marked(served, feedback):
    served.set(f"c.Server.feedback = {feedback!r}")
    told = "The answer to `bias` is not a valid option. The options are `rises`, `falls`, `stays`."
    pages = []
    for pick in ("falls", "rises"):
        student = served.student()
        result = student.attempt({"trend": PICKS.format(pick, "stay")}, MIXED)
        assert result["invalid_choices"] == [{"exercise": "trend", "message": told}]
        page = student.page(result["page"])
        assert "The answer to <code>bias</code> is not a valid option" in page
        own = r"value=\S+|Attempt 1 was.*?Download this|'variance': '\w+'"
        pages.append(re.sub(own, "", text_of_page(page).replace(student.id, ""), flags=re.S))
    assert pages[0] == pages[1]


def test_the_leaderboard_ranks_past_full_marks_under_pseudonyms(served):
    students, path = [served.student() for _ in range(3)], f"/assignments/{MIXED}/leaderboard"
    for student, offset in [(0, 0.4), (1, 0.2), (1, 1.5), (2, 3)]:
        students[student].attempt({"level": LEVEL.format(offset)}, MIXED)
    assert students[0].sign_in().request("GET", path).status_code == 404
    served.set(f"c.Server.leaderboard = [{MIXED!r}]")
    table = students[0].page(path).partition("<table>")[2]
    rows = re.findall(r"<td>(\d+)</td>\s*<td>(.*?)</td>\s*<td class=\"number\">(.*?)<", table, re.S)
    assert [round(float(figure), 1) for _, _, figure in rows[:3]] == [0.2, 0.4, 3]
    assert [place for place, name, _ in rows if "(you)" in name] == ["2"]
    assert not any(student.id in table for student in students) and "Synthetic" not in table
    assert students[1].id in served.staff().page(path)
    served.set(f"c.Server.leaderboard = [{MIXED!r}]", "c.Server.feedback = 'none'")
    assert "<table>" not in students[0].page(path) and "<table>" in served.staff().page(path)


@pytest.mark.both_databases
def test_the_final_grade_has_another_seed_and_waits_to_be_published_and_marked(served):
    student, course = served.student(), served.course
    answers = {"level": LEVEL.format(1), "trend": PICKS.format("falls", "stays"), "why": "Because."}
    practice = student.attempt(answers, MIXED)
    course.mlcourse("grade", MIXED, "--student", student.id)
    served.set(f"c.Server.published = [{MIXED!r}]")
    assert "not ready yet" in student.page(f"/assignments/{MIXED}")
    assert student.request("GET", f"/assignments/{MIXED}/grade").status_code == 404
    course.mark_by_hand(student.id, "why", MIXED, manual_score=1.5)
    final = student.page(f"/assignments/{MIXED}/grade")
    assert f">{course.scores(MIXED)[student.id]:g} <" in final
    figures = [re.search(r"Yours is (\S+)", p)[1] for p in (final, student.page(practice["page"]))]
    assert figures[0] != figures[1]
    assert "Names the squared error" in final
    assert "Names the squared error" not in student.page(practice["page"])
    assert "has closed" in student.send(answers, MIXED, 403)["error"]


def test_the_live_page_counts_each_students_latest_mistakes(own_server):
    ann, bob, cy = (own_server.student() for _ in range(3))
    for student, answers in [(ann, WRONG), (bob, WRONG), (cy, WRONG), (cy, RIGHT)]:
        student.attempt(answers)
    page = own_server.staff().page(f"/staff/assignments/{TINY}")
    assert "3 of 40" in page and "<b>Synthetic" not in page
    assert re.search(rf'number">2</td>\s*<td>.*{HINT}', page)
    handed_in, absent = page.split('id="absent"')
    assert (cy.id in handed_in, cy.id in absent, "s03" in absent) == (True, False, True)
