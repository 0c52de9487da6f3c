"""Batch centring."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from dcltool.errors import DclError
from dcltool.plugin.validation import seen, unseen


class BatchCenter(BaseEstimator):
    """Remove each batch's offset. A batch unseen in training is centred on its own samples.

    Gaps stay gaps, and take no part in the means.

    Examples
    --------
    >>> X, batch = np.array([[0.0], [2], [10], [12]]), np.array(["a", "a", "b", "b"])
    >>> BatchCenter().fit(X, batch=batch).transform(X, batch=batch).ravel().tolist()
    [5.0, 7.0, 5.0, 7.0]
    """

    def fit(self, X: ArrayLike, y: None = None, *, batch: ArrayLike) -> Self:
        data = seen(self, X, allow_nan=True)
        names = np.asarray(batch).astype(str)
        self.batches_ = np.unique(names)
        self.means_ = np.stack([_means(data[names == name]) for name in self.batches_])
        return self

    def transform(self, X: ArrayLike, *, batch: ArrayLike) -> np.ndarray:
        data, names = unseen(self, X, allow_nan=True), np.asarray(batch).astype(str)
        known = dict(zip(self.batches_, self.means_, strict=True))
        corrected, level = data.copy(), _means(self.means_)
        for name in np.unique(names):
            rows = names == name
            if name not in known and rows.sum() == 1:
                raise DclError(
                    f"The new batch {str(name)!r} has one sample, and centring would erase it. "
                    "Leave it out, or merge it into a batch that it was measured with."
                )
            own = known[name] if name in known else _means(data[rows])
            corrected[rows] -= np.nan_to_num(own - level)
        return corrected


def _means(X: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nansum(X, axis=0) / np.sum(~np.isnan(X), axis=0)
