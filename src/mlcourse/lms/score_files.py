"""Read a file that gives each student one score, as for a paper exam."""

import math
import re
import unicodedata
from enum import StrEnum
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.lms.names import squash
from mlcourse.lms.tables import STUDENT_HEADINGS, Row, Students, plain_number, read_each, read_rows

_SCORE_HEADINGS = ("score", "totalscore", "total", "points", "mark", "marks", "grade")
_OUT_OF_HEADINGS = "outof maxpoints maxscore maximum"
HOW_TO_ALLOW_BONUS = "correct it, or allow bonus points"


class NoScore(StrEnum):
    ABSENT = "absent"
    EXCUSED = "excused"


_WORDS = {
    **dict.fromkeys(("absent", "abs", "missing", "noshow"), NoScore.ABSENT),
    **dict.fromkeys(("excused", "ex"), NoScore.EXCUSED),
}


def read_scores(
    path: Path, students: Students, name: str, points: float, with_bonus: bool
) -> dict[str, float | NoScore]:
    """By student. A row with an empty score says nothing. The column may be headed `name`."""
    columns = list(dict.fromkeys(filter(None, (*_SCORE_HEADINGS, squash(name)))))
    headings = {one: one for one in columns}
    headings |= {"student_id": STUDENT_HEADINGS, "out_of": _OUT_OF_HEADINGS}
    rows = read_rows(path, headings, ["student_id"], columns, wanted="`student_id` and `score`")
    column, *others = (one for one in columns if one in rows[0].columns)
    if others and column != "score":
        raise CourseError(
            f"the columns `{column}` and `{others[0]}` could each be the score; "
            "give the right one the heading `score`"
        )
    found: dict[str, tuple[int, float | NoScore]] = {}

    def take(row: Row) -> None:
        if not row[column]:
            return
        student = students.find(row["student_id"])
        if (stated := row.amount("out_of")) is not None:
            _require_out_of(stated, points)
        score = score_in(row[column], points, with_bonus)
        first, earlier = found.setdefault(student, (row.number, score))
        if earlier != score:
            raise CourseError(f"{student} has another score in row {first}")

    read_each(rows, take)
    if not found:
        raise CourseError("no row has a score")
    return {student: score for student, (_, score) in found.items()}


def score_in(text: str, points: float, with_bonus: bool = False) -> float | NoScore:
    """`7.5`, `7,5`, `7.5/10`, `75%`, or a word for no score."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if text.replace(" ", "").replace("-", "").rstrip(".").casefold() in _WORDS:
        return _WORDS[squash(text)]
    earned, slash, whole = (part.strip() for part in text.partition("/"))
    is_share = earned.endswith("%") and not slash
    score = plain_number(earned[:-1].strip() if is_share else earned)
    stated = plain_number(whole) if slash else points
    if score is None or stated is None:
        raise CourseError(
            f"{text[:40]!r} is no score; write a number such as 7.5, or `absent` or `excused`"
        )
    _require_out_of(stated, points)
    if is_share:
        score *= points / 100
    elif re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", earned) and round(1000 * score) <= points:
        raise CourseError(
            f"{earned} could be {score:g} or {1000 * score:g}; write {earned}0 or {1000 * score:g}"
        )
    if (score := round(score, 6)) < 0:
        raise CourseError(f"{text} is below 0")
    if score > points and not with_bonus:
        raise CourseError(f"{text} is above the full score of {points:g}; {HOW_TO_ALLOW_BONUS}")
    return abs(score)


def _require_out_of(stated: float, points: float) -> None:
    if not math.isclose(stated, points):
        raise CourseError(f"this score is out of {stated:g}, but the scores are out of {points:g}")
