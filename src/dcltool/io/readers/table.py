"""Any table of samples and features."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import compress, product
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, listing, nearest, typed
from dcltool.io import vocabulary
from dcltool.io.genes import gene_column
from dcltool.io.readers.axis import Axis, named_lines
from dcltool.io.readers.frames import annotations, assemble
from dcltool.io.readers.heading import described_above, headed, note_skipped
from dcltool.io.readers.layout import Table, TableReader, read_table
from dcltool.io.readers.numbers import WORD, Notation, is_number
from dcltool.io.readers.orientation import id_column, samples_in_rows
from dcltool.limits import check_shape

Found = dict[tuple[str, str], bool] | None


@dataclass(kw_only=True)
class PlainTable(TableReader):
    samples_in: str = "auto"
    header: str = "auto"
    id_column: str = ""
    annotations: str = ""
    values: str = ""

    def read(
        self,
        path: Path,
        notes: list[str],
        listed: Collection[str] = (),
        outcome: Collection[str] = (),
        found: Found = None,
        other_names: dict[str, str] | None = None,
    ) -> AnnData:
        """`listed` holds the sample sheet's cells, which show where the samples are. A column
        with a name in `outcome` shows that too, and is no measurement.

        Where several files share the options, `found` collects whether any has what they name.
        If the rows' names repeat, `other_names` gets a column whose cells do not.
        """
        table = read_table(path, self.encoding, self.table, _has_numbers, notes)
        table = headed(table, self.header, listed)
        header, notation = table.header, table.notation(self.decimal, self.missing)
        check_shape(*sorted((len(table.rows), len(header))))
        values = table.numbers(range(len(header)), notation)
        key = self._key(table, values, listed, found)
        numbers = [*map(str, range(1, len(values) + 1))]
        names = numbers if key is None else table.texts([key])[:, 0].tolist()
        rows, columns = _axes(values, names, header, key)
        _check_one_table(table, values, columns)
        _check_not_long(table, columns)

        settled = self._apply_options(rows, columns, key, found)
        columns.measured &= ~(named := np.array([name in outcome for name in header]))
        _check_left(table, rows, columns, settled)
        in_rows, why = self.samples_in == "rows", "as asked"
        if self.samples_in == "auto" and named.any():
            in_rows, why = True, "since the outcome is a column"
        elif self.samples_in == "auto":
            corner = "" if key is None else header[key]
            above = [name for _, name, _ in described_above(table, columns.positions)]
            in_rows, why = samples_in_rows(rows, columns, corner, above, listed, path)
            why = f"since {why}"
        if key is None and not in_rows:
            wordy = [name for name in columns.unused if name][:3]
            fix = " or ".join(f"--id-column {typed(name)}" for name in wordy)
            raise DclError(
                f"No column of {path} names each feature once. "
                + (f"To name them by another, add {fix}." if fix else "Add one that does.")
            )
        naming = "by their number" if key is None else f"by the column {header[key] or key + 1!r}"
        notes.append(f"Samples are in {'rows' if in_rows else 'columns'}, {why}.")
        notes.append(f"The rows are named {naming}.")

        features = columns if in_rows else rows
        for axis, other, lines in ((columns, rows, values.T), (rows, columns, values)):
            if not any(axis is each for each in settled):
                about = "samples" if axis is features else "features"
                part = lines[:, np.flatnonzero(other.measured)[:500]]
                axis.set_aside(part, about, notes)
                _check_left(table, rows, columns, settled)
                axis.check(part, about, path, notes)

        r, c = rows.positions, columns.positions
        X = values[np.ix_(r, c)]
        for i, j in np.argwhere(np.isinf(X))[:1]:
            fix = f" If the column is no measurement, add --annotations {columns.named([c[j]])}."
            raise table.not_a_number(r[i], c[j], fix * (len(c) > 2))
        of_rows, of_columns = (
            _of_rows(table, rows, columns, key, notation),
            _of_columns(table, rows, c, notation),
        )
        note_skipped(table, notes, c)
        if other_names is not None and not of_rows.index.is_unique:
            unique = (n for n, cells in of_rows.items() if cells.nunique() == len(cells))
            for name in [name for name in unique if name in header][:1]:
                other_names["sample" if in_rows else "feature"] = name
        return assemble(X, of_rows, of_columns) if in_rows else assemble(X.T, of_columns, of_rows)

    def _key(
        self, table: Table, values: np.ndarray, listed: Collection[str], found: Found
    ) -> int | None:
        header = table.header
        if self.id_column and _note(
            found, "id-column", self.id_column, self.id_column in header, header
        ):
            return header.index(self.id_column)
        numeric = Axis("column", header, ~(values == WORD).any(axis=0))
        measured = np.zeros(len(header), dtype=bool)
        for _, _, at in named_lines(self.values, [numeric]):
            measured[at] = numeric.measured[at]
        return id_column(table, values, listed, measured)

    def _apply_options(
        self, rows: Axis, columns: Axis, key: int | None, found: Found
    ) -> list[Axis]:
        """Mark what the user has named, and return the axes that --values has settled."""
        axes, settled = (columns, rows), []
        for option in ("values", "annotations"):
            items = [*named_lines(getattr(self, option), axes)]
            for item, _, at in items:
                _note(found, option, item, bool(at), columns.names + rows.names[:5000])
            for axis in axes:
                if not (lines := [i for _, own, at in items if own is axis for i in at]):
                    continue
                if option == "values":
                    settled.append(axis)
                    axis.measured[:] = False
                axis.measured[lines] = option == "values"
        if key is not None:
            columns.measured[key] = False
        return settled


def _note(found: Found, option: str, item: str, here: bool, known: list[str]) -> bool:
    if found is not None:
        found[option, item] = here or found.get((option, item), False)
    elif not here:
        raise DclError(
            f"--{option} names {item!r}, which is not in the table.{nearest(item, known)} "
            f"The columns are {listing(known[:8])}."
        )
    return here


def _of_rows(
    table: Table, rows: Axis, columns: Axis, key: int | None, notation: Notation
) -> pd.DataFrame:
    header, others = columns.names, np.flatnonzero(~columns.measured).tolist()
    beside = [i for i in others if i != key or _keeps_key(header[i])]
    texts = table.texts(beside)[rows.measured].T
    return annotations(rows.used, zip((header[i] for i in beside), texts, strict=True), notation)


def _of_columns(table: Table, rows: Axis, columns: list[int], notation: Notation) -> pd.DataFrame:
    header, others = table.header, replace(table, rows=[*compress(table.rows, ~rows.measured)])
    described = [(name, cells) for _, name, cells in described_above(table, columns)]
    for name, cells in zip(rows.unused, others.cells(True), strict=True):
        described.append((name, [cells[j] for j in columns]))
    return annotations((header[j] for j in columns), described, notation)


def _keeps_key(heading: str) -> bool:
    """A column of subjects or of gene symbols serves as that too, though it names the rows."""
    return vocabulary.names_people(heading) or gene_column([heading]) is not None


def _has_numbers(table: Table) -> bool:
    cells = [cell for row in table.rows[:50] for cell in row.filled[1:200]]
    return sum(map(is_number, cells)) > len(cells) / 3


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
    rows &= [name not in vocabulary.COUNTING_SUMMARIES for name in names]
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


def _check_not_long(table: Table, columns: Axis) -> None:
    """Averaging its repeated names would make features of its few columns of numbers."""
    named = [
        [i for i, name in enumerate(columns.names[:50]) if test(name) and not columns.measured[i]]
        for test in (vocabulary.names_samples, vocabulary.names_features)
    ]
    for pair in product(*named):
        samples, features = table.texts(pair).T
        if 2 * max(len({*samples}), len({*features})) <= len(
            {*zip(samples, features, strict=True)}
        ):
            raise DclError(
                f"{table.path} is a long table, with a row for each pair of "
                f"{columns.names[pair[0]]!r} and {columns.names[pair[1]]!r}. It must be pivoted "
                "first, so that the samples are its columns."
            )


def _check_left(table: Table, rows: Axis, columns: Axis, settled: list[Axis]) -> None:
    """One column is a sample only beside identifiers. Else it may be a sample sheet's."""
    fewest = 1 if settled or all(map(vocabulary.FEATURE_ID.fullmatch, rows.used[:20])) else 2
    if columns.measured.sum() < fewest or not rows.measured.any():
        only = rows.measured.any() and any(columns.used) and columns.named(columns.positions)
        raise DclError(
            f"{table.path} holds no matrix of measurements. Its columns are "
            f"{listing(columns.names)}. A sample sheet goes to --samples, and a probe map to "
            "--map. A long table, with one value per row, must be pivoted first."
            + (f" If the one column of numbers is measured, add --values {only}." if only else "")
        )
