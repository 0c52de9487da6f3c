"""Evidence that a file's matrix is still the one that its supervised steps started from.

Replaying a recipe cannot undo a choice that has been baked into `X`. So the first step that sees
labels fingerprints the features twice: by name in `uns`, which survives a new `var`, and by a
column of `var`, which survives renaming and the loss of `uns`.
"""

import hashlib
from collections.abc import Iterable

import numpy as np
from anndata import AnnData

from dcltool.engine.record import Record, remember, stored
from dcltool.errors import DclError

ORIGIN = "dcltool_origin"
LAYER = "preprocessed"


def _digest(names: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(sorted(map(str, names))).encode()).hexdigest()


def _loss(adata: AnnData) -> tuple[int, int]:
    """How many fingerprinted features are gone, and of how many."""
    evidence = []
    if (names := stored(adata).get("origin")) is not None:
        evidence.append((len(set(names) - set(adata.var_names)), len(names)))
    if ORIGIN in adata.var and (total := adata.var[ORIGIN].max()) > 0:
        evidence.append((max(0, int(total - (adata.var[ORIGIN] == total).sum())), int(total)))
    return min(evidence, default=(0, 0))


def stamp(adata: AnnData, panel: Iterable[str] | None = None) -> None:
    """Note that labels have been seen, and the panel that they led to. A loss stays on record."""
    if not _loss(adata)[0]:
        adata.var[ORIGIN] = adata.n_vars
        remember(adata, origin=np.array(adata.var_names, dtype=object))
    if panel is not None:
        panels = {*stored(adata).get("panels", ()), _digest(panel)}
        remember(adata, panels=np.array(sorted(panels), dtype=object))


def check_intact(adata: AnnData, what: str = "This file") -> None:
    lost, total = _loss(adata)
    if lost:
        raise DclError(
            f"{what} has lost {lost:,} of the {total:,} features that it had when a step saw its "
            "labels. Features picked with the labels would make any score too high. Use the file "
            "as it was before it was subset: the selection is then repeated inside each fold."
        )
    if (
        LAYER in adata.layers
        and isinstance(adata.X, np.ndarray)
        and Record.read(adata).recipe.preprocess.params.get("scale") != "none"
        and np.array_equal(adata.X, adata.layers[LAYER], equal_nan=True)
    ):
        raise DclError(
            f"{what} has layers[{LAYER!r}] as its X, and that layer was fitted on all samples. "
            "Use the file with its original X: preprocessing is then repeated inside each fold."
        )


def check_foreign(adata: AnnData, panel: Iterable[str]) -> None:
    if _digest(panel) in list(stored(adata).get("panels", ())):
        raise DclError(
            "This panel is the one that `select` chose from this file's own labels, so "
            "cross-validating it would give a score that is too high. Leave out --features to "
            "repeat the selection inside each fold, or score the panel on new patients with --test."
        )
