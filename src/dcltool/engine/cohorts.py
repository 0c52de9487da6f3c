"""Several cohorts in one matrix: what sets each apart, told from what sets the strata apart."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from dcltool.engine.samples import membership


def cell_sizes(cohort: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Cohorts × strata: the number of samples."""
    sizes = np.zeros((cohort.max() + 1, strata.max() + 1))
    np.add.at(sizes, (cohort, strata), 1)
    return sizes


def mixed(cohort: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Mask of the cohorts that have several strata. No other shows how those differ."""
    return membership(strata, cohort).sum(axis=1) > 1


def linked(cohort: np.ndarray, strata: np.ndarray, count: int) -> bool:
    """Whether all `count` strata can be compared within cohorts, directly or through others."""
    present = membership(strata, cohort)
    return present.shape[1] == count and connected_components(present.T @ present)[0] == 1


def levels(means: np.ndarray, cohort: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Cohorts × columns: the mean that each would have with equally many samples of each stratum.

    `means` is cohorts × strata × columns. They are fitted by least squares as a level for each
    cohort plus an effect for each stratum, so a cohort's mix of strata does not move its level.
    """
    sizes = cell_sizes(cohort, strata)
    shares = sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1)
    plain = np.einsum("cs,csf->cf", shares, means)
    within = np.einsum("cs,csf->sf", sizes, means - plain[:, None])
    information = np.diag(sizes.sum(axis=0)) - sizes.T @ shares
    return plain - shares @ np.linalg.pinv(information, 1e-9, hermitian=True) @ within


def levelled(X: np.ndarray, cohort: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """`X`, which has no gaps, with all cohorts moved to one level and its mean unchanged."""
    sizes = cell_sizes(cohort, strata)
    sums = np.zeros((*sizes.shape, X.shape[1]))
    np.add.at(sums, (cohort, strata), X)
    own = levels(sums / np.maximum(sizes, 1)[..., None], cohort, strata)[cohort]
    return X - (own - own.mean(axis=0))
