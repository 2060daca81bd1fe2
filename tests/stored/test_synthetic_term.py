"""A whole term gives the exports that the release d1b60ec gave. Never record them again."""

from pathlib import Path

import pytest
from stored.synthetic_term import as_text, play_term

RECORDED = Path(__file__).with_name("synthetic-term-d1b60ec.txt")
# The one changed default that this term meets: late work spends its slip day before it is graded.
# Cy's and Di's are late and ungraded at two checkpoints. Once they are graded, all rows agree.
SPENT_EARLIER = {
    "cy@example.org,6.0,1.2,4.8,": "cy@example.org,6.0,1.8,4.2,",
    "cy@example.org,6.0,1.2,,": "cy@example.org,6.0,1.8,,",
    "ML-1,4.8,,7.47": "ML-1,4.2,,7.47",
    "4.8,,7.47,,,,,needs_review,,,1": "4.2,,7.47,,,,,needs_review,,,0",
    "cy@example.org,4.8,,7.47": "cy@example.org,4.2,,7.47",
    "cy@example.org,,,7.47,,,,,needs_review,,,1": "cy@example.org,,,7.47,,,,,needs_review,,,0",
    "di@example.org,,,,,,,,needs_review,,03-mixed,": "di@example.org,,,0.0,,,,,needs_review,,,",
}


def expected():
    before, rest = RECORDED.read_text().split("== 3 ", 1)
    middle, after = rest.split("== 5 ", 1)
    for old, new in SPENT_EARLIER.items():
        assert old in middle
        middle = middle.replace(old, new)
    return f"{before}== 3 {middle}== 5 {after}"


@pytest.mark.exhaustive
def test_a_term_exports_as_it_did_under_d1b60ec(tmp_path):
    found = as_text(play_term(tmp_path))
    (tmp_path / "found.txt").write_text(found)  # To compare with `diff` after a failure.
    assert found == expected()
