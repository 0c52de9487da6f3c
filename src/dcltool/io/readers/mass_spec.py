"""The columns and conventions of the programs that write one table of proteins."""

import re
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from dcltool.errors import DclError, counted
from dcltool.io.genes import gene_column
from dcltool.io.grid import peek
from dcltool.io.readers.frames import dropped
from dcltool.io.readers.protein_table import Annotations, Columns, Found, ProteinTable, Quantity
from dcltool.io.rows import Sheet
from dcltool.io.vocabulary import key, keys

# R's read.table turns a heading's spaces into dots, and users save it so.
_ = "[ ._]"


class MaxQuant(ProteinTable):
    ids = ("proteinids", "majorityproteinids")
    kept = ("proteinnames", "genenames")
    flags = ("reverse", "decoy", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")
    quantities: ClassVar = {
        "lfq": Quantity(f"LFQ{_}intensity{_}(.+)"),
        "reporter": Quantity(rf"Reporter{_}intensity(?:{_}corrected)?{_}(\d+.*)", label_free=False),
        "ratio": Quantity(f"Ratio{_}H[/.]L{_}normalized{_}(.+)", label_free=False),
        "intensity": Quantity(f"Intensity{_}(.+)"),
        "ibaq": Quantity(f"iBAQ{_}(?!peptides$)(.+)"),
    }

    def recognises(self, header: list[str]) -> bool:
        return {"majorityproteinids", "intensity"} <= keys(header) or super().recognises(header)

    def runs(self, header: list[str], quantity: Quantity) -> dict[int, str]:
        """With labels, a sample is one channel of one experiment. The sums over either are none."""
        runs = super().runs(header, quantity)
        if quantity is self.quantities["reporter"]:
            corrected = {i: run for i, run in runs.items() if "corrected" in header[i].casefold()}
            runs, channel = corrected or runs, r"\d+"
        elif any(key(heading).startswith("ratiohl") for heading in header):
            channel = "[LMH]"
        else:
            return runs
        return {i: run for i, run in runs.items() if re.match(f"{channel}{_}", run)} or runs

    def unwanted(self, columns: Columns, ids: list[np.ndarray]) -> dict[str, np.ndarray]:
        # A group may list a contaminant among its lesser members without being one.
        def flagged(prefix: str, *flags: str) -> np.ndarray:
            mask = np.array([bool(prefix) and name.startswith(prefix) for name in ids[0]])
            for flag in columns.keys() & flags:
                mask |= np.isin(columns[flag], ["+", "'+", "TRUE", "True"])
            return mask

        return {
            "decoy": flagged("REV__", "reverse", "decoy"),
            "contaminant": flagged("CON__", "potentialcontaminant", "contaminant"),
            "site-only identification": flagged("", "onlyidentifiedbysite"),
        }


class FragPipe(ProteinTable):
    ids = ("proteinid", "protein")
    kept = ("entryname", "gene", "genenames", "description", "organism")
    quantities: ClassVar = {
        "maxlfq": Quantity(f"(.+){_}Max{_}?LFQ{_}Intensity"),
        "intensity": Quantity(f"(.+?)(?<!Unique)(?<!Total)(?<!LFQ)(?:{_}Razor)?{_}Intensity"),
        "spectral-count": Quantity(
            f"(?!Combined{_}|Summarized{_})(.+?)(?<!Unique)(?<!Total)(?:{_}Razor)?{_}Spectral{_}Count",
            zero_is_gap=False,
        ),
    }

    def recognises(self, header: list[str]) -> bool:
        named = keys(header)
        ours = named & {"entryname", "proteinprobability"} or any("MaxLFQ" in h for h in header)
        return bool(ours) and super().recognises(header)

    def runs(self, header: list[str], quantity: Quantity) -> dict[int, str]:
        return {i: run for i, run in super().runs(header, quantity).items() if run != "Razor"}

    def known(self, header: list[str], path: Path) -> dict[str, int]:
        if keys(header) & {"peptidesequence", "peptide", "modifiedsequence"}:
            raise DclError(
                f"{path} holds peptides, with several rows for each protein. Import the "
                "combined_protein.tsv that FragPipe wrote beside it."
            )
        return super().known(header, path)


class TmtIntegrator(ProteinTable):
    """FragPipe's TMT reports, whose samples follow the reference's intensity."""

    ids = ("index", "protein")
    kept = ("gene", "proteinid", "entryname", "proteindescription", "peptide", "numberpsm")
    quantities: ClassVar = {"quantity": Quantity("(.+)", label_free=False, zero_is_gap=False)}
    # An unused channel, and each plex's pooled reference.
    _NO_SAMPLE = re.compile(r"(?i)NA([._]\d+)?|RefInt_.*|")

    def recognises(self, header: list[str]) -> bool:
        return {"index", "referenceintensity"} <= keys(header)

    def runs(self, header: list[str], quantity: Quantity) -> dict[int, str]:
        plain = [*map(key, header), "referenceintensity"]
        after = range(plain.index("referenceintensity") + 1, len(header))
        return {i: header[i] for i in after if not self._NO_SAMPLE.fullmatch(header[i])}

    def find(self, path: Path, notes: list[str]) -> Found:
        header = next((r.cells for r in peek(path, self.encoding) if self.recognises(r.cells)), [])
        unused = [heading for heading in header if heading and self._NO_SAMPLE.fullmatch(heading)]
        dropped(unused, "reference or unused channel", notes)
        return super().find(path, notes)


class ProteomeDiscoverer(ProteinTable):
    ids = ("accession",)
    kept = ("description", "genesymbol", "gene", "markedas")
    flags = ("master", "contaminant", "proteinfdrconfidencecombined", "proteinfdrconfidence")
    _RUN = r"[):. _]+(?!Ratio|Count|\(?Grouped|CV|SE\b|Normalized|Scaled)(\w.*)"
    quantities: ClassVar = {
        "normalized": Quantity(rf"Abundances{_}+\(?Normalized{_RUN}"),
        "abundance": Quantity(f"Abundance{_RUN}"),
        "scaled": Quantity(rf"Abundances{_}+\(?Scaled{_RUN}"),
    }
    _FILE = re.compile(r"(F\d+)\b[:. ]*(?:(1[1-3]\d[NC]?D?|Light|Medium|Heavy)\b)?[,. ]*(.*)")

    def recognises(self, header: list[str]) -> bool:
        ours = keys(header) & {"master", "sumpepscore", "calcpi", *self.flags[2:]}
        named = any(re.search(r"(?i)^Abundance.*\bF\d+\b", heading) for heading in header)
        return bool(ours or named) and super().recognises(header)

    def sheets(self, path: Path) -> list[Sheet]:
        """A workbook may list each protein's peptides below it, one column further in."""
        sheets = []
        for sheet in super().sheets(path):
            top = next((row for row in sheet.rows[:200] if self.recognises(row.cells)), None)
            inner = (row for row in sheet.rows[:200] if top and row.indent > top.indent)
            if top and any(keys(row.cells) & {"annotatedsequence", "sequence"} for row in inner):
                sheet = sheet._replace(rows=[r for r in sheet.rows if r.indent <= top.indent])
            sheets.append(sheet)
        return sheets

    def of_runs(self, runs: list[str], headings: list[str]) -> Annotations:
        """A heading has the file, any label, the sample's type and the study's factors."""
        parts = [found.groups("") for run in runs if (found := self._FILE.fullmatch(run))]
        if len(parts) < len(runs):
            return [("heading", headings)]
        files, channels, rests = zip(*parts, strict=True)
        factors = zip_longest(*(rest.split(", ") for rest in rests), fillvalue="")
        named = [(f"factor {i}" if i else "sample type", cells) for i, cells in enumerate(factors)]
        return [("heading", headings), ("file", files), ("channel", channels), *named]

    def find(self, path: Path, notes: list[str]) -> Found:
        found = super().find(path, notes)
        return replace(found, label_free=not any(dict(found.of_runs).get("channel", ())))

    def unwanted(self, columns: Columns, ids: list[np.ndarray]) -> dict[str, np.ndarray]:
        def among(flag: str, *cells: str) -> np.ndarray:
            return np.isin([*map(key, columns.get(flag, [""] * len(ids[0])))], cells)

        masks = super().unwanted(columns, ids)
        masks["contaminant"] |= among("contaminant", "true", "x")
        if (masters := among("master", "masterprotein", "ismasterprotein")).any():
            masks["non-master protein"] = ~masters
        masks["low-confidence protein"] = among(self.flags[2], "low") | among(self.flags[3], "low")
        return masks

    def complete(self, var: pd.DataFrame, notes: list[str]) -> None:
        if gene_column(var.columns) is None:
            _genes_from_description(var)


class Peaks(ProteinTable):
    ids = ("accession",)
    kept = ("proteingroup", "description")
    quantities: ClassVar = {
        name: Quantity(rf"(?=.*{name})(?:{name}{_})?(.+?)(?:(?:{_}Normalized)?{_}{name})?")
        for name in ("area", "intensity")
    }

    def recognises(self, header: list[str]) -> bool:
        ours = keys(header) & {"proteingroup", "10lgp", "significance"}
        return bool(ours) and super().recognises(header)

    def runs(self, header: list[str], quantity: Quantity) -> dict[int, str]:
        """The columns after the samples' profile are the means of groups of samples."""
        plain = [*map(key, header), "sampleprofileratio"]
        runs = super().runs(header[: plain.index("sampleprofileratio")], quantity)
        means = re.compile(r"(?i)Group[ ._]?\d+|Avg\.?|Average")
        return {i: run for i, run in runs.items() if run != header[i] and not means.fullmatch(run)}

    def complete(self, var: pd.DataFrame, notes: list[str]) -> None:
        named = {key(name): var[name] for name in var}
        _genes_from_description(var)
        if "proteingroup" in named and (copies := int(named["proteingroup"].duplicated().sum())):
            notes.append(
                f"Kept {counted(copies, 'protein')} that PEAKS put in another's protein group. "
                "Those share their values, so the data cannot tell them apart."
            )


def _genes_from_description(var: pd.DataFrame) -> None:
    for name in (name for name in var if key(name) == "description"):
        genes = var[name].astype(str).str.extract(r"GN=(\S+)")[0]
        var["symbol"] = genes.astype("category").array
