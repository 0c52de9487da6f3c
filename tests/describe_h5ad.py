"""Prints all that an .h5ad file holds as JSON. It runs under any anndata, without dcltool."""

import json
import sys
from collections.abc import Mapping

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

PARTS = ("X", "obs", "var", "layers", "obsm", "varm", "obsp", "varp", "uns", "raw")


def describe(value):
    if isinstance(value, anndata.AnnData | anndata.Raw):
        return {part: describe(getattr(value, part, None)) for part in PARTS}
    if isinstance(value, Mapping):
        return {key: describe(item) for key, item in value.items() if key is not None}
    if isinstance(value, pd.DataFrame):
        columns = [[name, describe(column.array)] for name, column in value.items()]
        return {"title": value.index.name, "index": describe(value.index), "columns": columns}
    if isinstance(value, pd.Categorical):
        return [describe(value.codes), describe(value.categories), bool(value.ordered)]
    if sparse.issparse(value):
        return [value.format, describe(value.toarray())]
    if isinstance(value, np.ndarray | np.generic):
        return describe(value.tolist())
    if pd.api.types.is_list_like(value):
        return [describe(item) for item in value]
    return None if pd.isna(value) else value


if __name__ == "__main__":
    assert anndata.__version__.startswith("0.10.")
    print(json.dumps(describe(anndata.read_h5ad(sys.argv[1]))))
