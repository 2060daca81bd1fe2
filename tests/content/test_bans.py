"""No library's ready-made routine earns the marks, and a ban on a module imports nothing."""

import subprocess
import sys

import numpy as np
import pytest

from mlcourse.exercises.base import quietly
from mlcourse.exercises.trials import run_here
from mlcourse.notebook_kit.calling import bans
from support.real import ASSIGNMENTS, answer_key, exercises_of

HONEST = "10-honest-evaluation"


def mcnemar_exact(a, b):
    from statsmodels.stats.contingency_tables import mcnemar

    n10, n01 = int(np.sum(a > b)), int(np.sum(a < b))
    return n10, n01, mcnemar([[0, n10], [n01, 0]]).pvalue


def clopper_pearson_interval(k, n, confidence=0.95):
    from statsmodels.stats.proportion import proportion_confint

    return proportion_confint(k, n, 1 - confidence, "beta")


def normal_equations(X, y):
    from statsmodels.regression.linear_model import OLS

    return OLS(y, X).fit(method="qr").params


def fit_platt(scores, y):
    from statsmodels.discrete.discrete_model import Logit

    return tuple(Logit(y, np.c_[scores, np.ones(len(y))]).fit(disp=0).params)


def logistic_hessian(X, *rest):
    from statsmodels.discrete.discrete_model import Logit

    return -Logit(np.arange(len(X)) % 2, X, check_rank=False).hessian(rest[-1]) / len(X)


def constants_and_covariance(X, y, sigma):
    from statsmodels.regression.linear_model import WLS

    fit = WLS(y, X, sigma**-2.0).fit()
    return fit.params, fit.normalized_cov_params


@pytest.mark.parametrize(
    ("assignment", "answer", "ban"),
    [
        (HONEST, mcnemar_exact, "statsmodels"),
        (HONEST, clopper_pearson_interval, "statsmodels"),
        ("02-least-squares", normal_equations, "statsmodels"),
        ("06-logistic-regression", logistic_hessian, "statsmodels"),
        ("07-metrics-calibration", fit_platt, "statsmodels"),
        ("lab-5-hydrogel", constants_and_covariance, "statsmodels.regression"),
    ],
)
def test_a_right_result_from_statsmodels_breaks_a_ban(assignment, answer, ban):
    key, broken = answer_key(assignment, answer.__name__), []
    question = key.questions[0]
    with quietly():
        assert not key.exercise.verdict(question, question.put(run_here(answer))).fault
        try:
            with bans.watching(key.exercise.banned, broken.append):
                question.put(run_here(answer))
        finally:
            bans.arm([])
    assert ban in broken


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_ban_on_all_of_sklearn_or_scipy_stats_covers_the_other_libraries(assignment):
    for exercise in exercises_of(assignment):
        if {"sklearn", "scipy.stats"} & set(exercise.banned):
            assert {"statsmodels", "seaborn"} <= set(exercise.banned), exercise.name


@pytest.fixture
def package(tmp_path, monkeypatch):
    (inner := tmp_path / "ready_made" / "fits").mkdir(parents=True)
    (inner.parent / "__init__.py").write_text("def helper():\n    pass")
    (inner / "__init__.py").write_text("")
    (inner / "lines.py").write_text("def fit():\n    pass\nfit()")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    bans.arm([])
    for name in [name for name in sys.modules if name.startswith("ready_made")]:
        del sys.modules[name]


@pytest.mark.parametrize("ban", ["ready_made", "ready_made.fits", "ready_made.fits.lines"])
def test_a_module_is_banned_without_being_imported(package, ban):
    assert bans.exists(ban)
    with bans.watching([ban], (broken := []).append):
        assert "ready_made" not in sys.modules
        import ready_made.fits.lines

        assert broken == []
        ready_made.helper()
        assert broken == ([ban] if ban == "ready_made" else [])
        ready_made.fits.lines.fit()
    assert broken == [ban]


@pytest.mark.parametrize("ban", ["absent", "absent.fits", "ready_made.absent", "numpy.absent", ""])
def test_what_this_python_lacks_does_not_exist(package, ban):
    assert not bans.exists(ban)


@pytest.mark.exhaustive
def test_an_unused_import_inside_an_answer_breaks_no_ban():
    code = """from mlcourse.notebook_kit.calling.bans import watching
with watching(["statsmodels", "seaborn", "sklearn", "scipy.stats"], print):
    import seaborn, sklearn.linear_model, statsmodels.api, statsmodels.formula.api"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == ""
