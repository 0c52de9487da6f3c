"""Each cohort's level and spread of each feature, and which cohorts share a scale."""

import numpy as np
import pandas as pd

from dcltool.blocks import column_blocks
from dcltool.engine.cohorts import cell_sizes, levels
from dcltool.engine.profile import tamed

# A feature's spread in the other cohorts counts for this many samples in a cohort's own. A small
# cohort, or one in which a feature is all zeros, would otherwise have none to divide by.
_PRIOR = 5
# Cohorts share a scale if the typical feature's level differs by fewer standard deviations.
_NEAR = 3.0


def scales(X: np.ndarray, cohort: np.ndarray, strata: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
    spread = np.sqrt((freedom * np.exp(logs).fillna(0) + _PRIOR * expected) / (freedom + _PRIOR))
    spread = np.where(np.isnan(plain), np.nan, spread)
    centred = np.nan_to_num((means - plain[:, None]) / spread[:, None])
    return plain + spread * levels(centred, cohort, strata), spread


def sharing_a_scale(
    bases: np.ndarray, level: np.ndarray, spread: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """The most cohorts that are near one of them, that one first. Of equals, the largest.

    `bases` are those of their logarithms.
    """
    step = -(-level.shape[1] // 300)
    level, spread = level[:, ::step], spread[:, ::step]
    pairs = (np.abs(level - a) / np.minimum(spread, b) for a, b in zip(level, spread, strict=True))
    near = np.array([pd.DataFrame(each).median(axis=1) < _NEAR for each in pairs])
    near = near & (bases == bases[:, None]) | np.eye(len(near), dtype=bool)
    best = np.lexsort((sizes, near @ sizes, near.sum(axis=1)))[-1]
    return np.array([best, *np.setdiff1d(np.flatnonzero(near[best]), best)])
