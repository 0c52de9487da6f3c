"""The Broad Institute's GCT, whose second line counts the rows, the columns and the annotations."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from anndata import AnnData

from dcltool.errors import DclError
from dcltool.io.grid import peek, read_sheets
from dcltool.io.readers.frames import annotations, assemble, oriented
from dcltool.io.readers.layout import Table, TableReader
from dcltool.io.readers.numbers import Notation
from dcltool.io.rows import Row

# In annotations, the makers' tools write these for a gap.
_GAPS = ("-666", "na")


def _start(rows: list[Row]) -> int | None:
    """The position of the line of sizes."""
    versions = (i for i, row in enumerate(rows[:10]) if re.fullmatch(r"#1\.[23]", row.filled[0]))
    return next((i + 1 for i in versions if i + 2 < len(rows)), None)


@dataclass(kw_only=True)
class Gct(TableReader):
    samples_in: str = "auto"

    def accepts(self, path: Path) -> bool:
        return _start(peek(path, self.encoding)) is not None

    def read(self, path: Path, notes: list[str]) -> AnnData:
        sheet = read_sheets(path, self.encoding)[0]
        sizes = (
            [] if (at := _start(sheet.rows)) is None else " ".join(sheet.rows[at].filled).split()
        )
        if at is None or len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
            raise DclError(f"{path} is no GCT file: it lacks the version, or the line of sizes.")
        # Version 1.2 has one column of descriptions, and no annotation of the samples.
        height, width, beside, above = [*map(int, sizes), 1, 0][:4]
        table = Table(path, sheet, sheet.rows[at + 1], sheet.rows[at + 2 + above :], [])
        header = table.header
        while len(header) > 1 and not header[-1]:
            header.pop()
        if (found := (len(table.rows), len(header) - 1 - beside)) != (height, width):
            raise DclError(
                f"{path} should have {height:,} rows and {width:,} columns of values, and has "
                f"{found[0]:,} and {found[1]:,}. It is truncated or was edited. If it is whole, "
                f"correct the numbers on line {sheet.rows[at].line}."
            )
        notation, first = table.notation(self.decimal, self.missing), 1 + beside
        X = table.measurements(range(first, len(header)), notation)
        top = replace(table, rows=sheet.rows[at + 2 : at + 2 + above]).cells(ragged=True)
        names, *described = table.texts(range(first)).T
        of_rows = zip(header[1:first], map(_without_codes, described), strict=True)
        of_columns = ((cells[0], _without_codes(cells[first : len(header)])) for cells in top)
        obs = annotations(header[first:], of_columns, Notation(missing=notation.missing))
        return oriented(assemble(X.T, obs, annotations(names, of_rows, notation)), self.samples_in)


def _without_codes(cells: list[str]) -> list[str]:
    return ["" if cell in _GAPS else cell for cell in cells]
