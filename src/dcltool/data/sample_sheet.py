"""Adds the columns of sample sheets, joined by exact name."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from dcltool.data.bridging import BRIDGED
from dcltool.data.roles import readable_columns, texts
from dcltool.data.sample_columns import added
from dcltool.errors import DclError, counted, listing, typed, unknown
from dcltool.io import vocabulary
from dcltool.io.grid import Encoding, read_sheets
from dcltool.io.readers.frames import annotations
from dcltool.io.readers.heading import note_skipped
from dcltool.io.readers.layout import Table, chosen_table, tables_in
from dcltool.io.readers.numbers import Notation, is_number
from dcltool.io.readers.runs import RAW_FILE, READS_FILE

# The columns in which readers keep a sample's other names, by their keys.
_OTHER_NAMES = (
    *("file", "path", "title", "heading", "experiment"),
    *("samplename", "clientidentifier", "clientsampleid"),
)
_OF_FILES = re.compile(
    r"\b(files?|filename|path|fraction|run|fastq ?\d?|lane)\b|^(comment|assay name)"
)
_SDRF_GAPS = ("not available", "not applicable")


@dataclass(frozen=True)
class Sheets:
    """The sample sheets. Where there are several, each option holds for those that it fits.

    A sheet's column `key` is joined to the samples' names, or to their column `match`.
    """

    paths: list[Path]
    table: str
    key: str
    match: str
    missing: str
    decimal: str
    encoding: Encoding

    def cells(self, but: Collection[Path]) -> set[str]:
        sheets = (
            s for path in self.paths if path not in but for s in read_sheets(path, self.encoding)
        )
        return {cell for sheet in sheets for row in sheet.rows for cell in row.cells}

    def joined(self, obs: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        several, headings = len(self.paths) > 1, []
        for path in self.paths:
            sheets = read_sheets(path, self.encoding)
            ours = _names(obs, self.match, several)
            known = {name for names in ours.values() for name in names} - {""}
            single = several and sum(1 for each in sheets for _ in tables_in(path, each)) == 1
            wanted, suits = "" if single else self.table, partial(_lists, known=known)
            table = chosen_table(path, sheets, wanted, suits, notes, "--samples-table")
            note_skipped(table, notes)
            key = "" if several and self.key not in table.header else self.key
            obs = _join(obs, table, ours, key, table.notation(self.decimal, self.missing), notes)
            headings += table.header
        if self.key and several and self.key not in headings:
            raise unknown("column of the sheets:", self.key, headings)
        if self.match:
            texts(obs, self.match)
        return obs


def _names(obs: pd.DataFrame, match: str, several: bool) -> dict[str, np.ndarray]:
    """What a sheet may call the samples, by the column that has it. A run may go by its file."""
    asked = {match: texts(obs, match)} if match and (match in obs or not several) else {}
    if asked and not several:
        return asked
    first = {BRIDGED: texts(obs, BRIDGED)} if BRIDGED in obs else {}
    others = {n: texts(obs, n) for n in obs if vocabulary.key(str(n)) in _OTHER_NAMES}
    return asked | first | {"": np.array(obs.index, dtype=object)} | others


def _join(
    obs: pd.DataFrame,
    sheet: Table,
    ours: dict[str, np.ndarray],
    key: str,
    notation: Notation,
    notes: list[str],
) -> pd.DataFrame:
    path, known = sheet.path, {name for names in ours.values() for name in names} - {""}
    header, cells = sheet.header, sheet.texts(range(len(sheet.header)), ragged=True)
    if sum(name in known for name in header) > max(1, *(_hits(each, known) for each in cells.T)):
        header, cells = [header[0], *cells[:, 0]], np.vstack([header, cells]).T[1:]
    if {"sourcename", "commentdatafile"} <= vocabulary.keys(header):
        cells[np.frompyfunc(lambda cell: cell.lower() in _SDRF_GAPS, 1, 1)(cells).astype(bool)] = ""
    naming = np.frompyfunc(lambda cell: _run(cell, known), 1, 1)(cells)
    column, match = _key(header, naming, ours, key, path, obs)
    names, keys = ours[match], naming[:, column]
    if header[column] in known:
        raise DclError(
            f"{path}, line {sheet.heading.line} is the sample {header[column]!r}, where the "
            "header should be. Add a first line that names the columns."
        )

    listed = pd.Series(keys).groupby(keys).indices
    rows = {n: _one_row(n, cells[listed[n]], header, path) for n in {*names} & listed.keys() - {""}}
    blank = np.full(len(header), "", dtype=object)
    joined = np.array([rows.get(name, blank) for name in names])
    by = f" by their {match!r}" if match else ""
    notes.append(
        f"Matched {sum(name in rows for name in names):,} of {counted(len(names), 'sample')}"
        f"{by} to the column {header[column]!r} of {path.name}."
    )
    _report_unmatched(obs.index[[n not in rows for n in names]], set(keys) - set(names), notes)
    # The key stays as a column if it says whose sample it is.
    kept = [i for i in range(len(header)) if i != column or vocabulary.names_people(header[i])]
    return added(
        obs, annotations(obs.index, ((header[i], joined[:, i]) for i in kept), notation), notes
    )


def _run(cell: str, known: Collection[str]) -> str:
    """A sheet may list a run's file, with its folder or with the ending from before conversion."""
    if cell in known or "." not in cell:
        return cell
    file = re.split(r"[\\/]", cell)[-1]
    stems = (ending.sub("", file) for ending in (RAW_FILE, READS_FILE) if ending.search(file))
    return next((stem for stem in stems if stem in known), cell)


