"""Finds the tables in a file: each one's title, header, rows and footnotes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dcltool.errors import DclError, counted, short
from dcltool.io import vocabulary
from dcltool.io.grid import Encoding, peek, read_sheets
from dcltool.io.readers.frames import dropped
from dcltool.io.readers.numbers import WORD, Notation, is_number, is_word, no_number
from dcltool.io.rows import GLUE, Row, Sheet
from dcltool.limits import check_shape

_WINDOW = 30


@dataclass(frozen=True)
class Table:
    """`skipped` holds the rows above, below and among these that are no part of it."""

    path: Path
    sheet: Sheet
    heading: Row
    rows: list[Row]
    skipped: list[Row]

    @property
    def header(self) -> list[str]:
        cells = self.heading.cells
        # R writes no heading over the row names.
        unheaded = all(row.packed.count(GLUE) == len(cells) for row in self.rows[:_WINDOW])
        return ["", *cells] if unheaded and any(r.cells[-1] for r in self.rows[:_WINDOW]) else cells

    @property
    def above(self) -> list[Row]:
        return [row for row in self.skipped if row.line <= self.heading.line]

    @property
    def title(self) -> str:
        return " ".join(self.above[-1].filled) if self.above else ""

    def under(self, row: int) -> "Table":
        """The table that one of the rows heads, with those before it set above."""
        skipped = [*self.skipped, self.heading, *self.rows[:row]]
        return replace(self, heading=self.rows[row], rows=self.rows[row + 1 :], skipped=skipped)

    def __str__(self) -> str:
        sheet = f"sheet {self.sheet.name!r}, " if self.sheet.name else ""
        title = f"{short(self.title)!r}, " if self.title else ""
        return f"{sheet}{title}{counted(len(self.rows), 'row')} from line {self.heading.line}"

    def notation(self, decimal: str, missing: str) -> Notation:
        return Notation.of(self.rows, self.sheet.separator, self.path, decimal, missing)

    def cells(self, ragged: bool = False) -> Iterator[list[str]]:
        """Each row, as wide as the header. Unless `ragged`, one that has lost cells is refused."""
        width = len(self.header)
        # Some programs leave out every row's trailing gaps.
        if sum(row.packed.count(GLUE) < width - 1 for row in self.rows) > 1:
            ragged = ragged or not any(row.packed.endswith(GLUE) for row in self.rows)
        for row in self.rows:
            cells = row.cells
            if any(cells[width:]) or (len(cells) < width and not ragged):
                fix = "A cell that holds the separator needs quotes."
                raise DclError(
                    f"{self.path}, line {row.line} has {len(cells):,} cells, and the header on "
                    f"line {self.heading.line} has {width:,}. "
                    + (fix if len(cells) > width else "The file may be truncated or damaged.")
                )
            yield cells[:width] + [""] * (width - len(cells))

    def texts(self, columns: Sequence[int], ragged: bool = False) -> np.ndarray:
        cells = (sys.intern(row[i]) for row in self.cells(ragged) for i in columns)
        return np.fromiter(cells, object).reshape(len(self.rows), len(columns))

    def numbers(self, columns: Sequence[int], notation: Notation) -> np.ndarray:
        """Rows × columns, with an infinity for each cell that is neither a number nor a gap."""
        rows = ([row[i] for i in columns] for row in self.cells())
        return notation.numbers(rows, (len(self.rows), len(columns)))

    def measurements(self, columns: Sequence[int], notation: Notation) -> np.ndarray:
        """`numbers`, for columns that are samples and must hold nothing else."""
        check_shape(len(columns), len(self.rows) if len(columns) > 1 else 1)
        values = self.numbers(columns, notation)
        for row, column in np.argwhere(np.isinf(values))[:1]:
            raise self.not_a_number(row, columns[column])
        return values

    def without_remarks(
        self, columns: Sequence[int], notation: Notation, notes: list[str]
    ) -> list[int]:
        """Where measurements are known by their place, a column of remarks may stand among them."""
        top = replace(self, rows=self.rows[:_WINDOW]).texts(columns, ragged=True)
        wordy = [i for i, cells in zip(columns, top.T, strict=True) if _only_words(cells, notation)]
        remarks = [i for i in wordy if _only_words(self.texts([i], ragged=True)[:, 0], notation)]
        dropped([self.header[i] for i in remarks], "text column", notes)
        return [i for i in columns if i not in remarks]

    def not_a_number(self, row: int, column: int, other_fix: str = "") -> DclError:
        where = f"{self.path}, line {self.rows[row].line}, column {self.header[column]!r}"
        return DclError(f"{where}: {no_number(self.rows[row].cells[column])}{other_fix}")


def _only_words(cells: Iterable[str], notation: Notation) -> bool:
    return {notation.number(c) == WORD and not is_number(c) for c in {*cells} - {""}} == {True}


def read_table(
    path: Path,
    encoding: str | Encoding,
    wanted: str,
    suits: Callable[[Table], bool],
    notes: list[str],
) -> Table:
    """The table that is `wanted`, by number, title or sheet; or else the only one that suits."""
    return chosen_table(path, read_sheets(path, encoding), wanted, suits, notes)


def chosen_table(
    path: Path,
    sheets: list[Sheet],
    wanted: str,
    suits: Callable[[Table], bool],
    notes: list[str],
    option: str = "--table",
) -> Table:
    tables = [table for sheet in sheets for table in tables_in(path, sheet)]
    if not tables:
        raise DclError(f"{path} holds no table: a header, and rows of two or more cells below it.")
    chosen = suitable = [table for table in tables if suits(table)] or tables
    if name := wanted.strip().casefold():
        chosen = [t for t in tables if name in (t.title.casefold(), t.sheet.name.casefold())]
        if name.isdecimal() and 1 <= int(name) <= len(tables):
            chosen = [tables[int(name) - 1]]
    if len(chosen) != 1:
        numbered = [(n, t) for n, t in enumerate(tables, 1) if any(t is s for s in suitable)]
        listed = " ".join(f"Use {option} {n} for {table}." for n, table in numbered[:20])
        problem = f"has no single table {wanted!r}" if wanted else f"holds {len(tables)} tables"
        raise DclError(f"{path} {problem}. {listed}")
    table = chosen[0]
    if len(tables) > 1:
        number = next(n for n, each in enumerate(tables, start=1) if each is table)
        notes.append(f"Took table {number} of {len(tables)} in {path.name}: {table}.")
        # A block of annotations above the header can look like a table of its own.
        for before in reversed(tables[: number - 1]):
            ends = {each.heading.packed.rstrip(GLUE).count(GLUE) for each in (before, table)}
            if before.sheet is not table.sheet or suits(before) or len(ends) > 1:
                break
            rows = [*before.skipped, before.heading, *before.rows, *table.skipped]
            table = replace(table, skipped=rows)
    return table


def tables_in(path: Path, sheet: Sheet) -> Iterator[Table]:
    rows, start = sheet.rows, 0
    while (top := _header(rows, start)) is not None:
        top = _below_stairs(rows, top)
        end = last = _end(rows, top)
        while last > top + 1 and _may_be_note(rows[last - 1], rows[top]):
            last -= 1
        # A lone cell at the foot is a name with no values, unless it stands apart or is a phrase.
        # Right above the next header it is a title.
        foot = end - (end < len(rows))
        while last < foot and not _is_footnote(rows[last]):
            last += 1
        body = [row for row in rows[top + 1 : last] if not _is_remark(row)]
        skipped = rows[start:top] + [row for row in rows[top + 1 : last] if _is_remark(row)]
        if body:
            footnotes = rows[last:] if end == len(rows) else []
            yield Table(path, sheet, rows[top], body, skipped + footnotes)
        if end == len(rows):
            return
        start = last


def _may_be_note(row: Row, heading: Row) -> bool:
    cells = row.filled
    phrase = len(cells) == 2 < len(heading.filled) / 2 and row.after_blank and " " in cells[1]
    return len(cells) == 1 or phrase or _sums_up(row)


def _sums_up(row: Row) -> bool:
    return vocabulary.is_summary(row.filled[0])


def _is_footnote(row: Row) -> bool:
    return row.after_blank or " " in row.packed or _sums_up(row)


def _is_remark(row: Row) -> bool:
    # Below a header of several rows, pandas puts the heading of the row names on a line of its own.
    if row.packed.endswith(GLUE) and len(row.filled) == 1:
        return vocabulary.names_rows(row.filled[0]) or row.packed.startswith("#")
    return GLUE not in row.packed or (row.packed.startswith(("# ", "!")) and len(row.filled) < 4)


def _header(rows: list[Row], start: int) -> int | None:
    """The first row that is about as full as those below it."""
    window: dict[int, int] = {}
    for index in range(start, len(rows)):
        cells, filled = rows[index].cells, rows[index].filled
        if len(filled) > 1 or (len(cells) == 2 and not cells[0]):
            # R writes no heading over its row numbers.
            below = [row.cells for row in rows[index + 1 : index + 2] if len(cells) == 2]
            unheaded = any(len(row) == 3 and row[0] == "1" for row in below)
            window[index] = len(filled) + (not cells[0] or unheaded)
        numeric = len(filled) > 2 and sum(map(is_number, filled[-_WINDOW:])) > 1
        if len(window) == _WINDOW or (numeric and len(window) > 1):
            break
    full = max(window.values(), default=0)
    for index, count in window.items():
        first = rows[index].filled[0]
        apart = index + 1 < len(rows) and rows[index + 1].after_blank
        aside = first.endswith(":") or (count < full and (apart or first.startswith("#")))
        # A title such as `Trial,2024` is as full as the rows of a narrow table.
        if full < 4 and index + 1 in window and not vocabulary.names_rows(first):
            aside |= vocabulary.names_rows(rows[index + 1].filled[0]) and window[index + 1] >= count
        if count > 2 * full / 3 and not aside:
            return index
    return None


def _below_stairs(rows: list[Row], top: int) -> int:
    """Samples' annotations may stand in an indented block, above the line that heads the rest."""
    step = rows[top]
    below = (i for i in range(top + 1, min(top + 100, len(rows))) if rows[i].indent < step.indent)
    if (index := next(below, None)) is None or rows[index].indent + 2 > step.indent:
        return top
    left, right = (row := rows[index]).cells[: step.indent + 1], row.cells[step.indent + 1 :]
    words = sum(map(is_word, right)) > len(right) / 2
    numbered = index > top + 1 and all(cell.isdecimal() for cell in right if cell)
    heads = all(map(is_word, left[row.indent :])) and len(row.filled) > len(step.filled)
    return index if heads and (words or numbered) else top


