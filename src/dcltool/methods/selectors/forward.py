"""Forward selection among the features for which there is evidence."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dcltool.engine.classes.features import class_evidence
from dcltool.engine.evidence import fences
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

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        spread: np.ndarray | None = None,
        given: np.ndarray | None = None,
        cohort: np.ndarray | None = None,
        drift: np.ndarray | None = None,
    ) -> Self:
        data, codes = labelled(self, X, y)
        if not 1 <= (largest := self.n_features or self.max_features) <= MAX_PANEL:
            raise DclError(f"forward chooses 1 to {MAX_PANEL} features, not {largest}.")
        subjects, given = subject_codes(groups, len(data)), data[:, :0] if given is None else given
        clipped = np.clip(data, *fences(data, None, cohort))
        evidence = class_evidence(clipped, codes, subjects, given, spread, cohort)
        self.scores_, self.fdr_ = evidence.statistic, evidence.fdr

        first, second = np.triu_indices(len(self.classes_), 1)
        candidates = min((self.fdr_ <= self.fdr).sum(), max(largest, _MOST_GAPS // len(first)))
        order = best_first(self.scores_)
        pool = order[: max(candidates, self.n_features)]
        if size := min(largest, len(pool)):
            own = Moments.of(clipped[:, pool], codes, subjects)
            own, _ = own.beyond(Moments.of(given, codes, subjects))
            own = own if drift is None else own.drifting(drift[pool])
            gaps, heed = own.means[first] - own.means[second], trust(subjects.max() + 1)
            panel = pool[forward_search(gaps, own.residuals, evidence.typical[pool], heed, size)]
            order = np.concatenate([panel, order[~np.isin(order, panel)]])
        self.ranking_ = np.argsort(order) + 1
        self.support_ = self.ranking_ <= size
        return self

    def describe(self) -> str:
        passed, size = int((self.fdr_ <= self.fdr).sum()), int(self.support_.sum())
        rate = f"a false discovery rate of at most {self.fdr:.0%}"
        if not size:
            return f"No feature differed between the classes at {rate}, so none was chosen."
        return (
            f"{counted(passed, 'feature')} differed between the classes at {rate}. The search "
            f"took {size:,}, one at a time, each for what it adds to those before it."
        )
