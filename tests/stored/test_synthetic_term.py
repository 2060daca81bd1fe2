"""A whole term gives the exports that the release d1b60ec gave. Never record them again."""

from pathlib import Path

import pytest
from stored.synthetic_term import as_text, play_term

RECORDED = Path(__file__).with_name("synthetic-term-d1b60ec.txt")


@pytest.mark.exhaustive
def test_a_term_exports_as_it_did_under_d1b60ec(tmp_path):
    found = as_text(play_term(tmp_path))
    (tmp_path / "found.txt").write_text(found)  # To compare with `diff` after a failure.
    assert found == RECORDED.read_text()
