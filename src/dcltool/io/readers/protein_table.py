"""What the tables of mass spectrometry software share: a row per protein, a column per run."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted
from dcltool.io.grid import read_sheets
from dcltool.io.readers.frames import annotations, assemble, dropped, free_name
from dcltool.io.readers.heading import described_above, note_skipped
from dcltool.io.readers.layout import Table, TableReader, chosen_table
from dcltool.io.readers.numbers import Notation
from dcltool.io.readers.runs import named_runs
from dcltool.io.rows import Sheet
from dcltool.io.uns import LABEL_FREE, remember
from dcltool.io.vocabulary import key, keys, only_describes

_DECOY = re.compile(r"(?i)(rev|decoy|xxx)_|#decoy#")
_CONTAMINANT = re.compile(r"(?i)(^|[;|:])(con__|cont_|contam_|crap[-_\d]|#contam#)")

Columns = dict[str, np.ndarray]
Annotations = list[tuple[str, Collection[str]]]


@dataclass(frozen=True)
class Quantity:
    """`pattern` matches the headings of its columns, and its group is the run."""

    pattern: str
    label_free: bool = True
    zero_is_gap: bool = True

    def with_gaps(self, X: np.ndarray, notes: list[str]) -> np.ndarray:
        if self.zero_is_gap and (zeros := X == 0).any():
            X[zeros] = np.nan
            notes.append(f"Read {counted(int(zeros.sum()), 'zero')} as missing.")
        return X


@dataclass(frozen=True)
class Found:
    """Features × runs, with the features' `columns` and their `headings`, both by their keys."""

    X: np.ndarray
    columns: Columns
    headings: dict[str, str]
    runs: list[str]
    of_runs: Annotations
    notation: Notation
    label_free: bool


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

    def identifiers(self, found: Found) -> list[np.ndarray]:
        return [found.columns[name] for name in self.ids if name in found.columns]

    def unwanted(self, columns: Columns, ids: list[np.ndarray]) -> dict[str, np.ndarray]:
        """Masks of the rows to drop, by what they are."""
        return {
            noun: np.array([any(map(test, names)) for names in zip(*ids, strict=True)], dtype=bool)
            for noun, test in (("decoy", _DECOY.match), ("contaminant", _CONTAMINANT.search))
        }

    def complete(self, var: pd.DataFrame, notes: list[str]) -> None:
        """Add to the features' annotations."""

    def of_runs(self, runs: list[str], headings: list[str]) -> Annotations:
        """What the names of the runs, and the headings of their columns, say of them."""
        return []

    def sheets(self, path: Path) -> list[Sheet]:
        return read_sheets(path, self.encoding)

    def read(self, path: Path, notes: list[str]) -> AnnData:
        found = self.find(path, notes)
        columns, ids = found.columns, self.identifiers(found)
        keep = np.ones(len(found.X), dtype=bool)
        for noun, mask in self.unwanted(columns, ids).items():
            if noun != "contaminant" or self.contaminants == "drop":
                fix = " -p contaminants=keep keeps them." if noun == "contaminant" else ""
                dropped(ids[0][mask & keep], noun, notes, fix)
                keep &= ~mask
        names = next((each for each in ids if len({*each[keep]} - {""}) == keep.sum()), ids[0])
        described = ((found.headings[n], columns[n][keep]) for n in columns if n not in self.flags)
        var = annotations(names[keep], described, found.notation)
        self.complete(var, notes)

        obs = named_runs(found.runs)
        for name, column in annotations(obs.index, found.of_runs, found.notation).items():
            obs[free_name(name, obs)] = column.array
        adata = assemble(found.X[keep].T, obs, var)
        if found.label_free:
            remember(adata, assay=LABEL_FREE)
        return adata

    def known(self, header: list[str], path: Path) -> dict[str, int]:
        """The columns that describe the features."""
        where = {key(heading): i for i, heading in reversed(list(enumerate(header)))}
        if not where.keys() & self.ids:
            raise DclError(f"{path} is not in this format: it has no column of protein names.")
        return {name: where[name] for name in self.ids + self.kept + self.flags if name in where}

    def find(self, path: Path, notes: list[str]) -> Found:
        table = chosen_table(path, self.sheets(path), self.table, self.holds, notes)
        lower = map(table.under, range(min(len(table.rows) - 1, 20)))
        table = next(filter(self.holds, chain([table], lower)), table)
        header, notation = table.header, table.notation(self.decimal, self.missing)
        known = self.known(header, path)
        quantity, runs, X = self._values(table, notation, notes)
        names = [*runs.values()]
        of_runs = self.of_runs(names, [header[i] for i in runs])
        of_runs += [(name, cells) for _, name, cells in described_above(table, [*runs])]
        note_skipped(table, notes, [*runs])
        columns = dict(zip(known, table.texts([*known.values()]).T, strict=True))
        headings = {name: header[i] for name, i in known.items()}
        return Found(X, columns, headings, names, of_runs, notation, quantity.label_free)

    def _values(
        self, table: Table, notation: Notation, notes: list[str]
    ) -> tuple[Quantity, dict[int, str], np.ndarray]:
        header = table.header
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
            runs = {
                i: runs[i]
                for i in table.without_remarks([*runs], notation, notes)
                if i not in derived
            }
            quantity, X = self.quantities[name], table.measurements(list(runs), notation)
            if np.isnan(X[(X != 0) | (not quantity.zero_is_gap)]).all():
                notes.append(f"The columns of the quantity {name} hold no value.")
                continue
            others = " or ".join(other for other in offered if other != name)
            notes.append(
                f"The values are from {counted(len(runs), 'column')} such as {header[min(runs)]!r}."
                + (f" --quantity takes {others} instead." if others else "")
            )
            return quantity, runs, quantity.with_gaps(X, notes)
        raise self.no_quantity(table.path, offered)

    def no_quantity(self, path: Path, offered: Iterable[str]) -> DclError:
        asked = "any quantity" if self.quantity == "auto" else f"the quantity {self.quantity}"
        others = [name for name in offered if self.quantity not in ("auto", name)]
        fix = " or ".join(f"--quantity {name}" for name in others)
        return DclError(
            f"{path} has no values per sample for {asked}." + f" Use {fix}." * bool(fix)
        )
