"""The evidence that single features are related to an outcome, whatever its kind."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import orth
from scipy.special import fdtrc

from dcltool.blocks import column_blocks

# benchmarks/ablation.py shows what each of these buys.
REACH = 1.0  # Interquartile ranges from a quartile to its fence.
NARROWEST = 0.3  # An interquartile range counts as at least this many standard deviations.
PRIOR = 4.0  # Degrees of freedom with which the typical variance enters each feature's.
FARTHEST = 4.0  # The typical variance counts as at most this many times a feature's own.


def fences(X: np.ndarray, reach: float | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Limits for each column's outliers. They stay apart where most of its values are equal."""
    ends, quarter = np.empty((2, X.shape[1])), len(X) // 4
    for block in column_blocks(X):
        ordered = X[:, block].T.copy()
        ordered.sort()
        first, third = ordered[:, quarter].copy(), ordered[:, -1 - quarter].copy()
        ordered -= ordered.mean(axis=1, keepdims=True)
        deviation = np.sqrt(np.einsum("ij,ij->i", ordered, ordered) / len(X))
        width = (reach or REACH) * np.maximum(third - first, NARROWEST * deviation)
        ends[:, block] = first - width, third + width
    return ends[0], ends[1]


@dataclass(frozen=True)
class Evidence:
    """For each feature: its moderated `statistic` F, its false discovery rate `fdr`, and the
    `typical` residual variance of all features, in its own units."""

    statistic: np.ndarray
    fdr: np.ndarray
    typical: np.ndarray


def weigh_evidence(
    X: np.ndarray,
    design: np.ndarray,
    given: np.ndarray,
    spread: np.ndarray | None = None,
    cohorts: np.ndarray | None = None,
) -> Evidence:
    """Test each column of `X` for what the columns of `design` explain of it beyond those `given`.

    The rows must be independent, such as one for each subject. `spread` is what each column was
    divided by in scaling: variances are alike in measured units, and no longer after it.

    `cohorts` has a column for each, with 1 for its rows. The test is then within cohorts. An
    effect that clearly differs between them must stand out from those differences too. One that a
    single cohort shows does not, however strong.
    """
    if cohorts is not None:
        given = np.column_stack([given, cohorts])
    statistic, freedoms, typical = _moderated(X, design, given, spread)
    if cohorts is not None:
        statistic /= disagreement(X, design, given, spread, cohorts)
    return Evidence(statistic, _adjusted(fdtrc(*freedoms, statistic)), typical)


def disagreement(
    X: np.ndarray, design: np.ndarray, given: np.ndarray, spread: Any, cohorts: np.ndarray
) -> np.ndarray:
    """How many times more each column's effect varies between the cohorts than by chance, or 1
    where that is not clear."""
    apart = (cohorts[:, :, None] * design[:, None]).reshape(len(X), -1)
    statistic, freedoms, _ = _moderated(X, apart, np.hstack([given, design]), spread)
    return np.where(fdtrc(*freedoms, statistic) < 0.01, statistic, 1)


def _moderated(
    X: np.ndarray, design: np.ndarray, given: np.ndarray, spread: np.ndarray | None
) -> tuple[np.ndarray, tuple[float, float], np.ndarray]:
    """Each column's F, its degrees of freedom, and the typical variance."""
    known = orth(np.column_stack([np.ones(len(X)), given]))
    rest = design - known @ (known.T @ design)
    axes, lengths, _ = np.linalg.svd(rest, full_matrices=False)
    tested = axes[:, lengths > 1e-8 * np.linalg.norm(design)]
    explained, left = np.empty((2, X.shape[1]))
    for block in column_blocks(X):
        values = X[:, block] - X[0, block]  # A constant becomes zeros.
        values -= known @ (known.T @ values)
        explained[block] = np.square(tested.T @ values).sum(axis=0)
        left[block] = np.einsum("ij,ij->j", values, values)
    count, freedom = max(tested.shape[1], 1), max(len(X) - known.shape[1] - tested.shape[1], 1)
    own, left = left / (freedom + count), np.maximum(left - explained, 0)
    units = np.ones(len(own)) if spread is None else np.square(spread)
    # Without the cap, a feature in far smaller units than the others could never show anything.
    typical = np.minimum(np.median(left * units) / freedom / units, FARTHEST * own)
    variance = (left + PRIOR * typical) / (freedom + PRIOR)
    statistic = explained / count / np.maximum(variance, 1e-12 * own + 1e-200)
    return statistic, (count, freedom + PRIOR), typical


def _adjusted(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's. scipy.stats has it too, but takes longer to load than a search."""
    order, adjusted = np.argsort(p)[::-1], np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return adjusted
