"""Any table of samples and features."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from anndata import AnnData

from dcltool.errors import DclError, listing, nearest, unknown
from dcltool.io import vocabulary
from dcltool.io.genes import gene_column
from dcltool.io.readers.axis import Axis
from dcltool.io.readers.frames import annotations, assemble
from dcltool.io.readers.layout import Table, TableReader, read_table
from dcltool.io.readers.numbers import WORD, is_number, is_word
from dcltool.io.readers.orientation import id_column, samples_in_rows
from dcltool.limits import check_shape


@dataclass(kw_only=True)
class PlainTable(TableReader):
    samples_in: str = "auto"
    id_column: str = ""
    annotations: str = ""
    values: str = ""

    def read(
        self,
        path: Path,
        notes: list[str],
        listed: Collection[str] = (),
        outcome: Collection[str] = (),
    ) -> AnnData:
        """`listed` holds the sample sheet's cells, which show where the samples are. A column
        with a name in `outcome` shows that too, and is no measurement."""
        table = _names_on_top(read_table(path, self.encoding, self.table, _has_numbers, notes))
        header, notation = table.header, table.notation(self.decimal, self.missing)
        check_shape(*sorted((len(table.rows), len(header))))
        _check_header(table)
        values = table.numbers(range(len(header)), notation)
        if self.id_column and self.id_column not in header:
            raise unknown("column", self.id_column, header)
        key = header.index(self.id_column) if self.id_column else id_column(table, values, listed)
        numbers = [*map(str, range(1, len(values) + 1))]
        names = numbers if key is None else table.texts([key])[:, 0].tolist()
        rows, columns = _axes(values, names, header, key)
        _check_one_table(table, values, columns)

        settled = self._apply_options(rows, columns, key)
        columns.measured &= ~(named := np.array([name in outcome for name in header]))
        _check_left(table, rows, columns, settled)
        in_rows, why = self.samples_in == "rows", "as asked"
        if self.samples_in == "auto" and named.any():
            in_rows, why = True, "since the outcome is a column"
        elif self.samples_in == "auto":
            corner = "" if key is None else header[key]
            in_rows, why = samples_in_rows(rows, columns, corner, listed, path)
            why = f"since {why}"
        if key is None and not in_rows:
            raise DclError(f"No column of {path} names each feature once. Choose an --id-column.")
        naming = "by their number" if key is None else f"by the column {header[key] or key + 1!r}"
        notes.append(f"Samples are in {'rows' if in_rows else 'columns'}, {why}.")
        notes.append(f"The rows are named {naming}.")

        features = columns if in_rows else rows
        for axis, other, lines in ((columns, rows, values.T), (rows, columns, values)):
            if axis is not settled:
                about = "samples" if axis is features else "features"
                part = lines[:, np.flatnonzero(other.measured)[:500]]
                axis.set_aside(part, about, notes)
                _check_left(table, rows, columns, settled)
                axis.check(part, about, path, notes)

        r, c = np.flatnonzero(rows.measured), np.flatnonzero(columns.measured)
        X = values[np.ix_(r, c)]
        for i, j in np.argwhere(np.isinf(X))[:1]:
            fix = " If its column or row is no measurement, name that with --annotations."
            raise table.not_a_number(r[i], c[j], fix)
        others = np.flatnonzero(~columns.measured).tolist()
        beside = [i for i in others if i != key or _keeps_key(header[i])]
        texts = table.texts(beside)[r].T
        of_rows = annotations(
            (names[i] for i in r), zip((header[i] for i in beside), texts, strict=True), notation
        )
        above = replace(table, rows=[table.rows[i] for i in np.flatnonzero(~rows.measured)])
        described = (
            (names[i], [cells[j] for j in c])
            for i, cells in zip(np.flatnonzero(~rows.measured), above.cells(True), strict=True)
        )
        of_columns = annotations((header[j] for j in c), described, notation)
        return assemble(X, of_rows, of_columns) if in_rows else assemble(X.T, of_columns, of_rows)

    def _apply_options(self, rows: Axis, columns: Axis, key: int | None) -> Axis | None:
        """Mark what the user has named, and return the axis that --values has settled."""
        settled = None
        for option in ("values", "annotations"):
            if not (listed := getattr(self, option)):
                continue
            found = [(a, mask) for a in (columns, rows) if (mask := a.find(listed)) is not None]
            if not found:
                known = columns.names + rows.names
                stranger = next((n for n in listed.split(",") if n.strip() not in known), listed)
                raise DclError(
                    f"--{option} names {stranger!r}, which is not among the columns or the rows."
                    f"{nearest(stranger, known[:5000])} The columns are {listing(columns.names)}."
                )
            axis, mask = found[0]
            if option == "values":
                settled, axis.measured = axis, mask
            else:
                axis.measured &= ~mask
        if key is not None:
            columns.measured[key] = False
        return settled


def _keeps_key(heading: str) -> bool:
    """A column of subjects or of gene symbols serves as that too, though it names the rows."""
    return vocabulary.names_people(heading) or gene_column([heading]) is not None


def _has_numbers(table: Table) -> bool:
    cells = [cell for row in table.rows[:50] for cell in row.filled[1:200]]
    return sum(map(is_number, cells)) > len(cells) / 3


def _names_on_top(table: Table) -> Table:
    """Where a row of groups stands above the row of names, make the names the header."""
    for i, row in enumerate([table.heading, *table.rows[:5]]):
        cells = row.filled
        if len(set(cells)) > 0.75 * len(cells) or (i and vocabulary.names_rows(cells[0])):
            if sum(map(is_number, cells)) > len(cells) / 2:
                break
            rows = [table.heading, *table.rows[: i - 1], *table.rows[i:]]
            return replace(table, heading=row, rows=rows) if i else table
    return table


def _check_header(table: Table) -> None:
    cells = table.heading.filled
    fractions = [cell for cell in cells if is_number(cell) and not cell.isdecimal()]
    headed = not table.header[0] or vocabulary.names_rows(table.header[0])
    if len(fractions) > sum(map(is_word, cells)) and not headed:
        raise DclError(
            f"{table.path}, line {table.heading.line} holds values such as {fractions[0]}, where "
            "the header should be. Add a first line that names the columns or, if this is it, "
            "head the first column ID."
        )


def _axes(
    values: np.ndarray, names: list[str], header: list[str], key: int | None
) -> tuple[Axis, Axis]:
    """Mark the rows and the columns that hold numbers. A stray word is left, to be refused."""
    words, numbers = values == WORD, np.isfinite(values)
    numeric = (numbers.sum(axis=0) * 3 >= words.sum(axis=0)) & numbers.any(axis=0)
    numeric[[] if key is None else key] = False
    in_row = words[:, numeric].sum(axis=1)
    rows = (in_row <= numbers[:, numeric].sum(axis=1)) | (in_row < min(2, numeric.sum()))
    # A row of units has no name and no number.
    rows &= np.array(names).astype(bool) | numbers.any(axis=1)
    in_column = words[rows].sum(axis=0)
    columns = (in_column <= numbers[rows].sum(axis=0)) & (
        numbers.any(axis=0) | np.array(header).astype(bool)
    )
    columns[[] if key is None else key] = False
    # An empty column among the annotations is one that nobody filled in.
    used = np.flatnonzero(columns & numbers[rows].any(axis=0))
    for i in np.flatnonzero(~columns) if used.size else ():
        columns[:i] &= i > used[0]
        columns[i:] &= i < used[-1]
    return Axis("row", names, rows), Axis("column", header, columns)


def _check_one_table(table: Table, values: np.ndarray, columns: Axis) -> None:
    empty = np.isnan(values).all(axis=0) & ~np.array(columns.names).astype(bool)
    for i in np.flatnonzero(empty):
        if columns.measured[:i].any() and columns.measured[i:].any():
            beside = next(j for j in range(i, len(empty)) if not empty[j])
            if not columns.measured[beside]:
                raise DclError(
                    f"{table.path} has a second table beside the first, from the column "
                    f"{columns.names[beside]!r} on. Move it to a sheet or file of its own or, if "
                    "the two are one table, delete the empty column between them."
                )


def _check_left(table: Table, rows: Axis, columns: Axis, settled: Axis | None) -> None:
    if columns.measured.sum() < (1 if settled else 2) or not rows.measured.any():
        raise DclError(
            f"{table.path} holds no matrix of measurements. Its columns are "
            f"{listing(columns.names)}. A sample sheet goes to --samples, and a probe map to "
            "--map. A long table, with one value per row, must be pivoted first. Otherwise name "
            "the measurements with --values."
        )
