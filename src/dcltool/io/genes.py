"""Reads gene sets, and maps from probes to genes. Gene symbols are compared in upper case."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from dcltool.errors import DclError, listing
from dcltool.io.grid import Encoding, read_sheets
from dcltool.io.tables import unguarded
from dcltool.io.text import read_lines

_GENE_COLUMNS = (
    *("genesymbol", "genesymbols", "symbol", "entrezgenesymbol", "hgncsymbol"),
    *("genename", "genenames", "gene", "genes", "pggenes"),
)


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
    found = gene_cells(path, features, Encoding("utf-8", option=""))
    return {name: set().union(*map(symbols, cells)) for name, cells in found.items()}


def gene_cells(
    path: Path, features: Collection[str], encoding: str | Encoding = "utf-8"
) -> dict[str, list[str]]:
    """Each feature's genes as typed, from a table with a column of feature names, and either one
    more column or one that is headed as gene symbols."""
    known = set(features)
    sheets = read_sheets(path, encoding)
    rows = [[*map(unguarded, row.cells)] for sheet in sheets for row in sheet.rows]
    hits = Counter(i for row in rows for i, cell in enumerate(row) if cell in known)
    if not hits:
        raise DclError(
            f"No column of {path} holds this file's feature names, such as {listing(features, 3)}. "
            "The map needs a column of those, and one of gene symbols."
        )
    probe = max(sorted(hits), key=hits.__getitem__)
    data = [row for row in rows if row[probe:] and row[probe] in known]
    above = (row for row in rows[: rows.index(data[0])] if len(row) >= len(data[0]) - 1)
    header = next((row for row in above if gene_column(row) is not None), [])
    # R writes no heading over the row names.
    gene = gene_column([""] * (len(data[0]) == len(header) + 1) + header)
    if gene is None:
        others = {i for row in data for i, cell in enumerate(row) if cell and i != probe}
        if len(others) != 1:
            raise DclError(f"Which column of {path} holds the genes is unclear. Head it 'symbol'.")
        gene = others.pop()
    genes: dict[str, list[str]] = {}
    for row in data:
        cells = genes.setdefault(row[probe], [])
        if row[gene:] and symbols(row[gene]) and row[gene] not in cells:
            cells.append(row[gene])
    return genes
