"""The preprocessing step as a scikit-learn transformer."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.utils import Tags

from dcltool.blocks import column_blocks, row_blocks
from dcltool.errors import DclError
from dcltool.plugin.calls import call
from dcltool.plugin.validation import checked, seen, unseen
from dcltool.preprocessing import PREPROCESS, counts
from dcltool.preprocessing.count_signs import looks_like_counts, whole_rows
from dcltool.preprocessing.normalize import match_quantiles, quantile_reference, sample_medians
from dcltool.preprocessing.prepared import Prepared


def looks_unlogged(X: np.ndarray) -> bool:
    """No value is negative, and the positive ones are large or have a long right tail.

    Large: over 1% exceed 100, which no logged intensity does. A long tail: skewness above 2,
    as ratios and proportions have. Logged expression data has a skewness below 1.
    """
    if np.fmin.reduce(X, axis=None, initial=0) < 0 or not (count := np.count_nonzero(X > 0)):
        return False
    if np.count_nonzero(X > 100) > 0.01 * count:
        return True
    mean, squares, cubes = np.sum(X, where=X > 0) / count, 0.0, 0.0
    for block in row_blocks(X):
        deviations = X[block][X[block] > 0] - mean
        squares += deviations @ deviations
        cubes += (deviations * deviations) @ deviations
    return bool(cubes / count > 2 * (squares / count) ** 1.5)


def without_columns(X: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """`X[:, kept]`, written over `X`, which must be in row order."""
    if kept.all():
        return X
    narrow = X.reshape(-1)[: len(X) * kept.sum()].reshape(len(X), -1)
    for block in row_blocks(X):
        narrow[block] = X[block].compress(kept, axis=1)
    return narrow


def _strata(y: ArrayLike | None, samples: int) -> np.ndarray:
    """A measured outcome has nearly as many values as samples, which would let any feature pass."""
    values = np.zeros(samples) if y is None else np.asarray(y)
    grouped = values.dtype.kind in "biuOSU" or (values.dtype.kind == "f" and not (values % 1).any())
    return values if grouped else np.zeros(samples)


class NothingLeft(DclError):
    """Preprocessing keeps no feature."""


@dataclass(repr=False, eq=False, kw_only=True)
class Preprocessor(Prepared, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Log, normalise, filter, correct, impute and scale, in that order.

    Read counts are normalised before their logarithm is taken.

    Beside the options of `dcltool preprocess`: `label_free` says that a gap means a value too low
    to detect; `correction` is an unfitted correction method; `panel` is a mask of the features to
    keep in place of the `max_missing` rule; the scaled values are divided by `damping`.

    Attributes
    ----------
    kept_ : mask of the features that `transform` returns.
    base_, offset_ : the logarithm taken is log_base(x + offset); base 0 means none.
    floor_, least_ : before that, a value of `least_` or below becomes `floor_`. A model file
        without `least_` means zero.
    normalize_, reference_ : the normalisation, with `auto` settled, and what it aims at. For `tmm`
        that is the mean library, with 0 for each gene that is too rare.
    per_ : under `tmm`, the library size to which counts are scaled. It is near a million.

    Examples
    --------
    >>> X = np.array([[1.0, np.nan, 7], [2, np.nan, np.nan], [3, 5, 9]])
    >>> Preprocessor(scale="minmax-feature").fit_transform(X).tolist()
    [[0.0, 0.0], [0.5, 0.5], [1.0, 1.0]]
    """

    max_missing: float = 0.5
    log: str = "auto"
    normalize: str = "auto"
    impute: str = "auto"
    scale: str = "zscore"
    label_free: bool = False
    correction: Any = None
    panel: np.ndarray | None = None
    damping: float = 1.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(
        self, X: Any, y: Any = None, groups: Any = None, batch: Any = None, covariates: Any = None
    ) -> Self:
        self.fit_transform(X, y, groups, batch, covariates)
        return self

    def fit_transform(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        groups: np.ndarray | None = None,
        batch: np.ndarray | None = None,
        covariates: np.ndarray | None = None,
        overwrite: bool = False,
    ) -> np.ndarray:
        """With `overwrite`, the result may take the memory of `X`."""
        options = checked(self, PREPROCESS.params)
        data = seen(self, X, allow_nan=True, fewest=2)
        data = np.array(data, order="C", copy=not overwrite or None)
        self.learn_units(data, self.log, y=y)
        self.kept_ = self._filter(data, y, self.common)
        data = without_columns(data, self.kept_)
        if self.correction is not None:
            self.correction_ = clone(self.correction)
            context = {"groups": groups, "batch": batch, "covariates": covariates}
            call(self.correction_.fit, self._detected(data), None, **context)
            self._correct(data, batch, covariates)
        return self._fill_and_scale(data, options)

    def learn_units(
        self, X: np.ndarray, log: str, lenient: bool = False, y: ArrayLike | None = None
    ) -> np.ndarray:
        """Learn the logarithm and the normalisation, and apply them in place.

        If `lenient`, a negative value counts as zero, where it would be refused a logarithm, and
        values that cannot be counts are not normalised, where they would be refused.
        """
        if self.takes_for_counts(X):
            if (genes := counts.expressed(X, _strata(y, len(X)))).any() and not (X < 0).any():
                return self._learn_depth(X, genes, str(log))
            if self.normalize == "tmm" and not lenient:
                raise counts.refusal(X)
        self._learn_log(X, str(log), lenient)
        self._learn_normalization(self._logged(X), self.normalize)
        self._normalize(X)
        return X

    def takes_for_counts(self, X: np.ndarray) -> bool:
        if self.normalize == "auto":
            return not self.label_free and looks_like_counts(X)
        return self.normalize == "tmm"

    @property
    def common(self) -> np.ndarray:
        """Mask of the features that are not counts of a rare gene."""
        return self.reference_ > 0 if self.normalize_ == "tmm" else np.array(True)

    def in_units(self, X: np.ndarray) -> np.ndarray:
        """Log and normalise in place."""
        if self.normalize_ == "tmm":
            return self._per_million(X, counts.effective_sizes(X, self.reference_))
        self._normalize(self._logged(X))
        return X

    def learn_like(self, other: "Preprocessor") -> None:
        """Take over what `learn_units` has taught the other."""
        for name in ("base_", "linear_", "offset_", "floor_", "least_", "normalize_", "reference_"):
            setattr(self, name, getattr(other, name))
        if other.normalize_ == "tmm":
            self.per_: float = other.per_

    def low_fill(self, lowest: np.ndarray, impute: str) -> np.ndarray:
        """For features with these lowest values, that of a gap, or NaN where a gap says nothing."""
        if impute == "auto" and self.label_free:
            # Half the lowest value seen. Values that arrived logged are taken as log2.
            return lowest / 2 if self.linear_ else lowest - (np.log10(2) if self.base_ == 10 else 1)
        return {"min": lowest, "zero": lowest - lowest}.get(impute, np.nan * lowest)

    def _fill_and_scale(self, data: np.ndarray, options: dict[str, Any]) -> np.ndarray:
        learned = [self._filled(data[:, block], options) for block in column_blocks(data)]
        self.mid_, self.fill_, self.center_, spread = np.hstack(learned)
        if options["scale"] == "minmax":
            self.center_[:], spread[:] = data.min(), np.ptp(data)
        # Dividing by a spread that is only rounding error would blow it up into a signal.
        self.spread_ = self.damping * np.where(spread > 1e-12 * np.abs(self.center_), spread, 1.0)
        return self._scaled(data)

    def transform(
        self,
        X: ArrayLike,
        batch: np.ndarray | None = None,
        absent: np.ndarray | None = None,
        covariates: np.ndarray | None = None,
    ) -> np.ndarray:
        """`absent` marks features that were not measured at all: they get the training median."""
        data = self.in_units(unseen(self, X, allow_nan=True).copy(order="C"))
        data = without_columns(data, self.kept_)
        if self.correction is not None:
            self._correct(data, batch, covariates)
        if absent is not None:
            np.copyto(data, self.mid_, where=np.isnan(data) & absent[..., self.kept_])
        np.copyto(data, self.fill_, where=np.isnan(data))
        data[:, self.ignored] = self.mid_[self.ignored]
        return self._scaled(data)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        return super().get_feature_names_out(input_features)[self.kept_]

    def check(self, X: np.ndarray) -> None:
        """Refuse now what would stop a fit to some of these samples."""
        if self.log in ("2", "10"):
            _check_loggable(X)
        if self.normalize == "tmm" and (X < 0).any():
            raise counts.refusal(X)

    def reads_labels(self, X: np.ndarray) -> bool:
        """Labels count only in the rules for missing values and for rare genes."""
        if self.normalize == "tmm" or (self.normalize == "auto" and whole_rows(X).any()):
            return True
        return self.panel is None and bool(np.isnan(X).any())

    def describe_log(self) -> str:
        if self.normalize_ == "tmm":
            return f"log{self.base_} " * bool(self.base_) + counts.UNIT
        if not self.base_:
            return "no logarithm"
        return f"log{self.base_}(x + {self.offset_:g})" if self.offset_ else f"log{self.base_}(x)"

    def _learn_depth(self, X: np.ndarray, genes: np.ndarray, log: str) -> np.ndarray:
        self.normalize_, self.base_ = "tmm", {"auto": 2, "none": 0, "2": 2, "10": 10}[log]
        self.linear_, self.floor_, self.least_ = not self.base_, 0.0, 0.0
        self.reference_, depths = counts.mean_library(X, genes)
        sizes = counts.effective_sizes(X, self.reference_)
        self.per_, self.offset_ = counts.cpm_constants(depths, sizes, bool(self.base_))
        return self._per_million(X, sizes)

    def _per_million(self, X: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        X *= self.per_ / sizes[:, None]
        return self._logged(X)

    def _learn_log(self, X: np.ndarray, log: str, lenient: bool) -> None:
        unlogged = looks_unlogged(X)
        self.base_ = {"auto": 2 if unlogged else 0, "none": 0, "2": 2, "10": 10}[log]
        self.linear_ = unlogged and not self.base_
        self.offset_ = self.floor_ = self.least_ = 0.0
        if self.base_:
            if (smallest := float(np.fmin.reduce(X, axis=None))) > 0:
                # No fill lies below this, so one lower limit in a formula serves gaps and zeros.
                most = 1 if self.impute == "zero" else np.inf
                self.floor_ = self.least_ = min(smallest / 2, most)
            elif smallest < 0 and lenient:
                # Values within the noise of the background then differ little.
                self.offset_ = -float(np.median(X[X < 0]))
            else:
                _check_loggable(X)
                self.offset_ = float(np.min(X, where=X > 0, initial=1.0))

    def _logged(self, X: np.ndarray) -> np.ndarray:
        """In place."""
        if not self.base_:
            return X
        # A new sample may hold a zero or a negative value where the training samples had none.
        np.copyto(X, self.floor_, where=vars(self).get("least_", 0) >= X)
        if self.offset_:
            X += self.offset_
        return (np.log2 if self.base_ == 2 else np.log10)(X, out=X)

    def _learn_normalization(self, X: np.ndarray, normalize: str) -> None:
        self.normalize_ = normalize if normalize in ("median", "quantile") else "none"
        self.reference_ = np.empty(0)
        if normalize == "median":
            self.reference_ = np.nanmedian(sample_medians(self._detected(X)), keepdims=True)
        elif normalize == "quantile":
            self.reference_ = quantile_reference(X)

    def _detected(self, X: np.ndarray) -> np.ndarray:
        """`X` with NaN where the raw value was zero: not seen, so no guide to a sample's level."""
        if self.offset_:
            zero = self._logged(np.zeros(1))[0]
            return np.where(zero + 1e-12 < X, X, np.nan)
        return np.where(X > 0, X, np.nan) if self.linear_ else X

    def _normalize(self, X: np.ndarray) -> None:
        if self.normalize_ == "quantile":
            match_quantiles(X, self.reference_)
        elif self.normalize_ == "median":
            detected = self._detected(X)
            medians, known = sample_medians(detected)[:, None], ~np.isnan(detected)
            if self.linear_:
                np.multiply(X, self.reference_ / medians, out=X, where=known)
            else:
                np.add(X, self.reference_ - medians, out=X, where=known)

    def _correct(
        self, X: np.ndarray, batch: np.ndarray | None, covariates: np.ndarray | None
    ) -> None:
        """Only measured values move. A shifted gap or zero would spell out its sample's batch."""
        detected = self._detected(X)
        corrected = call(self.correction_.transform, detected, batch=batch, covariates=covariates)
        np.copyto(X, corrected, where=~np.isnan(detected))

    def _filter(self, X: np.ndarray, y: ArrayLike | None, common: np.ndarray) -> np.ndarray:
        missing = np.isnan(X)
        if self.panel is not None:
            kept = np.asarray(self.panel, dtype=bool)
        elif not missing.any():
            kept = np.ones(X.shape[1], dtype=bool) & common
        else:
            labels = _strata(y, len(X))
            shares = [missing[labels == label].mean(axis=0) for label in np.unique(labels)]
            kept = (np.min(shares, axis=0) <= self.max_missing + 1e-12) & common
        # An on/off marker can hold one value only, and still vary once its gaps are filled.
        varies = np.fmax.reduce(X, axis=0) > np.fmin.reduce(X, axis=0)
        if self.impute == "zero" or (self.impute == "auto" and self.label_free):
            varies |= missing.any(axis=0) & ~missing.all(axis=0)
        if not (kept & varies).any():
            raise NothingLeft(
                "No feature is left after preprocessing: each is constant, or missing in too many "
                "training samples. Check the matrix, or raise --max-missing."
            )
        return kept & varies

    def _filled(self, X: np.ndarray, options: dict[str, Any]) -> np.ndarray:
        """Fill the gaps of these columns. Returns their medians, fills, centres and spreads."""
        ordered = X.T.copy()
        ordered.sort()  # Several times faster than `nanmedian`. Gaps go last.
        gappy, known = np.flatnonzero(np.isnan(ordered[:, -1])), np.full(len(ordered), len(X))
        known[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
        columns, lowest = np.arange(len(ordered)), ordered[:, 0]
        mid = (ordered[columns, (known - 1) // 2] + ordered[columns, known // 2]) / 2
        fill = np.where(np.isnan(low := self.low_fill(lowest, options["impute"])), mid, low)
        if gappy.size:
            np.copyto(X, fill, where=np.isnan(X))

        center, spread = np.zeros(len(mid)), np.ones(len(mid))
        if options["scale"] == "zscore":
            center = X.mean(axis=0)
            deviations = X - center
            spread = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / len(X))
            if gappy.size:
                # Filling gaps with the median narrows a feature. Dividing by that narrowed spread
                # would give the most weight to the features that were measured least.
                spread[gappy] = np.maximum(spread[gappy], np.nanstd(ordered[gappy], axis=1))
        elif options["scale"] == "minmax-feature":
            center, spread = X.min(axis=0), np.ptp(X, axis=0)
        return np.array([mid, fill, center, spread])

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        X -= self.center_
        X /= self.spread_
        return X


def _check_loggable(X: np.ndarray) -> None:
    if (X < 0).any():
        raise DclError(
            f"The matrix holds negative values (down to {np.nanmin(X):g}), which have no "
            "logarithm. It may be logged already: use --log none or --log auto."
        )
