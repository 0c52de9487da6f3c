"""The lasso and the elastic net, as classifiers and as selectors."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from dcltool.methods.baselines import L1_RATIO, MOST_KEPT, PENALTY
from dcltool.methods.baselines.deviance import best_candidate
from dcltool.methods.baselines.path import Solution, emptying_penalty, solve_path
from dcltool.methods.classifiers.linear import LinearLogits
from dcltool.methods.selectors.base import best_first
from dcltool.plugin.validation import Supervised, labelled, seed_of, subject_codes

# The candidates, as shares of the penalty that leaves no feature, go down as far as glmnet's do.
_WIDE, _TALL = np.geomspace(1, 1e-2, 21), np.geomspace(1, 1e-4, 41)
# Candidates are only ranked, so they need less precision than the model that is kept.
ROUGH, FINE = 1e-2, 1e-4
# Where the subjects are too few to split, a tenth of the highest penalty is taken.
_TENTH = 10


def candidates(X: np.ndarray, highest: float) -> np.ndarray:
    return (highest if highest > 1e-12 else 1) * (_WIDE if X.shape[1] > len(X) else _TALL)


def _solve(estimator: Any, X: np.ndarray, y: np.ndarray, groups: ArrayLike | None) -> Solution:
    """Also sets the estimator's `penalty_`."""
    penalty, l1_ratio = PENALTY.parse(estimator.penalty), L1_RATIO.parse(estimator.l1_ratio)
    strengths = candidates(X, emptying_penalty(X, y, l1_ratio))

    def logits(train: np.ndarray, test: np.ndarray) -> list[np.ndarray]:
        path, new = solve_path(X[train], y[train], strengths, l1_ratio, ROUGH), X[test].T
        return [each.coef @ new + each.intercept[:, None] for each in path]

    if not penalty:
        subjects = subject_codes(groups, len(y))
        penalty = strengths[best_candidate(logits, y, subjects, seed_of(estimator), _TENTH)]
    estimator.penalty_ = float(penalty)
    steps = np.append(strengths[strengths > penalty], penalty)
    return deque(solve_path(X, y, steps, l1_ratio, FINE), maxlen=1).pop()


class _Classifier(LinearLogits):
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` are the subjects, which the inner cross-validation keeps whole."""
        found = _solve(self, *labelled(self, X, y), groups)
        self.coef_, self.intercept_ = found.coef, found.intercept
        return self


class SparseSelector(SelectorMixin, Supervised):
    n_features: int

    def _keep(self, X: np.ndarray, coef: np.ndarray, pull: np.ndarray) -> Self:
        """Features without a weight are ranked by how near they are to getting one."""
        most = MOST_KEPT.parse(self.n_features) or X.shape[1]
        self.scores_ = np.abs(coef).max(axis=0) * X.std(axis=0)
        self.ranking_ = np.argsort(best_first(self.scores_, np.abs(pull).max(axis=0))) + 1
        self.support_ = (self.scores_ > 0) & (self.ranking_ <= most)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


class _ClassSelector(SparseSelector):
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        data, codes = labelled(self, X, y)
        found = _solve(self, data, codes, groups)
        return self._keep(data, found.coef, found.pull)


@dataclass(repr=False, eq=False, kw_only=True)
class Lasso(_Classifier):
    """Class-balanced logistic regression with an L1 penalty. `penalty_` is the strength it used.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [4, 0], [5, 1]], ["a", "a", "b", "b"]
    >>> Lasso(penalty=0.1).fit(X, y).coef_.round(1).tolist()
    [[1.5, 0.0]]
    """

    penalty: float = 0.0
    random_state: int | None = 0
    l1_ratio = 1.0


@dataclass(repr=False, eq=False, kw_only=True)
class ElasticNet(_Classifier):
    """As `Lasso`, with an L2 penalty too, so that correlated features share their weight.

    Examples
    --------
    >>> X, y = [[0, 0], [1, 1], [4, 4], [5, 5]], ["a", "a", "b", "b"]
    >>> ElasticNet(penalty=0.1).fit(X, y).coef_.round(1).tolist()
    [[0.8, 0.8]]
    """

    penalty: float = 0.0
    l1_ratio: float = 0.5
    random_state: int | None = 0


@dataclass(repr=False, eq=False)
class LassoSelector(_ClassSelector):
    """Keeps the features to which `Lasso` gives a weight, or the `n_features` heaviest of them.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [4, 0], [5, 1]], ["a", "a", "b", "b"]
    >>> LassoSelector(penalty=0.1).fit(X, y).get_support().tolist()
    [True, False]
    """

    n_features: int = 0
    penalty: float = 0.0
    random_state: int | None = 0
    l1_ratio = 1.0


@dataclass(repr=False, eq=False)
class ElasticNetSelector(_ClassSelector):
    """As `LassoSelector`, with the weights of `ElasticNet`."""

    n_features: int = 0
    penalty: float = 0.0
    l1_ratio: float = 0.5
    random_state: int | None = 0
