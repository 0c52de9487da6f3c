"""Forward selection among the features for which there is evidence."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from dcltool.engine.classes.features import class_evidence
from dcltool.engine.evidence import Evidence, fences
from dcltool.errors import DclError, counted
from dcltool.limits import MAX_PANEL
from dcltool.methods.discriminant.moments import Moments
from dcltool.methods.search import forward_search, trust
from dcltool.methods.selectors.base import RankingSelector, best_first
from dcltool.plugin.validation import labelled, subject_codes

# The search holds pairs of classes × features. Beyond this, the weakest features are left out.
_MOST_GAPS = 5_000_000


@dataclass(repr=False, eq=False)
class Forward(RankingSelector):
    """Add, one at a time, the feature that best separates the classes that are still confused.

    The candidates are the features with a false discovery rate of at most `fdr`, so the panel may
    be shorter than `max_features`, or empty. `n_features` fixes its size, whatever the evidence.
    `spread` is what each column was divided by in scaling. `given` are standardised columns that
    the model has anyway: features are chosen for what they add to those. With each sample's
    `cohort`, the evidence must hold within the cohorts. `drift` is as in `lda`.
    Each `modality` has a false discovery rate of its own.

    Attributes
    ----------
    scores_ : the moderated F statistic, by subject, which ranks the features outside the panel.
    fdr_ : each feature's false discovery rate.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> Forward(max_features=2).fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    n_features: int = 0
    _: KW_ONLY
    max_features: int = 20
    fdr: float = 0.2
    random_state: int | None = 0
    _relation = "differed between the classes"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        spread: np.ndarray | None = None,
        given: np.ndarray | None = None,
        cohort: np.ndarray | None = None,
        drift: np.ndarray | None = None,
        modality: np.ndarray | None = None,
    ) -> Self:
        data, outcome, contrasts = self._checked(X, y)
        if not 1 <= (largest := self.n_features or self.max_features) <= MAX_PANEL:
            raise DclError(f"forward chooses 1 to {MAX_PANEL} features, not {largest}.")
        subjects, given = subject_codes(groups, len(data)), data[:, :0] if given is None else given
        clipped = np.clip(data, *fences(data, None, cohort))
        told = {"given": given, "cohort": cohort}
        evidence = self._evidence(
            clipped, outcome, subjects, **told, spread=spread, modality=modality
        )
        self.scores_, self.fdr_ = evidence.statistic, evidence.fdr
        candidates = min((self.fdr_ <= self.fdr).sum(), max(largest, _MOST_GAPS // contrasts))
        order = best_first(*[-self.fdr_] * (modality is not None), self.scores_)
        pool = order[: max(candidates, self.n_features)]
        if size := min(largest, len(pool)):
            told["drift"] = None if drift is None else drift[pool]
            gaps, residuals = self._contrasts(clipped[:, pool], outcome, subjects, **told)
            if modality is not None:
                gaps = gaps * _beyond_luck(evidence, modality, self.fdr)[pool]
            heed = trust(subjects.max() + 1)
            panel = pool[forward_search(gaps, residuals, evidence.typical[pool], heed, size)]
            order = np.concatenate([panel, order[~np.isin(order, panel)]])
        self.ranking_ = np.argsort(order) + 1
        self.support_ = self.ranking_ <= size
        return self

    def _checked(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray, int]:
        """The values, the outcome, and the number of its contrasts."""
        data, codes = labelled(self, X, y)
        return data, codes, codes.max() * (codes.max() + 1) // 2

    def _evidence(
        self, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, **told: Any
    ) -> Evidence:
        return class_evidence(X, y, subjects, **told)

    def _contrasts(
        self, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, **told: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first two arguments of `forward_search`."""
        own, _ = Moments.of(X, y, subjects).beyond(Moments.of(told["given"], y, subjects))
        own = own if told["drift"] is None else own.drifting(told["drift"])
        first, second = np.triu_indices(len(own.means), 1)
        return own.means[first] - own.means[second], own.residuals

    def describe(self) -> str:
        passed, size = int((self.fdr_ <= self.fdr).sum()), int(self.support_.sum())
        rate = f"a false discovery rate of at most {self.fdr:.0%}"
        if not size:
            return f"No feature {self._relation} at {rate}, so none was chosen."
        return (
            f"{counted(passed, 'feature')} {self._relation} at {rate}. The search "
            f"took {size:,}, one at a time, each for what it adds to those before it."
        )


def _beyond_luck(evidence: Evidence, modality: np.ndarray, fdr: float) -> np.ndarray:
    """The share of each feature's effect that counts, when it competes with other modalities.

    The best one in k has about 2 log(k) of its squared z-score by luck. Half of that is taken off,
    since the candidates also have real effects. benchmarks/outcomes.py shows what this buys.
    """
    passed = np.bincount(modality, evidence.fdr <= fdr).clip(1)
    luck, squares = np.log(np.bincount(modality).clip(1) / passed), chdtri(1, evidence.p)
    return np.sqrt(np.clip(1 - luck[modality] / np.maximum(squares, 1e-9), 0.1, 1))
