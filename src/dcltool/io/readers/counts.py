"""RNA-seq read counts, as the counting programs write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, listing
from dcltool.io.grid import peek_sheets
from dcltool.io.readers.frames import annotations, assemble, dropped
from dcltool.io.readers.heading import note_skipped
from dcltool.io.readers.layout import Table, TableReader, read_table
from dcltool.io.readers.long import read_long
from dcltool.io.readers.numbers import is_number
from dcltool.io.readers.runs import READS_FILE, named_runs
from dcltool.io.rows import GLUE, Row, Sheet
from dcltool.io.vocabulary import COUNTING_SUMMARIES, FEATURE_ID, is_summary, key
from dcltool.limits import check_shape

_STRANDS = ("unstranded", "forward", "reverse")
# The counts of salmon, kallisto, RSEM and the GDC, and what other files call theirs.
_HEADINGS = re.compile(r"numreads|estcounts|expectedcount|unstranded")
_GENERIC = re.compile(r"(raw|read)?counts?|reads|v2|x|value")
_COUNT = re.compile(r"\d+(\.0+)?|\d\.\d*[eE]\+\d+")
_OF_GENES = ["geneid", "chr", "start", "end", "strand", "length"]


@dataclass(frozen=True)
class _Layout:
    """`first` is the position of the first gene's row. `counts` has a column for each strand."""

    first: int
    header: list[str]
    gene: int
    counts: list[int]
    symbol: int | None = None


def _layout(rows: list[Row]) -> _Layout | None:
    for at, row in enumerate(rows[:10]):
        cells, plain = row.cells, [*map(key, row.cells)]
        if plain[:6] == _OF_GENES and len(row.filled) == 7:
            return _Layout(at + 1, cells, 0, [6])
        if row.filled[0] == "N_unmapped" and len(row.filled) == 4:
            return _Layout(at, ["gene", *_STRANDS], 0, [1, 2, 3])
        named = [i for i, heading in enumerate(plain) if _HEADINGS.fullmatch(heading)]
        if named and plain[0] in ("name", "targetid", "geneid", "transcriptid"):
            named += [i for i, heading in enumerate(plain) if heading.startswith("stranded")]
            symbol = plain.index("genename") if "genename" in plain else None
            return _Layout(at + 1, cells, 0, named, symbol)
    return _two_columns(rows)


def _two_columns(rows: list[Row]) -> _Layout | None:
    """HTSeq's genes and counts. R may have added row numbers, and HTSeq the genes' symbols."""
    rows = rows[:100]
    first = next((i for i, row in enumerate(rows) if len(row.filled) > 1), len(rows))
    first += first < len(rows) and bool(_GENERIC.fullmatch(key(rows[first].filled[-1])))
    body = [row.packed.rstrip(GLUE).split(GLUE) for row in rows[first:] if len(row.filled) > 1]
    if not body or len({*map(len, body)}) > 1 or not all(_COUNT.fullmatch(r[-1]) for r in body):
        return None
    width, gene = len(body[0]), int(body[0][0] in ("0", "1") and len(body[0]) > 2)
    if width - gene not in (2, 3) or any(is_number(c) for row in body for c in row[gene + 1 : -1]):
        return None
    names = [row[gene] for row in body]
    # A short list of other names may be a sample sheet.
    if len(rows) < 100 and not (
        all(map(FEATURE_ID.fullmatch, names[:3])) or COUNTING_SUMMARIES & {*names}
    ):
        return None
    header = [""] * gene + ["gene", "symbol"][: width - gene - 1] + ["count"]
    return _Layout(first, header, gene, [width - 1], gene + 1 if "symbol" in header else None)


