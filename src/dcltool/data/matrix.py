"""Checks on an AnnData's matrix, and its extraction as dense floats."""

import hashlib

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from dcltool.errors import DclError, counted, listing
from dcltool.limits import check_shape

# Below this many features, different patients can share every value by chance.
TELLING_WIDTH = 10


def check_matrix(adata: AnnData) -> None:
    if not isinstance(adata, AnnData):
        raise DclError(f"Expected an AnnData, not {type(adata).__name__}. See dcltool.read.")
    if adata.isbacked:
        raise DclError("This AnnData is backed by a file. Load it with .to_memory() first.")
    if adata.X is None or 0 in adata.shape:
        raise DclError("The matrix X is empty. It must hold samples × features values.")
    check_shape(*adata.shape)
    for what, names in (("sample", adata.obs_names), ("feature", adata.var_names)):
        if names.hasnans:
            raise DclError(f"A {what} has no name. Give every {what} one.")
        if names.has_duplicates:
            raise DclError(
                f"There are duplicate {what} names: {listing(names[names.duplicated()].unique())}. "
                f"Names are how {what}s are matched: remove the copies, or make the names unique."
            )
    if adata.X.dtype.kind not in "biuf":
        raise DclError(f"X holds values of type {adata.X.dtype}. It must hold real numbers.")
    if np.isinf(adata.X.data if sparse.issparse(adata.X) else adata.X).any():
        rows, columns = np.nonzero(np.isinf(dense(adata, np.arange(adata.n_obs))))
        raise DclError(
            f"X holds {counted(len(rows), 'infinite value')}, first at sample "
            f"{adata.obs_names[rows[0]]!r}, feature {adata.var_names[columns[0]]!r}. That is "
            "often the log of a zero. Replace each with NaN, which stands for a missing value."
        )


def dense(adata: AnnData, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
    """A float64 copy of part of `X`."""
    index = np.ix_(rows, np.arange(adata.n_vars) if columns is None else columns)
    X = adata.X
    part = X.tocsr()[rows][:, index[1].ravel()].toarray() if sparse.issparse(X) else X[index]
    return np.ascontiguousarray(part, dtype=np.float64)


def measured(adata: AnnData) -> np.ndarray:
    """Mask of the samples that have at least one value."""
    if not sparse.issparse(adata.X):
        return ~np.isnan(adata.X).all(axis=1)
    entries = adata.X.tocoo()
    return np.bincount(entries.row[np.isnan(entries.data)], minlength=adata.n_obs) < adata.n_vars


def name_order(names: pd.Index) -> np.ndarray:
    """Working in order of name makes a result independent of how the file is sorted."""
    return np.argsort(np.array(names, dtype=object), kind="stable")


def row_digests(X: np.ndarray) -> np.ndarray:
    """Equal for rows with the same values, also after a trip through single precision."""
    rows = (np.nan_to_num(row.astype(np.float32) + 0, nan=np.inf) for row in X)
    return np.array([hashlib.sha256(row).hexdigest() for row in rows], dtype=object)


def fingerprints(X: np.ndarray) -> np.ndarray:
    """Enough of each row's digest to know a training sample again."""
    return row_digests(X).astype("U12")
