"""A file's values in the columns of a model or of another cohort, and what it lacks of those."""

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix
from dcltool.engine.reliance import unseen
from dcltool.limits import check_shape


def matched(
    adata: AnnData,
    rows: np.ndarray,
    features: pd.Index,
    gap_share: np.ndarray,
    wanted: np.ndarray | None = None,
    own_laboratory: bool = False,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The values, the mask of the features that were not measured, and whether few enough are
    lacking for a sample's median to mean the same.

    `gap_share` is each feature's share of gaps in training. Only the `wanted` columns are filled.
    `own_laboratory` says that the model was calibrated where this file is from.
    """
    position = adata.var_names.get_indexer(features)
    absent = position < 0
    wanted = np.flatnonzero(~absent) if wanted is None else wanted[~absent[wanted]]
    check_shape(len(rows), len(features))
    X = np.full((len(rows), len(features)), np.nan)
    X[:, wanted] = matrix.dense(adata, rows, position[wanted])
    # Zeros may be counts. But where chance would hardly leave a sample nothing else, it has failed,
    # and says nothing about its patient.
    if gap_share[~absent].clip(0.02).prod() < 0.001:
        empty = np.flatnonzero(unseen(X).all(axis=1))
        X[empty[unseen(matrix.dense(adata, rows[empty], position[~absent])).all(axis=1)]] = np.nan
    lacking = absent | unmeasured(X, gap_share, 1 if own_laboratory else 0.5)
    X[:, lacking] = np.nan
    return X, lacking, bool(np.mean(absent | (lacking & (gap_share < 0.5))) <= 0.05)


def unmeasured(X: np.ndarray, gap_share: np.ndarray, most: float = 0.5) -> np.ndarray:
    """The features that are empty in more samples than chance would leave.

    That takes ten samples, or as few as two if training had no gap. Such a feature must not be read
    as too low to detect. The chance of a gap counts as at `most` this, since another laboratory may
    not measure even a marker that controls never show.
    """
    gaps = np.isnan(X)
    empty = np.where(gap_share == 0, unseen(X).all(axis=0), gaps.all(axis=0))
    return empty & (gap_share.clip(0.02, most) ** (~gaps.all(axis=1)).sum() < 0.001)
