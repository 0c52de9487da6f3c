"""Olink's long table."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted, listing
from dcltool.io import vocabulary
from dcltool.io.readers.frames import annotations, assemble, dropped
from dcltool.io.readers.layout import TableReader, read_table
from dcltool.io.readers.numbers import Notation
from dcltool.io.vocabulary import words
from dcltool.limits import check_shape

_QUANTITIES = {"npx": "npx", "quantified": "quantifiedvalue", "pc-normalized": "pcnormalizednpx"}
_NEEDED = ["sampleid"], ["olinkid", "assay"], _QUANTITIES.values()
# For files with no type columns. A study's own controls, such as Control_1, must not match.
_CONTROL_SAMPLE = re.compile(
    r"(sample|plate|neg|negative|inter ?plate) ?(ctrl|control).*|ipc( ?\d.*)?"
)
_CONTROL_ASSAY = re.compile(r"(inc|det|ext|amp)[a-z]* (ctrl|control)( \d+)?")
_OF_ASSAYS = ("uniprot", "assay", "panel", "block", "olinkid", "lod", "missingfreq", "unit")
_PER_PANEL = ("plateid", "qcwarning", "sampleqc")


@dataclass(kw_only=True)
class OlinkLong(TableReader):
    quantity: str = "auto"
    controls: str = "drop"

    def recognises(self, header: list[str]) -> bool:
        keys = vocabulary.keys(header)
        return all(keys & {*any_of} for any_of in _NEEDED)

    def read(self, path: Path, notes: list[str]) -> AnnData:
        table = read_table(path, self.encoding, self.table, self.holds, notes)
        header, notation = table.header, table.notation(self.decimal, self.missing)
        if not self.recognises(header):
            raise DclError(f"{path} lacks Olink's columns SampleID, Assay and NPX. Check --format.")
        where = {vocabulary.key(heading): i for i, heading in enumerate(header) if heading}
        offered = [name for name, key in _QUANTITIES.items() if key in where]
        if self.quantity not in ("auto", *offered):
            raise DclError(f"{path} has no quantity {self.quantity}. It has {listing(offered)}.")
        at = where[_QUANTITIES[offered[0] if self.quantity == "auto" else self.quantity]]
        notes.append(f"The values are from the column {header[at]!r}.")
        values = table.measurements([at], notation)[:, 0]

        # What differs in every row describes neither a sample nor an assay.
        per_row = (*_QUANTITIES.values(), "extnpx", "count")
        keys = [key for key in where if key not in per_row]
        long = pd.DataFrame(table.texts([where[key] for key in keys]), columns=keys)
        keep = (long["sampleid"] != "").to_numpy() | ~np.isnan(values)
        if self.controls == "drop":
            keep &= _without_controls(long, notes)
        long, values = long[keep], values[keep]
        _quality(long, values, notation, notes)

        assay, features = pd.factorize(_feature_names(long))
        # A sample that was run twice stays twice, for `import` to refuse or to average.
        run = long.groupby(["sampleid", assay], sort=False).cumcount()
        sample = long.groupby(["sampleid", run], sort=False).ngroup().to_numpy()
        check_shape(sample.max(initial=-1) + 1, len(features))
        X = np.full((sample.max(initial=-1) + 1, len(features)), np.nan)
        X[sample, assay] = values

        of_samples, of_assays = [], []
        for key in keys:
            by_sample, by_assay = long[key].groupby(sample), long[key].groupby(assay)
            if key not in _OF_ASSAYS and key != "sampleid" and by_sample.nunique().max() == 1:
                of_samples.append((header[where[key]], by_sample.first().tolist()))
            elif key in _PER_PANEL:
                joined = [";".join(sorted(cells)) for cells in by_sample.unique()]
                of_samples.append((header[where[key]], joined))
            elif key != "sampleid" and by_assay.nunique().max() == 1:
                of_assays.append((header[where[key]], by_assay.first().tolist()))
        obs = annotations(long["sampleid"].groupby(sample).first(), of_samples, notation)
        var = annotations(features, of_assays, notation)
        if "assay" in where and header[where["assay"]] in var:
            var["symbol"] = var[header[where["assay"]]]
        return assemble(X, obs, var)


def _without_controls(long: pd.DataFrame, notes: list[str]) -> np.ndarray:
    keep = np.ones(len(long), dtype=bool)
    for what, names, pattern in (
        ("sample", "sampleid", _CONTROL_SAMPLE),
        ("assay", "assay" if "assay" in long else "olinkid", _CONTROL_ASSAY),
    ):
        # A study may use SampleType for its matrix, such as plasma, so only controls are named.
        kinds = long.get(f"{what}type", long[names][:0]).unique()
        typed = [kind for kind in kinds if re.search(r"[ _](ctrl|control)$|^CONTROL$", kind, re.I)]
        if what in map(words, kinds):
            control = long[f"{what}type"].isin(typed)
        else:
            each = long[names].unique()
            named = [n for n in each if pattern.fullmatch(words(n)) or "CONTROL_SAMPLE" in n]
            control = long[names].isin(named)
        fix = " -p controls=keep keeps them."
        dropped(long[names][control].unique(), f"control {what}", notes, fix)
        keep &= ~control.to_numpy()
    return keep


def _feature_names(long: pd.DataFrame) -> pd.Series:
    """OlinkIDs. Without those, an assay that is on several panels takes the panel's name too."""
    if "olinkid" in long:
        return long["olinkid"]
    names = long["assay"]
    if "panel" not in long:
        return names
    shared = long["panel"].groupby(names).transform("nunique") > 1
    return names.mask(shared, names[shared] + " (" + long["panel"][shared] + ")")


def _quality(long: pd.DataFrame, values: np.ndarray, notation: Notation, notes: list[str]) -> None:
    if "lod" in long:
        limits = long["lod"].map({cell: notation.number(cell) for cell in long["lod"].unique()})
        if below := int(((values < limits) & np.isfinite(limits)).sum()):
            notes.append(
                f"Kept {counted(below, 'value')} below the limit of detection, as measured."
            )
    for key in {"qcwarning", "sampleqc"} & {*long}:
        flagged = long["sampleid"][long[key].str.contains("warn|fail", case=False)].unique()
        if len(flagged):
            notes.append(
                f"Kept {counted(len(flagged), 'sample')} with a QC warning: {listing(flagged)}."
            )
