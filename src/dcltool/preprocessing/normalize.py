"""Normalisation of each sample against a reference learned from the training samples."""

import numpy as np
from scipy.stats import rankdata


def sample_medians(X: np.ndarray) -> np.ndarray:
    """Each row's median, or NaN for a row with no values."""
    return np.array([np.median(seen) if (seen := r[~np.isnan(r)]).size else np.nan for r in X])


def quantile_reference(X: np.ndarray) -> np.ndarray:
    """The mean of the rows' sorted values, each stretched to the full length over its gaps."""
    grid = np.linspace(0, 1, X.shape[1])
    total, rows = np.zeros(X.shape[1]), 0
    for row in X:
        seen = np.sort(row[~np.isnan(row)])
        if seen.size:
            total += np.interp(grid, np.linspace(0, 1, seen.size), seen)
            rows += 1
    return total / max(rows, 1)


def match_quantiles(X: np.ndarray, reference: np.ndarray) -> None:
    """Replace, in place, each value by the reference's value at the same quantile."""
    grid = np.linspace(0, 1, len(reference))
    for row in X:
        seen = ~np.isnan(row)
        count = int(seen.sum())
        position = (rankdata(row[seen]) - 1) / (count - 1) if count > 1 else 0.5
        row[seen] = np.interp(position, grid, reference)
