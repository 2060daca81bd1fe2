"""Lab 4's scoring rule is proper, and its data file gives students what the judge would."""

import numpy as np
import pandas as pd
import pytest

from grader_tests.lab_4_honest_claim import _handout, _simulator
from solutions import lab_4_honest_claim as solutions
from support.course import REPOSITORY


def test_the_interval_score_is_the_width_plus_forty_times_the_miss():
    scores = solutions.interval_score(0.7, 0.8, np.array([0.68, 0.75, 0.81]))
    assert scores == pytest.approx([0.9, 0.1, 0.5])


def test_the_true_quantiles_have_the_best_interval_score_even_for_a_skewed_truth():
    truth = np.random.default_rng(0).beta(8, 2, 20_000)
    low, high = np.quantile(truth, [0.025, 0.975])
    best = solutions.interval_score(low, high, truth).mean()
    for down, up in [(0.01, 0), (-0.01, 0), (0, 0.01), (0, -0.01)]:
        assert solutions.interval_score(low + down, high + up, truth).mean() > best


def test_a_practice_utility_is_read_in_the_form_that_the_judge_passes(monkeypatch):
    monkeypatch.chdir(REPOSITORY / "source" / "lab-4-honest-claim")
    rng = np.random.default_rng(_handout.HOME).spawn(3)[2]
    log, failed, service, outcomes = solutions.read_utility(_handout.FIRST_SMALL)
    drawn = _simulator.small_utility(rng)
    pd.testing.assert_frame_equal(log, drawn.log)
    pd.testing.assert_frame_equal(service, drawn.service)
    assert (failed == drawn.failed).all() and (outcomes == drawn.outcomes).all()
