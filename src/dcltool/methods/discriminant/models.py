"""Gaussian discriminants. One Cholesky factor gives a panel's predictions at all its sizes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

MODELS = ("nearly diagonal LDA", "nearly full LDA", "regularised QDA")


@dataclass(frozen=True)
class Standardized:
    """`Z` is the values clipped to `low` and `high`, less `center`, over `scale`.

    Single precision halves the time of the rankings, which read all of `Z` at every step.
    """

    Z: np.ndarray
    low: np.ndarray
    high: np.ndarray
    center: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        """Clip at Tukey's fences, which stay open where most of a feature's values are equal."""
        ordered, quarter = np.sort(X, axis=0), len(X) // 4
        first, third = ordered[quarter], ordered[-1 - quarter]
        reach = 1.5 * np.maximum(third - first, 0.3 * X.std(axis=0))
        low, high = first - reach, third + reach
        Z = np.clip(X, low, high, out=ordered)
        center, scale = Z.mean(axis=0), Z.std(axis=0)
        scale[scale < 1e-12 * np.abs(center) + 1e-100] = 1
        Z -= center
        Z /= scale
        return cls(np.ascontiguousarray(Z, dtype=np.float32), low, high, center, scale)


def visit_weights(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """A subject's samples in one class share a weight of 1."""
    cells = subjects * (y.max() + 1) + y
    return 1 / np.bincount(cells)[cells]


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


def whiteners(data: Moments, panel: np.ndarray) -> np.ndarray:
    """Models × classes × panel × panel: the inverse Cholesky factor of each covariance.

    Its leading block is that of the panel's leading features.
    """
    residuals, k = data.residuals[:, panel].astype(float), len(data.means)
    pooled = residuals.T @ residuals
    own = np.array([k * (part := residuals[data.y == c]).T @ part for c in range(k)])
    trust = (data.counts / (data.counts + 30))[:, None, None]

    def shrunk(covariance: np.ndarray, shrink: float, ridge: float) -> np.ndarray:
        diagonal = (covariance + ridge) * np.eye(len(panel))
        factor = np.linalg.cholesky((1 - shrink) * covariance + shrink * diagonal)
        return np.broadcast_to(np.linalg.inv(factor), own.shape)

    mixed = trust * own + (1 - trust) * pooled
    return np.array([shrunk(pooled, 0.8, 0.02), shrunk(pooled, 0.1, 0.02), shrunk(mixed, 0.5, 0.3)])


def nested_logits(Z: np.ndarray, data: Moments, panel: np.ndarray) -> np.ndarray:
    """Sizes × models × samples × classes: log-densities from the panel's first 1, 2, … columns."""
    whiten = whiteners(data, panel)
    white = (Z[:, panel] - data.means[:, None, panel]) @ whiten.swapaxes(-1, -2)
    terms = np.log(np.diagonal(whiten, axis1=-2, axis2=-1))[:, :, None] - white**2 / 2
    return terms.cumsum(axis=-1).transpose(3, 0, 2, 1)
