"""Tables with a row for each value, which may have tens of millions of rows."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dcltool.errors import DclError
from dcltool.io.columnar import text_columns
from dcltool.io.grid import peek_sheets, read_sheets
from dcltool.io.parquet import is_parquet, parquet_columns
from dcltool.io.readers.heading import note_skipped
from dcltool.io.readers.layout import Table, TableReader, chosen_table
from dcltool.io.readers.numbers import Notation, no_number
from dcltool.io.rows import GLUE, Row, Sheet

_GLANCE = 2000


@dataclass(frozen=True)
class Long:
    """Arrow's array of each column that was asked for, and the line of each row."""

    path: Path
    header: list[str]
    arrays: dict[int, Any]
    lines: Sequence[int]
    notation: Notation

    def texts(self, column: int) -> pd.Categorical:
        """In which an empty cell is the text ""."""
        array = self.arrays[column]
        if not hasattr(array.type, "index_type"):
            array = array.cast("string").dictionary_encode()
        cells = pd.Categorical(array.to_pandas())
        typed = np.array([*(str(cell).strip() for cell in cells.categories), ""], dtype=object)
        codes, names = pd.factorize(typed)
        return pd.Categorical.from_codes(codes[cells.codes], pd.Index(names, dtype=object))

    def numbers(self, column: int) -> np.ndarray:
        import pyarrow

        values, array = None, self.arrays[column]
        if self.notation == Notation():
            with suppress(pyarrow.ArrowException):
                values = array.cast("string").cast("float64").to_numpy().copy()
        if values is None or np.isinf(values).any():
            cells = self.texts(column)
            each = self.notation.numbers([[*cells.categories]], (1, len(cells.categories)))[0]
            for row in np.flatnonzero(np.isinf(values := each[cells.codes]))[:1]:
                where = f"{self.path}, line {self.lines[row]}, column {self.header[column]!r}"
                raise DclError(f"{where}: {no_number(cells[row])}")
        return values


def read_long(
    path: Path,
    reader: TableReader,
    wanted: Callable[[list[str]], tuple[Collection[int], Collection[int]]],
    notes: list[str],
    find: Callable[[list[Sheet], list[str]], Table] | None = None,
) -> Long:
    """Given the header, `wanted` returns the columns of text, and those of numbers.

    `find` returns the table among the file's sheets, where the usual layout does not hold.
    """
    import pyarrow

    def usual(sheets: list[Sheet], notes: list[str]) -> Table:
        return chosen_table(path, sheets, reader.table, reader.holds, notes)

    find, first, arrays = find or usual, peek_sheets(path, reader.encoding)[0], None
    lines: Sequence[int]
    if is_parquet(path):
        texts, numeric = wanted(header := first.rows[0].cells)
        arrays = parquet_columns(path, positions := [*texts, *numeric])
        lines = range(2, len(arrays[0]) + 2)
    elif first.separator and reader.encoding == "utf-8" and not reader.table:
        table = find([first], [])
        texts, numeric = wanted(header := table.header)
        positions, start = [*texts, *numeric], table.rows[0].line
        arrays = text_columns(path, first.separator, start, len(header), positions, numeric)
        # A second table, and anything else that is irregular, takes the slow way below.
        if arrays and header[positions[0]] in arrays[0].unique().to_pylist():
            arrays = None
        if arrays:
            lines = range(start, start + len(arrays[0]))
            note_skipped(replace(table, skipped=table.above), notes)
    if arrays is None:
        table = find(read_sheets(path, reader.encoding, long=True), notes)
        texts, numeric = wanted(header := table.header)
        cells, lines = table.texts(positions := [*texts, *numeric]), [r.line for r in table.rows]
        arrays = [pyarrow.chunked_array([column], "string") for column in cells.T]
        note_skipped(table, notes)
    shown = [row for array in arrays[len(texts) :] for row in _glance(array, lines)]
    notation = Notation.of(shown, first.separator, path, reader.decimal, reader.missing)
    return Long(path, header, dict(zip(positions, arrays, strict=True)), lines, notation)


def _glance(array: Any, lines: Sequence[int]) -> list[Row]:
    """The values that show which decimal mark a column has, from the first that has any."""
    from pyarrow import compute

    texts = array[: 100 * _GLANCE].cast("string").fill_null("")
    start = compute.index(compute.match_substring_regex(texts, "[.,]"), True).as_py()
    cells = texts[start : start + _GLANCE].to_pylist() if start >= 0 else []
    return [Row(lines[start + i], GLUE + cell.strip()) for i, cell in enumerate(cells)]


def grouped(*columns: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code for its combination of these cells, and the first row of each code."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        own = getattr(column, "codes", column)
        codes = pd.factorize(codes * (int(own.max(initial=0)) + 1) + own)[0]
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
