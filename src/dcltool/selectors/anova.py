"""Univariate selection."""

import warnings

import numpy as np
from sklearn.feature_selection import f_classif

from dcltool.selectors.base import RankingSelector, best_first


def f_statistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """F for each column: 0 where it is constant, and huge where only the classes differ."""
    with warnings.catch_warnings(action="ignore"):
        statistic, _ = f_classif(X - X.mean(axis=0), y)
    # With no spread inside the classes, rounding can leave the denominator just below zero.
    statistic[statistic < -1] = np.inf
    statistic[np.ptp(X, axis=0) == 0] = 0
    return np.clip(np.nan_to_num(statistic), 0, 1e300)


class ANOVA(RankingSelector):
    """Select by the one-way ANOVA F statistic.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> ANOVA(n_features=2).fit(*load_iris(return_X_y=True)).ranking_.tolist()
    [3, 4, 1, 2]
    """

    def __init__(self, n_features: int = 20) -> None:
        self.n_features = n_features

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = f_statistic(X, y)
        return best_first(scores), scores
