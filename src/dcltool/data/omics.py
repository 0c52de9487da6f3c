"""A MuData as the one matrix that every command works on, and results back in their modalities."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix, provenance
from dcltool.data.gap_codes import literals
from dcltool.data.record import Record
from dcltool.data.roles import Roles, readable_columns, texts
from dcltool.engine.notes import Notes
from dcltool.errors import DclError, counted, listing
from dcltool.io.h5mu import mudata_library
from dcltool.io.modalities import is_mudata, modality_names, qualified
from dcltool.io.uns import KEY, is_label_free, remember, stored
from dcltool.limits import MAX_MODALITIES, check_shape

if TYPE_CHECKING:
    from dcltool.data.cohort import Cohort

F = TypeVar("F", bound=Callable[..., Any])
# Entries of the record that follow from the modalities, and are not kept beside them.
_DERIVED = ("modalities", "label_free_modalities", "logged_modalities", "modality_loss")


def check_modality_names(names: Sequence[str]) -> None:
    if not 0 < len(names) <= MAX_MODALITIES:
        raise DclError(f"There are {len(names):,} modalities. It takes 1 to {MAX_MODALITIES}.")
    for name in (name for name in names if {":", "/"} & {*name} or name.strip() in ("", ".")):
        raise DclError(f"A modality cannot be named {name!r}. Use a word without : or /.")


def flat(data: Any) -> AnnData:
    """A MuData's modalities side by side, with gaps where a sample lacks one. Else `data`."""
    if not is_mudata(data):
        return data
    check_modality_names([*(parts := data.mod)])
    for name, part in parts.items():
        try:
            matrix.check_matrix(part)
        except DclError as error:
            raise DclError(f"In the modality {name!r}: {error}") from error
    measured = dict.fromkeys(name for part in parts.values() for name in part.obs_names)
    listed = (name for name in data.obs_names if name in measured)
    names = pd.Index([*dict.fromkeys([*listed, *measured])], dtype=object)
    _check_overlap(parts)
    check_shape(len(names), sum(part.n_vars for part in parts.values()))
    var = pd.concat(p.var.set_axis(qualified(name, p.var_names)) for name, p in parts.items())
    var["modality"] = pd.Categorical([n for n, p in parts.items() for _ in range(p.n_vars)])

    def joined(blocks: list[np.ndarray]) -> np.ndarray:
        whole, start = np.full((len(names), len(var)), np.nan), 0
        for part, block in zip(parts.values(), blocks, strict=True):
            whole[names.get_indexer(part.obs_names), start : (start := start + part.n_vars)] = block
        return whole

    X = joined([matrix.dense(part, np.arange(part.n_obs)) for part in parts.values()])
    adata = AnnData(X, _joint_obs(data, names), var, {KEY: stored(data)})
    if "layer_differs" in stored(data) and all(
        provenance.LAYER in p.layers for p in parts.values()
    ):
        adata.layers[provenance.LAYER] = joined(
            [p.layers[provenance.LAYER] for p in parts.values()]
        )
    for key in set.intersection(*({*part.varm} for part in parts.values())):
        if key.startswith(("class_scores_", "pair_s", "differential_")):
            adata.varm[key] = np.vstack([part.varm[key] for part in parts.values()])
    for key, values in data.obsm.items() if names.equals(data.obs_names) else ():
        if key not in parts:
            adata.obsm[key] = values
    _inherit(adata, parts)
    return adata


def _check_overlap(parts: Mapping[str, AnnData]) -> None:
    for name, part in parts.items() if len(parts) > 1 else ():
        others = [other.obs_names for key, other in parts.items() if key != name]
        if not any(part.obs_names.isin(names).any() for names in others):
            raise DclError(
                f"The modality {name!r} shares no sample with another: it has "
                f"{listing(part.obs_names, 2)}, and they have {listing(others[0], 2)}. Give each "
                "patient's sample the same name in all modalities."
            )


def _joint_obs(data: Any, names: pd.Index) -> pd.DataFrame:
    """The MuData's own columns, and then the modalities'. One on which those disagree, as their
    batches may, is kept for each as `modality:column`."""
    own = data.obs.loc[~data.obs_names.duplicated()].reindex(names)
    copies = {f"{name}:{key}" for name, part in data.mod.items() for key in part.obs}
    columns = {key: own[key] for key in readable_columns(own) if key not in copies}
    frames = {name: part.obs.reindex(names) for name, part in data.mod.items()}
    for key in dict.fromkeys(key for frame in frames.values() for key in readable_columns(frame)):
        having = {name: frame for name, frame in frames.items() if key in readable_columns(frame)}
        said = pd.DataFrame({name: texts(frame, key) for name, frame in having.items()})
        if key in columns:
            continue
        if (said.mask(said == "").nunique(axis=1) > 1).any():
            columns |= {f"{name}:{key}": frame[key] for name, frame in having.items()}
            continue
        values = pd.concat(
            frame[key][said[name].to_numpy() != ""] for name, frame in having.items()
        )
        columns[key] = values[~values.index.duplicated()].reindex(names)
    return pd.DataFrame(columns, index=names)


