"""SomaScan's ADAT file, parsed by the vendor's library."""

import csv
import io
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import somadata
from anndata import AnnData

from dcltool.errors import DclError, counted, listing
from dcltool.io.grid import peek, read_sheets
from dcltool.io.readers.frames import annotations, assemble, dropped
from dcltool.io.readers.numbers import Notation
from dcltool.io.vocabulary import key

_IDS = ("SampleId", "SampleUniqueID", "ExtIdentifier", "SampleName", "Barcode")
_CONTROL = re.compile(r"(?i)calibrator|qc|buffer|blank|control")


@dataclass(kw_only=True)
class Adat:
    controls: str = "drop"
    encoding: str = "utf-8"

    def accepts(self, path: Path) -> bool:
        return any(row.filled == ["^HEADER"] for row in peek(path, self.encoding))

    def read(self, path: Path, notes: list[str]) -> AnnData:
        X, samples, reagents = self._parse(path)
        ids = next((samples[name] for name in _IDS if any(samples.get(name, ()))), None)
        if ids is None or "SeqId" not in reagents:
            raise DclError(f"{path} has no SampleId or no SeqId, which every ADAT file has.")
        rows, columns = np.ones(len(X), dtype=bool), np.ones(X.shape[1], dtype=bool)
        if self.controls == "drop":
            fix = " -p controls=keep keeps them."
            kinds = samples.get("SampleType", [""] * len(rows))
            rows &= [not _CONTROL.search(kind) for kind in kinds]
            dropped(ids[~rows], "calibrator, QC or buffer sample", notes, fix)
            columns = _among(reagents, "Type", ("", "protein"), columns)
            # The reagents against the mouse Fc tag are listed as proteins, but are controls.
            columns = _among(reagents, "Organism", ("", "human"), columns)
            targets = reagents.get("TargetFullName", [""] * len(columns))
            columns &= [not key(name).startswith("internaluseonly") for name in targets]
            dropped(
                reagents["SeqId"][~columns], "control, withdrawn or non-human reagent", notes, fix
            )
        if (flagged := ids[rows & ~_among(samples, "RowCheck", ("", "pass"), rows)]).size:
            notes.append(
                f"Kept {counted(len(flagged), 'sample')} that RowCheck flags: {listing(flagged)}. "
                "--only RowCheck=PASS leaves them out."
            )
        obs = annotations(ids[rows], ((k, v[rows]) for k, v in samples.items()), Notation())
        described = ((name, cells[columns]) for name, cells in reagents.items() if name != "SeqId")
        var = annotations(reagents["SeqId"][columns], described, Notation())
        return assemble(X[rows][:, columns], obs, var)

    def _parse(self, path: Path) -> tuple[np.ndarray, dict[str, np.ndarray], dict[str, np.ndarray]]:
        """The library takes neither blank lines, nor gzip, nor another separator."""
        rows = [row for sheet in read_sheets(path, self.encoding)[:1] for row in sheet.rows]
        start = next((i for i, row in enumerate(rows) if row.cells[0] == "^COL_DATA"), 0)
        text = io.StringIO()
        csv.writer(text, delimiter="\t").writerows(row.cells for row in rows[start:])
        text.seek(0)
        try:
            with warnings.catch_warnings(action="ignore"):
                values, samples, reagents, _ = somadata.parse_file(text)
            X = np.array(values, dtype=float).reshape(len(values), len(reagents["SeqId"]))
        except Exception as error:
            raise DclError(
                f"{path} is a truncated, damaged or edited ADAT file ({error}). Import the file as "
                "it was delivered."
            ) from error
        samples, reagents = (
            {name: np.array(cells, dtype=object) for name, cells in each.items()}
            for each in (samples, reagents)
        )
        return X, samples, reagents


def _among(
    columns: dict[str, np.ndarray], name: str, allowed: tuple[str, ...], mask: np.ndarray
) -> np.ndarray:
    if name not in columns:
        return mask
    return mask & np.array([key(cell) in allowed for cell in columns[name]], dtype=bool)
