"""Univariate selection."""

import numpy as np

from dcltool.engine.classes.features import f_statistic
from dcltool.methods.selectors.base import RankingSelector, best_first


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
