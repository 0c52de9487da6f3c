"""Univariate selection."""

import numpy as np

from dcltool.blocks import column_blocks
from dcltool.selectors.base import RankingSelector, best_first


def f_statistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """F for each column: 0 where it is constant, and huge where only the classes differ."""
    _, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    members, between, within = np.eye(len(sizes))[codes].T, *np.empty((2, X.shape[1]))
    for block in column_blocks(X):
        values = np.subtract(X[:, block], X[0, block], dtype=float)  # A constant becomes zeros.
        means = members @ values / sizes[:, None]
        between[block] = sizes @ np.square(means - sizes @ means / len(X))
        values -= means[codes]
        within[block] = np.einsum("ij,ij->j", values, values)
    with np.errstate(all="ignore"):
        statistic = between / (len(sizes) - 1) / (within / (len(X) - len(sizes)))
    return np.minimum(np.nan_to_num(statistic), 1e300)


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
