"""The evidence that single features are related to an outcome, whatever its kind."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import orth
from scipy.special import fdtrc

from dcltool.blocks import column_blocks

# benchmarks/ablation.py shows what each of these buys.
REACH = 1.0  # Interquartile ranges from a quartile to its fence.
WIDE = 3.0  # Interquartile ranges to the fences of a model for other cohorts.
NARROWEST = 0.3  # An interquartile range counts as at least this many standard deviations.
PRIOR = 4.0  # Degrees of freedom with which the typical variance enters each feature's.
FARTHEST = 4.0  # The typical variance counts as at most this many times a feature's own.


def fences(
    X: np.ndarray, reach: float | None = None, cohort: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Limits for each column's outliers. They stay apart where most of its values are equal.

    A `cohort` in which a column is constant, as where it was not measured, does not narrow them.
    """
    ends = np.empty((2, X.shape[1]))
    for block in column_blocks(X):
        ordered = X[:, block].T.copy()
        count = np.full(len(ordered), len(X)) if cohort is None else _blank_flat(ordered, cohort)
        ordered.sort()
        places = np.column_stack([count // 4, count - 1 - count // 4])
        first, third = np.take_along_axis(ordered, places, axis=1).T
        if (count == len(X)).all():
            ordered -= ordered.mean(axis=1, keepdims=True)
            deviation = np.sqrt(np.einsum("ij,ij->i", ordered, ordered) / len(X))
        else:
            deviation = np.nanstd(ordered, axis=1)
        width = (reach or REACH) * np.maximum(third - first, NARROWEST * deviation)
        ends[:, block] = first - width, third + width
    return ends[0], ends[1]


def _blank_flat(rows: np.ndarray, cohort: np.ndarray) -> np.ndarray:
    """Put NaN where a row is constant in some cohorts but not all. Returns what each has left."""
    codes, places = np.unique(cohort, return_inverse=True)
    flat = np.column_stack([np.ptp(rows[:, cohort == code], axis=1) == 0 for code in codes])
    blank = (flat & ~flat.all(axis=1, keepdims=True))[:, places]
    rows[blank] = np.nan
    return (~blank).sum(axis=1)


@dataclass(frozen=True)
class Evidence:
    """For each feature: its moderated `statistic` F, its false discovery rate `fdr`, the
    `typical` residual variance of all features in its own units, and its `p`-value."""

    statistic: np.ndarray
    fdr: np.ndarray
    typical: np.ndarray
    p: np.ndarray


def weigh_evidence(
    X: np.ndarray,
    design: np.ndarray,
    given: np.ndarray,
    spread: np.ndarray | None = None,
    cohorts: np.ndarray | None = None,
    modality: np.ndarray | None = None,
    subjects: np.ndarray | None = None,
) -> Evidence:
    """Test each column of `X` for what the columns of `design` explain of it beyond those `given`.

    The rows are independent, unless `subjects` says whose each is. `spread` is what each column was
    divided by in scaling: variances are alike in measured units, and no longer after it. Each
    `modality` has a typical variance and a false discovery rate of its own.

    `cohorts` has a column for each, with 1 for its rows. The test is then within cohorts. An
    effect that clearly differs between them counts only as far as it holds without the cohort that
    shows it most.
    """
    given = given if cohorts is None else np.column_stack([given, cohorts])
    known = orth(np.column_stack([np.ones(len(X)), given]))
    rest = design - known @ (known.T @ design)
    axes, lengths, _ = np.linalg.svd(rest, full_matrices=False)
    tested = axes[:, lengths > 1e-8 * np.linalg.norm(design)]
    (explained, left), confirmed = np.empty((2, X.shape[1])), np.ones(X.shape[1])
    count, freedom = max(tested.shape[1], 1), max(len(X) - known.shape[1] - tested.shape[1], 1)
    repeated = subjects is not None and np.bincount(subjects).max() > 1
    for block in column_blocks(X):
        values = X[:, block] - X[0, block]  # A constant becomes zeros.
        values -= known @ (known.T @ values)
        explained[block] = np.square(tested.T @ values).sum(axis=0)
        left[block] = np.einsum("ij,ij->j", values, values)
        if cohorts is not None:
            confirmed[block] = confirmed_share(X[:, block], values, tested, cohorts, freedom)
        if repeated:
            confirmed[block] /= _design_effect(values, tested, np.asarray(subjects))
    own, left = left / (freedom + count), np.maximum(left - explained, 0)
    units = np.ones(len(own)) if spread is None else np.square(spread)
    typical, fdr = np.empty((2, len(own)))
    for part in modalities(modality, len(own)):
        typical[part] = np.median((left * units)[part]) / freedom / units[part]
    # Without the cap, a feature in far smaller units than the others could never show anything.
    typical = np.minimum(typical, FARTHEST * own)
    variance = (left + PRIOR * typical) / (freedom + PRIOR)
    statistic = confirmed * explained / count / np.maximum(variance, 1e-12 * own + 1e-200)
    freedom = min(freedom, len(np.unique(np.asarray(subjects))) - 2) if repeated else freedom
    p = fdtrc(count, max(freedom, 1) + PRIOR, statistic)
    for part in modalities(modality, len(own)):
        fdr[part] = _adjusted(p[part])
    return Evidence(statistic, fdr, typical, p)


def modalities(modality: np.ndarray | None, width: int) -> list[np.ndarray]:
    """The positions of each one's features. Without any, all features are one."""
    codes = np.zeros(width) if modality is None else modality
    return [np.flatnonzero(codes == code) for code in np.unique(codes)]


def _design_effect(values: np.ndarray, tested: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """How much a test overstates each column's evidence, since a subject's samples are alike.

    It follows from how alike they are in the column, and in what is `tested` (Moulton's factor).
    """
    members = sparse.csr_array((np.ones(len(values)), (subjects, np.arange(len(values)))))
    visits, rest = members.sum(axis=1), values - tested @ (tested.T @ values)
    squares = np.einsum("ij,ij->j", rest, rest)
    shared = (np.square(members @ rest).sum(axis=0) - squares) / (visits @ (visits - 1))
    alike = (shared * len(values) / np.maximum(squares, 1e-200)).clip(0, 1)
    return 1 + alike * max(np.square(members @ tested).sum() / max(tested.shape[1], 1) - 1, 0)


def confirmed_share(
    X: np.ndarray, values: np.ndarray, tested: np.ndarray, cohorts: np.ndarray, freedom: int
) -> np.ndarray:
    """The share of each column's evidence that is left without its most favourable cohort, or 1
    where the cohorts do not clearly differ by Cochran's Q.

    `values` is `X` within cohorts, and `tested` has orthonormal columns. A cohort in which a column
    is constant, as where it was not measured, has no say.
    """
    pooled = tested.T @ values
    # Each column's own direction among the tested ones: the effect that all cohorts give together.
    along = tested @ (pooled / np.maximum(np.linalg.norm(pooled, axis=0), 1e-300))
    varies = np.array([np.ptp(X[own > 0], axis=0) > 0 for own in cohorts.T])
    scores, weights = (varies * (cohorts.T @ (along * each)) for each in (values, along))
    weights = np.where(weights > 1e-9, weights, 0)

    def explained(score: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return np.square(score) / np.where(weight > 1e-9, weight, np.inf)

    total, weight, others = scores.sum(axis=0), weights.sum(axis=0), (weights > 0).sum(axis=0) - 1
    apart, together = explained(scores, weights).sum(axis=0), explained(total, weight)
    noise = (np.square(values).sum(axis=0) - apart) / np.maximum(weight * freedom - others, 1)
    statistic = (apart - together).clip(0) / others.clip(1) / np.maximum(noise, 1e-200)
    differ = (others > 0) & (fdtrc(others.clip(1), freedom, statistic) < 0.01)
    weakest = explained((total - scores).clip(0), weight - weights).min(axis=0)
    return np.where(differ, np.minimum(weakest / np.maximum(together, 1e-200), 1), 1)


def _adjusted(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's. scipy.stats has it too, but takes longer to load than a search."""
    order, adjusted = np.argsort(p)[::-1], np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return adjusted
