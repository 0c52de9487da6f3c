"""One linear model for each pair of classes, each on its own features, and their vote."""

import hashlib
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from dcltool.errors import DclError
from dcltool.plugin.validation import seed_of, unseen


class OneVsOne(ClassifierMixin, BaseEstimator):
    """A subclass's `fit` calls `_start`, and fills `coef_` and `intercept_`.

    They have a row per pair, in the order of `itertools.combinations`. A positive margin is a
    vote for the pair's second class.
    """

    random_state: int | None

    def _start(self) -> None:
        pairs = len(self.classes_) * (len(self.classes_) - 1) // 2
        self.coef_, self.intercept_ = np.zeros((pairs, self.n_features_in_)), np.zeros(pairs)
        self.coin_ = seed_of(self)

    def _pairs(
        self, y: np.ndarray, pair_support: ArrayLike | None
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
        """Each pair's number, rows and columns, and which of those rows are its second class.

        A pair without features of its own uses all.
        """
        support = np.ones(self.coef_.shape) if pair_support is None else np.asarray(pair_support)
        if support.shape != self.coef_.shape:
            raise DclError(f"pair_support must be class pairs × features: {self.coef_.shape}.")
        for pair, (first, second) in enumerate(combinations(range(len(self.classes_)), 2)):
            rows = np.flatnonzero((y == first) | (y == second))
            columns = np.flatnonzero(support[pair] if support[pair].any() else support[pair] + 1)
            yield pair, rows, columns, y[rows] == second

    def linear_form(self) -> tuple[np.ndarray, np.ndarray] | None:
        """A vote among more than two classes is no one sum."""
        return (self.coef_, self.intercept_) if len(self.classes_) == 2 else None

    def _tally(self, data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's votes, and the sum of its margins."""
        margins, units = data @ self.coef_.T + self.intercept_, np.eye(len(self.classes_))
        first, second = units[np.array(list(combinations(range(len(units)), 2))).T]
        return (margins <= 0) @ first + (margins > 0) @ second, margins @ (second - first)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The second class's margin or, with more classes, votes plus a margin below one third."""
        votes, total = self._tally(unseen(self, X))
        return total[:, 1] if votes.shape[1] == 2 else votes + total / (3 * (np.abs(total) + 1))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the most votes. A tie goes by a coin seeded with the sample's values."""
        data = unseen(self, X)
        votes, _ = self._tally(data)
        leading, best = votes == votes.max(axis=1, keepdims=True), votes.argmax(axis=1)
        for row in np.flatnonzero(leading.sum(axis=1) > 1):
            # Single precision hides rounding that depends on the other rows.
            digest = hashlib.sha256((data[row].astype(np.float32) + 0).tobytes()).digest()
            coin = np.random.default_rng([self.coin_, int.from_bytes(digest)])
            best[row] = coin.choice(np.flatnonzero(leading[row]))
        return self.classes_[best]
