"""The entry `uns["dcltool"]`, in which a file keeps what dcltool knows of it."""

import json
from typing import Any

from anndata import AnnData

from dcltool.errors import DclError

KEY = "dcltool"
FORMAT = 1
LABEL_FREE = "label-free-ms"


def stored(adata: AnnData) -> dict[str, Any]:
    """A copy of the file's entry, which is empty for a file that dcltool has not seen."""
    entry = adata.uns.get(KEY, {})
    if not isinstance(entry, dict):
        raise DclError(f"uns[{KEY!r}] is not a dcltool record. Rename or delete it.")
    if str(entry.get("format", FORMAT)) != str(FORMAT):
        raise DclError(
            f"This file's recipe has format {entry['format']}, and this dcltool reads format "
            f"{FORMAT}. Upgrade dcltool."
        )
    return dict(entry)


def remember(adata: AnnData, **entries: Any) -> None:
    # A new dict: subsets of an AnnData can share the old one.
    adata.uns[KEY] = {**stored(adata), "format": FORMAT, **entries}


def forget(adata: AnnData, *names: str) -> None:
    if KEY in adata.uns:
        adata.uns[KEY] = {name: value for name, value in stored(adata).items() if name not in names}


def is_label_free(adata: AnnData) -> bool:
    return str(stored(adata).get("assay")) == LABEL_FREE


def label_free_cohorts(adata: AnnData) -> list[str]:
    """The cohorts that are label-free, in a file whose others are not."""
    return [*map(str, stored(adata).get("label_free_cohorts", ()))]


def is_from_text(adata: AnnData) -> bool:
    """Whether the file was read from a table or workbook, where a gap is written as a word."""
    account = json.loads(stored(adata).get("imported", '{"text": false}'))
    return bool(account.get("text", account.get("format") not in ("h5ad", "rds")))
