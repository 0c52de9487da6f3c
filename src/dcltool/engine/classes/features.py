"""How single features differ between the classes."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from dcltool.blocks import column_blocks, distinct_values
from dcltool.engine.evidence import Evidence, weigh_evidence
from dcltool.engine.samples import per_subject

# Of the variance between subjects, the share that no real marker's classes explain.
_COPY = 0.99


def f_statistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """F for each column: 0 where it is constant, and huge where only the classes differ."""
    _, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    members, between, within = np.eye(len(sizes))[codes].T, *np.empty((2, X.shape[1]))
    for block in column_blocks(X):
        values = np.subtract(X[:, block], X[0, block], dtype=float)  # A constant becomes zeros.
        means = members @ values / sizes[:, None]
        between[block] = sizes @ np.square(means - sizes @ means / len(X))
        values -= means[codes]
        within[block] = np.einsum("ij,ij->j", values, values)
    with np.errstate(all="ignore"):
        statistic = between / (len(sizes) - 1) / (within / (len(X) - len(sizes)))
    return np.minimum(np.nan_to_num(statistic), 1e300)


def class_evidence(
    X: np.ndarray,
    y: np.ndarray,
    subjects: np.ndarray,
    given: np.ndarray,
    spread: np.ndarray | None,
    cohort: np.ndarray | None = None,
    modality: np.ndarray | None = None,
) -> Evidence:
    """That the classes differ in each column, with one value for each subject and class."""
    codes = np.unique(() if cohort is None else cohort)
    cohorts = (np.asarray(cohort)[:, None] == codes).astype(float) if len(codes) > 1 else None
    if np.bincount(subjects).max() > 1:
        cohorts = None if cohorts is None else per_subject(cohorts, y, subjects)[0]
        (X, *_), (given, y, _) = (per_subject(values, y, subjects) for values in (X, given))
    return weigh_evidence(X, np.eye(y.max() + 1)[y], given, spread, cohorts, modality)


def effect_sizes(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Classes × features: the class's mean minus that of the rest, and the same as Hedges' g.

    Gaps take no part. Both are NaN where either side has fewer than two values.
    """
    gaps, effects, frame = [], [], pd.DataFrame(X)
    for inside, outside in ((frame[y == c], frame[y != c]) for c in np.unique(y)):
        freedom = inside.count() + outside.count() - 2
        pooled = sum((side.count() - 1) * side.var() for side in (inside, outside)) / freedom
        gaps.append((inside.mean() - outside.mean()).where(pooled.notna()))
        effects.append((1 - 3 / (4 * freedom - 1)) * gaps[-1] / np.sqrt(pooled.clip(1e-24)))
    return np.array(gaps), np.array(effects)


def copies_of_classes(X: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Mask of the features that the classes explain as they do no real marker. `X` has no gaps."""
    parts = []
    for block in column_blocks(X):
        means, labels, _ = per_subject(X[:, block], y, subjects)
        parts.append(f_statistic(means, labels))
    between, within = y.max(), len(labels) - y.max() - 1
    statistic = np.concatenate(parts)
    explained = 1 - within / (within + between * statistic)
    # Among many features and few subjects, one can do as well by luck.
    unlucky = fdtrc(between, within, statistic) * X.shape[1] < 0.01
    # Real markers come in families. A noisy copy towers over every other feature.
    towering = statistic > 10 * np.sort(statistic)[-min(3, len(statistic))]
    return unlucky & ((explained >= _COPY) | ((explained >= 0.9) & towering))


def codes_of_classes(X: np.ndarray, y: np.ndarray, bins: list[float]) -> np.ndarray:
    """Mask of the features with as few values as there are classes, which follow those nine times
    in ten, and of the measurement that the bins were cut from."""
    found = np.zeros(X.shape[1], dtype=bool)
    if len(X) < 20:
        return found
    levels = distinct_values(X)
    few = np.flatnonzero((levels > 1) & (levels <= y.max() + 1) & (np.isnan(X).mean(axis=0) < 0.2))
    # Where most features are codes, as genotypes are, one such marker is nothing strange.
    for column in few if len(few) <= min(max(5, X.shape[1] / 4), 200) else ():
        shares = pd.crosstab(X[:, column], y, normalize="columns").to_numpy()
        found[column] = shares.max(axis=0).mean() >= 0.9 and np.ptp(shares.argmax(axis=0))
    if bins:
        low, high = (
            np.array([end.reduce(X[y == c]) for c in np.unique(y)]) for end in (np.fmin, np.fmax)
        )
        found |= (low[0] > bins[0]) & (high[-1] <= bins[-1]) & (high[:-1] < low[1:]).all(axis=0)
    return found
