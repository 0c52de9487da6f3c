"""A calibrated blend of linear and quadratic discriminants."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator

from dcltool.engine.evidence import fences
from dcltool.errors import DclError
from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.methods.discriminant.blend import best_blend, whiteners
from dcltool.methods.discriminant.moments import Moments
from dcltool.plugin.validation import labelled, seed_of, subject_codes, unseen

_MOST_FEATURES = 500


@dataclass(repr=False, eq=False, kw_only=True)
class Gaussian(Likeliest, BaseEstimator):
    """Sum the log-densities of three regularised discriminants, with classes equally likely.

    Cross-validation by subject finds their weights.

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

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        data, codes = labelled(self, X, y)
        if data.shape[1] > _MOST_FEATURES:
            raise DclError(
                f"gaussian takes at most {_MOST_FEATURES} features, and there are "
                f"{data.shape[1]:,}. Put a selector or a reducer before it."
            )
        self.low_, self.high_ = fences(data, reach=1.5)
        subjects, Z = subject_codes(groups, len(data)), np.clip(data, self.low_, self.high_)
        center, scale = Z.mean(axis=0), Z.std(axis=0)
        scale[scale < 1e-12 * np.abs(center) + 1e-100] = 1
        Z = (Z - center) / scale
        self.blend_ = best_blend(Z, codes, subjects, seed_of(self))
        moments = Moments.of(Z, codes, subjects)
        # A weighted sum of Gaussian log-densities is one quadratic form for each class.
        whiten, self.means_ = whiteners(moments) / scale, center + scale * moments.means
        self.precision_ = np.tensordot(self.blend_, whiten.swapaxes(-1, -2) @ whiten, 1)
        self.offset_ = self.blend_ @ np.log(np.diagonal(whiten, axis1=-2, axis2=-1)).sum(axis=-1)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        gaps = np.clip(unseen(self, X), self.low_, self.high_) - self.means_[:, None]
        return softmax(self.offset_ - ((gaps @ self.precision_) * gaps).sum(axis=-1).T / 2, axis=1)