def _end(rows: list[Row], top: int) -> int:
    """The position of the next table's header, or the number of rows."""
    header, numeric = rows[top].cells, set[int]()
    for index in range(top + 1, len(rows)):
        cells = rows[index].cells
        if index > top + 1 and _starts_table(rows, top, index, header, numeric):
            return index
        if index <= top + _WINDOW and len(numeric) < _WINDOW:
            numeric |= {i for i, cell in enumerate(cells[:200]) if i and is_number(cell)}
    return len(rows)


def _starts_table(
    rows: list[Row], top: int, index: int, header: list[str], numeric: set[int]
) -> bool:
    """Whether a row is a header, given the columns that hold numbers in the rows above it."""
    row = rows[index]
    cells = row.cells
    if cells[0] == header[0] != "" and (numeric or row.after_blank) and not is_number(cells[0]):
        return True
    again = sum(a == b and is_word(a) for a, b in zip(cells[:3], header, strict=False)) > 1
    # Two rows of annotations may well start alike.
    if again and (numeric or cells[0] == header[0]):
        return True
    if row.after_blank and len(row.filled) > 1 and vocabulary.names_rows(row.filled[0]):
        return True
    before = rows[index - 1]
    titled = len(before.filled) == 1 and (before.after_blank or row.after_blank)
    # Samples may be named by numbers. Their header then has an empty corner, as the first has.
    if (titled or row.after_blank) and row.indent == rows[top].indent > rows[top + 1].indent:
        return len(row.filled) > 1
    below = [cells[i] for i in numeric if i < len(cells)]
    if any(map(is_number, below)) or len(filled := row.filled) < 2:
        return False
    if len(set(filled)) < len(filled):
        return False
    if titled:
        return not numeric or any(map(is_word, below))
    if row.after_blank:
        return sum(map(is_word, below)) > 1
    after = rows[index + 1].cells if index + 1 < len(rows) else []
    resumes = any(is_number(after[i]) for i in numeric if i < len(after))
    return index > top + 3 and resumes and sum(map(is_word, below)) >= max(2, min(3, len(numeric)))


@dataclass(kw_only=True)
class TableReader:
    """What the readers of a table in a text file or workbook share."""

    table: str = ""
    missing: str = ""
    decimal: str = "auto"
    encoding: str = "utf-8"

    def recognises(self, header: list[str]) -> bool:
        return len(header) > 1

    def accepts(self, path: Path) -> bool:
        return any(self.recognises(row.cells) for row in peek(path, self.encoding))

    def holds(self, table: Table) -> bool:
        return self.recognises(table.header)
