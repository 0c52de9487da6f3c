"""Linear classifiers, fitted by scikit-learn and kept as plain coefficients."""

from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from dcltool.classifiers.pairwise import OneVsOne
from dcltool.plugin.validation import labelled, unseen
from dcltool.rowspace import row_basis


class Logistic(ClassifierMixin, BaseEstimator):
    """Class-balanced logistic regression, solved in the row space when the matrix is wide.

    Examples
    --------
    >>> Logistic().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[3]]).tolist()
    ['b']
    """

    def __init__(self, *, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        data, codes = labelled(self, X, y)
        mean = data.mean(axis=0)
        data = data - mean
        model = LogisticRegression(C=self.C, class_weight="balanced", max_iter=5000, tol=1e-6)
        if data.shape[1] > data.shape[0]:
            basis = row_basis(data)
            self.coef_ = model.fit(data @ basis, codes).coef_ @ basis.T
        else:
            self.coef_ = model.fit(data, codes).coef_
        self.intercept_ = model.intercept_ - self.coef_ @ mean
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        logits = unseen(self, X) @ self.coef_.T + self.intercept_
        if logits.shape[1] == 1:
            logits = np.column_stack([np.zeros(len(logits)), logits])
        return softmax(logits, axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def fit_pairs(gram: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, np.ndarray]:
    """Class-balanced one-vs-one SVMs from a Gram matrix.

    Returns pairs × samples dual coefficients, and the intercepts. A positive margin favours the
    pair's second class.
    """
    # On unscaled data libsvm can run for hours; at the cap, scikit-learn warns.
    model = SVC(kernel="precomputed", C=C, class_weight="balanced", max_iter=5_000_000)
    model.fit(gram, y)
    owner = y[model.support_]
    pairs = list(combinations(range(len(model.classes_)), 2))
    duals = np.zeros((len(pairs), len(y)))
    for row, (first, second) in zip(duals, pairs, strict=True):
        row[model.support_[owner == first]] = model.dual_coef_[second - 1, owner == first]
        row[model.support_[owner == second]] = model.dual_coef_[first, owner == second]
    sign = 1 if len(pairs) == 1 else -1  # scikit-learn flips libsvm's sign for two classes.
    return sign * duals, sign * model.intercept_


class LinearSVM(OneVsOne):
    """Class-balanced linear SVMs, one per pair of classes, with a plurality vote.

    Examples
    --------
    >>> LinearSVM().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[3]]).tolist()
    ['b']
    """

    def __init__(self, *, C: float = 1.0, random_state: int | None = 0) -> None:
        self.C = C
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, pair_support: ArrayLike | None = None) -> Self:
        data, codes = labelled(self, X, y)
        self._start()
        mean = data.mean(axis=0)
        data = data - mean
        if pair_support is None:
            duals, self.intercept_ = fit_pairs(data @ data.T, codes, self.C)
            self.coef_ = duals @ data
        else:
            for pair, rows, columns, second in self._pairs(codes, pair_support):
                part = data[np.ix_(rows, columns)]
                (duals,), (self.intercept_[pair],) = fit_pairs(part @ part.T, second * 1, self.C)
                self.coef_[pair, columns] = duals @ part
        self.intercept_ = self.intercept_ - self.coef_ @ mean
        return self
