"""Read counts on one scale: the filter, TMM factors and counts per million that edgeR documents.

TMM is the trimmed mean of M-values of Robinson and Oshlack (2010). Its reference is here the mean
of the training libraries. One of the libraries, as is usual, would put a patient in the model file.
"""

import numpy as np

from dcltool.blocks import row_blocks
from dcltool.errors import DclError

# These are edgeR's defaults, for filterByExpr, calcNormFactors and cpm.
READS, _TOTAL_READS, _LARGE_GROUP, _SHARE = 10, 15, 10, 0.7
_RATIO_TRIM, _LEVEL_TRIM = 0.3, 0.05
_PRIOR_COUNT = 2

UNIT = "counts per million by TMM"


def refusal(X: np.ndarray) -> DclError:
    cause = (
        "holds negative values" if (X < 0).any() else f"has no gene that often has {READS} reads"
    )
    return DclError(
        f"TMM is for read counts, and the matrix {cause}. Give raw counts, or do not normalise."
    )


def totals(X: np.ndarray) -> np.ndarray:
    """Each sample's reads. Gaps and negative values add nothing."""
    return np.concatenate([np.fmax(X[block], 0).sum(axis=1) for block in row_blocks(X)])


def gene_totals(X: np.ndarray) -> np.ndarray:
    return np.sum([np.fmax(X[block], 0).sum(axis=0) for block in row_blocks(X)], axis=0)


def expressed(X: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Mask of the genes with ten reads, at the median depth, in about as many samples as the
    smallest stratum has. Which samples those are plays no part."""
    fewest = float(np.unique(strata, return_counts=True)[1].min())
    fewest = min(fewest, _LARGE_GROUP + (fewest - _LARGE_GROUP) * _SHARE)
    if not (depth := totals(X)).any():
        return np.zeros(X.shape[1], dtype=bool)
    enough = np.where(depth > 0, READS * (depth / np.median(depth[depth > 0])), np.inf)
    samples = sum((X[block] >= enough[block, None]).sum(axis=0) for block in row_blocks(X))
    return (samples >= fewest - 1e-9) & (gene_totals(X) >= _TOTAL_READS)


def mean_library(X: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The samples' mean share of each of these `genes` at their mean depth, with 0 for the others,
    and each sample's depth in them."""
    shares, samples, depths = np.zeros(genes.sum()), np.zeros(genes.sum()), []
    for block in row_blocks(X):
        depth = totals(own := X[block].compress(genes, axis=1))
        shares += np.divide(1, depth, np.zeros(len(own)), where=depth > 0) @ np.fmax(own, 0)
        samples += (~np.isnan(own))[depth > 0].sum(axis=0)
        depths.append(depth)
    reference, depth = np.zeros(len(genes)), np.concatenate(depths)
    reference[genes] = shares / samples * depth[depth > 0].mean()
    return reference, depth


def effective_sizes(X: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each sample's reads times its TMM factor, from that sample and the `reference` alone.

    A gene that was not measured is left out of both. A sample without reads gets NaN.
    """
    genes = np.flatnonzero(reference)
    usual = reference[genes]
    return usual.sum() * np.array([_trimmed_ratio(row.take(genes), usual) for row in X])


def _trimmed_ratio(counts: np.ndarray, usual: np.ndarray) -> float:
    if not (seen := np.flatnonzero(counts > 0)).size:
        return np.nan
    usual_depth = usual.sum() - usual[np.isnan(counts)].sum()
    counts, usual = counts.take(seen), usual.take(seen)
    # These are in the order of the paper's M and A, which saves taking their logarithms.
    ratios, levels = counts / usual, counts * usual
    kept = np.flatnonzero(_inner(ratios, _RATIO_TRIM) & _inner(levels, _LEVEL_TRIM))
    if len(seen) < 2 or not kept.size:
        return float(counts.sum() / usual_depth)
    weights = 1 / (
        1 / counts.take(kept) + 1 / usual.take(kept) - 1 / counts.sum() - 1 / usual_depth
    )
    return float(np.exp(weights @ np.log(ratios.take(kept)) / weights.sum()))


def _inner(values: np.ndarray, trim: float) -> np.ndarray:
    """Mask without that share at each end. Equal values go by their mean rank."""
    ordered, cut = np.sort(values), int(len(values) * trim)
    ends = ordered[[cut, -1 - cut]]
    # Twice the mean place, from 0, of the values that equal each end.
    first, last = ordered.searchsorted(ends) + ordered.searchsorted(ends, "right") - 1
    above = values >= ends[0] if first >= 2 * cut else values > ends[0]
    return above & (values <= ends[1] if last <= 2 * (len(values) - 1 - cut) else values < ends[1])


def cpm_constants(depths: np.ndarray, sizes: np.ndarray, logged: bool) -> tuple[float, float]:
    """`per` and `offset`, with which count × per / size + offset is edgeR's count per million.

    edgeR scales the training factors to a product of 1. Before a logarithm, it adds a prior count
    in proportion to each library's size, which comes to the same offset for all.
    """
    depths, sizes = depths[sizes > 0], sizes[sizes > 0]
    factor = np.exp(np.log(sizes / depths).mean())
    prior = logged * _PRIOR_COUNT * factor / sizes.mean()
    return float(1e6 * factor / (1 + 2 * prior)), float(1e6 * prior / (1 + 2 * prior))
