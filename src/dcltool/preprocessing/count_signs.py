"""Whether a matrix holds read counts. Whole numbers alone do not show that."""

from typing import Literal

import numpy as np

from dcltool.blocks import row_blocks
from dcltool.preprocessing.counts import READS, gene_totals, totals

_SAMPLED, _GENES = 500, 100


def count_evidence(X: np.ndarray) -> Literal["clear", "some", "none"]:
    """`clear` takes whole numbers, the breadth of a library, and the small values of counting.

    `some` is for a matrix with only part of that, whose totals differ enough for depth to matter.
    Without whole numbers that takes a thousand genes, since the total of fewer is often biology.
    """
    genes = _breadth(X)
    if genes < _GENES / 2:
        return "none"
    whole, counted = whole_rows(X).mean() > 0.5, _has_chance_zeros(X)
    if whole and counted and genes >= _GENES:
        return "clear"
    depth, partly = totals(X), whole or (counted and genes >= 10 * _GENES)
    return "some" if partly and depth.max() > 2 * depth[depth > 0].min() else "none"


def looks_like_counts(X: np.ndarray) -> bool:
    """The first test is quick, and settles it for most other data."""
    return bool(whole_rows(X).mean() > 0.5 and count_evidence(X) == "clear")


def whole_rows(X: np.ndarray) -> np.ndarray:
    """Mask of the samples in which over a fifth of the positive values are whole.

    salmon and RSEM share out only the reads that fit several genes, so many of their counts are.
    Values with one decimal are whole one time in ten, and large ones often are in single precision.
    """
    some = X[:, :: -(-X.shape[1] // _SAMPLED)]
    telling = (some > 0.5) & (some < 10_000)
    return 5 * (telling & (np.abs(some - np.rint(some)) < 0.005)).sum(axis=1) > telling.sum(axis=1)


def _breadth(X: np.ndarray) -> int:
    """How many features average ten reads, or 0 unless their range is that of a library.

    Scores and genotypes stay within 100, and features on one scale have much the same mean. In
    single cells, nearly all genes are rarer than the filter allows.
    """
    if np.fmin.reduce(X, axis=None) < 0 or not np.fmax.reduce(X, axis=None) > 100:
        return 0
    means = gene_totals(X) / len(X)
    common = int((means >= READS).sum())
    means = means[means > 0]
    return common if means.max() > 10 * means.min() and common > len(means) / 20 else 0


def _has_chance_zeros(X: np.ndarray) -> bool:
    """Whether 0, 1 and 2 are as frequent as counting makes them.

    Poisson counts of one rate have 2 × zeros × twos = ones², and unequal rates raise the left side.
    Rounded intensities have too few zeros for that. Those that were cut off at zero, or in which it
    stands for a gap, have a heap of zeros, and yet not clearly more ones than twos.
    """
    below = [[np.count_nonzero(X[b] < n + 0.5) for n in range(3)] for b in row_blocks(X)]
    zeros, ones, twos = np.diff(np.sum(below, axis=0), prepend=0.0)
    zeros -= np.count_nonzero(X[:, ~(np.fmax.reduce(X) > 0)] == 0)
    heaped = zeros > 4 * ones and ones < 1.25 * twos + 3 * np.sqrt(ones + twos)
    return bool(ones >= 10 and 2 * zeros * twos >= 1.2 * ones**2 and not heaped)
