"""What selectors that rank every feature have in common."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from dcltool.errors import DclError
from dcltool.plugin import N_FEATURES
from dcltool.plugin.validation import Supervised, labelled


class RankingSelector(SelectorMixin, Supervised):
    """Keeps the `n_features` best. A subclass writes `__init__` and `_rank`.

    Attributes
    ----------
    ranking_ : each feature's rank; 1 is the best, and no two are equal.
    scores_ : each feature's importance, in the method's own units.
    support_ : mask of the panel.
    """

    n_features: int

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns from best to worst, and a score for each column of `X`."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        size = N_FEATURES.parse(self.n_features)
        order, self.scores_ = self._rank(*labelled(self, X, y))
        self.ranking_ = np.argsort(order) + 1
        self.support_ = self.ranking_ <= size
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


def best_first(*keys: np.ndarray) -> np.ndarray:
    """Positions by falling first key, with ties settled by the later keys."""
    return np.lexsort([-key for key in reversed(keys)])


def handicapped(p: np.ndarray, modality: np.ndarray | None) -> np.ndarray:
    """P-values times the width of their modality, since a wide one has more lucky features."""
    return p if modality is None else p * np.bincount(modality)[modality]


def take_turns(orders: Sequence[np.ndarray]) -> np.ndarray:
    """Merge rankings of the same features: each in turn adds its best one not yet taken.

    >>> take_turns([np.array([0, 1, 2, 3]), np.array([0, 3, 2, 1])]).tolist()
    [0, 3, 1, 2]
    """
    wishes = [iter(order.tolist()) for order in orders]
    taken: dict[int, None] = {}
    while len(taken) < len(orders[0]):
        taken[next(c for c in wishes[len(taken) % len(wishes)] if c not in taken)] = None
    return np.array(list(taken))


def round_sizes(width: int, keep: int, step: float) -> list[int]:
    """The features in each round of a recursive elimination, and then zero.

    >>> round_sizes(10, 3, 0.3), round_sizes(10, 3, 4)
    ([10, 7, 4, 3, 0], [10, 6, 3, 0])
    """
    if step <= 0:
        raise DclError(f"step cannot be {step!r}. It takes a number above 0.")
    sizes = [width]
    while (left := sizes[-1]) > keep:
        sizes.append(max(keep, left - (math.ceil(step * left) if step < 1 else int(step))))
    return [*sizes, 0]
