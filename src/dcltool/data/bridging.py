"""Bridging samples, which are measured again on each plate. Their copies are one subject."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import counted, listing
from dcltool.io.readers.frames import numbered
from dcltool.io.vocabulary import key

# The name that each sample had in its file. Samples that share one are never split.
BRIDGED = "bridged_name"


def bridge_plates(part: AnnData) -> None:
    """Number the copies of a sample that one file has on several plates."""
    names, plates = (
        part.obs_names,
        [part.obs[n].astype(str) for n in part.obs if key(n) == "plateid"],
    )
    apart = not pd.MultiIndex.from_arrays([names, *plates]).has_duplicates
    if apart and _few(names[names.duplicated()].nunique(), names.nunique()):
        part.obs[BRIDGED] = pd.Categorical(names)
        part.obs_names = numbered(names)


def bridge_files(parts: Sequence[AnnData], notes: list[str]) -> None:
    """Number the copies of a sample that an earlier file has, with some of the same features."""
    typed = [pd.Index(part.obs.get(BRIDGED, part.obs_names), dtype=object) for part in parts]
    for i, part in enumerate(parts):
        same = [j for j in range(i) if parts[j].var_names.intersection(part.var_names).size]
        shared = [(len({*typed[j]} & {*typed[i]}), max(len(typed[j]), len(typed[i]))) for j in same]
        if any(count for count, _ in shared) and all(_few(*each) for each in shared if each[0]):
            earlier = [name for j in same for name in typed[j]]
            part.obs_names = numbered([*earlier, *typed[i]])[len(earlier) :]
    copies = [a for p, own in zip(parts, typed, strict=True) for a in own[own != p.obs_names]]
    if copies:
        for part, own in zip(parts, typed, strict=True):
            part.obs[BRIDGED] = pd.Categorical(own)
        notes.append(
            f"Kept every run of {counted(len({*copies}), 'bridging sample')}, measured on several "
            f"plates: {listing(dict.fromkeys(copies))}. Later runs are numbered, as in "
            f"{copies[0] + ' (2)'!r}, and the column {BRIDGED!r} makes them one subject. No value "
            "is adjusted: for that, name the plate with --batch and preprocess with --correct."
        )


def _few(repeated: int, samples: int) -> bool:
    """Where most names repeat, the plates were numbered alike or the file was given twice."""
    return 0 < repeated <= samples / 2


def linked(subjects: np.ndarray, obs: pd.DataFrame) -> np.ndarray:
    """Subject codes in which a bridging sample's runs are together, whatever else names them."""
    if BRIDGED not in obs:
        return subjects
    from scipy.sparse import coo_array, csgraph

    codes, size = pd.factorize(obs[BRIDGED])[0], len(subjects)
    known = codes >= 0
    edges = subjects[known], size + codes[known]
    graph = coo_array((np.ones(known.sum()), edges), shape=(2 * size, 2 * size))
    return pd.factorize(csgraph.connected_components(graph, directed=False)[1][subjects])[0]