def _inherit(adata: AnnData, parts: Mapping[str, AnnData]) -> None:
    """What the modalities' own files remembered, and what they have been through."""

    def those(test: Callable[[AnnData], bool]) -> np.ndarray:
        return np.array([name for name, part in parts.items() if test(part)], dtype=object)

    remember(adata, modalities=those(lambda _: True), label_free_modalities=those(is_label_free))
    remember(adata, logged_modalities=those(lambda part: "log1p" in part.uns))
    if real := {cell for each in (adata, *parts.values()) for cell in literals(each)}:
        remember(adata, literal=np.array(sorted(real), dtype=object))
    remembered = [roles for p in parts.values() if (roles := Record.read(p).roles) != Roles()]
    if remembered and "recipe" not in stored(adata):
        Record(roles=max(remembered, key=lambda roles: bool(roles.subject))).write(adata)
    provenance.inherit(adata, parts.values())


def store_back(adata: AnnData, data: Any, whole_obs: bool = False) -> Any:
    """Put what a command has added to `flat(data)` into that MuData, and return it.

    With `whole_obs`, it also gets the columns that its modalities agree on.
    """
    before = flat(data)
    for name, part in data.mod.items():
        rows = adata.obs_names.get_indexer(part.obs_names)
        columns = adata.var_names.get_indexer(qualified(name, part.var_names))
        var = part.var.drop(
            columns=before.var.columns.difference(adata.var.columns), errors="ignore"
        )
        for key in (key for key in adata.var if not adata.var[key].equals(before.var.get(key))):
            var[key] = adata.var[key].array[columns]
        part.var = var
        for key, values in adata.varm.items():
            part.varm[key] = values[columns]
        if (layer := adata.layers.get(provenance.LAYER)) is not None:
            if provenance.LAYER in part.layers and provenance.LAYER not in before.layers:
                part.layers[f"{provenance.LAYER}_original"] = part.layers[provenance.LAYER]
            part.layers[provenance.LAYER] = layer[np.ix_(rows, columns)]
    rows = adata.obs_names.get_indexer(data.obs_names)
    for key in (
        key for key in adata.obs if whole_obs or not adata.obs[key].equals(before.obs.get(key))
    ):
        data.obs[key] = adata.obs[key].reindex(data.obs_names).array
    for key, values in adata.obsm.items():
        if key not in before.obsm or values is not before.obsm[key]:
            data.obsm[key] = values if adata.obs_names.equals(data.obs_names) else values[rows]
    data.uns[KEY] = {key: value for key, value in stored(adata).items() if key not in _DERIVED}
    return data


def takes_mudata(function: F) -> F:
    """Let a function of AnnData objects take MuData in their place."""

    @wraps(function)
    def run(*args: Any, **keywords: Any) -> Any:
        return function(*map(flat, args), **{key: flat(each) for key, each in keywords.items()})

    return cast(F, run)


def changes_mudata(function: F) -> F:
    """The same for a step, which changes its first argument or returns a changed `copy`."""

    @wraps(function)
    def run(adata: Any, *args: Any, **options: Any) -> Any:
        if not is_mudata(adata):
            return function(adata, *args, **options)
        if adata.is_view and not options["copy"]:
            raise DclError("This MuData is a view of another. Make it its own with .copy() first.")
        function(whole := flat(adata), *args, **options | {"copy": False})
        with mudata_library():
            changed = store_back(whole, adata.copy() if options["copy"] else adata)
        return changed if options["copy"] else None

    return cast(F, run)


def measured_modalities(cohort: "Cohort") -> dict[str, np.ndarray]:
    """For each modality, the mask of the samples that have it."""
    gaps, names = np.isnan(cohort.samples.X), modality_names(cohort.source)
    return {name: ~gaps[:, cohort.modality == code].all(axis=1) for code, name in enumerate(names)}


def check_modalities(cohort: "Cohort", notes: Notes) -> None:
    for name, has in measured_modalities(cohort).items() if cohort.modality is not None else ():
        if not has.all():
            notes.add(
                f"The modality {name!r} was not measured in {counted(int((~has).sum()), 'sample')} "
                f"of {len(has):,}. They stay in, with the training medians for its features."
            )
