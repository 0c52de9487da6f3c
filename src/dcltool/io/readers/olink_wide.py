"""Olink's wide export, turned into the columns of the long one.

A few rows name the assays, a row follows for each sample, and a footer has the limits of detection.
Each panel's plate and QC warning stand in columns after the assays.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from dcltool.errors import DclError
from dcltool.io.readers.frames import free_name
from dcltool.io.readers.layout import Table, TableReader
from dcltool.io.readers.numbers import Notation
from dcltool.io.rows import Row, Sheet
from dcltool.io.vocabulary import key

_ABOVE = {
    "panel": "Panel",
    "assay": "Assay",
    "uniprotid": "UniProt",
    "olinkid": "OlinkID",
    "unit": "Unit",
}
_BELOW = {
    "lod": "LOD",
    "maxlod": "MaxLOD",
    "missingdatafreq": "MissingFreq",
    "normalization": "Normalization",
    "lloq": "LLOQ",
    "uloq": "ULOQ",
}
# These have a row for each plate.
_FOOTER = {*_BELOW, "platelod", "assaywarning", "lowestquantifiablelevel"}
_BESIDE = {"plateid": "PlateID", "qcwarning": "QC_Warning"}


def _label(row: Row) -> str:
    return key(row.filled[0])


def is_wide(rows: list[Row]) -> bool:
    labels = [*map(_label, rows)]
    return any({"panel", "assay", "uniprotid"} <= {*labels[i : i + 5]} for i in range(len(rows)))


def melted(
    path: Path, sheets: list[Sheet], reader: TableReader, notes: list[str]
) -> tuple[dict[str, pd.Categorical], np.ndarray, Notation]:
    """The long table's columns by their headings, and its values."""
    sheet = _chosen(path, sheets, reader.table)
    rows, labels = sheet.rows, [*map(_label, sheet.rows)]
    top = labels.index("assay")
    start = next((i for i in range(top, len(rows)) if labels[i] not in _ABOVE), len(rows))
    end = next((i for i in range(start, len(rows)) if labels[i] in _FOOTER), len(rows))
    if "assay" in labels[start:]:
        raise DclError(f"{path} holds several Olink tables in one sheet. Give each its own file.")
    if "ctdata" in labels[:top]:
        raise DclError(f"{path} holds Olink's raw Ct values, which fall as NPX rises. Export NPX.")
    body = [row for row in rows[start:end] if len(row.filled) > 1]
    table, first = Table(path, sheet, rows[top], body, []), rows[top].indent
    header, notation = table.header, table.notation(reader.decimal, reader.missing)
    margins = {
        names[label]: np.array(row.padded(len(header)), dtype=object)
        for names, part in ((_ABOVE, rows[:start]), (_BELOW, rows[end:]))
        for row in part
        if (label := _label(row)) in names
    }
    ours = re.compile(r"|plateid|qcwarning|qcdeviation.*")
    headed = [i for i in range(first + 1, len(header)) if not ours.fullmatch(key(header[i]))]
    # A column that users have added, such as the diagnosis, has no protein and no limit.
    marks = [margins[name] for name in ("UniProt", "OlinkID", "LOD") if name in margins]
    assays = [i for i in headed if any(row[i] for row in marks)]
    values = table.measurements(assays, notation)
    sample, assay = np.divmod(np.arange(values.size), len(assays))
    cells = {"SampleID": pd.Categorical(table.texts([first])[:, 0])[sample]}
    cells |= {name: pd.Categorical(row[assays])[assay] for name, row in margins.items()}
    for i in (i for i in headed if i not in assays):
        cells[free_name(header[i], cells)] = pd.Categorical(table.texts([i])[:, 0])[sample]
    for heading, name in _BESIDE.items():
        own = {margins["Panel"][i]: i for i in range(len(header)) if key(header[i]) == heading}
        if own:
            places = [own.get(panel, min(own.values())) for panel in margins["Panel"][assays]]
            cells[name] = pd.Categorical(table.texts(places).ravel())
    # A sample may have one row for each panel, with the other panels' cells empty.
    run = ~np.isnan(values.ravel()) | (cells["PlateID"] != "" if "PlateID" in cells else True)
    notes.append("The values are from Olink's wide table.")
    return {name: column[run] for name, column in cells.items()}, values.ravel()[run], notation


def _chosen(path: Path, sheets: list[Sheet], wanted: str) -> Sheet:
    wide = {str(n): sheet for n, sheet in enumerate(sheets, start=1) if is_wide(sheet.rows[:200])}
    chosen = [s for n, s in wide.items() if wanted.casefold() in ("", n, s.name.casefold())]
    if len(chosen) != 1:
        fix = " ".join(f"Use --table {n} for sheet {sheet.name!r}." for n, sheet in wide.items())
        raise DclError(f"{path} has no single Olink table{f' {wanted!r}' * bool(wanted)}. {fix}")
    return chosen[0]
