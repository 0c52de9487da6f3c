"""A random forest, grown by scikit-learn and kept as plain arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier

from dcltool.errors import DclError
from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.plugin.validation import labelled, unseen


def grow(X: np.ndarray, y: np.ndarray, n_trees: int, seed: int | None) -> RandomForestClassifier:
    return RandomForestClassifier(n_trees, class_weight="balanced", random_state=seed).fit(X, y)


@dataclass(repr=False, eq=False, kw_only=True)
class RandomForest(Likeliest, BaseEstimator):
    """A class-balanced random forest. The nodes of all trees are stored end to end.

    Examples
    --------
    >>> forest = RandomForest(n_trees=25).fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> forest.predict([[6]]).tolist()
    ['b']
    """

    n_trees: int = 300
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        forest = grow(*labelled(self, X, y), self.n_trees, self.random_state)
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.hstack([[tree.children_left, tree.children_right] for tree in trees])
        self.children_ = children + np.repeat(self.roots_, sizes)
        self.feature_ = np.concatenate([tree.feature for tree in trees])  # Negative at a leaf.
        self.threshold_ = np.concatenate([tree.threshold for tree in trees])
        self.shares_ = np.concatenate([tree.value[:, 0] for tree in trees])
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        data = unseen(self, X).astype(np.float32)  # The precision at which the trees split.
        total = np.zeros((len(data), len(self.classes_)))
        self._check_trees(data.shape[1])
        for root in self.roots_:
            nodes = np.full(len(data), root)
            while (rows := np.flatnonzero(self.feature_[nodes] >= 0)).size:
                at = nodes[rows]
                right = data[rows, self.feature_[at]] > self.threshold_[at]
                nodes[rows] = self.children_[right.astype(int), at]
            total += self.shares_[nodes]
        return total / len(self.roots_)

    def _check_trees(self, width: int) -> None:
        """The arrays may come from a file, and a tree that ran in a circle would never end."""
        count, forks = len(self.feature_), np.flatnonzero(self.feature_ >= 0)
        if not (
            self.feature_.shape == self.threshold_.shape == (count,)
            and self.children_.shape == (2, count)
            and self.shares_.shape == (count, len(self.classes_))
            and self.feature_.max() < width
            and (forks < self.children_[:, forks]).all()
            and self.children_.max() < count
        ):
            raise DclError("The forest is damaged: its nodes do not form trees. Fit it again.")
