"""The classes' means, and the covariance within them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

# This share of a column's total variance is added to that within classes, which can be zero.
RIDGE = 0.01
# In a new cohort, all of a sample's values may read higher or lower by this many of the typical
# feature's standard deviations. benchmarks/cohorts.py shows what it buys.
DRIFT = 0.7


def visit_weights(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """A subject's samples in one class share a weight of 1."""
    cells = subjects * (y.max() + 1) + y
    return 1 / np.bincount(cells)[cells]


def even_weights(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """They sum to 1. Classes count equally, and so do the subjects of a class."""
    weights = visit_weights(y, subjects)
    return weights / np.bincount(y, weights)[y] / (y.max() + 1)


@dataclass(frozen=True)
class Moments:
    """`residuals.T @ residuals` is the covariance within classes, which count equally."""

    y: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    residuals: np.ndarray

    @classmethod
    def of(cls, Z: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> Self:
        weights = visit_weights(y, subjects)
        counts = np.bincount(y, weights)
        n, k, share = len(y), len(counts), weights / counts[y]
        means = (np.eye(k)[y].T * share).astype(Z.dtype) @ Z
        residuals = Z - means[y]
        residuals *= np.sqrt(share / k * n / max(n - k, 1)).astype(Z.dtype)[:, None]
        return cls(y, counts, means, residuals)

    def drifting(self, drift: np.ndarray) -> Self:
        """With a further source of variance, which moves all columns together by `drift`."""
        return replace(self, residuals=np.vstack([self.residuals, DRIFT * drift]))

    def solve(self, sides: np.ndarray) -> np.ndarray:
        """The inverse of the covariance, times `sides`. The columns must be standardised."""
        ridge = RIDGE * np.eye(len(sides))
        return np.linalg.solve(self.residuals.T @ self.residuals + ridge, sides)

    def beyond(self, given: Self) -> tuple[Self, np.ndarray]:
        """Those of what the `given` columns leave unexplained within classes, and the slopes."""
        slopes = given.solve(given.residuals.T @ self.residuals)
        if not slopes.size:
            return self, slopes
        left = self.residuals - given.residuals @ slopes
        return replace(self, means=self.means - given.means @ slopes, residuals=left), slopes
