"""Preprocessing for cohorts that were measured apart, each perhaps on its own scale."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dcltool.blocks import column_blocks
from dcltool.engine.cohorts import cell_sizes, levels
from dcltool.engine.profile import tamed
from dcltool.errors import DclError
from dcltool.plugin.validation import checked, seen
from dcltool.preprocessing import PREPROCESS
from dcltool.preprocessing.preprocessor import Preprocessor, without_columns

# benchmarks/cohorts.py shows what each of these buys.
PRIOR = 5  # Samples for which a feature's spread in the other cohorts counts in a cohort's own.
FADING = -0.3  # Below this correlation of level and gaps over the features, a gap is a low value.
# Cohorts share a scale if the typical feature's level differs by fewer standard deviations.
_NEAR = 3.0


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
        data = np.array(
            seen(self, X, allow_nan=True, fewest=2), order="C", copy=not overwrite or None
        )
        members, strata = [np.flatnonzero(cohort == c) for c in range(len(codes))], _coded(y)[1]
        parts = []
        for code, rows in zip(codes, members, strict=True):
            part, data[rows] = in_own_units(self, data[rows])
            listed = (
                code in self.label_free if isinstance(self.label_free, tuple) else self.label_free
            )
            part.label_free = listed or _fades_out(data[rows])
            parts.append(part)
        kept = self._filter(data, y)
        low = np.array(
            [_fill_low(p, data, r, options) for p, r in zip(parts, members, strict=True)]
        )
        level, spread = _scales(data, cohort, strata)

        typical = _sharing_a_scale(parts, level, spread, np.bincount(cohort))
        to_level, to_spread = (
            pd.DataFrame(v[typical]).median().to_numpy() for v in (level, spread)
        )
        if not (kept := kept & np.isfinite(to_level + to_spread)).any():
            raise DclError(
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
        self.fill_ = pd.DataFrame(low[typical]).median().fillna(pd.Series(self.mid_)).to_numpy()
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


def in_own_units(like: Preprocessor, X: np.ndarray) -> tuple[Preprocessor, np.ndarray]:
    """Log and normalise one cohort's values in place. Returns a preprocessor that does so, too."""
    part, auto = Preprocessor(**like.get_params(deep=False)), like.log == "auto"
    part.n_features_in_ = X.shape[1]
    part.learn_units(X, "2" if auto and has_background(X) else like.log, lenient=True)
    return part, X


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


def _fill_low(part: Preprocessor, X: np.ndarray, rows: np.ndarray, options: dict) -> np.ndarray:
    """Fill those gaps of these rows that stand for a value. Returns the fills, or NaN."""
    low = part.low_fill(np.fmin.reduce(values := X[rows]), options["impute"])
    X[rows] = np.where(np.isnan(values), low, values)
    return low


def _scales(X: np.ndarray, cohort: np.ndarray, strata: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cohorts × features: the level, and the spread within strata. Both are NaN without values."""
    shape, cells = cell_sizes(cohort, strata).shape, cohort * (strata.max() + 1) + strata
    counts, means, squares = np.zeros((3, shape[0] * shape[1], X.shape[1]))
    for block in column_blocks(X):
        for cell in np.unique(cells):
            known = ~np.isnan(values := tamed(X[cells == cell, block]))
            counts[cell, block] = count = known.sum(axis=0)
            means[cell, block] = mean = values.sum(axis=0, where=known) / np.maximum(count, 1)
            squares[cell, block] = np.square(values - mean).sum(axis=0, where=known)
    counts, means, squares = (each.reshape(*shape, -1) for each in (counts, means, squares))
    with np.errstate(all="ignore"):
        plain = (counts * means).sum(axis=1) / counts.sum(axis=1)
        means = np.where(counts > 0, means, plain[:, None])
        # A feature that is constant within each stratum still has the gap between those.
        apart = (counts * np.square(means - plain[:, None])).sum(axis=1)
        variance = (squares.sum(axis=1) + 1e-4 * apart) / (freedom := (counts - 1).clip(0).sum(1))
        logs = pd.DataFrame(np.log(variance)).where(np.sqrt(variance) > 1e-12 * np.abs(plain))
    logs = logs.where(np.isfinite(logs))
    # Each cohort's own unit, by which its variances differ from the others' throughout.
    unit = (logs - logs.mean()).median(axis=1).fillna(0).to_numpy()[:, None]
    expected = np.exp((logs - unit).mean().to_numpy() + unit)
    spread = np.sqrt((freedom * np.exp(logs).fillna(0) + PRIOR * expected) / (freedom + PRIOR))
    spread = np.where(np.isnan(plain), np.nan, spread)
    centred = np.nan_to_num((means - plain[:, None]) / spread[:, None])
    return plain + spread * levels(centred, cohort, strata), spread


def _sharing_a_scale(
    parts: list[Preprocessor], level: np.ndarray, spread: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """The most cohorts that are near one of them, that one first. Of equals, the most samples."""
    step, bases = -(-level.shape[1] // 300), np.array([part.base_ for part in parts])
    level, spread = level[:, ::step], spread[:, ::step]
    pairs = (np.abs(level - a) / np.minimum(spread, b) for a, b in zip(level, spread, strict=True))
    near = np.array([pd.DataFrame(each).median(axis=1) < _NEAR for each in pairs])
    near = near & (bases == bases[:, None]) | np.eye(len(near), dtype=bool)
    best = np.lexsort((sizes, near @ sizes, near.sum(axis=1)))[-1]
    return np.array([best, *np.setdiff1d(np.flatnonzero(near[best]), best)])
