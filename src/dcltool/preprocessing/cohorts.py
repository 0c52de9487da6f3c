"""Preprocessing for cohorts that were measured apart, each perhaps on its own scale."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dcltool.engine.cohorts import mixed
from dcltool.plugin.validation import checked, seen
from dcltool.preprocessing import PREPROCESS
from dcltool.preprocessing.preprocessor import NothingLeft, Preprocessor, without_columns
from dcltool.preprocessing.scales import scales, sharing_a_scale

# Below this correlation of level and gaps over the features, a gap is a low value.
# benchmarks/cohorts.py shows what that buys.
FADING = -0.3


@dataclass(repr=False, eq=False, kw_only=True)
class CohortPreprocessor(Preprocessor):
    """Takes each cohort's logarithm, normalises it and fills its gaps apart. Then each feature is
    brought to one level and one spread within strata, in all cohorts, and they are scaled together.

    Once fitted, it is the plain `Preprocessor` of the typical cohort, and is saved as one. `own`
    has that of each training cohort, by its code. `typical` has the codes of those that share the
    typical scale. `label_free` may be a tuple of codes.
    """

    label_free: Any = False

    def fit_transform(  # type: ignore[override]
        self, X: ArrayLike, y: np.ndarray, cohort: np.ndarray, overwrite: bool = False
    ) -> np.ndarray:
        options, (codes, cohort) = checked(self, PREPROCESS.params), _coded(cohort)
        data = seen(self, X, allow_nan=True, fewest=2)
        data = np.array(data, order="C", copy=not overwrite or None)
        members, parts = [np.flatnonzero(cohort == c) for c in range(len(codes))], []
        for code, rows in zip(codes, members, strict=True):
            free = self._is_label_free(code)
            part, data[rows] = in_own_units(self, data[rows], np.asarray(y)[rows], label_free=free)
            part.label_free = free or _fades_out(data[rows])
            parts.append(part)
        common = np.asarray(sum(part.common for part in parts) >= len(parts) / 2)
        kept = self._filter(data, y, common)
        if self.panel is None:  # A large cohort that lacks a feature must not veto it.
            whole = [np.isnan(data[rows]).mean(axis=0) <= self.max_missing for rows in members]
            kept |= (np.mean(whole, axis=0) >= 0.5) & common
        low = np.array([_fill_low(data, *own) for own in zip(parts, members, strict=True)])
        strata = _coded(y)[1]
        level, spread = scales(data, cohort, strata)

        bases = np.array([part.base_ for part in parts])
        # The level of a cohort of one stratum rests on the others, so it does not set the scale.
        able = np.flatnonzero((several := mixed(cohort, strata)) | (not several.any()))
        sizes = np.bincount(cohort) * np.isfinite(level).sum(axis=1)
        typical = able[sharing_a_scale(*(v[able] for v in (bases, level, spread, sizes)))]
        to_level, to_spread = _medians(level[typical]), _medians(spread[typical])
        if not (kept := kept & np.isfinite(to_level + to_spread)).any():
            raise NothingLeft(
                "No feature is left after preprocessing: each is constant within the cohorts, or "
                "missing in most of them. Check the matrix, and that the cohorts name their "
                "features alike."
            )
        # A cohort's value is `slope` times the typical cohort's, plus `origin`.
        slope = (spread / to_spread)[:, kept]
        origin, data = level[:, kept] - slope * to_level[kept], without_columns(data, kept)
        for rows, own_slope, own_origin in zip(members, slope, origin, strict=True):
            data[rows] = (data[rows] - own_origin) / own_slope

        self.learn_like(parts[typical[0]])
        self.kept_, self.typical = kept, codes[typical]
        data = self._fill_and_scale(data, options | {"impute": "median"})
        low = (low[:, kept] - origin) / slope
        self.own = {
            code: self._of_cohort(*own)
            for code, *own in zip(codes, parts, slope, origin, low, strict=True)
        }
        self.fill_ = np.where(np.isnan(fill := _medians(low[typical])), self.mid_, fill)
        # A sample that reads higher throughout moves a quiet feature by more of its spread.
        usual = np.median(deviation := data.std(axis=0) * self.spread_)
        self.drift = np.minimum(usual, 2 * deviation) / self.spread_
        return data

    def transform(  # type: ignore[override]
        self, X: np.ndarray, batch: Any = None, absent: Any = None, cohort: Any = None
    ) -> np.ndarray:
        """A sample of a training `cohort` is on that one's scale, and any other on the typical."""
        cohort = np.full(len(X), -1) if cohort is None else cohort
        prepared = np.empty((len(X), self.kept_.sum()))
        for code in np.unique(cohort):
            rows, own = cohort == code, self.own.get(code, self)
            lacking = None if absent is None else absent[rows]
            prepared[rows] = Preprocessor.transform(own, X[rows], absent=lacking)
        return prepared

    def reads_labels(self, X: np.ndarray) -> bool:
        return True

    def _is_label_free(self, code: int) -> bool:
        return code in self.label_free if isinstance(self.label_free, tuple) else self.label_free

    def _of_cohort(
        self, part: Preprocessor, slope: np.ndarray, origin: np.ndarray, low: np.ndarray
    ) -> Preprocessor:
        """Where a cohort has no value of a feature, it is taken to be on the typical scale."""
        slope, origin = np.nan_to_num(slope, nan=1), np.nan_to_num(origin)
        own, fill = copy(part), np.where(np.isnan(low), self.mid_, low)
        own.kept_, own.spread_ = self.kept_, self.spread_ * slope
        own.center_, own.mid_, own.fill_ = (
            np.array([self.center_, self.mid_, fill]) * slope + origin
        )
        return own


def in_own_units(
    like: Preprocessor, X: np.ndarray, y: np.ndarray | None = None, **own: Any
) -> tuple[Preprocessor, np.ndarray]:
    """Log and normalise one cohort's values in place. Returns a preprocessor that does so, too."""
    part, auto = Preprocessor(**like.get_params(deep=False) | own), like.log == "auto"
    part.n_features_in_ = X.shape[1]
    part.learn_units(X, "2" if auto and has_background(X) else like.log, lenient=True, y=y)
    return part, X


def _medians(values: np.ndarray) -> np.ndarray:
    """Of each column, and NaN without a warning for one that has no value."""
    return pd.DataFrame(values).median().to_numpy()


def _coded(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.unique(values, return_inverse=True)


def has_background(X: np.ndarray) -> bool:
    """Whether these are large intensities, of which subtracting a background left some below 0."""
    if not (negative := X[X < 0]).size:
        return False
    return bool(np.nanpercentile(X, 99) > max(100, -10 * np.median(negative)))


def _fades_out(X: np.ndarray) -> bool:
    """Whether the features with the lowest values have the most gaps, as at a detection limit."""
    if not (gaps := np.isnan(X)).any():
        return False
    features = pd.DataFrame({"gaps": gaps.mean(axis=0), "level": pd.DataFrame(X).mean()}).dropna()
    # Among few features, a correlation is easily luck.
    return bool(features.corr("spearman").iloc[0, 1] < min(FADING, -3 / np.sqrt(len(features))))


def _fill_low(X: np.ndarray, part: Preprocessor, rows: np.ndarray) -> np.ndarray:
    """Fill those gaps of these rows that stand for a value. Returns the fills, or NaN."""
    low = part.low_fill(np.fmin.reduce(values := X[rows]), part.impute)
    X[rows] = np.where(np.isnan(values), low, values)
    return low
