"""Adds columns to the samples: from a sheet, joined by exact name, or from their names."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from dcltool.data.roles import texts
from dcltool.errors import DclError, counted, listing, unknown
from dcltool.io import vocabulary
from dcltool.io.grid import Encoding
from dcltool.io.readers.frames import annotations, free_name
from dcltool.io.readers.layout import Table, read_table
from dcltool.io.readers.numbers import Notation, is_number


def derive(obs: pd.DataFrame, pattern: str, notes: list[str]) -> pd.DataFrame:
    """A column for each named group of a regular expression. `COL=` before it reads that column.

    >>> derive(pd.DataFrame(index=["F1T2"]), r"(?P<subject>(?P<label>.)\\d+)", []).iloc[0].to_dict()
    {'subject': 'F1', 'label': 'F'}
    """
    names = list(obs.index)
    column, _, rest = pattern.partition("=")
    if rest and column in obs:
        names, pattern = list(texts(obs, column)), rest
    try:
        # R and most other languages write a named group without the P.
        compiled = re.compile(re.sub(r"\(\?<(?=[^\W\d])", "(?P<", pattern))
    except re.error as error:
        raise DclError(f"--pattern {pattern!r} is no regular expression: {error}.") from error
    if not compiled.groupindex:
        raise DclError("--pattern needs a named group for each column, such as (?P<label>[A-Z]+).")
    found = [compiled.search(name) for name in names]
    missed = [name for name, match in zip(names, found, strict=True) if not match]
    if len(missed) == len(names):
        raise DclError(f"--pattern {pattern} matches none of {listing(names, 3)}.")
    if missed:
        notes.append(
            f"The pattern does not match {counted(len(missed), 'sample')}: {listing(missed, 50)}."
        )
    columns = ((key, [(m and m[key]) or "" for m in found]) for key in compiled.groupindex)
    return _added(obs, annotations(obs.index, columns, Notation()), notes)


def join(
    obs: pd.DataFrame,
    path: Path,
    notes: list[str],
    *,
    table: str,
    key: str,
    match: str,
    missing: str,
    decimal: str,
    encoding: Encoding,
) -> pd.DataFrame:
    """Join the sheet's column `key` to the samples' names, or to their column `match`."""
    ours = {match: texts(obs, match)} if match else {"": np.array(obs.index, dtype=object)}
    # A sheet may list runs by file, and GEO's samples by title.
    ours |= {n: texts(obs, n) for n in ("file", "path", "title") if n in obs and not match}
    known = {name for names in ours.values() for name in names} - {""}
    sheet = read_table(path, encoding, table, lambda t: _lists(t, known), notes, "--samples-table")
    header, cells = sheet.header, sheet.texts(range(len(sheet.header)), ragged=True)
    if sum(name in known for name in header) > max(
        1, *(_hits(column, known) for column in cells.T)
    ):
        header, cells = [header[0], *cells[:, 0]], np.vstack([header, cells]).T[1:]
    column, match = _key(header, cells, ours, key, path)
    names, keys = ours[match], cells[:, column]
    if header[column] in known:
        raise DclError(
            f"{path}, line {sheet.heading.line} is the sample {header[column]!r}, where the "
            "header should be. Add a first line that names the columns."
        )

    rows: dict[str, np.ndarray] = {}
    for name, row in zip(keys, cells, strict=True):
        if name in known and (rows.setdefault(name, row) != row).any():
            raise DclError(f"{path} has differing rows for {name!r}. Keep one of them.")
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
    notation = sheet.notation(decimal, missing)
    return _added(
        obs, annotations(obs.index, ((header[i], joined[:, i]) for i in kept), notation), notes
    )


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
    header: list[str], cells: np.ndarray, ours: dict[str, np.ndarray], key: str, path: Path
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
        near = _near_misses(ours[match], set(cells[:, choices].ravel()))
        raise DclError(
            f"No name in {path} is exactly a sample's. The samples are {listing(ours[match], 3)}, "
            f"and the column {header[first]!r} has {listing(cells[:, first], 3)}.{near} Make them "
            "alike, or join on another of the samples' columns with --match."
        )
    others = [i for i in choices if (cells[:, i] != cells[:, column]).any()]
    rivals = [i for i in others if hits[i, match] == most]
    sure = True
    # Samples numbered 1, 2, 3 also match a column of patients, visits, scores or row numbers.
    if all(map(is_number, sets[match] & set(cells[:, column]))):
        sure = vocabulary.names_rows(header[column])
        named = vocabulary.names_samples(header[column])
        like = vocabulary.names_samples if named else vocabulary.names_rows
        rivals += [i for i in others if like(header[i]) and i not in rivals]
    if not key and (rivals or not sure):
        raise DclError(
            f"It is unclear which column of {path} names the samples: it may be "
            f"{listing(header[i] for i in [column, *rivals])}. Name it with --sample-column."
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


def _added(obs: pd.DataFrame, new: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A column that is there already gives way, and is kept under another name if it differs."""
    obs = obs.copy()
    for name in new:
        if name in obs:
            old, given = texts(obs, name), texts(new, name)
            if ((old == given) | (given == "")).all():
                continue
            if ((old != given) & (old != "")).any():
                obs[other := free_name(f"{name}_original", obs)] = obs[name]
                notes.append(f"The file's own column {name!r} differs, and is kept as {other!r}.")
        obs[name] = new[name].array
    return obs
