"""What `import` does to a file once it is read: its gaps, its genes and its roles."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from dcltool.data import matrix
from dcltool.data.merge import add_account
from dcltool.data.record import Record
from dcltool.data.roles import column, readable_columns, texts
from dcltool.data.subjects import subject_columns
from dcltool.errors import counted
from dcltool.io.genes import ForeignMap, gene_cells
from dcltool.io.grid import Encoding
from dcltool.io.readers.numbers import is_number
from dcltool.io.uns import LABEL_FREE, is_label_free, remember
from dcltool.preprocessing.count_signs import looks_like_counts


def remember_import(
    adata: AnnData, format: str, paths: list[Path], notes: list[str], text: bool
) -> None:
    once = [*dict.fromkeys(notes)]
    account = {"format": format, "files": [path.name for path in paths], "notes": once}
    remember(adata, imported=json.dumps(account | {"text": text}))


def mark_gaps(adata: AnnData, missing: list[str]) -> None:
    """--missing, for a format whose reader does not take it."""
    if (numbers := pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna()).size:
        X = adata.X.toarray() if sparse.issparse(adata.X) else adata.X
        X = X if X.dtype.kind == "f" else X.astype(float)
        adata.X = np.where(np.isin(X, numbers.to_numpy(X.dtype)), np.nan, X)


def take_outcome(adata: AnnData, names: Sequence[str], notes: list[str]) -> None:
    """In a table of samples, a column of numbers looks like a measurement, even if it is the
    outcome. Left among the features, it would predict itself."""
    for name in (name for name in names if name in adata.var_names):
        if name not in adata.obs:
            column = np.flatnonzero(adata.var_names == name)
            adata.obs[name] = matrix.dense(adata, np.arange(adata.n_obs), column)[:, 0]
        adata._inplace_subset_var(adata.var_names != name)
        notes.append(f"{name!r} is part of the outcome, so it is not among the features.")


def without_codes(obs: pd.DataFrame, missing: list[str], outcome: Sequence[str]) -> pd.DataFrame:
    """A word or a negative number is a gap in the samples' columns too. In those of the `outcome`,
    so is any number but 0 and 1, which may be classes, events or real values."""
    anywhere = {cell.casefold() for cell in missing if cell.startswith("-") or not is_number(cell)}
    for name in readable_columns(obs) if missing else ():
        gaps = anywhere | ({*missing} - {"0", "1"} if name in outcome else set())
        if (coded := np.array([cell.casefold() in gaps for cell in texts(obs, name)])).any():
            obs[name] = obs[name].mask(coded)
            if obs[name].dtype == "category":
                obs[name] = obs[name].cat.remove_unused_categories()
    return obs


def treat_zeros(adata: AnnData, label_free: bool, counts: bool, notes: list[str]) -> None:
    if label_free:
        X = (adata.X.toarray() if sparse.issparse(adata.X) else adata.X).astype(float)
        notes.append(f"Read {counted(int((X == 0).sum()), 'zero')} as missing.")
        adata.X = np.where(X == 0, np.nan, X)
        remember(adata, assay=LABEL_FREE)
    elif not (counts or sparse.issparse(adata.X) or is_label_free(adata)):
        share = np.mean(adata.X == 0)
        if share > 0.01 and not (adata.X < 0).any() and not looks_like_counts(adata.X):
            notes.append(
                f"{share:.0%} of the values are zero, and were read as values. If this is "
                "label-free mass spectrometry, where zero means not detected, add --label-free."
            )


def add_symbols(adata: AnnData, path: Path, encoding: Encoding, notes: list[str]) -> None:
    found, matches = gene_cells(path, adata.var_names, encoding)
    symbols = [" /// ".join(found.get(name, ())) or None for name in adata.var_names]
    adata.var["symbol"] = pd.Categorical(symbols)
    known = sum(symbol is not None for symbol in symbols)
    notes.append(f"{path.name} gives a gene for {known:,} of {counted(adata.n_vars, 'feature')}.")
    rivals = {name: " or ".join(each) for name, each in matches.ambiguous.items()}
    columns = {"in_map": matches.found, "could_be_in_map": rivals}
    add_account(adata.var, columns, [f"In {path.name}:", *matches.notes()], notes)


def add_symbols_to_each(
    parts: Sequence[AnnData], path: Path, encoding: Encoding, notes: list[str]
) -> None:
    """The map may be for only some of the files."""
    refusals = []
    for part in parts:
        try:
            add_symbols(part, path, encoding, notes)
        except ForeignMap as error:
            refusals.append(error)
    if len(refusals) == len(parts):
        raise refusals[0]


def remember_roles(adata: AnnData, notes: list[str], roles: Mapping[str, Any]) -> None:
    record = Record.read(adata)
    if any(name is not None for name in roles.values()):
        record = replace(record, roles=record.roles.updated(roles))
        for name in filter(None, (getattr(record.roles, role) for role in roles)):
            column(adata.obs, name)
        record.write(adata)
    for name in adata.obs.select_dtypes("category"):
        if name != record.roles.label and (count := int((adata.obs[name] == "NA").sum())):
            notes.append(
                f"The column {name!r} holds 'NA' for {counted(count, 'sample')}, kept as a name. "
                "If it means unknown, add --missing NA."
            )
    named = (adata.obs[name].dropna() for name in subject_columns(adata.obs, record.roles))
    if record.roles.subject is None and all(values.is_unique for values in named):
        notes.append(
            "No column is named as the subject. If anyone gave several samples, name the column "
            "that says whose they are with --subject, or add one with --samples or --pattern."
        )
