"""An AnnData's parts in the encodings that every anndata since 0.10 reads."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_scalar
from scipy import sparse

from dcltool.errors import DclError, listing
from dcltool.io.columns import plain

_ALIGNED = ("layers", "obsm", "varm", "obsp", "varp")


def named_layers(adata: AnnData) -> dict[str, Any]:
    """The layers other than `X`, which anndata 0.13 and later list under `None`."""
    return {name: layer for name, layer in adata.layers.items() if name is not None}


def storable(value: Any) -> Any:
    """A stand-in for an AnnData or any part of one. It shares the matrices, and changes nothing."""
    if isinstance(value, AnnData):
        return _anndata(value.copy() if value.is_view else value)
    if isinstance(value, Mapping):
        return dict(zip(_keys(value), map(storable, value.values()), strict=True))
    if isinstance(value, pd.DataFrame | pd.Series):
        return _frame(pd.DataFrame(value))
    if isinstance(value, list | tuple):
        return _sequence(value)
    if isinstance(value, np.ndarray | pd.Index | ExtensionArray):
        return _array(value)
    if sparse.issparse(value):
        return value if value.format in ("csr", "csc") else value.tocsr()
    if is_scalar(value) and not isinstance(value, float | complex | np.inexact):
        return plain(np.array([value], dtype=object))[0]
    return value


def _anndata(adata: AnnData) -> AnnData:
    parts = {name: getattr(adata, name) for name in _ALIGNED} | {"layers": named_layers(adata)}
    for name, part in parts.items():
        if slashed := [key for key in part if "/" in str(key)]:
            raise DclError(
                f"An .h5ad file cannot hold {name}[{slashed[0]!r}], because of its slash. "
                "Rename it."
            )
    parts |= {"obs": adata.obs, "var": adata.var, "uns": adata.uns}
    if (raw := adata.raw) is not None:
        parts["raw"] = {"X": raw.X, "var": raw.var, "varm": raw.varm}
    return AnnData(adata.X, **storable(parts))


def _keys(names: Iterable[object]) -> list[str]:
    """HDF5 reads a slash as a path, so that `ER` would overwrite `ER/PR`."""
    keys = pd.Index([str(name) for name in names], dtype=object)
    if keys.has_duplicates:
        raise DclError(
            f"Several columns or entries are named {listing(keys[keys.duplicated()].unique())}. "
            "Rename all but one."
        )
    for key in keys:
        folders = key.split("/")
        parents = ("/".join(folders[:depth]) for depth in range(1, len(folders)))
        if {"", "."} & {*folders} or any(parent in keys for parent in parents):
            raise DclError(
                f"An .h5ad file cannot hold the name {key!r} beside the others, because HDF5 reads "
                "it as a path. Rename it, without a slash."
            )
    return keys.tolist()


def _column(values: Any) -> pd.Series:
    """Text with gaps can be stored only as categories."""
    column = plain(values)
    return plain(column.astype("category")) if column.dtype == object and column.hasnans else column


def _frame(frame: pd.DataFrame) -> pd.DataFrame:
    if isinstance(frame.index, pd.MultiIndex):
        frame = frame.reset_index()
    columns = zip(_keys(frame.columns), (_column(part) for _, part in frame.items()), strict=True)
    names, title = _column(frame.index), frame.index.name
    stored = pd.DataFrame(dict(columns), index=names.index)
    stored.index = pd.Index(names, dtype=names.dtype, name=None if title is None else str(title))
    return stored


def _sequence(items: list[Any] | tuple[Any, ...]) -> Any:
    """An array where the items make one, and else a dict of them by position."""
    if all(isinstance(item, float) for item in items):
        return np.array(items)
    if all(map(is_scalar, items)):
        return _array(np.array(items, dtype=object))
    parts = [storable(item) for item in items]
    arrays = all(isinstance(part, np.ndarray) for part in parts)
    if arrays and len({(part.shape, part.dtype == object) for part in parts}) == 1:
        return np.stack(parts)
    return {str(place): part for place, part in enumerate(parts)}


def _array(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "biufc":
            return values
        if fields := values.dtype.names:
            timed = any(values.dtype[field].kind in "mM" for field in fields)
            return _frame(pd.DataFrame(values)) if timed else values
        if values.ndim != 1:
            # Only a vector can mark its gaps.
            flat = plain(values.ravel())
            dtype, gap = (object, "") if flat.dtype == object else (float, np.nan)
            filled = flat.to_numpy(dtype, na_value=gap) if flat.hasnans else flat.to_numpy()
            return filled.reshape(values.shape)
    column = _column(values)
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
