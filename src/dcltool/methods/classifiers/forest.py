"""A random forest, grown by scikit-learn and kept as plain arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.validation import check_is_fitted

from dcltool.errors import DclError
from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.plugin.validation import labelled, ordered, unseen


def grow(X: np.ndarray, y: np.ndarray, n_trees: int, seed: int | None) -> RandomForestClassifier:
    return RandomForestClassifier(n_trees, class_weight="balanced", random_state=seed).fit(X, y)


class _Trees(BaseEstimator):
    """The nodes of all trees are stored end to end. `shares_` is what each node predicts."""

    def _keep(self, forest: Any) -> Self:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.hstack([[tree.children_left, tree.children_right] for tree in trees])
        self.children_ = children + np.repeat(self.roots_, sizes)
        self.feature_ = np.concatenate([tree.feature for tree in trees])  # Negative at a leaf.
        self.threshold_ = np.concatenate([tree.threshold for tree in trees])
        self.shares_ = np.concatenate([tree.value[:, 0] for tree in trees])
        return self

    def _mean(self, X: ArrayLike, columns: int) -> np.ndarray:
        data = unseen(self, X).astype(np.float32)  # The precision at which the trees split.
        total = np.zeros((len(data), columns))
        self._check_trees(data.shape[1], columns)
        for root in self.roots_:
            nodes = np.full(len(data), root)
            while (rows := np.flatnonzero(self.feature_[nodes] >= 0)).size:
                at = nodes[rows]
                right = data[rows, self.feature_[at]] > self.threshold_[at]
                nodes[rows] = self.children_[right.astype(int), at]
            total += self.shares_[nodes]
        return total / len(self.roots_)

    def _check_trees(self, width: int, columns: int) -> None:
        """The arrays may come from a file, and a tree that ran in a circle would never end."""
        count, forks = len(self.feature_), np.flatnonzero(self.feature_ >= 0)
        if not (
            self.feature_.shape == self.threshold_.shape == (count,)
            and self.children_.shape == (2, count)
            and self.shares_.shape == (count, columns)
            and self.feature_.max() < width
            and (forks < self.children_[:, forks]).all()
            and self.children_.max() < count
        ):
            raise DclError("The forest is damaged: its nodes do not form trees. Fit it again.")


@dataclass(repr=False, eq=False, kw_only=True)
class RandomForest(Likeliest, _Trees):
    """A class-balanced random forest.

    Examples
    --------
    >>> forest = RandomForest(n_trees=25).fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> forest.predict([[6]]).tolist()
    ['b']
    """

    n_trees: int = 300
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._keep(grow(*labelled(self, X, y), self.n_trees, self.random_state))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._mean(X, len(self.classes_))


@dataclass(repr=False, eq=False, kw_only=True)
class RandomForestRegressor(RegressorMixin, _Trees):
    """A random forest for a number. Each split tries the square root of the number of features.

    A leaf has three samples or more, so that a saved forest holds no patient's own outcome.

    Examples
    --------
    >>> X = np.arange(30.0)[:, None]
    >>> RandomForestRegressor().fit(X, 10 * (X[:, 0] > 14)).predict([[2], [27]]).round().tolist()
    [0.0, 10.0]
    """

    n_trees: int = 300
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        forest = ensemble.RandomForestRegressor(
            self.n_trees, max_features="sqrt", min_samples_leaf=3, random_state=self.random_state
        )
        return self._keep(forest.fit(*ordered(self, X, y)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self._mean(X, 1)[:, 0]
