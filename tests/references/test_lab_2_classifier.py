"""The references of lab-2-classifier, against independent computations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score

from grader_tests.lab_2_classifier._simulator import Clinic
from solutions import lab_2_classifier as lab


def classes(count):
    rng = np.random.default_rng(0)
    labels = rng.integers(count, size=80)
    return rng.normal(size=(80, 3)) + np.eye(3)[labels], labels


@pytest.mark.parametrize(("solver", "steps"), [("irls", 10), ("descent", 500)])
def test_both_solvers_reach_the_minimum_of_scikit_learn(solver, steps):
    X, y = classes(2)
    theirs = LogisticRegression(C=1 / (2 * 0.05 * len(X)), tol=1e-10).fit(X, y)
    ours = lab.LogisticClassifier(0.05, solver, steps).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


def test_the_softmax_is_that_of_scikit_learn():
    X, labels = classes(3)
    theirs = LogisticRegression(C=1 / (2 * 0.05 * len(X)), tol=1e-10).fit(X, labels)
    W, b = lab.train_softmax(X, labels, 0.05)
    assert_allclose(np.c_[W, b], np.c_[theirs.coef_, theirs.intercept_], atol=1e-3)


def test_the_rates_are_those_of_a_study_weighted_like_the_town():
    X, ill = classes(2)
    called, weights = X[:, 1] >= 0.5, np.where(ill, 0.02 / ill.mean(), 0.98 / (1 - ill.mean()))
    expected = (
        recall_score(ill, called),
        recall_score(ill, called, pos_label=0),
        precision_score(ill, called, sample_weight=weights),
    )
    assert_allclose(lab.screening_rates(X[:, 1], ill, 0.5, 0.02), expected)


def test_the_true_risks_of_the_simulated_town_are_calibrated():
    _, ill, risk = Clinic(np.random.default_rng(3)).people(100_000, 0.04)
    for group in (risk < 0.02, (risk >= 0.02) & (risk < 0.5), risk >= 0.5):
        assert ill[group].mean() == pytest.approx(risk[group].mean(), rel=0.1)


def test_the_scores_run_from_a_blind_rule_to_the_truth():
    p = np.array([0.01, 0.02, 0.3, 0.9])
    assert_allclose([lab.skill(np.full(4, p.mean()), p), lab.skill(p, p)], [0, 1], atol=1e-12)
    assert_allclose([lab.decision_score(p > cut, p, 1, 9) for cut in (0, 0.1)], [0, 1], atol=1e-12)
