"""A selection's place in an AnnData, and the tables made from it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.classes.differential import differential_columns, stored_differential
from dcltool.data.cohort import Cohort
from dcltool.data.omics import takes_mudata
from dcltool.data.panel_source import source_mark, with_source
from dcltool.data.provenance import ORIGIN
from dcltool.data.record import Record
from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.errors import DclError
from dcltool.io.genes import gene_column
from dcltool.io.modalities import modality_names, with_modality
from dcltool.io.uns import remember, stored

_CURRENT = ("selected", "rank")
_PER_METHOD = ("selected", "rank", "score")
_MATRICES = ("class_scores", "pair_scores", "pair_support")


def store_selection(adata: AnnData, cohort: Cohort, model: Model, name: str, notes: Notes) -> None:
    """Features that preprocessing dropped get no score, and the last ranks."""
    selector, kept = model.selector, cohort.columns[model.preprocessor.kept_]
    dropped = cohort.columns[~model.preprocessor.kept_]

    def spread(values: np.ndarray, fill: float | bool) -> np.ndarray:
        full = np.full((adata.n_vars, *values.shape[1:]), fill)
        full[kept] = values
        return full

    order = np.concatenate([kept[np.argsort(selector.ranking_, kind="stable")], dropped])
    results = {
        "selected": spread(selector.get_support(), False),
        "rank": np.argsort(order) + 1,
        "score": spread(getattr(selector, "scores_", np.full(len(kept), np.nan)), np.nan),
    }
    earlier = stored(adata).get("selections", {})
    for key in _CURRENT:
        if key in adata.var and not any(_equal(adata, key, f"{key}_{old}") for old in earlier):
            adata.var[f"{key}_original"] = adata.var[key]
            notes.add(f"The file's own var[{key!r}] is kept as var['{key}_original'].")
        adata.var[key] = results[key]
    for key in _PER_METHOD:
        adata.var[f"{key}_{name}"] = results[key]
    for key in _MATRICES:
        if (values := getattr(selector, f"{key}_", None)) is not None:
            adata.varm[f"{key}_{name}"] = spread(values.T, values.dtype != bool and np.nan)
    strata = cohort.samples.outcome.strata_names if cohort.samples.outcome else []
    learned: dict[str, Any] = {"selections": np.array(strata, dtype=object)}
    learned["sources"] = source_mark(cohort, adata.var_names[order])
    for key, method in (("curves", "curves"), ("accounts", "describe")):
        if callable(getattr(selector, method, None)):
            learned[key] = getattr(selector, method)()
    remember(adata, **{key: {**stored(adata).get(key, {}), name: v} for key, v in learned.items()})


def _equal(adata: AnnData, first: str, second: str) -> bool:
    return second in adata.var and adata.var[first].equals(adata.var[second])


def drop_selection(adata: AnnData) -> None:
    """Remove the current panel. It stays under its method's own keys."""
    adata.var = adata.var.drop(columns=list(_CURRENT), errors="ignore")


def current_selection(adata: AnnData, method: str | None) -> tuple[str, list[str]]:
    current = Record.read(adata).recipe.selector
    name = method or (current and current.method)
    selections = stored(adata).get("selections", {})
    if not name or name not in selections or f"rank_{name}" not in adata.var:
        raise DclError(f"There is no {name or 'current'} selection in this file. Run select first.")
    return name, list(selections[name])


def annotated(table: pd.DataFrame, adata: AnnData) -> pd.DataFrame:
    """Add the file's own annotations of each row's feature."""
    ours = [f"{key}_{name}" for name in stored(adata).get("selections", ()) for key in _PER_METHOD]
    theirs = adata.var.drop(columns=[*ours, *_CURRENT, ORIGIN], errors="ignore")
    theirs = theirs.rename(columns=lambda name: f"{name}_original" if name in table else name)
    rows = theirs.loc[table["feature"]].reset_index(drop=True)
    return pd.concat([table.reset_index(drop=True), rows], axis=1)


def finished(table: pd.DataFrame, adata: AnnData, method: str) -> pd.DataFrame:
    table = with_modality(annotated(table, adata), modality_names(adata))
    return with_source(table, stored(adata).get("sources", {}).get(method))


@takes_mudata
def feature_table(adata: AnnData, method: str | None = None) -> pd.DataFrame:
    """Every feature from best to worst, by the current selector or the one named.

    A selector with a test, such as `anova`, adds each feature's effect, p-value and FDR.

    >>> import dcltool
    >>> adata = dcltool.select(dcltool.example("simulated"), "anova", label="label", copy=True)
    >>> feature_table(adata).columns[:9].tolist()
    ['feature', 'rank', 'score', 'selected', 'effect', 'ci_low', 'ci_high', 'p_value', 'fdr']
    """
    name, classes = current_selection(adata, method)
    columns = {"feature": np.array(adata.var_names, dtype=object)}
    columns |= {key: adata.var[f"{key}_{name}"].to_numpy() for key in ("rank", "score", "selected")}
    if (scores := adata.varm.get(f"class_scores_{name}")) is not None:
        columns |= {f"score_{c}": values for c, values in zip(classes, scores.T, strict=True)}
    table = pd.DataFrame(columns).join(differential_columns(adata, name))
    return finished(table.sort_values("rank"), adata, name)


@takes_mudata
def describe_selection(adata: AnnData, method: str | None = None) -> str:
    """What the selector says of its panel, if anything, and how its differential table was made."""
    found = stored_differential(adata, name := current_selection(adata, method)[0])
    said = [stored(adata).get("accounts", {}).get(name), found and found.describe()]
    return " ".join(map(str, filter(None, said)))


def display_names(table: pd.DataFrame) -> list[str]:
    """Gene or protein symbols where the table has them, and feature names otherwise."""
    column = None if "symbol" in table else gene_column(table.columns)
    symbols = table.get("symbol", table["feature"]) if column is None else table.iloc[:, column]
    return [
        str(symbol) if pd.notna(symbol) and str(symbol) else str(name)
        for symbol, name in zip(symbols, table["feature"], strict=True)
    ]


def shown_names(features: Iterable[str], adata: AnnData) -> list[str]:
    """Of several omics, each starts with its modality."""
    table = annotated(pd.DataFrame({"feature": list(features)}, dtype=object), adata)
    shown = display_names(table := with_modality(table, names := modality_names(adata)))
    return [f"{m}:{n}" for m, n in zip(table["modality"], shown, strict=True)] if names else shown
