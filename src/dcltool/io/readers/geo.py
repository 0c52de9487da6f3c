"""GEO's series matrix."""

import re
from dataclasses import dataclass
from pathlib import Path

from anndata import AnnData

from dcltool.errors import DclError
from dcltool.io.grid import peek, read_sheets
from dcltool.io.readers.frames import annotations, assemble
from dcltool.io.readers.layout import Table
from dcltool.io.readers.numbers import Notation
from dcltool.io.rows import Row
from dcltool.io.vocabulary import words

_FIELDS = ("title", "source_name_ch1", "source_name_ch2", "description", "platform_id")
_NEXT_KEY = re.compile(r"[;,]\s*(?=[A-Za-z][^:;,()]{0,40}:)")


@dataclass(kw_only=True)
class SeriesMatrix:
    missing: str = ""
    decimal: str = "auto"
    encoding: str = "utf-8"

    def accepts(self, path: Path) -> bool:
        starts = ("!series_title", "!sample_title", "!series_matrix_table_begin")
        return any(row.cells[0].casefold() in starts for row in peek(path, self.encoding))

    def read(self, path: Path, notes: list[str]) -> AnnData:
        sheet = read_sheets(path, self.encoding)[0]
        marks = {r.cells[0].casefold(): i for i, r in enumerate(sheet.rows) if r.packed[0] == "!"}
        begin, end = (marks.get(f"!series_matrix_table_{edge}") for edge in ("begin", "end"))
        if begin is None or end is None:
            raise DclError(
                f"{path} has no whole table between !series_matrix_table_begin and _end. It is "
                "truncated, or no series matrix: download the file that is named so."
            )
        if end < begin + 3:
            raise DclError(
                f"The table in {path} is empty: GEO holds no values for this series, as is usual "
                "for sequencing. Download the series' supplementary file, and import that."
            )
        table = Table(path, sheet, sheet.rows[begin + 1], sheet.rows[begin + 2 : end], [])
        samples, notation = table.heading.filled[1:], table.notation(self.decimal, self.missing)
        X = table.measurements(range(1, len(samples) + 1), notation)
        columns = _sample_columns(sheet.rows[:begin], len(samples))
        obs = annotations(samples, columns.items(), Notation(missing=notation.missing))
        return assemble(X.T, obs, annotations(table.texts([0])[:, 0], [], notation))


def _sample_columns(rows: list[Row], size: int) -> dict[str, list[str]]:
    """Characteristics go by each cell's key: where a sample lacks one, its later ones move up."""
    columns: dict[str, list[str]] = {}
    spelling: dict[str, str] = {}
    for number, row in enumerate(rows):
        field, *cells = row.cells
        field = words(field).replace(" ", "_").removeprefix("sample_")
        for i, cell in enumerate(cells[:size]):
            name = field.removesuffix("_ch1")
            if field.startswith("characteristics") and ":" in cell:
                channel = "" if field.endswith("_ch1") else field.removeprefix("characteristics")
                pairs = [(name + channel, value) for name, value in _characteristics(cell)]
            elif field.startswith("characteristics"):
                count = sum(r.cells[0] == row.cells[0] for r in rows[: number + 1])
                pairs = [(f"{name}_{count}", cell)]
            elif field in _FIELDS:
                pairs = [(name, cell)]
            else:
                break
            for name, value in pairs:
                column = columns.setdefault(spelling.setdefault(name.casefold(), name), [""] * size)
                column[i] = "; ".join(filter(None, (column[i], value)))
    return columns


def _characteristics(cell: str) -> list[tuple[str, str]]:
    """Older series pack several into one cell.

    >>> _characteristics("Age: 40; drugs: A, B, time: 10:30")
    [('Age', '40'), ('drugs', 'A, B'), ('time', '10:30')]
    """
    pairs = (part.partition(":") for part in _NEXT_KEY.split(cell))
    parts = [(name.strip(), value.strip()) for name, colon, value in pairs if colon]
    whole = cell.partition(":")
    packed = len(parts) == len(_NEXT_KEY.findall(cell)) + 1 and "(" not in whole[0]
    return parts if packed else [(whole[0].strip(), whole[2].strip())]
