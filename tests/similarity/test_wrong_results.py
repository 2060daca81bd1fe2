"""The same unusual wrong results, from code that has nothing else in common."""

import json

from similarity.samples import Similar, hand_in

from support.course import MEAN_SQUARE, RUNNING_TOTAL, SUMMED, TINY

BODIES = {
    "a": ("(x**2).sum() / (len(x) + 3)", "[x[: i + 1].sum() + x[0] for i in range(len(x))]"),
    "b": ("1 / (3 + x.size) * (x @ x)", "x[0] + np.triu(np.ones((x.size, x.size))).T @ x"),
    "other-slip": ("(x**2).sum() / (len(x) + 4)", "None"),
    "placeholder": ("0", "1 / 0"),
}


def test_they_are_evidence_only_while_the_grades_are_current(course):
    for student, bodies in BODIES.items():
        names = zip(("mean_square", "running_total"), bodies, strict=True)
        hand_in(course, student, {n: f"def {n}(x):\n    return {body}" for n, body in names}, TINY)
    for student, answer in {"known-1": SUMMED, "known-2": SUMMED, "right": MEAN_SQUARE}.items():
        hand_in(course, student, {"mean_square": answer, "running_total": RUNNING_TOTAL}, TINY)
    before = Similar(course, assignment=TINY)
    assert not before.found
    assert "wrong results are not compared for 7 of 7 students" in before.output

    course.mlcourse("grade", TINY, "-j", "1")
    marks = course.marks()
    run = Similar(course, assignment=TINY)
    assert list(run.found) == [("a", "b")]
    assert set(run.found["a", "b"]["same_wrong_results"].split("; ")) == {
        "mean_square",
        "running_total",
    }
    assert "wrong results, which nobody else has and which match no known mistake" in run.page
    assert "not compared" not in run.output
    assert course.marks() == marks

    digests = [
        mark["wrong_results"]
        for (findings,) in course.query("SELECT findings FROM mlcourse_attempt_result")
        for mark in json.loads(findings)[0]["marks"]
        if mark["wrong_results"]
    ]
    assert (len(digests), len(set(digests))) == (5, 3)
    course.mlcourse("feedback", TINY)
    shown = course.feedback("a") + next(course.root.glob("autograded/a/*/*.ipynb")).read_text()
    assert not any(digest in shown for digest in digests)

    hand_in(course, "b", {"mean_square": MEAN_SQUARE}, TINY)
    after = Similar(course, assignment=TINY)
    assert not any(row["same_wrong_results"] for row in after.rows)
    assert "not compared for 1 of 7 students" in after.output
