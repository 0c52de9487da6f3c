"""A selector that asks for the subjects at fit time."""

from typing import Self

import numpy as np
from scipy.stats import kruskal
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin


class Kruskal(SelectorMixin, BaseEstimator):
    """The constructor only stores its options. What `fit` learns ends in an underscore."""

    def __init__(self, n_features: int = 20, per_subject: bool = True) -> None:
        self.n_features = n_features
        self.per_subject = per_subject

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """dcltool passes `groups`, each sample's subject, because this signature names it."""
        self.n_features_in_ = X.shape[1]
        classes = []
        for label in np.unique(y):
            rows = X[y == label]
            if self.per_subject and groups is not None:
                owners = groups[y == label]
                rows = np.stack([rows[owners == owner].mean(axis=0) for owner in np.unique(owners)])
            classes.append(rows)
        varies = np.ptp(np.vstack(classes), axis=0) > 0  # A constant feature has no statistic.
        self.scores_ = np.zeros(X.shape[1])
        self.scores_[varies] = kruskal(*(rows[:, varies] for rows in classes)).statistic
        self.ranking_ = np.argsort(np.argsort(-self.scores_, kind="stable")) + 1
        return self

    def _get_support_mask(self) -> np.ndarray:
        return self.ranking_ <= self.n_features
