"""What `import` says of how it understood a file."""

import json

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from dcltool.data.omics import takes_mudata
from dcltool.errors import DclError, counted, listing, short
from dcltool.io.modalities import modality_names, modality_settings
from dcltool.io.uns import is_label_free, label_free_cohorts, stored
from dcltool.options.spelling import spelt


@takes_mudata
def describe_import(adata: AnnData) -> str:
    """The sizes, columns and decisions of an imported AnnData, as the command prints them."""
    if "imported" not in stored(adata):
        raise DclError("This AnnData did not come from import_data.")
    account = json.loads(stored(adata)["imported"])
    missing = np.isnan(adata.X.data if sparse.issparse(adata.X) else adata.X).sum()
    some = listing(label_free_cohorts(adata))
    others = [*filter(None, adata.layers), *["raw"] * (adata.raw is not None)]
    others = others if account["format"] == "h5ad" else []
    lines = [
        f"Read {listing(account['files'], 3)} as {account['format']}: "
        f"{counted(adata.n_obs, 'sample')} × {counted(adata.n_vars, 'feature')}, "
        f"{missing / adata.n_obs / adata.n_vars:.1%} missing."
        + (" Label-free: a gap counts as a low value." if is_label_free(adata) else "")
        + (f" Label-free in {some}: there, a gap counts as a low value." if some else ""),
        *_modalities(adata),
        f"Samples: {_ends(adata.obs_names)}",
        f"Features: {_ends(adata.var_names)}",
        f"Feature columns: {listing(adata.var, 20) or 'none'}",
        *[f"Not used, unless named with {spelt('--layer')}: {listing(others)}"] * bool(others),
        "Sample columns:" + ("" if adata.obs.shape[1] else " none"),
        *(f"  {name}: {_content(values)}" for name, values in adata.obs.items()),
        *map(spelt, account["notes"]),
    ]
    return "\n".join(lines)


def _modalities(adata: AnnData) -> list[str]:
    lines = []
    for name, own in zip(modality_names(adata), modality_settings(adata), strict=True):
        gaps = np.isnan(adata.X[:, adata.var_names.str.startswith(f"{name}:")])
        count = int((~gaps.all(axis=1)).sum())
        size = f"{counted(count, 'sample')} × {counted(gaps.shape[1], 'feature')}"
        lines.append(f"Modality {name}: {size}" + ", label-free" * own["label_free"])
    return lines


def _ends(names: pd.Index) -> str:
    shown = names if len(names) <= 8 else [*names[:4], *names[-4:]]
    # Long names of runs often differ only at their end.
    quoted = [repr(name if len(name) <= 32 else f"{name[:15]}…{name[-16:]}") for name in shown]
    return ", ".join(quoted if len(names) <= 8 else [*quoted[:4], "…", *quoted[4:]])


def _content(values: pd.Series) -> str:
    counts = values.value_counts(sort=False).pipe(lambda counts: counts[counts > 0])
    gaps = f"; {values.isna().sum():,} empty" if values.hasnans else ""
    if len(counts) <= 6:
        return ", ".join(f"{short(value)} ({n:,})" for value, n in counts.items()) + gaps
    if pd.api.types.is_numeric_dtype(values):
        return f"numbers from {values.min():g} to {values.max():g}{gaps}"
    return f"{len(counts):,} different values, such as {short(counts.index[0])!r}{gaps}"
