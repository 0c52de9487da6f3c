"""Iterative feature removal with sparse SVMs, for any number of classes."""

import warnings
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dcltool.engine.splits import Fold, NoSplit, subject_folds
from dcltool.methods.classifiers.sparse_svm import violation_costs
from dcltool.methods.selectors import IFR_PARAMS
from dcltool.methods.selectors.base import RankingSelector, take_turns
from dcltool.methods.selectors.removal import remove, search_size
from dcltool.plugin.validation import checked, labelled, seed_of


def _in_rotation(classes: int) -> list[int]:
    """The pairs' numbers, in an order in which the classes take part evenly from the start.

    >>> _in_rotation(4)  # 0-1 and 2-3, then 0-2 and 1-3, then 0-3 and 1-2
    [0, 5, 1, 4, 2, 3]
    """
    pairs, turns = np.array(list(combinations(range(classes), 2))), np.zeros(classes)
    order: list[int] = []
    for _ in pairs:
        load = turns[pairs].sum(axis=1)
        load[order] = np.inf
        order.append(int(load.argmin()))
        turns[pairs[order[-1]]] += 1
    return order


@dataclass(repr=False, eq=False)
class IFR(RankingSelector):
    """Find one feature set for each pair of classes. The panel is their union.

    Pass the subjects to `fit` as `groups`, so that its partitions keep each subject whole.
    `threads` partitions run at once, or with -1 one per core. The result is the same.

    Attributes
    ----------
    pair_support_ : class pairs × features; each pair's set.
    pair_scores_ : the frequency of each member, positive if it is higher in the first class.
    scores_ : a feature's highest frequency over the pairs.
    round_bsr_ : class pairs × rounds; the mean validation BSR of the partitions that got so far.
    sizes_, size_bsr_ : each pair's grid of panel sizes, and the validation BSR on it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> IFR(n_features=3, repeats=2).fit(*load_iris(return_X_y=True)).pair_support_.shape
    (3, 4)
    """

    n_features: int = 0
    _: KW_ONLY
    C: float = 1.0
    cutoff: float = 0.75
    folds: int = 5
    repeats: int = 10
    max_rounds: int = 20
    class_weight: str | None = "balanced"
    threads: int = 1
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        checked(self, IFR_PARAMS)
        data, codes = labelled(self, X, y)
        subjects = np.arange(len(data)) if groups is None else np.asarray(groups)
        seed = seed_of(self)
        removals, searches = [], []
        for first, second in combinations(range(len(self.classes_)), 2):
            rows = (codes == first) | (codes == second)
            part, sides = data[rows], (codes[rows] == second).astype(int)
            folds = self._partitions(sides, subjects[rows], seed)
            costs = violation_costs(sides, self.C, self.class_weight)
            found = remove(part, sides, folds, costs, self.cutoff, self.max_rounds, self.threads)
            removals.append(found)
            leading = part[:, found.order[: found.found]]
            searches.append(search_size(leading, sides, [f for f in folds if f.repeat <= 2]))
        if not all(removal.round_bsr[0] >= self.cutoff for removal in removals):
            warnings.warn(
                "For some pair of classes, IFR's first round did not reach the cutoff on average, "
                "so its features may be noise. On values that are not z-scores, raise C.",
                stacklevel=2,
            )
        if 0 < self.n_features < len(removals):
            warnings.warn(
                f"IFR's panel of {self.n_features} is too small to give each of the "
                f"{len(removals)} pairs of classes a feature of its own.",
                stacklevel=2,
            )

        orders = [removal.order for removal in removals]
        ranks = np.argsort(orders, axis=1)
        sizes, self.sizes_, self.size_bsr_ = map(np.array, zip(*searches, strict=True))
        self.pair_support_ = ranks < sizes[:, None]
        order = take_turns([orders[pair] for pair in _in_rotation(len(self.classes_))])
        if self.n_features:
            self.support_ = np.argsort(order) < self.n_features
            own = ranks < np.array([[removal.found] for removal in removals])
            best = np.where(self.support_, ranks, len(order)).min(axis=1, keepdims=True)
            self.pair_support_ = self.support_ & (own | (ranks == best))
            self.pair_support_[:, self.support_ & ~self.pair_support_.any(axis=0)] = True
        else:
            self.support_ = self.pair_support_.any(axis=0)
        self.ranking_ = np.argsort(order[np.argsort(~self.support_[order], kind="stable")]) + 1
        frequency = np.array([removal.frequency for removal in removals])
        direction = np.array([removal.direction for removal in removals])
        self.scores_ = frequency.max(axis=0)
        self.pair_scores_ = np.where(self.pair_support_, -direction * frequency, 0.0)
        self.round_bsr_ = np.array([removal.round_bsr for removal in removals])
        return self

    def curves(self) -> dict[str, np.ndarray]:
        return {"round_bsr": self.round_bsr_, "sizes": self.sizes_, "size_bsr": self.size_bsr_}

    def _partitions(self, y: np.ndarray, subjects: np.ndarray, seed: int) -> list[Fold]:
        try:
            repeats = range(1, self.repeats + 1)
            return [f for r in repeats for f in subject_folds(y, subjects, self.folds, seed, r)]
        except NoSplit:  # A class has one subject: one round on all samples, with no validation.
            return [Fold(1, 1, np.arange(len(y)), np.empty(0, dtype=int))]
