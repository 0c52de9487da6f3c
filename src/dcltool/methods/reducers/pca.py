"""Principal component analysis."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import decomposition
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from dcltool.plugin.validation import seen, unseen


@dataclass(repr=False, eq=False)
class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """scikit-learn's PCA, with `n_components` lowered to what the training data allows.

    Examples
    --------
    >>> PCA(n_components=5).fit_transform([[0, 1], [1, 3], [2, 2]]).shape
    (3, 2)
    """

    n_components: int = 2
    _: KW_ONLY
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        data = seen(self, X, fewest=2)
        size = min(self.n_components, len(data) - 1, data.shape[1])
        # Both are exact. The default would pick the approximate solver for most omics matrices.
        solver = "arpack" if size < min(data.shape) / 20 else "full"
        model = decomposition.PCA(size, svd_solver=solver, random_state=self.random_state).fit(data)
        self.mean_, self.components_ = model.mean_, model.components_
        self.explained_variance_ratio_ = model.explained_variance_ratio_
        return self

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        return self.components_, -self.components_ @ self.mean_

    def transform(self, X: ArrayLike) -> np.ndarray:
        return (unseen(self, X) - self.mean_) @ self.components_.T
