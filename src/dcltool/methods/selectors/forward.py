"""Forward selection that chooses its own criterion and panel size."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dcltool.engine.classes.features import f_statistic
from dcltool.engine.tuning import sizes_up_to
from dcltool.errors import DclError, counted
from dcltool.limits import MAX_PANEL
from dcltool.methods.discriminant.choice import choose
from dcltool.methods.discriminant.models import Moments, Standardized
from dcltool.methods.discriminant.rankings import RANKINGS
from dcltool.methods.selectors.base import RankingSelector, best_first
from dcltool.plugin.validation import labelled, seed_of, subject_codes

# The rankings hold pairs of classes × features. Beyond this, the weakest features are left out.
_MOST_GAPS = 5_000_000


@dataclass(repr=False, eq=False)
class Forward(RankingSelector):
    """Add, one at a time, the feature that best separates the classes that are still confused.

    Cross-validation by subject chooses among four criteria and the sizes up to `max_features`, or
    takes `n_features` if that is set. `spread` is what each column was divided by in scaling.

    Attributes
    ----------
    scores_ : the ANOVA F statistic, which ranks the features after the first `max_features`.
    blend_ : the weights that the same cross-validation found for the classifier `Gaussian`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> Forward(max_features=2).fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    n_features: int = 0
    _: KW_ONLY
    max_features: int = 20
    random_state: int | None = 0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        spread: ArrayLike | None = None,
    ) -> Self:
        data, codes = labelled(self, X, y)
        subjects, count = subject_codes(groups, len(data)), len(self.classes_)
        if not 1 <= (largest := self.n_features or self.max_features) <= MAX_PANEL:
            raise DclError(f"forward chooses 1 to {MAX_PANEL} features, not {largest}.")
        self.scores_ = f_statistic(data, codes)
        by_score = best_first(self.scores_)
        pool = np.sort(by_score[: max(largest, _MOST_GAPS // (count * (count - 1) // 2))])
        data = data if len(pool) == len(by_score) else data[:, pool]
        largest = min(largest, len(pool))

        units = data.std(axis=0) * (1 if spread is None else np.asarray(spread)[pool])
        units = np.clip(units / (np.median(units) or 1), 1e-6, 1e6).astype(np.float32)
        rankings = [partial(rank, size=largest, units=units) for rank in RANKINGS.values()]
        sizes = np.array([largest] if self.n_features else sizes_up_to(largest))
        Z, seed = Standardized.of(data).Z, seed_of(self)
        choice = choose(Z, codes, subjects, rankings, sizes, seed)

        first = pool[rankings[choice.ranking](Moments.of(Z, codes, subjects))]
        self.ranking_ = np.argsort(np.concatenate([first, by_score[~np.isin(by_score, first)]])) + 1
        self.support_ = self.ranking_ <= choice.size
        self.criterion_, self.blend_ = list(RANKINGS)[choice.ranking], choice.blend
        return self

    def describe(self) -> str:
        return (
            f"Forward selection took {counted(int(self.support_.sum()), 'feature')}, by the "
            f"criterion that heeds {self.criterion_}."
        )
