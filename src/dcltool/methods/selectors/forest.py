"""Selection by random forest importance. Ties, as among unused features, go by ANOVA F."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from dcltool.engine.classes.features import f_statistic
from dcltool.methods.classifiers.forest import grow
from dcltool.methods.selectors.base import RankingSelector, best_first, round_sizes


@dataclass(repr=False, eq=False)
class RFMDG(RankingSelector):
    """Select by mean decrease in Gini impurity.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> RFMDG(n_features=2, n_trees=50).fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    n_features: int = 20
    _: KW_ONLY
    n_trees: int = 500
    random_state: int | None = 0

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = grow(X, y, self.n_trees, self.random_state).feature_importances_
        return best_first(scores, f_statistic(X, y)), scores


@dataclass(repr=False, eq=False)
class RFRFE(RankingSelector):
    """Recursive feature elimination by mean decrease in Gini impurity.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> RFRFE(n_features=2, n_trees=50).fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    n_features: int = 20
    _: KW_ONLY
    n_trees: int = 200
    step: float = 0.4
    random_state: int | None = 0

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        order, scores, tiebreak = np.arange(X.shape[1]), np.zeros(X.shape[1]), f_statistic(X, y)
        for left in round_sizes(X.shape[1], self.n_features, self.step)[:-1]:
            columns = np.sort(order[:left])
            forest = grow(X[:, columns], y, self.n_trees, self.random_state)
            scores[columns] = forest.feature_importances_
            order[:left] = columns[best_first(scores[columns], tiebreak[columns])]
        return order, scores
