"""Puts what a reader has found into an AnnData."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import counted, listing, short
from dcltool.io.genes import gene_column
from dcltool.io.readers.numbers import Notation


def annotations(
    names: Iterable[str], columns: Iterable[tuple[str, Collection[str]]], notation: Notation
) -> pd.DataFrame:
    """Typed columns. Empty ones are left out, and a repeated heading is numbered."""
    typed: dict[str, object] = {}
    for heading, cells in columns:
        if any(cells):
            typed[free_name(heading or "unnamed", typed)] = notation.column(cells)
    return pd.DataFrame(typed, index=pd.Index(list(names), dtype=object))


def free_name(name: str, taken: Iterable[object]) -> str:
    used = {*taken, "_index", "."}
    return next(
        n for i in range(len(used) + 1) if (n := f"{name}_{i + 1}" if i else name) not in used
    )


def numbered(names: Iterable[str]) -> list[str]:
    """
    >>> numbered("aba")
    ['a', 'b', 'a (2)']
    """
    seen, result = Counter[str](), []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 or not name else f"{name} ({seen[name]})")
    return result


def assemble(
    X: np.ndarray, obs: pd.DataFrame, var: pd.DataFrame, uns: dict | None = None
) -> AnnData:
    """Names may repeat here, since `import` has a message and an option for that."""
    if "symbol" not in var and (gene := gene_column(var.columns)) is not None:
        var = var.assign(symbol=var.iloc[:, gene])
    with warnings.catch_warnings(action="ignore"):
        return AnnData(np.ascontiguousarray(X), obs=obs, var=var, uns=uns)


def dropped(names: Collection[str], noun: str, notes: list[str], fix: str = "") -> None:
    if len(names):
        shown = listing(map(short, dict.fromkeys(names)), 3)
        notes.append(f"Dropped {counted(len(names), noun)}: {shown}.{fix}")


def oriented(adata: AnnData, samples_in: str) -> AnnData:
    """For a format that has its samples in columns, unless the user says otherwise."""
    if samples_in != "rows":
        return adata
    return assemble(adata.X.T, adata.var.drop(columns="symbol", errors="ignore"), adata.obs)
