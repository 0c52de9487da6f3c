"""A calibrated blend of linear and quadratic discriminants."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator

from dcltool.errors import DclError
from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.methods.discriminant.choice import choose
from dcltool.methods.discriminant.models import MODELS, Moments, Standardized, whiteners
from dcltool.plugin.validation import labelled, seed_of, subject_codes, unseen

_MOST_FEATURES = 500


@dataclass(repr=False, eq=False, kw_only=True)
class Gaussian(Likeliest, BaseEstimator):
    """Sum the log-densities of three regularised discriminants, with classes equally likely.

    Their weights come from a `fitted_selector` that is a `Forward`, which has found them with the
    panel chosen afresh in each of its folds. Otherwise cross-validation finds them here.

    Attributes
    ----------
    low_, high_, means_, precision_, offset_ : with x clipped to low and high, class k's logit is
        offset[k] - (x - means[k])' precision[k] (x - means[k]) / 2.

    Examples
    --------
    >>> Gaussian().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[3]]).tolist()
    ['b']
    """

    random_state: int | None = 0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        fitted_selector: object = None,
    ) -> Self:
        data, codes = labelled(self, X, y)
        if data.shape[1] > _MOST_FEATURES:
            raise DclError(
                f"gaussian takes at most {_MOST_FEATURES} features, and there are "
                f"{data.shape[1]:,}. Put a selector or a reducer before it."
            )
        subjects, panel = subject_codes(groups, len(data)), np.arange(data.shape[1])
        values = Standardized.of(data)
        if (blend := getattr(fitted_selector, "blend_", None)) is None:
            seed = seed_of(self)
            blend = choose(values.Z, codes, subjects, [lambda _: panel], panel[-1:] + 1, seed).blend
        self.blend_ = np.asarray(blend)
        moments = Moments.of(values.Z, codes, subjects)
        # A weighted sum of Gaussian log-densities is one quadratic form for each class.
        whiten = whiteners(moments, panel) / values.scale
        self.low_, self.high_ = values.low, values.high
        self.means_ = values.center + values.scale * moments.means
        self.precision_ = np.tensordot(self.blend_, whiten.swapaxes(-1, -2) @ whiten, 1)
        self.offset_ = self.blend_ @ np.log(np.diagonal(whiten, axis1=-2, axis2=-1)).sum(axis=-1)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        gaps = np.clip(unseen(self, X), self.low_, self.high_) - self.means_[:, None]
        return softmax(self.offset_ - ((gaps @ self.precision_) * gaps).sum(axis=-1).T / 2, axis=1)

    def describe(self) -> str:
        shares = zip(MODELS, self.blend_ / self.blend_.sum(), strict=True)
        parts = [f"{name} ({share:.0%})" for name, share in shares if share >= 0.005]
        return f"The classifier blends {', '.join(parts)}."
