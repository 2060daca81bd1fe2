"""Random terms in a real course give the exports and pages that an independent model gives.

To see one term again: `TERM_SEED=123 pytest tests/term/test_random_terms.py -m "not exhaustive"`.
"""

import os
import shutil
from unittest.mock import patch

import pytest
from term.term_course import RememberingJudges, clock, write_course
from term.term_driver import RandomTerm

from support.course import CourseFolder

TERMS, CHUNK, STEPS = 1000, 20, 36
FEW = [int(os.environ["TERM_SEED"])] if "TERM_SEED" in os.environ else range(2)


@pytest.fixture(scope="session")
def judges():
    yield (made := RememberingJudges())
    made.end()


@pytest.fixture
def run_term(made_once, judges, tmp_path):
    released = CourseFolder(made_once("random-terms", write_course))

    def run(seed):
        term = RandomTerm(seed, released.copy_to(tmp_path / str(seed) / "course"), judges)
        try:
            with (
                patch("mlcourse.actions.grading.LocalJudges", lambda *_: judges),
                clock(lambda: term.term.now),
                term.disk.watched(),
            ):
                term.run(STEPS)
        except Exception as error:
            steps = (" ".join(map(str, step)) for step in term.steps)
            error.add_note("\n".join((f"TERM_SEED={seed}, after these steps:", *steps)))
            raise
        shutil.rmtree(tmp_path / str(seed))

    return run


def test_a_few_terms_agree_with_the_model(run_term):
    for seed in FEW:
        run_term(seed)


@pytest.mark.exhaustive
@pytest.mark.parametrize("first", range(0, TERMS, CHUNK))
def test_many_terms_agree_with_the_model(run_term, first):
    for seed in range(first, first + CHUNK):
        run_term(seed)
