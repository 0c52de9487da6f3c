"""Greedy rankings that lower the Bhattacharyya bound on the error, summed over pairs of classes.

A pair that is already told apart stops counting, so an easy class cannot take the whole panel.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from dcltool.methods.discriminant.models import Moments

# This share of the median variance is added to each, so that a flat feature cannot win by luck.
_FLOOR = 0.3


def correlated(data: Moments, size: int, units: np.ndarray, *, shrink: float) -> np.ndarray:
    """Under LDA with covariances times 1 - `shrink`, where the bound is exp(-Mahalanobis² / 8).

    The variance floor is set before scaling, which `units` undoes. Only the chosen features' rows
    of the covariance matrix are computed.
    """
    residuals = data.residuals
    variance = np.einsum("ij,ij->j", residuals, residuals)
    variance += _FLOOR * np.median(variance * units**2) / units**2 + 1e-6
    first, second = np.triu_indices(len(data.means), 1)
    gaps = data.means[first] - data.means[second]
    distance = np.zeros(len(gaps), gaps.dtype)
    factor = np.zeros((size, len(variance)), gaps.dtype)
    order: list[int] = []
    for step in range(size):
        gain = gaps * gaps / variance
        bound = np.exp((distance.min() - distance) / 8) @ np.exp(gain / -8)
        bound[order] = np.inf
        order.append(best := int(bound.argmin()))
        distance += gain[:, best]
        # A step of Cholesky conditions every feature's gaps and variance on the new one.
        root = np.sqrt(variance[best])
        covariance = (1 - shrink) * (residuals[:, best] @ residuals)
        factor[step] = (covariance - factor[:step, best] @ factor[:step]) / root
        gaps -= np.outer(gaps[:, best] / root, factor[step])
        variance = np.maximum(variance - factor[step] ** 2, 1e-6)
    return np.array(order)


def independent(data: Moments, size: int, units: np.ndarray) -> np.ndarray:
    """For independent features, whose variances may differ between the classes.

    It ignores `units`, so that one of the rankings is the same in whatever units features come.
    """
    k, dtype = len(data.means), data.means.dtype
    own = k * np.eye(k, dtype=dtype)[data.y].T @ data.residuals**2
    pooled, trust = own.mean(axis=0), (data.counts / (data.counts + 10)).astype(dtype)[:, None]
    variance = trust * own + (1 - trust) * pooled + _FLOOR * np.median(pooled) + 1e-6
    first, second = np.triu_indices(k, 1)
    both = (variance[first] + variance[second]) / 2
    overlap = np.exp((data.means[first] - data.means[second]) ** 2 / both / -8)
    overlap *= np.sqrt(np.sqrt(variance[first] * variance[second]) / both)
    overlap += 1e-20
    left = np.ones(len(first), dtype)
    order: list[int] = []
    for _ in range(size):
        bound = left @ overlap
        bound[order] = np.inf
        order.append(int(bound.argmin()))
        left *= overlap[:, order[-1]]
        left /= left.max()
    return np.array(order)


# The first is the default.
RANKINGS: dict[str, Callable[..., np.ndarray]] = {
    "half of the correlations between features": partial(correlated, shrink=0.5),
    "little of the correlations between features": partial(correlated, shrink=0.8),
    "most of the correlations between features": partial(correlated, shrink=0.2),
    "each class's own variances, and no correlations": independent,
}