@dataclass(kw_only=True)
class CountFiles(TableReader):
    """A file for each sample."""

    quantity: str = "auto"

    def accepts(self, path: Path) -> bool:
        return any(_layout(sheet.rows) for sheet in peek_sheets(path, self.encoding)[:1])

    def read(self, path: Path, notes: list[str]) -> AnnData:
        return self.read_many([path], notes)

    def read_many(self, paths: Sequence[Path], notes: list[str]) -> AnnData:
        var, counts = self._sample(paths[0], notes)
        check_shape(len(paths), len(var))
        X = np.empty((len(paths), len(var)))
        for row, path in zip(X, paths, strict=True):
            own, counts = self._sample(path, []) if path is not paths[0] else (var, counts)
            same = own.index.equals(var.index)
            if not same and not (own.index.is_unique and sorted(own.index) == sorted(var.index)):
                raise DclError(
                    f"{path} and {paths[0]} list different genes, such as "
                    f"{listing(own.index.symmetric_difference(var.index), 3)}. One is truncated, "
                    "or they were counted against different annotations."
                )
            row[:] = counts if same else counts[own.index.get_indexer(var.index)]
        genes = ~var.index.isin({*COUNTING_SUMMARIES, *filter(is_summary, var.index[-1:])})
        dropped(var.index[~genes], "summary row", notes)
        obs = named_runs([str(path.absolute()) for path in paths], READS_FILE)
        notes.append("Each file is one sample, which is named for it.")
        return assemble(X[:, genes], obs.drop(columns="path", errors="ignore"), var[genes])

    def _sample(self, path: Path, notes: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
        sheets = peek_sheets(path, self.encoding)
        if not sheets or (layout := _layout(sheets[0].rows)) is None:
            raise DclError(f"{path} is no file of one sample's read counts.")
        strand = _STRANDS.index(self.quantity) if self.quantity != "auto" else 0
        if strand >= len(layout.counts):
            raise DclError(f"{path} has only one column of counts. Use --quantity auto.")
        at, texts = layout.counts[strand], [layout.gene, *filter(None, [layout.symbol])]

        def find(sheets: list[Sheet], _notes: list[str]) -> Table:
            rows = sheets[0].rows
            body = [row for row in rows[layout.first :] if len(row.cells) > 1]
            if not body:
                raise DclError(f"{path} holds a header, and no counts.")
            return Table(path, sheets[0], rows[0].holding(layout.header), body, [])

        long = read_long(path, self, lambda _: (texts, [at]), notes, find)
        others = " --quantity takes forward or reverse instead." * (len(layout.counts) > 1)
        notes.append(f"The values are from the column {layout.header[at]!r}.{others}")
        names, *symbols = (np.array(long.texts(i), dtype=object) for i in texts)
        counts = long.numbers(at)
        rows = (names != "") & ~np.isnan(counts)
        var = annotations(names[rows], (("symbol", each[rows]) for each in symbols), long.notation)
        return var, counts[rows]


@dataclass(kw_only=True)
class FeatureCounts(TableReader):
    """Six columns that describe each gene, and then a column for each file of reads."""

    def recognises(self, header: list[str]) -> bool:
        return [*map(key, header[:6])] == _OF_GENES and len(header) > 6

    def read(self, path: Path, notes: list[str]) -> AnnData:
        table = read_table(path, self.encoding, self.table, self.holds, notes)
        if not self.recognises(header := table.header):
            raise DclError(f"{path} lacks featureCounts' columns, from Geneid to Length.")
        notation, top = (
            table.notation(self.decimal, self.missing),
            replace(table, rows=table.rows[:100]),
        )
        # Further attributes, such as gene_name, stand before the counts.
        more = [i for i in range(6, len(header)) if not any(map(is_number, top.texts([i])[:, 0]))]
        samples = [i for i in range(6, len(header)) if i not in more]
        note_skipped(table, notes)
        names, *described = table.texts([0, 5, *more]).T
        var = annotations(
            names, zip([header[i] for i in (5, *more)], described, strict=True), notation
        )
        obs = named_runs([header[i] for i in samples], READS_FILE)
        return assemble(table.measurements(samples, notation).T, obs, var)
