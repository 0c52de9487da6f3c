"""The one linear search, for any outcome: its caller turns that into contrasts and residuals."""

import numpy as np

# benchmarks/ablation.py shows what each of these buys.
HALF_TRUST = 100  # With this many subjects, correlations between features count half.
FLOOR = 3.0  # This many typical variances are added to each, so that large differences come first.


def trust(subjects: float) -> float:
    """The factor on the covariances between features, which few subjects estimate badly."""
    return subjects / (subjects + HALF_TRUST)


def forward_search(
    contrasts: np.ndarray, residuals: np.ndarray, typical: np.ndarray, heed: float, size: int
) -> np.ndarray:
    """The columns in the order in which each adds most to those before it.

    A row of `contrasts` is each feature's difference between two classes, or its covariance with a
    number. `residuals.T @ residuals` is the features' covariance, which counts `heed` times off its
    diagonal. Only the chosen features' rows of it are computed.

    A step lowers the sum of exp(-Mahalanobis distance² / 8) over the contrasts. For two classes
    that is Bhattacharyya's bound on the error, so a pair that is told apart already stops counting.
    With one contrast, it is least-squares forward selection.
    """
    variance = np.einsum("ij,ij->j", residuals, residuals) + FLOOR * typical
    least = 1e-9 * (variance + np.square(contrasts).max(axis=0)) + 1e-200
    gaps, distance, factor = (
        contrasts.copy(),
        np.zeros(len(contrasts)),
        np.zeros((size, len(least))),
    )
    order: list[int] = []
    for step in range(size):
        variance = np.maximum(variance, least)
        reached = gaps * gaps / variance + distance[:, None]
        nearest = reached.min(axis=0)
        bound = np.log(np.exp((nearest - reached) / 8).sum(axis=0)) - nearest / 8
        bound[order] = np.inf
        order.append(best := int(bound.argmin()))
        distance = reached[:, best]
        # A step of Cholesky conditions every feature's contrasts and variance on the new one.
        root, covariance = np.sqrt(variance[best]), heed * (residuals[:, best] @ residuals)
        factor[step] = (covariance - factor[:step, best] @ factor[:step]) / root
        gaps -= (gaps[:, best] / root)[:, None] * factor[step]
        variance -= factor[step] ** 2
    return np.array(order, dtype=int)
