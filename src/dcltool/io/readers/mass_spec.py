"""Each mass spectrometry program's columns and conventions."""

import re
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted
from dcltool.io.grid import peek
from dcltool.io.readers.protein_table import RAW_FILE, Columns, ProteinTable, Quantity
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

    def unwanted(self, columns: Columns) -> dict[str, np.ndarray]:
        # A group may list a contaminant among its lesser members without being one.
        ids = next(columns[name] for name in self.ids if name in columns)

        def flagged(prefix: str, *flags: str) -> np.ndarray:
            mask = np.array([bool(prefix) and name.startswith(prefix) for name in ids])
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
        "maxlfq": Quantity(f"(.+){_}MaxLFQ{_}Intensity"),
        "intensity": Quantity(f"(.+?)(?<!Unique)(?<!Total)(?<!MaxLFQ)(?:{_}Razor)?{_}Intensity"),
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


class Spectronaut(ProteinTable):
    ids = ("pgproteingroups", "pgproteinaccessions", "pggenes")
    kept = ("pgproteinnames", "pgproteindescriptions")
    _RUN = r"(?:\[\d+\]\s*|X\.\d+\.\.)?(.+)\."
    quantities: ClassVar = {
        "quantity": Quantity(rf"{_RUN}PG\.Quantity"),
        "ms2": Quantity(rf"{_RUN}PG\.MS2Quantity"),
        "ms1": Quantity(rf"{_RUN}PG\.MS1Quantity"),
        "log2": Quantity(rf"{_RUN}PG\.Log2Quantity", zero_is_gap=False),
    }

    def recognises(self, header: list[str]) -> bool:
        return super().recognises(header) or {"R.FileName", "PG.Quantity"} <= {*header}

    def read(self, path: Path, notes: list[str]) -> AnnData:
        if any("R.FileName" in row.cells for row in peek(path, self.encoding)):
            raise DclError(
                f"{path} is a long Spectronaut report, with a row per run. Export a pivot report "
                "with PG.ProteinGroups in the rows and PG.Quantity in the cells."
            )
        return super().read(path, notes)


class DiaNN(ProteinTable):
    ids = ("precursorid", "proteingroup", "genes")
    kept = ("proteinids", "proteinnames", "firstproteindescription", "modifiedsequence")
    quantities: ClassVar = {"quantity": Quantity("(.+)")}
    _NO_RUN = re.compile(r"|n(proteotypic)?sequences|proteotypic|strippedsequence|precursorcharge")

    def recognises(self, header: list[str]) -> bool:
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

    def read(self, path: Path, notes: list[str]) -> AnnData:
        if any({"Run", "Precursor.Id"} <= {*row.cells} for row in peek(path, self.encoding)):
            raise DclError(
                f"{path} is DIA-NN's main report, with a row per precursor and run. Import the "
                "report.pg_matrix.tsv beside it, which has DIA-NN's own filters applied."
            )
        return super().read(path, notes)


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
        if "description" in named:
            var["symbol"] = (
                named["description"].str.extract(r"GN=(\S+)")[0].astype("category").array
            )
        if "proteingroup" in named and (copies := int(named["proteingroup"].duplicated().sum())):
            notes.append(
                f"Kept {counted(copies, 'protein')} that PEAKS put in another's protein group. "
                "Those share their values, so the data cannot tell them apart."
            )
