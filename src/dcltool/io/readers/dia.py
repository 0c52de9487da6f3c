"""DIA-NN and Spectronaut, which write both a matrix and a long report of every precursor."""

import re
from pathlib import Path
from typing import ClassVar

import numpy as np

from dcltool.errors import DclError, counted, listing
from dcltool.io.grid import peek
from dcltool.io.readers.long import Long, grouped, read_long
from dcltool.io.readers.protein_table import Annotations, Found, ProteinTable, Quantity
from dcltool.io.readers.runs import RAW_FILE
from dcltool.io.vocabulary import key, keys
from dcltool.limits import check_shape

_DECOY = ("decoy", "egisdecoy")


class Report(ProteinTable):
    """A subclass names its long report's columns by their keys, each kind in order of preference.

    `long_quantities` has each quantity's columns, and `most` the largest q-value that is kept.
    """

    run_ids: ClassVar[tuple[str, ...]]
    group_ids: ClassVar[tuple[str, ...]]
    long_quantities: ClassVar[dict[str, tuple[str, ...]]]
    of_each_run: ClassVar[tuple[str, ...]] = ()
    most: ClassVar[dict[str, float]] = {}
    instead: ClassVar[str]

    def is_long(self, header: list[str]) -> bool:
        return all(keys(header) & {*ids} for ids in (self.run_ids, self.group_ids))

    def find(self, path: Path, notes: list[str]) -> Found:
        if not any(self.is_long(row.cells) for row in peek(path, self.encoding)):
            return super().find(path, notes)
        long = read_long(path, self, lambda header: self._wanted(header, path), notes)
        where = {key(long.header[i]): i for i in long.arrays}
        name, at = self._quantity(where, path)
        quantity, values = self.quantities[name], long.numbers(at)
        notes.append(f"The values are from the column {long.header[at]!r}.")
        run = long.texts(next(where[name] for name in self.run_ids if name in where))
        group = long.texts(next(where[name] for name in self.group_ids if name in where))
        channel = long.texts(where["channel"]) if "channel" in where else run
        labelled = channel is not run and len({*channel.categories} - {""}) > 1
        keep = self._passing(long, where, labelled, notes) & (group != "") & (run != "")
        rows = np.flatnonzero(keep & ~np.isnan(values) & ((values != 0) | (name == "log2")))
        if not rows.size:
            raise DclError(
                f"{path} has no row with a run, a protein and a value. {' '.join(notes)}"
            )
        sample, first = grouped(run[rows], *[channel[rows]] * labelled)
        feature, first_of_feature = grouped(group[rows])
        check_shape(len(first), len(first_of_feature))
        X = np.full((len(first_of_feature), len(first)), np.nan)
        X[feature, sample] = values[rows]
        for row in rows[~np.isclose(X[feature, sample], values[rows], rtol=1e-4)][:1]:
            raise DclError(
                f"{path} has several values of {long.header[at]} for {group[row]!r} in the run "
                f"{run[row]!r}. It may join reports of different searches: import those apart."
            )
        samples, features, runs = rows[first], rows[first_of_feature], run[rows[first]].tolist()
        of_runs: Annotations = [
            (long.header[where[name]], long.texts(where[name])[samples].tolist())
            for name in self.of_each_run
            if name in where
        ]
        if labelled:
            of_runs += [("file", runs), ("channel", channel[samples].tolist())]
            runs = [f"{a} {b}" for a, b in zip(runs, channel[samples], strict=True)]
        if lost := [*{*run.categories} - {*run[samples], ""}]:
            notes.append(
                f"No protein is left in {counted(len(lost), 'run')}: {listing(sorted(lost))}."
            )
        described = [name for name in self._described() if name in where]
        columns = {n: np.array(long.texts(where[n])[features], dtype=object) for n in described}
        headings = {name: long.header[where[name]] for name in described}
        return Found(X, columns, headings, runs, of_runs, long.notation, quantity.label_free)

    def _described(self) -> list[str]:
        return [n for n in self.ids + self.kept if n not in ("precursorid", "modifiedsequence")]

    def _wanted(self, header: list[str], path: Path) -> tuple[list[int], list[int]]:
        where = {key(heading): i for i, heading in enumerate(header)}
        texts = [*self.run_ids, *self._described(), *self.of_each_run, *_DECOY, "channel"]
        numbers = [self._quantity(where, path)[1], *(where[n] for n in self.most if n in where)]
        return [where[name] for name in dict.fromkeys(texts) if name in where], numbers

    def _quantity(self, where: dict[str, int], path: Path) -> tuple[str, int]:
        offered = {
            name: where[column]
            for name, columns in self.long_quantities.items()
            for column in reversed(columns)
            if column in where
        }
        if not offered:
            raise DclError(
                f"{path} is a long report of precursors or fragments, with no protein quantity. "
                f"{self.instead}"
            )
        if self.quantity not in ("auto", *offered):
            raise self.no_quantity(path, offered)
        return next(item for item in offered.items() if self.quantity in ("auto", item[0]))

    def _passing(
        self, long: Long, where: dict[str, int], labelled: bool, notes: list[str]
    ) -> np.ndarray:
        keep, rules = np.ones(len(long.lines), dtype=bool), []
        for name in (name for name in _DECOY if name in where):
            keep &= ~long.texts(where[name]).isin(["1", "True", "TRUE", "true"])
        for name, most in self.most.items():
            if name in where and (labelled or name != "channelqvalue"):
                keep &= ~(long.numbers(where[name]) > most)
                rules.append(f"{long.header[where[name]]} above {most}")
        if not keep.all():
            why = f", or have {' or '.join(rules)}" * bool(rules)
            notes.append(f"Left out {counted(int((~keep).sum()), 'row')} that are decoys{why}.")
        return keep


