"""Clinical columns as terms of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from dcltool.errors import DclError, listing
from dcltool.preprocessing.covariates import CODE, encode, learn_encoding


@dataclass(repr=False, eq=False)
class ClinicalTerms(BaseEstimator):
    """Turns samples × `names` of text into standardised terms: each number, and an indicator of
    each level but the first. A gap gets the training mean, and a number is clipped to the training
    range."""

    names: Sequence[str]

    def fit(self, columns: np.ndarray) -> Self:
        self.encoding_ = learn_encoding(columns, self.names)
        values = encode(columns, self.encoding_)
        self.low_, self.high_ = values.min(axis=0), values.max(axis=0)
        self.spread_ = np.where(self.high_ > self.low_, values.std(axis=0), 1)
        return self

    @property
    def terms(self) -> np.ndarray:
        """A record for each, with its column's `name`, its `level` or "", and its `mean`."""
        return self.encoding_[~self.encoding_["reference"]]

    def transform(self, columns: np.ndarray) -> np.ndarray:
        values = np.clip(encode(columns, self.encoding_), self.low_, self.high_)
        return (values - self.terms["mean"]) / self.spread_

    def beyond(self, columns: np.ndarray) -> np.ndarray:
        """Samples × terms: how many times the training range's width each lies outside that."""
        values, width = encode(columns, self.encoding_), np.maximum(self.high_ - self.low_, 1e-12)
        return np.maximum(self.low_ - values, values - self.high_).clip(0) / width

    def check_levels(self, columns: Any) -> None:
        """Refuse another file's spelling of a level, such as male for M, which would be a gap."""
        for column, name in enumerate(self.names):
            levels = self.encoding_["level"][self.encoding_["column"] == column]
            values = np.strings.lstrip(columns[:, column].astype(str), CODE)
            if any(levels) and (new := sorted({*values.tolist()} - {*levels, ""})):
                raise DclError(
                    f"The column {name!r} holds {listing(new)}, and the model knows only "
                    f"{listing(levels.tolist())}. Write those, or leave the cells empty."
                )
