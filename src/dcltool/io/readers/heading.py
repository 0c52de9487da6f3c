"""A plain table's header: which line it is, and what the lines above it say of the columns."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from dcltool.errors import DclError, counted, listing, short
from dcltool.io import vocabulary
from dcltool.io.readers.layout import Table
from dcltool.io.readers.numbers import is_number, is_word
from dcltool.io.rows import Row


def headed(table: Table, header: str = "auto", listed: Collection[str] = ()) -> Table:
    """The table under the line that names its columns. `listed` holds a sample sheet's cells."""
    if header == "no":
        names = (f"column {i + 1}" for i in range(len(table.heading.cells)))
        return replace(
            table, heading=table.heading.holding(names), rows=[table.heading, *table.rows]
        )
    table = _completed(_names_on_top(_names_from_stairs(table), listed))
    corner, *others = table.header
    numbers = [cell for cell in others if is_number(cell)]
    sure = header == "yes" or not corner or vocabulary.names_rows(corner)
    numeric = len(numbers) > len([*filter(None, others)]) / 2 and {*numbers} - {*listed}
    named = all(map(vocabulary.FEATURE_ID.fullmatch, (corner, table.rows[0].cells[0])))
    if not sure and (numeric or named):
        raise DclError(
            f"{table.path}, line {table.heading.line} holds {listing(table.heading.filled, 3)}, "
            "where the header should be. If the file has no header, add --header no. If these are "
            "the columns' names, add --header yes."
        )
    return table


def _distinct(cells: Sequence[str]) -> bool:
    return len({*cells} - {""}) > 0.75 * len(cells)


def _names_from_stairs(table: Table) -> Table:
    """Under a block of indented rows, the header may hold each sample's group and not its name.

    The cell in the corner then heads both that row and its own column, as in `Group   HMDB`.
    """
    cells, above = table.header, [row for row in table.above if row.indent > 0]
    if not above or _distinct(cells[(first := above[-1].indent + 1) :]):
        return table
    named = [row for row in above if row.indent + 1 == first and _distinct(row.cells[first:])]
    if not named:
        return table
    names = max(named, key=lambda row: vocabulary.names_samples(row.filled[0]))
    *label, own = re.split(r"\s{2,}|(?<=^Group) ", cells[first - 1])
    group = table.heading.holding([""] * (first - 1) + [" ".join(label), *cells[first:]])
    heading = table.heading.holding([*cells[: first - 1], own, *names.cells[first:]])
    skipped = [row for row in table.skipped if row is not names]
    return replace(table, heading=heading, skipped=[*skipped, group])


def _names_on_top(table: Table, listed: Collection[str]) -> Table:
    """Where rows of groups, of other annotations or of column numbers come first, make the names
    the header."""
    cells = table.heading.filled
    stem = re.fullmatch(r"(V|X|Column ?)?([01])", table.header[0])
    counts = stem and cells[:2] == [f"{stem[1] or ''}{int(stem[2]) + i}" for i in (0, 1)]
    known = any(cell in listed or vocabulary.FEATURE_ID.fullmatch(cell) for cell in cells[1:20])
    if _distinct(cells) and not counts and (known or _heads_names(table.header[0])):
        return table
    lower = [
        (not _heads_names(own[0]), i)
        for i, own in enumerate(row.filled for row in table.rows[:-1][:20])
        if sum(map(is_word, own[-200:])) > len(own[-200:]) / 2 and _distinct(own)
    ]
    unheaded, at = min(lower, default=(True, -1))
    if at < 0 or (unheaded and _distinct(cells) and not counts):
        return table
    found = table.under(at)
    return replace(found, skipped=[r for r in found.skipped if not (counts and r is table.heading)])


def _heads_names(cell: str) -> bool:
    """A row that starts with `Subject` annotates the samples, where another row names them."""
    return vocabulary.names_rows(cell) and not vocabulary.names_people(cell)


def _completed(table: Table) -> Table:
    """Where the header repeats itself, a row with no name may complete it: `Case` above `1`."""
    header, counts = table.header, Counter(table.header)
    if not (repeated := [i for i, name in enumerate(header) if name and counts[name] > 1]):
        return table
    for row in (*table.above, *table.rows[:-1][:1]):
        cells = row.padded(len(header))
        if any(cells[: repeated[0]]):
            continue
        below, names = row is table.rows[0], [*header]
        for i, cell in zip(repeated, _spanning([cells[i] for i in repeated]), strict=True):
            names[i] = f"{header[i]} {cell}" if below else f"{cell} {header[i]}"
        whole = not below or all(cell.isdecimal() or is_word(cell) for cell in row.filled)
        if whole and len({names[i] for i in repeated}) == len(repeated):
            old = table.heading.holding(["heading", *header[1:]])
            skipped = [*table.skipped, old]
            rows = table.rows[below:]
            return replace(table, heading=old.holding(names), rows=rows, skipped=skipped)
    return table


def _spanning(cells: list[str]) -> list[str]:
    last = ""
    return [last := cell or last for cell in cells]


def described_above(table: Table, columns: Sequence[int]) -> Iterator[tuple[Row, str, list[str]]]:
    """The rows above the header that annotate these columns, each with its name and its cells.

    A cell that spans several columns, as a merged one does, counts for each.
    """
    for row in table.above if len(columns) > 1 else ():
        cells = row.padded(max(columns) + 1)
        own, label = [cells[i] for i in columns], [*filter(None, cells[: min(columns)])]
        filled = [i for i, cell in enumerate(own) if cell]
        comment = row.packed.startswith("#") and len(filled) < len(own)
        if len(filled) < 2 or comment or any(cell.endswith(":") for cell in own):
            continue
        # A flag such as `x` under a few samples is no span.
        spans = filled[0] == 0 and len(filled) <= min(filled[-1], len(own) / 2)
        if spans and all(own[a] != own[b] for a, b in pairwise(filled)):
            own = _spanning(own)
        elif len(row.cells) < len(table.header) - 1:
            continue
        yield row, label[-1].strip("#: ") if label else "", own


def note_skipped(table: Table, notes: list[str], columns: Sequence[int] = ()) -> None:
    used = [row for row, _, _ in described_above(table, columns)]
    if skipped := [row for row in table.skipped if row not in used]:
        shown = ", ".join(repr(short(" ".join(row.filled))) for row in skipped[:3])
        notes.append(f"Skipped {counted(len(skipped), 'line')} of {table.path.name}: {shown}.")
