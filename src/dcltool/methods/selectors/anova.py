"""Univariate selection."""

from dataclasses import dataclass

import numpy as np

from dcltool.engine.classes.features import f_statistic
from dcltool.methods.selectors.base import RankingSelector, best_first


@dataclass(repr=False, eq=False)
class ANOVA(RankingSelector):
    """Select by the one-way ANOVA F statistic.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> ANOVA(n_features=2).fit(*load_iris(return_X_y=True)).ranking_.tolist()
    [3, 4, 1, 2]
    """

    n_features: int = 20

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = f_statistic(X, y)
        return best_first(scores), scores
