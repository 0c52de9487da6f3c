"""A matrix from Perseus, whose row `#!{Type}` says which columns are the main ones."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from anndata import AnnData

from dcltool.errors import DclError
from dcltool.io.grid import peek
from dcltool.io.readers.axis import Axis, check_one_quantity, named_lines
from dcltool.io.readers.frames import numbered, oriented
from dcltool.io.readers.layout import Table
from dcltool.io.readers.mass_spec import MaxQuant
from dcltool.io.readers.protein_table import Annotations, Found
from dcltool.io.rows import GLUE
from dcltool.io.vocabulary import key, names_rows

_MARK = re.compile(r"#!\{(.*?)\}(.*)", re.DOTALL)
_LABEL_FREE = re.compile(r"(?i)(?:LFQ[ ._]intensity|Intensity|iBAQ)[ ._](.+)")


@dataclass(kw_only=True)
class Perseus(MaxQuant):
    samples_in: str = "auto"
    values: str = ""

    def accepts(self, path: Path) -> bool:
        return any(_MARK.match(row.packed) for row in peek(path, self.encoding))

    def read(self, path: Path, notes: list[str]) -> AnnData:
        return oriented(super().read(path, notes), self.samples_in)

    def find(self, path: Path, notes: list[str]) -> Found:
        table, margins = self._table(path)
        header, notation = table.header, table.notation(self.decimal, self.missing)
        main = Axis("column", header, np.array([kind == "E" for kind in margins["Type"]]))
        if self.values:
            chosen = [i for _, _, at in named_lines(self.values, [main]) for i in at]
            main.measured = np.isin(range(len(header)), chosen)
        elif self.samples_in != "rows":
            check_one_quantity(main, path)
        at = main.positions
        X = table.measurements(at, notation)
        of_runs: Annotations = [
            (name[2:], [cells[i] for i in at]) for name, cells in margins.items() if ":" in name
        ]
        runs = [found[1] for name in main.used if (found := _LABEL_FREE.fullmatch(name))]
        if label_free := len(runs) == len(at):
            of_runs.append(("experiment", runs))
            X = self.quantities["lfq"].with_gaps(X, notes)
        # Columns of text come first, since one of them names the rows.
        others = [i for i, kind in enumerate(margins["Type"]) if kind not in ("E", "")]
        others.sort(key=lambda i: (margins["Type"][i] != "T", not names_rows(header[i])))
        if not others:
            raise DclError(f"{path} has no column that names its rows. Add one in Perseus.")
        where = {key(header[i]) or header[i]: i for i in others}
        columns = dict(zip(where, table.texts([*where.values()], ragged=True).T, strict=True))
        headings = {name: header[i] for name, i in where.items()}
        return Found(X, columns, headings, main.used, of_runs, notation, label_free)

    def identifiers(self, found: Found) -> list[np.ndarray]:
        """Where no column is without repeats, as with a protein's sites, repeats are numbered."""
        first = super().identifiers(found) or [next(iter(found.columns.values()))]
        return [*first, np.array(numbered(first[0]), dtype=object)]

    def _table(self, path: Path) -> tuple[Table, dict[str, list[str]]]:
        """The rows of values, and the cells of each marked row by its name."""
        for sheet in self.sheets(path):
            marked = [i for i, row in enumerate(sheet.rows) if _MARK.match(row.packed)]
            if marked and marked[0]:
                table = Table(
                    path, sheet, sheet.rows[marked[0] - 1], sheet.rows[marked[-1] + 1 :], []
                )
                width, margins = len(table.header), {}
                for found in filter(None, (_MARK.match(sheet.rows[i].packed) for i in marked)):
                    margins[found[1]] = (found[2].split(GLUE) + [""] * width)[:width]
                if "Type" in margins:
                    return table, margins
        raise DclError(f"{path} is no Perseus matrix: it has no header above a row #!{{Type}}.")
