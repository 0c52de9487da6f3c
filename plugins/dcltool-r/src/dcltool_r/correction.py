"""limma's removeBatchEffect, in a form that can be applied to new samples."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from dcltool.errors import DclError
from dcltool.plugin.validation import unseen
from dcltool.preprocessing.covariates import encode, learn_encoding, numbers
from dcltool_r.session import call_r


class RemoveBatchEffect(BaseEstimator):
    """Subtract each feature's fitted batch and covariate effects. Only `fit` needs R.

    `covariates` names the columns of the array of text that `fit` and `transform` are given.

    Attributes
    ----------
    offsets_ : batches × features, in the order of `batches_`.
    slopes_ : covariate terms × features, for the terms' distances from `origin_`.
    level_ : each feature's intercept, to which a new batch's mean is moved.
    """

    def __init__(self, covariates: Sequence[str] = ()) -> None:
        self.covariates = covariates

    def fit(
        self,
        X: ArrayLike,
        y: None = None,
        *,
        batch: ArrayLike,
        covariates: np.ndarray | None = None,
    ) -> Self:
        data = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        names, codes = np.unique(np.asarray(batch).astype(str), return_inverse=True)
        # Where a feature is missing in a whole batch, limma's result depends on the order of the
        # batches. R sorts numbers by value.
        values = numbers(names)
        order = np.arange(len(names)) if np.isnan(values).any() else values.argsort(kind="stable")
        self.batches_ = names[order]
        texts = self._texts(covariates, len(data))
        self.encoding_ = learn_encoding(texts, self.covariates)
        effects = call_r(
            "batch_effects",
            ["limma"],
            x=data,
            batch=order.argsort()[codes] + 1,
            covariates=encode(texts, self.encoding_),
        )
        self.level_, self.offsets_ = effects["level"], effects["offsets"]
        self.slopes_, self.origin_ = effects["slopes"], effects["origin"]
        return self

    def transform(
        self, X: ArrayLike, *, batch: ArrayLike, covariates: np.ndarray | None = None
    ) -> np.ndarray:
        data, names = unseen(self, X, allow_nan=True), np.asarray(batch).astype(str)
        terms = encode(self._texts(covariates, len(data)), self.encoding_)
        corrected = data - (terms - self.origin_) @ self.slopes_
        known = dict(zip(self.batches_, self.offsets_, strict=True))
        for name in np.unique(names):
            rows = names == name
            if name in known:
                corrected[rows] -= known[name]
            elif rows.sum() == 1:
                raise DclError(
                    f"The new batch {str(name)!r} has one sample, and centring would erase it. "
                    "Leave it out, or merge it into a batch that it was measured with."
                )
            else:
                own = np.ma.masked_invalid(corrected[rows]).mean(axis=0).filled(np.nan)
                corrected[rows] -= np.nan_to_num(own - self.level_)
        return corrected

    def _texts(self, covariates: np.ndarray | None, samples: int) -> np.ndarray:
        texts = np.empty((samples, 0), str) if covariates is None else np.asarray(covariates, str)
        if texts.shape != (samples, len(self.covariates)):
            raise DclError(
                f"The covariates have the shape {texts.shape}. Give a row for each of the "
                f"{samples} samples, and a column for each of {list(self.covariates)}."
            )
        return texts
