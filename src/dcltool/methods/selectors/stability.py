"""Stability selection, with decoy features that show how often noise is selected."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from dcltool.engine.classes.features import f_statistic
from dcltool.engine.evidence import modalities
from dcltool.engine.samples import per_subject
from dcltool.methods.selectors.base import RankingSelector, best_first
from dcltool.plugin.validation import labelled, seed_of, subject_codes

# Features that are not among this many on all samples are next to never picked on half of them.
_CANDIDATES = 1000
_STEPS, _RATE = 20, 0.2


@dataclass(frozen=True)
class Units:
    """The rows that are selected on. `responses` has the columns to explain, and the `strata`
    count equally. `strength` scores standardised columns, and `shuffle` gives a decoy's rows."""

    responses: np.ndarray
    strata: np.ndarray
    subjects: np.ndarray
    strength: Callable[[np.ndarray], np.ndarray]
    shuffle: Callable[[np.random.Generator], np.ndarray]


@dataclass(repr=False, eq=False)
class Stability(RankingSelector):
    """Keep the features that a sparse model picks more often than it picks decoys.

    A decoy set is a copy of all features with the subjects shuffled, so it has their
    correlations and no signal. For each set, a sparse linear model is fitted to features and decoys
    together, on `subsamples` random halves of the subjects. The panel is the largest for which
    (1 + decoys that are picked as often) / (sets × its size) is at most `fdr`. It may be empty.
    Each `modality` is selected from on its own.

    Attributes
    ----------
    scores_ : the share of the fits that picked each feature.
    false_share_ : the estimated share of the panel that is unrelated to the outcome.

    Examples
    --------
    >>> X, y = np.random.default_rng(0).normal(size=(60, 50)), np.arange(60) % 2
    >>> X[:, :3] += 2 * y[:, None]
    >>> Stability().fit(X, y).get_support(indices=True).tolist()
    [0, 1, 2]
    """

    n_features: int = 0
    _: KW_ONLY
    fdr: float = 0.1
    decoy_sets: int = 20
    subsamples: int = 20
    random_state: int | None = 0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        cohort: np.ndarray | None = None,
        modality: np.ndarray | None = None,
    ) -> Self:
        (data, units), rng = self._units(X, y, groups, cohort), np.random.default_rng(seed_of(self))
        data = (data - data.mean(axis=0)) / np.where(np.ptp(data, axis=0), data.std(axis=0), np.inf)
        strength, (self.scores_, false) = units.strength(data), np.empty((2, data.shape[1]))
        for part in modalities(modality, data.shape[1]):
            self.scores_[part], false[part] = self._trial(data[:, part], strength[part], units, rng)
        self.ranking_ = (
            np.argsort(best_first(1.0 * (false <= self.fdr), self.scores_, strength)) + 1
        )
        self.support_ = (false <= self.fdr) & (self.ranking_ <= (self.n_features or len(false)))
        self.false_share_ = float(false[self.support_].mean()) if self.support_.any() else 0.0
        return self

    def _units(
        self, X: ArrayLike, y: ArrayLike, groups: Any, cohort: Any
    ) -> tuple[np.ndarray, Units]:
        data, labels = labelled(self, X, y)
        data, labels, subjects = per_subject(data, labels, subject_codes(groups, len(data)))
        strength, shuffle = partial(f_statistic, y=labels), partial(_shuffle, subjects)
        return data, Units(np.eye(labels.max() + 1)[labels], labels, subjects, strength, shuffle)

    def _trial(
        self, data: np.ndarray, strength: np.ndarray, units: Units, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """How often each feature is picked, and the panel's false share, or infinity outside it."""
        picked = np.zeros((self.decoy_sets, 2 * (width := data.shape[1])))
        for shares in picked:
            decoys = data[units.shuffle(rng)]
            pool = best_first(np.concatenate([strength, units.strength(decoys)]))[:_CANDIDATES]
            halves = [_half(units.strata, units.subjects, rng) for _ in range(self.subsamples)]
            columns = np.where(pool < width, data[:, pool % width], decoys[:, pool % width])
            shares[pool] = _boosted(columns, units, np.array(halves)).mean(axis=0)
        order = best_first(scores := picked[:, :width].mean(axis=0), strength)
        shares, of_decoys = scores[order], np.sort(picked[:, width:], axis=None)
        as_often = len(of_decoys) - np.searchsorted(of_decoys, shares - 1e-9)
        estimates = (1 + as_often) / self.decoy_sets / np.arange(1, width + 1)
        # A decoy has only its own set's fits, so rare picks are undercounted among the decoys.
        often, false = shares >= max(0.1, 2 / self.subsamples), np.full(width, np.inf)
        for last in np.flatnonzero((often & (estimates <= self.fdr))[: self.n_features or None])[
            -1:
        ]:
            false[order[: last + 1]] = estimates[last]
        return scores, false

    def describe(self) -> str:
        if not self.support_.any():
            return (
                "stability selected nothing: no feature is picked clearly more often than decoys "
                f"made of noise, at a false discovery share of {self.fdr:.0%}."
            )
        return (
            f"An estimated {self.false_share_:.0%} of the {self.support_.sum():,} features that "
            "stability selected are false discoveries."
        )


def _shuffle(subjects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows in another order: subjects of one class swap, and the others swap their own rows."""
    blocks = np.where(np.bincount(subjects)[subjects] == 1, -1, subjects)
    order = np.empty(len(blocks), dtype=int)
    order[np.argsort(blocks, kind="stable")] = np.lexsort([rng.random(len(blocks)), blocks])
    return order


def _half(y: np.ndarray, subjects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mask of the rows of half of the subjects, with each class's share kept."""
    strata = np.where(np.bincount(subjects)[subjects] == 1, y, -1)
    members = (np.unique(subjects[strata == stratum]) for stratum in np.unique(strata))
    drawn = [rng.permutation(each)[: (len(each) + 1) // 2] for each in members]
    return np.isin(subjects, np.concatenate(drawn))


def _boosted(X: np.ndarray, units: Units, halves: np.ndarray) -> np.ndarray:
    """Halves × features: whether componentwise boosting on the responses uses the feature.

    Its path is close to the lasso's, and all halves take each step in one matrix product.
    """
    weights = halves / (halves @ np.eye(units.strata.max() + 1)[units.strata])[:, units.strata]
    weights /= weights.sum(axis=1, keepdims=True)
    means = weights @ X
    variances = np.maximum(weights @ X**2 - means**2, 1e-9)
    residuals = units.responses.T - (weights @ units.responses)[:, :, None]
    used, each = np.zeros(means.shape, dtype=bool), np.arange(len(halves))
    for _ in range(_STEPS):
        weighted = residuals * weights[:, None]
        covariances = (weighted.reshape(-1, len(X)) @ X).reshape(*weighted.shape[:2], -1)
        best = (np.square(covariances).sum(axis=1) / variances).argmax(axis=1)
        slopes = covariances[each, :, best] / variances[each, best, None]
        residuals -= _RATE * slopes[:, :, None] * (X.T[best] - means[each, best, None])[:, None]
        used[each, best] = True
    return used
