"""The solvers on awkward matrices, each against a certificate or an independent solver."""

import warnings

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import dcltool
from dcltool.methods.solvers import logistic, svm_elimination
from dcltool.methods.solvers.svm_dual import PairwiseSVMs

SHAPES = {
    "plain": lambda X, rng: X,
    "binary": lambda X, rng: 1.0 * (X > 1),
    "copies": lambda X, rng: X[rng.integers(len(X), size=len(X))][:, [0, *range(X.shape[1])]],
    "low rank": lambda X, rng: X[:, :2] @ rng.normal(size=X.shape[1:] * 2)[:2],
    "constants": lambda X, rng: np.where(np.arange(X.shape[1]) % 2, X, 0.1),
    "offset": lambda X, rng: X + 1e4,
}


@st.composite
def problems(draw, classes=(2,)):
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    n, d, k = (draw(st.sampled_from(each)) for each in ([6, 25, 90], [2, 15, 200], classes))
    y = np.r_[np.arange(k), rng.integers(k, size=n - k)]
    X = rng.normal(size=(n, d)) + draw(st.sampled_from([0, 2])) * (y[:, None] == np.arange(d))
    X = SHAPES[draw(st.sampled_from(sorted(SHAPES)))](X, rng)
    return X, y, draw(st.sampled_from([0.001, 1.0, 100.0]))


def balanced(y, C):
    return C * len(y) / (y.max() + 1) / np.bincount(y)[y]


def l1_optimum(X, y, costs):
    """From the dual program, which our solver never forms."""
    signed = (2 * y - 1) * (X - X.mean(axis=0)).T
    limits = np.vstack([signed, -signed]), np.ones(2 * X.shape[1])
    return -linprog(-np.ones(len(y)), *limits, [2 * y - 1], [0], [(0, c) for c in costs]).fun


@pytest.mark.filterwarnings("ignore:.*used no feature")
@given(problems())
def test_the_sparse_svm_reaches_the_dual_optimum(problem):
    X, y, C = problem
    model = dcltool.SparseSVM(C, class_weight="balanced").fit(X, y)
    hinge = np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X))
    reached = np.abs(model.coef_).sum() + balanced(y, C) @ hinge
    assert reached == pytest.approx(l1_optimum(X, y, balanced(y, C)), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("features", [3, 300])
def test_the_sparse_svm_takes_raw_intensities(features):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = np.exp2(rng.normal(size=(60, features)) + rng.normal(22, 2.5, features))
    # Dividing X and multiplying the costs by one number multiplies the objective by it.
    expected = l1_optimum(X / 2**22, y, np.full(60, 2.0**22)) / 2**22
    assert dcltool.SparseSVM().fit(X, y).objective_ == pytest.approx(expected, rel=1e-6)


@given(problems(classes=(2, 3)))
def test_svms_close_the_duality_gap_from_a_cold_and_a_warm_start(problem):
    X, y, C = problem
    machines, costs = PairwiseSVMs(y, C), balanced(y, C)
    for part in (X - X.mean(axis=0), (X - X.mean(axis=0))[:, 1:]):
        with warnings.catch_warnings(action="error"):
            duals, intercepts = machines.solve(part @ part.T)
        for (first, second), beta, b in zip(
            [(0, 1), (0, 2), (1, 2)], duals, intercepts, strict=False
        ):
            signs, w = 1.0 * (y == second) - (y == first), beta @ part
            assert abs(beta.sum()) < 1e-9 * C and not beta[signs == 0].any()
            assert (signs * beta >= 0).all() and (signs * beta <= costs).all()
            primal = w @ w / 2 + (costs * abs(signs)) @ np.maximum(0, 1 - signs * (part @ w + b))
            assert primal == pytest.approx(signs @ beta - w @ w / 2, rel=1e-6, abs=1e-5 * C)


def test_an_svm_that_rounding_defeats_says_so():
    X = np.random.default_rng(0).normal(size=(40, 2)) * 1e8
    with pytest.warns(ConvergenceWarning):
        dcltool.LinearSVM().fit(X, np.arange(40) % 2)


@given(problems(classes=(2, 4)))
def test_logistic_matches_scikit_learns_newton_solver(problem):
    X, y, C = problem
    theirs = LogisticRegression(C=C, class_weight="balanced", solver="newton-cg", tol=1e-10)
    with warnings.catch_warnings(action="ignore"):
        expected = theirs.fit(X - X.mean(axis=0), y).predict_proba(X - X.mean(axis=0))
    assert_allclose(dcltool.Logistic(C=C).fit(X, y).predict_proba(X), expected, atol=1e-5)


def test_logistic_is_the_same_model_on_either_side_of_its_size_switch(monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(50, 8)), np.arange(50) % 3
    newton = dcltool.Logistic().fit(X, y)
    monkeypatch.setattr(logistic, "_MOST_WORK", 0)
    assert_allclose(dcltool.Logistic().fit(X, y).coef_, newton.coef_, atol=1e-4)


@pytest.mark.parametrize("stint", [1, svm_elimination._STINT])
def test_svm_rfe_removes_in_scikit_learns_order(real, monkeypatch, stint):
    adata = dcltool.read(real("srbct"))
    X, y = dcltool.Preprocessor().fit_transform(adata.X[:, :120]), adata.obs["label"]
    theirs = RFE(SVC(kernel="linear", class_weight="balanced", tol=1e-9), n_features_to_select=5)
    monkeypatch.setattr(svm_elimination, "_STINT", stint)
    ours = dcltool.SVMRFE(5, step=1).fit(X, y)
    assert_array_equal(np.maximum(ours.ranking_ - 4, 1), theirs.fit(X, y).ranking_)


def test_ifr_gives_the_same_on_several_threads(cohort):
    one, two = (
        dcltool.select(cohort, "ifr-ssvm", label="label", jobs=jobs, copy=True) for jobs in (1, 2)
    )
    assert one.var.equals(two.var) and one.var["score_ifr-ssvm"].max() > 0