class Spectronaut(Report):
    ids = ("pgproteingroups", "pgproteinaccessions", "pggenes")
    kept = ("pgproteinnames", "pgproteindescriptions")
    _RUN = r"(?:\[\d+\]\s*|X\.\d+\.\.)?(.+)\."
    quantities: ClassVar = {
        "quantity": Quantity(rf"{_RUN}PG\.Quantity"),
        "ms2": Quantity(rf"{_RUN}PG\.MS2Quantity"),
        "ms1": Quantity(rf"{_RUN}PG\.MS1Quantity"),
        "log2": Quantity(rf"{_RUN}PG\.Log2Quantity", zero_is_gap=False),
    }

    run_ids = ("rfilename", "rrawfilename", "rlabel")
    group_ids = ids
    long_quantities: ClassVar = {
        "quantity": ("pgquantity",),
        "ms2": ("pgms2quantity",),
        "ms1": ("pgms1quantity",),
        "log2": ("pglog2quantity",),
    }
    of_each_run = ("rcondition", "rreplicate")
    instead = "Export it again from Spectronaut, with the column PG.Quantity."

    def recognises(self, header: list[str]) -> bool:
        return super().recognises(header) or self.is_long(header)


class DiaNN(Report):
    ids = ("precursorid", "proteingroup", "genes")
    kept = ("proteinids", "proteinnames", "firstproteindescription", "modifiedsequence")
    quantities: ClassVar = {"quantity": Quantity("(.+)")}
    _NO_RUN = re.compile(r"|n(proteotypic)?sequences|proteotypic|strippedsequence|precursorcharge")
    run_ids = ("run", "filename")
    group_ids = ("proteingroup",)
    long_quantities: ClassVar = {"quantity": ("pgmaxlfq", "pgnormalised", "pgquantity")}
    # The filters of DIA-NN's own matrices, and the one that it advises for labelled channels.
    most: ClassVar = {
        "qvalue": 0.01,
        "globalqvalue": 0.01,
        "globalpgqvalue": 0.01,
        "pgqvalue": 0.05,
        "channelqvalue": 0.05,
    }
    instead = "Import the report.pg_matrix.tsv beside it."

    def recognises(self, header: list[str]) -> bool:
        if self.is_long(header) and keys(header) & {"precursorid", "pgmaxlfq"}:
            return True
        if "protein.group" in map(str.casefold, header):
            return bool(keys(header) & {*self.kept, "genes"}) or self._has_files(header)
        return key(header[0]) == "genes" and self._has_files(header)

    def _has_files(self, header: list[str]) -> bool:
        return sum(bool(RAW_FILE.search(heading)) for heading in header) > 1

    def runs(self, header: list[str], quantity: Quantity) -> dict[int, str]:
        """Every column that DIA-NN does not describe proteins with or, among files, every file."""
        runs = {
            i: heading
            for i, heading in enumerate(header)
            if key(heading) not in self.ids + self.kept and not self._NO_RUN.fullmatch(key(heading))
        }
        files = {
            i: run for i, run in runs.items() if RAW_FILE.search(run) or re.search(r"[\\/]", run)
        }
        return files if len(files) > len(runs) / 2 else runs
