"""A page names no command for what a page can do."""

import pytest

from mlcourse.records.reasons import Cause, to_grade
from mlcourse.records.schedule import how_to_thaw
from mlcourse.reports.page_words import on_page


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (f"first {how_to_thaw('week 1')}", "first stop freezing it on its page"),
        ("add them with `mlcourse roster`", "add them on the Students page"),
        (to_grade(Cause.NEWER_WORK, "it is new").reason, "it is new"),
        ("run `mlcourse upgrade`", "run `mlcourse upgrade`"),
    ],
)
def test_a_page_gives_its_own_step(words, expected):
    assert on_page(words) == expected
