"""Logistic regression, kept as plain coefficients."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator

from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.methods.rowspace import centred_product, is_wide, row_space
from dcltool.methods.solvers.logistic import fit_logistic
from dcltool.plugin.validation import labelled, unseen


class LinearLogits(Likeliest, BaseEstimator):
    """A subclass's `fit` sets `coef_` and `intercept_`, which give a logit for each class or, with
    two, that of the second against the first."""

    coef_: np.ndarray
    intercept_: np.ndarray

    def linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        return self.coef_, self.intercept_

    def logits(self, X: ArrayLike) -> np.ndarray:
        logits = unseen(self, X) @ self.coef_.T + self.intercept_
        return logits if logits.shape[1] > 1 else np.column_stack([np.zeros(len(logits)), logits])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self.logits(X), axis=1)


@dataclass(repr=False, eq=False, kw_only=True)
class Logistic(LinearLogits):
    """Class-balanced logistic regression, solved in the row space when the matrix is wide.

    Examples
    --------
    >>> Logistic().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[3]]).tolist()
    ['b']
    """

    C: float = 1.0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        data, codes = labelled(self, X, y)
        mean = data.mean(axis=0)
        if is_wide(data):
            coordinates, values = row_space(data, mean)
            slopes, intercept = fit_logistic(coordinates, codes, self.C)
            self.coef_ = centred_product(slopes / values @ coordinates.T, data, mean)
        else:
            self.coef_, intercept = fit_logistic(data - mean, codes, self.C)
        self.intercept_ = intercept - self.coef_ @ mean
        return self
