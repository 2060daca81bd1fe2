"""Check the references of lab-6-models against independent methods."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import silhouette_samples
from sklearn.tree import DecisionTreeClassifier

from grader_tests.lab_6_models._simulator import mixed_bale, pilot_line, spectra
from solutions import lab_6_models as lab
from support.course import REPOSITORY

ROTATION = np.array([[3**0.5, 1], [-1, 3**0.5]]) / 2


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_tree_is_scikit_learns(depth):
    X, y, X_new, _ = pilot_line(np.random.default_rng(0))
    X, X_new = X @ ROTATION, X_new @ ROTATION
    expected = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, y)
    assert_allclose(lab.grow_tree(X, y, X_new, depth), expected.predict_proba(X_new)[:, 1])


def test_a_forest_is_close_to_scikit_learns():
    X, y, X_new, _ = spectra(np.random.default_rng(0))
    expected = RandomForestClassifier(150, random_state=0).fit(X, y).predict_proba(X_new)[:, 1]
    assert np.mean(abs(lab.grow_forest(X, y, X_new, 150, 0) - expected)) < 0.06


def test_support_vectors_are_the_rows_on_or_inside_the_margin():
    X, y, _, _ = pilot_line(np.random.default_rng(0))
    scores, support = lab.svm_scores(X * [1, 500], y, X * [1, 500], 10, 1)
    margins = (2 * y - 1) * scores
    assert margins[support].max() < 1.01 and np.delete(margins, support).min() > 0.99


def test_silhouette_widths_are_scikit_learns():
    X, cluster = mixed_bale(np.random.default_rng(0), 4)
    cluster[0] = 9
    assert_allclose(lab.silhouette_widths(X, cluster), silhouette_samples(X, cluster), atol=1e-7)


def test_the_file_gives_back_the_simulated_pilot_line(monkeypatch):
    monkeypatch.chdir(REPOSITORY / "source" / "lab-6-models")
    (read,) = lab.load_flakes("pilot")
    for stored, drawn in zip(read, pilot_line(np.random.default_rng(0)), strict=True):
        assert_allclose(stored, drawn, rtol=1e-3)
