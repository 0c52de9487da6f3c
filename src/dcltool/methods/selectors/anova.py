"""Univariate selection."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc

from dcltool.engine.classes.features import f_statistic
from dcltool.methods.selectors.base import RankingSelector, best_first, handicapped
from dcltool.methods.selectors.variance import analysis_of_variance
from dcltool.plugin import N_FEATURES
from dcltool.plugin.differences import Differences
from dcltool.plugin.validation import labelled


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

    def fit(self, X: ArrayLike, y: ArrayLike, modality: np.ndarray | None = None) -> Self:
        data, codes = labelled(self, X, y)
        keys = [scores := f_statistic(data, codes)]
        if modality is not None:
            p = fdtrc(codes.max(), max(len(codes) - codes.max() - 1, 1), scores)
            keys.insert(0, -handicapped(p, modality))
        self.scores_, self.ranking_ = scores, np.argsort(best_first(*keys)) + 1
        self.support_ = self.ranking_ <= N_FEATURES.parse(self.n_features)
        return self

    def differential(
        self,
        X: np.ndarray,
        y: np.ndarray,
        contrasts: np.ndarray,
        groups: np.ndarray,
        given: np.ndarray,
    ) -> Differences:
        return analysis_of_variance(X, y, contrasts, groups, given)
