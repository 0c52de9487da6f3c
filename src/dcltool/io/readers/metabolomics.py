"""The workbooks of Metabolon and of Nightingale."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError
from dcltool.io.grid import peek, peek_sheets, read_sheets
from dcltool.io.readers.frames import annotations, assemble
from dcltool.io.readers.heading import described_above, headed, note_skipped
from dcltool.io.readers.layout import Table, TableReader, chosen_table, tables_in
from dcltool.io.readers.numbers import Notation, is_number
from dcltool.io.rows import Row, Sheet
from dcltool.io.uns import LABEL_FREE, remember
from dcltool.io.vocabulary import key, keys

# The sheets of raw peak areas. The others are scaled or imputed with all samples together.
_RAW = ("origscale", "peakareadata")
_CHEMICALS, _SAMPLES = "chemicalannotation", "samplemetadata"


def _is_classic(above: Row, heading: Row) -> bool:
    """The samples' annotations stand in an indented block, above the header."""
    named = keys(heading.cells) & {"biochemical", "compid", "platform", "superpathway"}
    return len(named) > 1 and above.indent > heading.indent


@dataclass(kw_only=True)
class Metabolon(TableReader):
    def accepts(self, path: Path) -> bool:
        names = {key(sheet.name) for sheet in peek_sheets(path, self.encoding)}
        rows = pairwise(peek(path, self.encoding))
        return {_CHEMICALS, _SAMPLES} <= names or any(_is_classic(*pair) for pair in rows)

    def holds(self, table: Table) -> bool:
        if table.above and _is_classic(table.above[-1], table.heading):
            return True
        return key(table.header[0]) == "parentsamplename" and key(table.sheet.name) != _SAMPLES

    def read(self, path: Path, notes: list[str]) -> AnnData:
        sheets = read_sheets(path, self.encoding)
        raw = next((sheet.name for sheet in sheets if key(sheet.name) in _RAW), "")
        table = chosen_table(path, sheets, self.table or raw, self.holds, notes)
        if not self.holds(table):
            raise DclError(f"In {path}, {table} is no table of Metabolon's measurements.")
        notation = table.notation(self.decimal, self.missing)
        if key(table.header[0]) == "parentsamplename":
            adata = _newer(table, sheets, notation)
        else:
            adata = _classic(headed(table, "yes"), notation, notes)
        remember(adata, assay=LABEL_FREE)
        return adata


def _classic(table: Table, notation: Notation, notes: list[str]) -> AnnData:
    header, corner = table.header, max(row.indent for row in table.above if len(row.filled) > 1)
    if sum(map(is_number, table.texts([corner])[:, 0])) > 0.9 * len(table.rows):
        raise DclError(
            f"In {table.path}, the rows above the header have no names, so it is unclear where "
            "the samples start. Add --format table."
        )
    samples = table.without_remarks(
        [i for i in range(corner + 1, len(header)) if header[i]], notation, notes
    )
    X = table.measurements(samples, notation)
    of_samples = [(name, cells) for _, name, cells in described_above(table, samples)]
    note_skipped(table, notes, samples)
    beside = [
        (header[i].split("  ")[-1].strip(), table.texts([i])[:, 0]) for i in range(corner + 1)
    ]
    obs = annotations((header[i] for i in samples), of_samples, notation)
    return assemble(X.T, obs, _metabolites(beside, notation))


def _newer(table: Table, sheets: list[Sheet], notation: Notation) -> AnnData:
    """Samples are rows, and two more sheets describe them and the metabolites."""

    def described(name: str, by: str, ids: Sequence[str]) -> list[tuple[str, list[str]]]:
        for own in (t for s in sheets if key(s.name) == name for t in tables_in(table.path, s)):
            cells = pd.DataFrame(own.texts(range(len(own.header)), ragged=True))
            for at in (i for i, heading in enumerate(own.header) if key(heading) == by):
                cells = cells.set_index(at).pipe(lambda each: each[~each.index.duplicated()])
                cells = cells.reindex(ids, fill_value="")
                return [(own.header[i], cells[i].tolist()) for i in cells]
        return []

    samples, ids = table.texts([0])[:, 0].tolist(), table.heading.filled[1:]
    X = table.measurements(range(1, len(ids) + 1), notation)
    obs = annotations(samples, described(_SAMPLES, "parentsamplename", samples), notation)
    beside = [("CHEM_ID", ids), *described(_CHEMICALS, "chemid", ids)]
    return assemble(X, obs, _metabolites(beside, notation))


def _metabolites(
    columns: Sequence[tuple[str, Collection[str]]], notation: Notation
) -> pd.DataFrame:
    """Named by the chemical's name, or else by the first column that has no repeats."""
    ranked = sorted(columns, key=lambda each: key(each[0]) not in ("biochemical", "chemicalname"))
    unique = (cells for _, cells in ranked if len({*cells} - {""}) == len(cells))
    return annotations(next(unique, ranked[0][1]), columns, notation)


@dataclass(kw_only=True)
class Nightingale(TableReader):
    """Flags of quality stand left of the column sampleid, and the measurements right of it."""

    def accepts(self, path: Path) -> bool:
        return self._rows(peek(path, self.encoding)) is not None

    def _rows(self, rows: list[Row]) -> tuple[int, int] | None:
        """The positions of the header, and of the last row before the samples."""
        labels = [key(row.filled[0]) for row in rows[:200]]
        if "sampleid" in labels and "success" in labels[(top := labels.index("sampleid")) :]:
            return top, labels.index("success", top)
        return None

    def read(self, path: Path, notes: list[str]) -> AnnData:
        found = (
            (s, ends) for s in read_sheets(path, self.encoding) if (ends := self._rows(s.rows))
        )
        if (first := next(found, None)) is None:
            raise DclError(f"{path} is not Nightingale's: it has no rows sampleid and success %.")
        sheet, (top, last) = first
        body = [row for row in sheet.rows[last + 1 :] if len(row.filled) > 1]
        table, at = Table(path, sheet, sheet.rows[top], body, []), sheet.rows[top].indent
        # A value that could not be quantified, and a ratio that is not defined.
        notation = table.notation(self.decimal, f"{self.missing},TAG,NDEF")
        features = [i for i, name in enumerate(table.header) if name and i > at]
        features = table.without_remarks(features, notation, [])
        around = replace(table, rows=[sheet.rows[top - 1], sheet.rows[top + 1]])
        long_names, units = around.cells(ragged=True)
        others = [i for i in range(len(table.header)) if i != at and i not in features]
        headings = [table.header[i] or long_names[i] for i in others]
        names, *flags = table.texts([at, *others]).T
        obs = annotations(names, zip(headings, flags, strict=True), notation)
        about = {"description": long_names if top else [], "unit": units}
        described = ((name, [row[i] for i in features]) for name, row in about.items() if row)
        var = annotations((table.header[i] for i in features), described, notation)
        return assemble(table.measurements(features, notation), obs, var)