def _one_row(name: str, rows: np.ndarray, header: list[str], path: Path) -> np.ndarray:
    """A sample may have a row for each of its files, as of fractions. Those cells are joined."""
    row = rows[0].copy()
    for i in np.flatnonzero((rows != row).any(axis=0)):
        if not _OF_FILES.search(vocabulary.words(header[i])):
            raise DclError(
                f"{path} has differing rows for {name!r}: its {header[i]!r} is "
                f"{listing(dict.fromkeys(rows[:, i]), 3)}. Keep one of them."
            )
        row[i] = ";".join(dict.fromkeys(rows[:, i]))
    return row


def _lists(table: Table, known: Collection[str]) -> bool:
    """Whether the table has a row for some sample, and is no matrix of measurements."""
    listed = any(
        cell in known for row in table.rows for cell in row.cells[:20] if not is_number(cell)
    )
    numbered = any(row.cells[0] in known for row in table.rows)
    return (listed or numbered) and len(table.header) < 200


def _hits(column: np.ndarray, names: Collection[str]) -> int:
    return sum(cell in names for cell in set(column) - {""})


def _key(
    header: list[str],
    cells: np.ndarray,
    ours: dict[str, np.ndarray],
    key: str,
    path: Path,
    obs: pd.DataFrame,
) -> tuple[int, str]:
    """The sheet's column and ours that share the most names."""
    if key and key not in header:
        raise unknown(f"column of {path}:", key, header)
    choices = [header.index(key)] if key else range(len(header))
    sets = {name: set(names) for name, names in ours.items()}
    hits = {(i, name): _hits(cells[:, i], sets[name]) for name in ours for i in choices}
    (column, match), most = max(hits.items(), key=lambda item: item[1])
    if not most:
        first = choices[0]
        near = _near_misses(ours[match], theirs := set(cells[:, choices].ravel()) - {""})
        shared = [name for name in readable_columns(obs) if len(theirs & {*texts(obs, name)}) > 1]
        shared.sort(key=lambda name: -len(theirs & {*texts(obs, name)}))
        raise DclError(
            f"No name in {path} is exactly a sample's. The samples are {listing(ours[match], 3)}, "
            f"and the column {header[first]!r} has {listing(cells[:, first], 3)}.{near} Make them "
            + (f"alike, or add --match {typed(shared[0])}." if shared else "alike.")
        )
    others = [i for i in choices if (cells[:, i] != cells[:, column]).any()]
    ours_only = np.frompyfunc(lambda cell: cell if cell in sets[match] else "", 1, 1)
    rivals = [i for i in others if hits[i, match] == most]
    rivals = [i for i in rivals if (ours_only(cells[:, i]) != ours_only(cells[:, column])).any()]
    sure = True
    # Samples numbered 1, 2, 3 also match a column of patients, visits, scores or row numbers.
    if all(map(is_number, sets[match] & set(cells[:, column]))):
        sure = vocabulary.names_rows(header[column])
        named = vocabulary.names_samples(header[column])
        like = vocabulary.names_samples if named else vocabulary.names_rows
        rivals += [i for i in others if like(header[i]) and i not in rivals]
    if not key and (rivals or not sure):
        fixes = " or ".join(f"--sample-column {typed(header[i])}" for i in [column, *rivals])
        raise DclError(
            f"It is unclear which column of {path} names the samples: it may be "
            f"{listing(header[i] for i in [column, *rivals])}. Use {fixes}."
        )
    return column, match


def _near_misses(ours: Collection[str], theirs: Collection[str]) -> str:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]|(?<!\d)0+(?=\d)", "", name.casefold())

    spelt = {plain(name): name for name in sorted(theirs) if plain(name)}
    pairs = [f"{name!r} and {spelt[plain(name)]!r}" for name in ours if plain(name) in spelt]
    return f" Alike, but not matched: {'; '.join(pairs[:5])}." if pairs else ""


def _report_unmatched(samples: Collection[str], rows: set[str], notes: list[str]) -> None:
    if len(samples):
        notes.append(
            f"Not in the sheet, so kept with empty columns: {counted(len(samples), 'sample')}, "
            f"{listing(samples, 50)}.{_near_misses(samples, rows)}"
        )
    if strangers := sorted(rows - {""}):
        notes.append(
            f"In the sheet only: {counted(len(strangers), 'row')}, {listing(strangers, 50)}."
        )
