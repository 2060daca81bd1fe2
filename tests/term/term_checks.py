"""The exports, and what a student is shown, must be among the outcomes that the model allows."""

import re
from datetime import datetime

from term.term_model import NEVER

from support.course import read_csv


def _export(course, *options, status=0):
    course.mlcourse("export", "--to=grades.csv", *options, status=status)
    return [] if status else read_csv(course.root / "grades.csv")


def _grades(outcomes):
    return {grade for one in outcomes for grade in one.exported()}


def check_export(term, course):
    rows = {(row["student_id"], row["assignment"]): row for row in _export(course)}
    for who, name in term.records:
        row, outcomes = rows[who, name], term.outcomes(who, name)
        found = row["status"], float(row["score"]) if row["score"] else None
        assert found in _grades(outcomes), f"the export of {who}, {name}"
        if row["status"] == "graded":
            times = {str(one.counting.time or "") for one in outcomes if one.counting}
            assert row["timestamp"] in times, f"the time of {who}, {name}"


def check_final_grades(term, course):
    expected = term.final_grades()
    rows = _export(course, "--final", status=1 if expected is None else 0)
    found = {row["student_id"]: row for row in rows}
    for who, (status, percent) in (expected or {}).items():
        assert found[who]["status"] == status, who
        # The file has two places.
        assert percent is None or abs(float(found[who]["percent"]) - percent) < 0.00501, who


def check_home(term, who, server):
    page, ways = server.page(who, "/"), term.possible(who)
    offered = {name for name, outcome in ways[0].items() if outcome.is_offered}
    assert set(re.findall(r'href="/assignments/(\w+)"', page)) == offered
    if given := term.slip_days(who):
        left = {given - sum(one.cost(one.counting)[0] for one in way.values()) for way in ways}
        assert int(re.search(rf"Slip days left: (\d+) of {given}", page)[1]) in left


def check_assignment(term, who, name, server):
    page, outcomes = server.page(who, f"/assignments/{name}"), term.outcomes(who, name)
    assert bool(page) == outcomes[0].is_offered
    if not page:
        return
    has_form, has_final = 'id="hand-in"' in page, 'id="final"' in page
    assert has_form in {not one.is_closed for one in outcomes}
    assert has_final in {one.is_revealed for one in outcomes}
    if has_form:
        told = re.search(r"Closes \w+ (.*?) UTC", page)
        closing = datetime.strptime(told[1], "%d %b %Y, %H:%M") if told else NEVER
        assert closing in {one.closing for one in outcomes}
    figure = re.search(r'Final grade</h2>\s*<div class="figure">(\S+) /', page)
    assert bool(server.page(who, f"/assignments/{name}/grade")) == bool(figure)
    if has_final:
        unscored = ("missing", 0) if "No work of" in page else ("needs_review", None)
        assert (("graded", float(figure[1])) if figure else unscored) in _grades(outcomes)
    receipts, counts = outcomes[0].record.receipts, re.search(r"Attempt (\d+)</a><div", page)
    assert len(re.findall(r">Attempt \d+</a>", page)) == len(receipts)
    assert (counts and receipts[int(counts[1]) - 1]) in {one.named() for one in outcomes}


def check_attempt(outcomes, who, attempt, receipt, server):
    found = server.api(who, "GET", receipt["url"]).json
    assert found["received"] == f"{attempt.time.isoformat()}Z"
    shown = (found["score"], found["max_score"]) if "score" in found else None
    if found["status"] != "graded":
        assert (found["status"], shown) == ("queued", None)
        assert attempt not in outcomes[0].record.judged
        return
    assert shown in {one.practice_score(attempt) for one in outcomes}
    if attempt is outcomes[0].record.receipts[-1]:
        page = server.page(who, receipt["page"])
        has_details, holds_choice = "item-test" in page, "Shown with the final grade" in page
        assert has_details in {one.feedback == "full" for one in outcomes}
        if has_details and attempt.work.pick:
            assert holds_choice in {not one.is_revealed for one in outcomes}
