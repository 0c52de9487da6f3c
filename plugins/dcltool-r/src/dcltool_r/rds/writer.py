"""Writes an AnnData as a SummarizedExperiment."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from pandas.api.extensions import ExtensionArray
from scipy import sparse

from dcltool.errors import DclError, listing
from dcltool.io.columns import plain
from dcltool.io.storable import named_layers
from dcltool.limits import check_shape
from dcltool_r.session import call_r

logger = logging.getLogger("dcltool")


class RdsWriter:
    def write(self, adata: AnnData, path: Path) -> None:
        if adata.X is None:
            raise DclError("This AnnData has no matrix X, so there is nothing to export.")
        check_shape(*adata.shape)
        if "X" in adata.layers:
            raise DclError("A layer is named 'X', as the first assay will be. Rename the layer.")
        assays = {"X": adata.X, **named_layers(adata)}
        call_r(
            "write_experiment",
            ["SummarizedExperiment"],
            path=str(Path(path).absolute()),
            assays={name: _dense(X).astype(float, copy=False).T for name, X in assays.items()},
            samples=_table(adata.obs, adata.obsm),
            features=_table(adata.var, adata.varm),
            metadata=_entry(adata.uns, "uns"),
        )


# Each of these describes a value for `restore` in R/rds.R.


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def _texts(values: Any) -> np.ndarray:
    texts = [None if pd.isna(value) else str(value) for value in plain(values)]
    return np.array(texts, dtype=object)


def _column(original: Any) -> dict[str, Any]:
    values = plain(original)
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = _texts(values.cat.categories)
        codes = values.cat.codes.to_numpy(int) + 1
        return {"type": "factor", "value": codes, "levels": levels, "ordered": values.cat.ordered}
    if (kind := values.dtype.kind) in "biuf":
        numbers = values.to_numpy(float, na_value=np.nan)
        largest = np.nanmax(np.abs(numbers), initial=0)
        # R's integers have 32 bits. An identifier too long for a double stays whole as text.
        if kind == "f" or largest < 2**53:
            whole = kind != "f" and largest < 2**31
            mode = "logical" if kind == "b" else "integer" if whole else "double"
            return {"type": mode, "value": numbers}
    return {"type": "character", "value": _texts(values)}


def _array(values: Any) -> dict[str, Any]:
    if isinstance(values, pd.DataFrame | pd.Series):
        return _table(pd.DataFrame(values), {})
    array = values if isinstance(values, pd.Index | ExtensionArray) else _dense(values)
    if isinstance(array, np.ndarray) and array.dtype.names:
        return _table(pd.DataFrame(array), {})
    described = _column(array if array.ndim == 1 else array.ravel(order="F"))
    # R has no scalars, so a dimension tells an array of one value from the value itself.
    return described | (
        {"dim": np.array(array.shape)} if array.ndim > 1 or array.shape == (1,) else {}
    )


def _table(frame: pd.DataFrame, blocks: Mapping[str, Any]) -> dict[str, Any]:
    """Embeddings become columns that are matrices, and so follow when R takes a subset."""
    names = pd.Index([*map(str, frame.columns), *blocks])
    if names.has_duplicates:
        raise DclError(
            f"Several columns or embeddings are named {listing(names[names.duplicated()])}. "
            "Rename all but one."
        )
    parts = [*(_column(values) for _, values in frame.items()), *map(_array, blocks.values())]
    return {
        "type": "table",
        "value": dict(zip(names, parts, strict=True)),
        "rows": _texts(frame.index),
    }


def _entry(value: Any, where: str) -> dict[str, Any] | None:
    if isinstance(value, Mapping):
        entries = {str(key): _entry(item, f"{where}[{key!r}]") for key, item in value.items()}
        return {"type": "list", "value": entries}
    try:
        return None if value is None else _array(value)
    except DclError:
        raise
    except (ValueError, TypeError):
        logger.warning("Left out %s, which is no table, array or single value.", where)
        return None
