"""Evidence that a file's matrix is still the one that its supervised steps started from.

Replaying a recipe cannot undo a choice that has been baked into `X`. So the first step that sees
labels fingerprints the features three times, since routine edits each lose some part of a file:
their names in `uns`, a mark in `var` that survives renaming, and their number in `obs`, which
survives `concat` and a new AnnData built around the old `obs`.
"""

import hashlib
from collections.abc import Collection, Iterable

import numpy as np
from anndata import AnnData

from dcltool.data.known_names import own_names
from dcltool.data.record import Record
from dcltool.engine.recipe import Recipe, Step
from dcltool.errors import DclError
from dcltool.io.uns import remember, stored

ORIGIN = "dcltool_origin"
LAYER = "preprocessed"
# All that `import` leaves in a file.
_IMPORTED = {
    *("format", "imported", "assay", "label_free_cohorts", "literal", "recipe", "roles", "seed")
}


def _digest(names: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(sorted(map(str, names))).encode()).hexdigest()


def loss(adata: AnnData) -> tuple[int, int]:
    """How many fingerprinted features are gone, and of how many."""
    if (inherited := stored(adata).get("modality_loss")) is not None:
        return int(inherited[0]), int(inherited[1])
    if ORIGIN in adata.obs and (total := adata.obs[ORIGIN].max()) > adata.n_vars:
        return int(total) - adata.n_vars, int(total)
    evidence = []
    if (names := stored(adata).get("origin")) is not None:
        evidence.append((len(set(names) - set(adata.var_names)), len(names)))
    if ORIGIN in adata.var and (total := adata.var[ORIGIN].max()) > 0:
        evidence.append((max(0, int(total - (adata.var[ORIGIN] == total).sum())), int(total)))
    return min(evidence, default=(0, 0))


def _scanpy_loss(adata: AnnData, label: str | None) -> tuple[int, int]:
    """The same for the features that scanpy's `rank_genes_groups` ranked by this label."""
    ranked = adata.uns.get("rank_genes_groups", {})
    params = ranked.get("params", {})
    if label is None or params.get("groupby") != label or params.get("use_raw"):
        return 0, 0
    total = len(ranked.get("names", ()))
    return max(0, total - adata.n_vars), total


def _any_loss(adata: AnnData) -> tuple[int, int]:
    ranked_by = adata.uns.get("rank_genes_groups", {}).get("params", {}).get("groupby")
    return max(loss(adata), _scanpy_loss(adata, ranked_by))


def inherit(adata: AnnData, modalities: Iterable[AnnData]) -> None:
    """Keep on record what the modalities went through before they were put together."""
    for part in modalities:
        own = "origin" in stored(part) or ORIGIN in part.obs or "rank_genes_groups" in part.uns
        if (own or "origin" not in stored(adata)) and (found := _any_loss(part))[0]:
            remember(adata, modality_loss=np.array(found))
        if stored(part).get("x_replaced") or (
            stored(part).get("layer_differs") and _layer_is_x(part)
        ):
            remember(adata, x_replaced=True)


def stamp(adata: AnnData, panel: Iterable[str] | None = None) -> None:
    """Note that labels have been seen, and the panel that they led to. A loss stays on record."""
    if not loss(adata)[0]:
        adata.obs[ORIGIN] = adata.var[ORIGIN] = adata.n_vars
        remember(adata, origin=np.array(adata.var_names, dtype=object))
    if panel is not None:
        panels = {*stored(adata).get("panels", ()), _digest(panel)}
        remember(adata, panels=np.array(sorted(panels), dtype=object))


def _layer_is_x(adata: AnnData) -> bool:
    pair = adata.X, adata.layers.get(LAYER)
    if not all(isinstance(matrix, np.ndarray) for matrix in pair):
        return False
    rows = zip(*pair, strict=True)
    return all(np.array_equal(np.float32(a), np.float32(b), equal_nan=True) for a, b in rows)


def store_layer(adata: AnnData, values: np.ndarray) -> None:
    """Keep the prepared values, and whether they differ from the `X` that they came from."""
    replaced = _layer_is_x(adata) and stored(adata).get("layer_differs", False)
    adata.layers[LAYER] = values
    remember(adata, layer_differs=not _layer_is_x(adata))
    if replaced:
        remember(adata, x_replaced=True)


def check_intact(adata: AnnData, label: str | None, what: str = "This file") -> None:
    lost, total = max(loss(adata), _scanpy_loss(adata, label))
    if lost:
        raise DclError(
            f"{what} has lost {lost:,} of the {total:,} features that it had when a step saw its "
            "labels. Features picked with the labels would make any score too high. Use the file "
            "as it was before it was subset: the selection is then repeated inside each fold."
        )
    entry = stored(adata)
    if entry.get("x_replaced") or (entry.get("layer_differs") and _layer_is_x(adata)):
        raise DclError(
            f"{what} has layers[{LAYER!r}] as its X, and that layer was fitted on all samples. "
            "Use the file with its original X: preprocessing is then repeated inside each fold."
        )


def check_unfitted(adata: AnnData, path: object) -> None:
    """Refuse to join a file with a history, since the joined file could not show it."""
    lost, total = _any_loss(adata)
    if lost:
        raise DclError(
            f"{path} has lost {lost:,} of the {total:,} features that it had when a step saw its "
            "labels, and joining it would hide that. Join the file as it was before it was subset."
        )
    stamped = ORIGIN in adata.obs or ORIGIN in adata.var
    # `import` stores the default recipe of its release, and that of format 1 may not normalise.
    defaults = (Recipe(), Recipe(Step.of("preprocess", "preprocess", {"normalize": "none"})))
    if stamped or stored(adata).keys() - _IMPORTED or Record.read(adata).recipe not in defaults:
        raise DclError(
            f"{path} has been through preprocess, select or reduce, and joining it would hide what "
            "those steps saw. Join the file as it was before them, and run them on the result."
        )


def check_foreign(adata: AnnData, panel: Collection[str]) -> None:
    """Refuse a panel that `select` chose here, or that is mostly a top list or a pair's set."""
    entry, member = stored(adata), adata.var_names.isin(panel)
    if not member.any():
        return
    ranks = [adata.var.get(f"rank_{name}") for name in entry.get("selections", {})]
    tops = [np.mean(rank[member] <= len(panel)) for rank in ranks if rank is not None]
    for key in (key for key in adata.varm if key.startswith("pair_support_")):
        tops += list(adata.varm[key][member].mean(axis=0))
    small = len(panel) < adata.n_vars / 2
    chosen = _digest(own_names(adata, adata.var_names[member])) in list(entry.get("panels", ()))
    if chosen or (small and max(tops, default=0) >= 0.9):
        raise DclError(
            "This panel is what `select` ranked first by the labels of the samples to be scored, "
            "so its score would be too high. Leave out --features to repeat the selection inside "
            "each fold. If the panel does come from elsewhere, use the file from before `select`."
        )
