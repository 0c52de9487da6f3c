"""Makes one AnnData of several files, with every sample and every feature named once."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix
from dcltool.errors import DclError, counted, listing
from dcltool.io.readers.frames import assemble, dropped, free_name
from dcltool.io.uns import stored
from dcltool.limits import check_shape


def named_once(adata: AnnData, source: object, average: bool, notes: list[str]) -> AnnData:
    """Drop features with no name, and refuse or average the ones that share a name."""
    if (nameless := np.flatnonzero(adata.obs_names == "")).size:
        raise DclError(f"In {source}, sample number {nameless[0] + 1} has no name. Give it one.")
    if (nameless := np.flatnonzero(adata.var_names == "")).size:
        dropped([f"number {i + 1}" for i in nameless], "nameless feature", notes)
        keep = adata.var_names != ""
        adata = assemble(adata.X[:, keep], adata.obs, adata.var[keep], adata.uns)
    for what in ("sample", "feature"):
        names = adata.obs_names if what == "sample" else adata.var_names
        if not (repeated := names[names.duplicated()].unique()).size:
            continue
        if not average:
            raise DclError(
                f"{source} has duplicate {what} names: {listing(repeated)}. Give each its own "
                "or, if they measure the same thing, average them with --duplicates mean. In a "
                "plain table, --id-column names the rows by another column."
            )
        notes.append(f"Averaged the copies of {counted(len(repeated), what)}: {listing(repeated)}.")
        X, obs, var = matrix.dense(adata, np.arange(adata.n_obs)), adata.obs, adata.var
        if what == "sample":
            X, obs = _means(X, names), _agreed(obs)
        else:
            X, var = _means(X.T, names).T, _agreed(var)
        adata = assemble(X, obs, var, adata.uns)
    return adata


def _means(X: np.ndarray, names: pd.Index) -> np.ndarray:
    return pd.DataFrame(X).groupby(names.to_numpy(), sort=False).mean().to_numpy()


def _agreed(frame: pd.DataFrame) -> pd.DataFrame:
    """One row per name. An annotation on which its rows differ is left empty."""
    groups = frame.groupby(level=0, sort=False)
    return groups.first().where(groups.nunique() < 2)


def merged(parts: Sequence[AnnData], paths: Sequence[Path], notes: list[str]) -> AnnData:
    """Files may add samples, as plates do, or features, as panels do, but repeat no value."""
    if len(parts) == 1:
        return parts[0]
    if any(stored(part).keys() - {"format", "assay", "imported"} for part in parts):
        raise DclError(
            "Files with a recipe cannot be merged. Import the files that they came from."
        )
    if len({str(stored(part).get("assay")) for part in parts}) > 1:
        raise DclError(
            "Only some of the files are label-free mass spectrometry. Import them apart."
        )
    for (a, first), (b, second) in combinations(zip(parts, paths, strict=True), 2):
        samples = a.obs_names.intersection(b.obs_names)
        if samples.size and a.var_names.intersection(b.var_names).size:
            raise DclError(
                f"{first} and {second} both measure the samples {listing(samples, 3)}. Rename or "
                "remove those in one file."
            )
    obs, var = (_agreed(_stacked([getattr(p, axis) for p in parts])) for axis in ("obs", "var"))
    check_shape(len(obs), len(var))
    X = np.full((len(obs), len(var)), np.nan)
    for part in parts:
        at = np.ix_(obs.index.get_indexer(part.obs_names), var.index.get_indexer(part.var_names))
        X[at] = matrix.dense(part, np.arange(part.n_obs))
    if sum(part.n_obs for part in parts) == len(obs):
        names = [path.name for path in paths]
        names = names if len(set(names)) == len(names) else [str(path) for path in paths]
        column = free_name("source_file", obs)
        obs[column] = pd.Categorical(np.repeat(names, [part.n_obs for part in parts]))
        notes.append(f"The column {column!r} names each sample's file, and may serve as --batch.")
    if (lacking := X.size - sum(part.n_obs * part.n_vars for part in parts)) > 0:
        notes.append(
            f"{lacking / X.size:.0%} of the values are in none of the files, and are missing."
        )
    return assemble(X, obs, var, parts[0].uns)


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A column that is not numbers in every file becomes text."""
    stacked = pd.concat(frames)
    for name in stacked.select_dtypes("object"):
        stacked[name] = pd.Categorical(stacked[name].map(str, na_action="ignore"))
    return stacked
