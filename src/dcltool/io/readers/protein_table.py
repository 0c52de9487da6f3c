"""What the tables of mass spectrometry software share: a row per protein, a column per run."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted, listing
from dcltool.io.readers.frames import annotations, assemble, dropped
from dcltool.io.readers.layout import Table, TableReader, read_table
from dcltool.io.uns import LABEL_FREE, remember
from dcltool.io.vocabulary import key, keys, only_describes

RAW_FILE = re.compile(r"(?i)(\.(raw|mzml|mzxml|d|wiff2?|dia|htrms|mgf|gz))+$")
_DECOY = re.compile(r"(?i)(rev|decoy|xxx)_|#decoy#")
_CONTAMINANT = re.compile(r"(?i)(^|[;|:])(con__|cont_|contam_|crap[-_\d]|#contam#)")

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Quantity:
    """`pattern` matches the headings of its columns, and its group is the run."""

    pattern: str
    label_free: bool = True
    zero_is_gap: bool = True


@dataclass(kw_only=True)
class ProteinTable(TableReader):
    """A subclass names its columns, in the form that `vocabulary.key` gives them.

    Of `ids`, the first with no repeats names the features. `kept` become their annotations.
    """

    quantity: str = "auto"
    contaminants: str = "drop"

    ids: ClassVar[tuple[str, ...]]
    kept: ClassVar[tuple[str, ...]]
    flags: ClassVar[tuple[str, ...]] = ()
    quantities: ClassVar[dict[str, Quantity]]

    def recognises(self, header: list[str]) -> bool:
        named = bool(keys(header) & {*self.ids})
        return named and any(self.runs(header, quantity) for quantity in self.quantities.values())

    def runs(self, header: list[str], quantity: Quantity) -> dict[int, str]:
        """The run in each of the quantity's columns."""
        found = (re.fullmatch(quantity.pattern, heading, re.IGNORECASE) for heading in header)
        return {i: match[1].strip() for i, match in enumerate(found) if match}

    def unwanted(self, columns: Columns) -> dict[str, np.ndarray]:
        """Masks of the rows to drop, by what they are."""
        ids = [columns[name] for name in self.ids if name in columns]
        return {
            noun: np.array([any(map(test, names)) for names in zip(*ids, strict=True)])
            for noun, test in (("decoy", _DECOY.match), ("contaminant", _CONTAMINANT.search))
        }

    def complete(self, var: pd.DataFrame, notes: list[str]) -> None:
        """Add to the features' annotations."""

    def read(self, path: Path, notes: list[str]) -> AnnData:
        table = read_table(path, self.encoding, self.table, self.holds, notes)
        header = table.header
        where = {key(heading): i for i, heading in reversed(list(enumerate(header)))}
        if not where.keys() & self.ids:
            raise DclError(f"{path} has no column of protein names. Check --format.")
        notation = table.notation(self.decimal, self.missing)
        quantity, runs, X = self._values(table, notes)

        known = [name for name in dict.fromkeys(self.ids + self.kept + self.flags) if name in where]
        columns = dict(zip(known, table.texts([where[name] for name in known]).T, strict=True))
        ids = [columns[name] for name in self.ids if name in columns]
        keep = np.ones(len(X), dtype=bool)
        for noun, mask in self.unwanted(columns).items():
            if noun != "contaminant" or self.contaminants == "drop":
                fix = " -p contaminants=keep keeps them." if noun == "contaminant" else ""
                dropped(ids[0][mask & keep], noun, notes, fix)
                keep &= ~mask
        names = next((each for each in ids if len({*each[keep]} - {""}) == keep.sum()), ids[0])
        described = ((header[where[n]], columns[n][keep]) for n in known if n not in self.flags)
        var = annotations(names[keep], described, notation)
        self.complete(var, notes)

        adata = assemble(X[keep].T, _samples(list(runs.values())), var)
        if quantity.label_free:
            remember(adata, assay=LABEL_FREE)
        return adata

    def _values(
        self, table: Table, notes: list[str]
    ) -> tuple[Quantity, dict[int, str], np.ndarray]:
        header, notation = table.header, table.notation(self.decimal, self.missing)
        offered = {
            name: runs for name, q in self.quantities.items() if (runs := self.runs(header, q))
        }
        for name, runs in offered.items():
            if self.quantity not in ("auto", name):
                continue
            derived = [
                i for i, run in runs.items() if len(run) > 3 and only_describes(run, "features")
            ]
            dropped([header[i] for i in derived], "derived column", notes)
            runs = {i: run for i, run in runs.items() if i not in derived}
            quantity, X = self.quantities[name], table.measurements(list(runs), notation)
            zeros = (X == 0) & quantity.zero_is_gap
            X[zeros] = np.nan
            if np.isnan(X).all():
                notes.append(f"The columns of the quantity {name} hold no value.")
                continue
            others = " or ".join(other for other in offered if other != name)
            notes.append(
                f"The values are from {counted(len(runs), 'column')} such as {header[min(runs)]!r}."
                + (f" --quantity takes {others} instead." if others else "")
            )
            if zeros.any():
                notes.append(f"Read {counted(int(zeros.sum()), 'zero')} as missing.")
            return quantity, runs, X
        asked = "any quantity" if self.quantity == "auto" else f"the quantity {self.quantity}"
        fix = f"It has columns for {listing(offered)}." if offered else "Check --format."
        raise DclError(f"{table.path} has no values per sample for {asked}. {fix}")


def _samples(runs: list[str]) -> pd.DataFrame:
    """A run is named for its file, with as many folders as it takes to tell namesakes apart.

    >>> list(_samples(["D:/a/1.raw", "D:/b/1.raw", "/b/2.d", "BCR/ABL"]).index)
    ['a/1', 'b/1', '2', 'BCR/ABL']
    """
    rooted = re.compile(r"[A-Za-z]:[\\/]|[\\/]")
    paths = [
        re.split(r"[\\/]", run) if RAW_FILE.search(run) or rooted.match(run) else [run]
        for run in runs
    ]
    stems = [[*path[:-1], RAW_FILE.sub("", path[-1])] for path in paths]
    names = [stem[-1] for stem in stems]
    for depth in range(2, max(map(len, stems)) + 1):
        count = Counter(names)
        names = [
            name if count[name] == 1 else "/".join(stem[-depth:])
            for name, stem in zip(names, stems, strict=True)
        ]
    columns = {"file": [path[-1] for path in paths], "path": runs}
    distinct = {
        k: v for k, v in columns.items() if v != names and (k == "file" or v != columns["file"])
    }
    return pd.DataFrame(distinct, index=pd.Index(names, dtype=object))
