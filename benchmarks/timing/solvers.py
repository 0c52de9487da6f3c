"""The linear methods against SciPy's and scikit-learn's solvers."""

from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
from scipy.optimize import linprog
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

import dcltool
from timing.row import Row, prepared, timed
from timing.time_course import simulate


class FullProgram:
    """The sparse SVM's linear program with every feature, over w⁺, w⁻, ξ and b."""

    def __init__(self, X: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> None:
        self.X, self.signs, self.costs = X, signs, costs
        self.allowed = np.ones(X.shape[1], dtype=bool)

    def forbid(self, features: np.ndarray) -> None:
        self.allowed[features] = False

    def solve(self) -> tuple[np.ndarray, float, float]:
        signed = self.signs[:, None] * self.X[:, self.allowed]
        (n, d), weights = signed.shape, np.zeros(len(self.allowed))
        A = np.hstack([signed, -signed, np.eye(n), self.signs[:, None]])
        bounds = [(0, None)] * (2 * d + n) + [(None, None)]
        found = linprog(np.r_[np.ones(2 * d), self.costs, 0], -A, -np.ones(n), bounds=bounds)
        weights[self.allowed] = found.x[:d] - found.x[d : 2 * d]
        return weights * (np.abs(weights) > 1e-9), found.x[-1], found.fun


def sparse_svm() -> Iterator[Row]:
    study = simulate(240, 22_277)
    simulated = dcltool.Preprocessor().fit_transform(study.X), 1 * (study.obs["hours"] > 36).values
    for name, (X, y), target, runs in (
        ("leukemia", prepared("leukemia"), "100×", 5),
        ("240 × 22,277 simulated", simulated, "", 1),
    ):
        slow, (*_, optimum) = timed(FullProgram(X, 2.0 * y - 1, np.ones(len(y))).solve, runs=runs)
        fast, model = timed(dcltool.SparseSVM().fit, X, y, runs=25)
        check = f"objectives differ by {abs(optimum - model.objective_):.0e}"
        yield Row(f"One sparse SVM, {name}", slow, fast, target, check)


def ifr() -> Iterator[Row]:
    X, y = prepared("leukemia")
    fast, ours = timed(dcltool.IFR().fit, X, y, runs=3)
    with patch("dcltool.methods.selectors.removal.L1Program", FullProgram):
        slow, theirs = timed(dcltool.IFR().fit, X, y)
    same = np.count_nonzero((ours.ranking_ == theirs.ranking_) & (ours.scores_ == theirs.scores_))
    check = f"{same:,} of {X.shape[1]:,} ranks and frequencies equal"
    yield Row("A whole IFR, leukemia", slow, fast, "100×", check)


def svm_rfe() -> Iterator[Row]:
    X, y = prepared("leukemia")
    # At its default tolerance libsvm leaves errors that reorder the smallest weights.
    machine = SVC(kernel="linear", class_weight="balanced", tol=1e-8)
    slow, theirs = timed(RFE(machine, n_features_to_select=20).fit, X, y)
    fast, ours = timed(dcltool.SVMRFE(20, step=1).fit, X, y, runs=3)
    check = f"{(theirs.support_ & ours.support_).sum()} of the top 20 agree"
    yield Row("SVM-RFE one at a time, leukemia", slow, fast, "10×", check)
