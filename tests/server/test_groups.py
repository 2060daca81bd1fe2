"""Group work on the server, for its members, for others, and for staff."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from bs4 import BeautifulSoup

from support.commands import wait_until
from support.course import MEAN_SQUARE, TINY

PAGE, STAFF_PAGE = f"/assignments/{TINY}", f"/staff/assignments/{TINY}"


def import_groups(staff, text, **fields):
    staff.page(STAFF_PAGE)
    file = {"file": ("groups.csv", f"student_id,group\n{text}")}
    return staff.post(f"{STAFF_PAGE}/groups", file, form="import-groups", **fields)


def words(page, part):
    return " ".join(BeautifulSoup(page, "html.parser").find(id=part).text.split())


def test_a_group_hands_in_is_graded_and_asks_for_a_regrade_as_one(served):
    served.set("c.Server.attempts = 3")
    ann, bo, cy, other = (served.student() for _ in range(4))
    staff = served.staff()
    refused = import_groups(staff, f"{ann.id},A\nnobody,A")
    assert (refused.status_code, "row 3" in refused.text) == (400, True)
    rows = "".join(f"{one.id},<i>Red</i>\n" for one in (ann, bo, cy))
    assert import_groups(staff, f"{rows}{other.id},Blue").status_code == 303
    assert "<i>Red</i>" in words(staff.page(STAFF_PAGE), "groups")
    assert "<i>Red</i>, with" in words(bo.page(PAGE), "group")

    first = ann.attempt({"mean_square": MEAN_SQUARE})
    assert bo.api("GET", first["url"]).json()["score"] == 4
    for path in first["page"], f"{first['page']}/download", f"{first['page']}/status":
        assert bo.request("GET", path).status_code == 200
        assert other.sign_in().request("GET", path).status_code == 404

    content = json.dumps(served.course.answered())
    with ThreadPoolExecutor() as pool:
        path = f"/api/assignments/{TINY}/attempts"
        replies = list(pool.map(lambda one: one.api("POST", path, data=content), (ann, bo, cy)))
    assert sorted(reply.status_code for reply in replies) == [202, 202, 429]
    assert sorted(reply.json()["number"] for reply in replies if reply.ok) == [2, 3]
    assert words(cy.page(PAGE), "attempts").count("from <b>Synthetic") == 3

    wait_until(lambda: "All work so far is graded" in staff.page(STAFF_PAGE), "the grades")
    assert "3 of 40" in words(staff.page(STAFF_PAGE), "standing")
    served.course.mlcourse("publish", TINY)
    assert all("10 / 10" in words(one.page(PAGE), "final") for one in (ann, bo, cy))
    request = {"notebook": "tiny", "cell": "test_mean_square", "request": "Look at line 2"}
    assert ann.post(f"{PAGE}/regrades", **request).status_code == 303
    assert all("Look at line 2" in one.page(f"{PAGE}/grade") for one in (bo, cy))
    assert cy.post(f"{PAGE}/regrades", **request).status_code == 400
    assert other.request("GET", f"{PAGE}/grade").status_code == 404
    assert all("Look at line 2" in staff.page(f"/staff/students/{one.id}") for one in (ann, bo, cy))
    assert "Look at line 2" in staff.page("/marking/regrades")
    assert "regrade" in staff.page("/marking").lower()

    # Whoever did not send the work that counts loses it by leaving.
    last = max((one.json() for one in replies if one.ok), key=lambda one: one["received"])
    sender = next(
        who for who, one in zip((ann, bo, cy), replies, strict=True) if one.json() == last
    )
    leaver = cy if sender is bo else bo
    form = {"form": "move-member", "student": leaver.id, "group": ""}
    question = staff.post(f"{STAFF_PAGE}/groups/member", **form).text
    assert "This moves 1 mark" in question
    agreed = re.search(r'name="agreed" value="(\w+)"', question)[1]
    assert staff.post(f"{STAFF_PAGE}/groups/member", **form, agreed=agreed, why="Left").ok
    assert leaver.request("GET", last["page"]).status_code == 404
    assert leaver.api("GET", first["url"]).status_code == 404
    assert f"{leaver.id},<b>Synthetic</b>,,\r\n" in staff.page(f"{STAFF_PAGE}/groups")
