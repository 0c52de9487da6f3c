"""Several omics in one matrix. Each feature is then named `modality:feature`, since two omics may
well measure the same gene."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, listing
from dcltool.io.uns import stored


def is_mudata(data: object) -> bool:
    """Without loading the library, which most runs do not need."""
    return any(each.__name__ == "MuData" for each in type(data).__mro__)


def modality_names(adata: AnnData) -> list[str]:
    """None, unless the matrix was made of a MuData."""
    return [*map(str, stored(adata).get("modalities", ()))]


def qualified(modality: str, features: Iterable[object]) -> list[str]:
    return [f"{modality}:{name}" for name in features]


def modality_codes(features: pd.Index, names: Sequence[str]) -> np.ndarray:
    codes = pd.Index(names).get_indexer([name.partition(":")[0] for name in features])
    if (codes < 0).any():
        raise DclError(
            f"This file joins the modalities {listing(names)}, but the name of the feature "
            f"{features[codes < 0][0]!r} starts with none of them. Use the MuData file."
        )
    return codes


def modality_settings(adata: AnnData) -> tuple[dict[str, Any], ...]:
    """For each modality, the preprocessor's parameters that follow from its own file."""
    free, logged = (stored(adata).get(f"{key}_modalities", ()) for key in ("label_free", "logged"))
    return tuple(
        {"label_free": name in list(free)} | ({"log": "none"} if name in list(logged) else {})
        for name in modality_names(adata)
    )


def with_modality(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The column `feature` as the modalities' own files have it, and a column `modality`."""
    if not len(names):
        return table
    split = (str(name).partition(":") for name in table["feature"])
    parts = [(m, f) if colon and m in names else ("", m + colon + f) for m, colon, f in split]
    table = table.drop(columns="modality", errors="ignore").assign(feature=[f for _, f in parts])
    # The columns of a formula up to its weights are in a fixed order.
    place = table.columns.get_loc("kind" if "fill" in table else "feature") + 1
    table.insert(place, "modality", [modality for modality, _ in parts])
    return table
