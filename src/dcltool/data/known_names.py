"""A file's features under the names that a model or another cohort knows them by."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted
from dcltool.io.feature_names import Matches, identify, match_names
from dcltool.io.genes import feature_symbols, symbol_cells

if TYPE_CHECKING:  # `import` uses this module too, and starts faster without.
    from dcltool.io.saved_model import SavedModel

# Only a stand-in has this entry of `uns`, and none is ever written.
_ENTRY = "dcltool_renaming"


@dataclass(frozen=True)
class Renaming:
    """`advice` is a sentence on --by-symbol, after a space, or is empty if that would not help."""

    matches: Matches = field(default_factory=Matches)
    advice: str = ""


def under_known_names(adata: AnnData, known: pd.Series, by_symbol: bool = False) -> AnnData:
    """A stand-in for the file, in which the features that match known ones have their names.

    `known` has the genes, or gaps, of the features in its index. The stand-in shares the file's
    values and samples, in their order. `renaming` says what was done.
    """
    files = [known, symbol_cells(adata.var)]
    matches = match_features(known, files[1], by_symbol)
    shared = len(matches.found) + int(known.index.isin(adata.var_names).sum())
    done = Renaming(matches, "" if by_symbol else symbol_advice(files, shared))
    if done == Renaming():
        return adata
    new = {theirs: ours for ours, theirs in matches.found.items()}
    var = adata.var.set_axis(pd.Index([new.get(n, n) for n in adata.var_names], dtype=object))
    return _stand_in(adata, var, done)


def under_model_names(adata: AnnData, saved: "SavedModel", by_symbol: bool = False) -> AnnData:
    """The same for a model, which has the genes of its panel only."""
    genes = dict(zip(saved.panel, saved.header.get("symbols", saved.panel), strict=True))
    features = saved.header["features"]
    known = pd.Series([*map(genes.get, features)], features, dtype=object)
    stand_in = under_known_names(adata, known, by_symbol)
    if not (by_symbol or renaming(stand_in).advice):
        # Symbols may help the panel, however little they do for the other features.
        panel, found = known[saved.panel], symbol_cells(stand_in.var)
        if advice := symbol_advice([panel, found], int(panel.index.isin(found.index).sum())):
            return _stand_in(stand_in, stand_in.var, Renaming(renaming(stand_in).matches, advice))
    return stand_in


def _stand_in(adata: AnnData, var: pd.DataFrame, done: Renaming) -> AnnData:
    varm = {key: value for key, value in adata.varm.items() if isinstance(value, np.ndarray)}
    return AnnData(adata.X, adata.obs.copy(), var.copy(), {**adata.uns, _ENTRY: done}, varm=varm)


def renaming(adata: AnnData) -> Renaming:
    """How a stand-in came by its names. For any other file, it is empty."""
    return adata.uns.get(_ENTRY, Renaming())


@contextmanager
def advised(adata: AnnData) -> Iterator[None]:
    """A refusal for lack of features names --by-symbol, if that would help this stand-in."""
    try:
        yield
    except DclError as error:
        raise DclError(f"{error}{renaming(adata).advice}") from error


def own_names(adata: AnnData, names: Iterable[str]) -> list[str]:
    """What the file behind a stand-in calls these features."""
    found = renaming(adata).matches.found
    return [found.get(name, name) for name in names]


def match_features(known: pd.Series, others: pd.Series, by_symbol: bool) -> Matches:
    """Each has the genes, or gaps, of the features in its index."""
    symbols = [feature_symbols(each.index, each) for each in (known, others)] if by_symbol else None
    return match_names(known.index, others.index, symbols)


def symbol_advice(files: Sequence[pd.Series], shared: int) -> str:
    """A sentence for files that all share only that many features, if symbols would double it."""
    if 2 * shared > min(map(len, files)):
        return ""
    same = identify([f.index for f in files], [feature_symbols(f.index, f) for f in files])
    count = int((np.bincount(np.concatenate(same.codes)) == len(files)).sum())
    if count < max(1, 2 * shared):
        return ""
    return f" By their gene symbols, {counted(count, 'feature')} would match: add --by-symbol."
