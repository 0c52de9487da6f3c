"""Reads gene sets, and maps from probes to genes. Gene symbols are compared in upper case."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from dcltool.errors import DclError, listing, logger
from dcltool.io.feature_names import Matches, match_names, members
from dcltool.io.grid import Encoding, read_sheets
from dcltool.io.tables import unguarded
from dcltool.io.text import read_lines

_GENE_COLUMNS = (
    *("genesymbol", "genesymbols", "symbol", "entrezgenesymbol", "hgncsymbol"),
    *("genename", "genenames", "gene", "genes", "pggenes"),
)
_SYMBOL = re.compile(r"[A-Z][A-Z\d.@-]*")
_SITE = re.compile(r"P?[STYK]\d+")


def symbols(text: str) -> set[str]:
    """The genes in one cell.

    >>> sorted(symbols("Ddr1 /// MIR4640")), symbols("---")
    (['DDR1', 'MIR4640'], set())
    """
    return {name.strip().upper() for name in re.split(r"///|[;,]", text)} - {"", "---", "NA", "NAN"}


def gene_column(names: Collection[object]) -> int | None:
    """The position of the column that is named for gene symbols."""
    plain = [re.sub(r"[\W_]", "", str(name)).casefold() for name in names]
    return next((plain.index(name) for name in _GENE_COLUMNS if name in plain), None)


def symbol_cells(var: pd.DataFrame) -> pd.Series:
    """The features' genes as typed, with gaps where the file gives none."""
    column = list(var).index("symbol") if "symbol" in var else gene_column(var.columns)
    if column is None:
        return pd.Series(None, var.index, dtype=object)
    return var.iloc[:, column].astype(object)


def feature_symbols(names: Iterable[str], cells: Iterable[object]) -> list[frozenset[str]]:
    """Each feature's genes: those in its cell, or else its name, if that may be of genes.

    >>> feature_symbols(["P02768", "Hp", "Cer 18:1;O2"], ["Alb", None, None])
    [frozenset({'ALB'}), frozenset({'HP'}), frozenset()]
    """
    found = []
    for name, cell in zip(names, cells, strict=True):
        genes = set() if pd.isna(cell) or cell == name else symbols(str(cell))
        if not genes and all(map(_SYMBOL.fullmatch, parts := symbols(name))):
            genes = set() if len(parts) > 1 and any(map(_SITE.fullmatch, parts)) else parts
        found.append(frozenset(genes))
    return found


def read_gmt(path: Path) -> dict[str, set[str]]:
    """Each line is a name, a description and the genes, separated by tabs."""
    sets: dict[str, set[str]] = {}
    for number, line in enumerate(read_lines(path), start=1):
        row = [cell.strip().strip('"') for cell in line.split("\t")]
        unweighted = (re.sub(r",[-+.\d]+$", "", cell) for cell in row[2:])  # GENE,1.0
        genes = {gene for cell in unweighted for gene in symbols(cell)}
        if genes and sets.setdefault(row[0], genes) != genes:
            raise DclError(f"{path}, line {number}: a second set is named {row[0]!r}. Rename it.")
    if not sets:
        raise DclError(
            f"{path} holds no gene set. In a GMT file each line is a name, a description and the "
            "genes, separated by tabs."
        )
    return sets


def read_gene_map(path: Path, features: Collection[str]) -> dict[str, set[str]]:
    found, matches = gene_cells(path, features, Encoding("utf-8", option=""))
    if notes := matches.notes():
        logger.warning("In %s: %s dcltool import with --map lists all.", path.name, " ".join(notes))
    return {name: set().union(*map(symbols, cells)) for name, cells in found.items()}


class ForeignMap(DclError):
    """The map is for other features."""


def gene_cells(
    path: Path, features: Collection[str], encoding: str | Encoding = "utf-8"
) -> tuple[dict[str, list[str]], Matches]:
    """Each feature's genes as typed, and the features that the map names differently.

    The table has a column of feature names, and either one more column or one that is headed as
    gene symbols.
    """
    known, proteins = set(features), frozenset[str]().union(*map(members, features))
    sheets = read_sheets(path, encoding)
    rows = [[*map(unguarded, row.cells)] for sheet in sheets for row in sheet.rows]

    def likeness(cell: str) -> int:
        return 2 if cell in known else bool(proteins and members(cell) & proteins)

    hits = Counter(i for row in rows for i, cell in enumerate(row) for _ in range(likeness(cell)))
    if not hits:
        raise ForeignMap(
            f"No column of {path} holds this file's feature names, such as {listing(features, 3)}. "
            "The map needs a column of those, and one of gene symbols."
        )
    probe = max(sorted(hits), key=hits.__getitem__)
    listed = dict.fromkeys(row[probe] for row in rows if row[probe:])
    entries, matches = _entries(features, listed)
    used = {entry for each in entries.values() for entry in each}
    data = [row for row in rows if row[probe:] and (row[probe] in used or likeness(row[probe]))]
    above = (row for row in rows[: rows.index(data[0])] if len(row) >= len(data[0]) - 1)
    header = next((row for row in above if gene_column(row) is not None), [])
    # R writes no heading over the row names.
    gene = gene_column([""] * (len(data[0]) == len(header) + 1) + header)
    if gene is None:
        others = {i for row in data for i, cell in enumerate(row) if cell and i != probe}
        if len(others) != 1:
            raise DclError(f"Which column of {path} holds the genes is unclear. Head it 'symbol'.")
        gene = others.pop()
    cells = defaultdict(list)
    for row in data:
        if row[gene:] and symbols(row[gene]):
            cells[row[probe]].append(row[gene])
    genes = {
        name: list(dict.fromkeys(cell for entry in each for cell in cells[entry]))
        for name, each in entries.items()
    }
    return genes, matches


def _entries(
    features: Collection[str], listed: Collection[str]
) -> tuple[dict[str, list[str]], Matches]:
    """The map's names for each feature. A group that matches none of them has the genes of all its
    members that the map lists singly, since that takes no choice between them."""
    matches = match_names(features, listed)
    single = {min(group): name for name in listed if len(group := members(name)) == 1}
    entries = {}
    for name in features:
        if name in listed or name in matches.found:
            entries[name] = [matches.found.get(name, name)]
        elif own := [single[member] for member in sorted(members(name)) if member in single]:
            entries[name], matches.found[name], matches.rules[name] = own, ";".join(own), "members"
            matches.ambiguous.pop(name, None)
    return entries, matches
