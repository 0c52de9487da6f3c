"""Olink's exports: the long table, as text or Parquet, and the wide one."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted, listing
from dcltool.io import vocabulary
from dcltool.io.grid import peek, read_sheets
from dcltool.io.readers.frames import annotations, assemble, dropped
from dcltool.io.readers.layout import TableReader
from dcltool.io.readers.long import grouped, read_long
from dcltool.io.readers.numbers import Notation
from dcltool.io.readers.olink_controls import control_assays, control_samples
from dcltool.io.readers.olink_wide import is_wide, melted
from dcltool.limits import check_shape

_QUANTITIES = {"npx": "npx", "quantified": "quantifiedvalue", "pc-normalized": "pcnormalizednpx"}
_NEEDED = ["sampleid"], ["olinkid", "assay"], _QUANTITIES.values()
# What differs in every row describes neither a sample nor an assay.
_PER_ROW = (*_QUANTITIES.values(), "extnpx", "count", "")
_LIMITS = ("lod", "platelod", "maxlod")
_OF_ASSAYS = ("uniprot", "assay", "panel", "block", "olinkid", "missingfreq", "unit", *_LIMITS)

Cells = dict[str, pd.Categorical]


@dataclass(kw_only=True)
class Olink(TableReader):
    quantity: str = "auto"
    controls: str = "drop"
    lookalikes: str = "auto"

    def recognises(self, header: list[str]) -> bool:
        keys = vocabulary.keys(header)
        return all(keys & {*any_of} for any_of in _NEEDED)

    def accepts(self, path: Path) -> bool:
        return super().accepts(path) or is_wide(peek(path, self.encoding))

    def read(self, path: Path, notes: list[str], listed: Collection[str] = ()) -> AnnData:
        if is_wide(peek(path, self.encoding)):
            named, values, notation = melted(path, read_sheets(path, self.encoding), self, notes)
        else:
            named, values, notation = self._long(path, notes)
        headings = {vocabulary.key(heading): heading for heading in named}
        cells = {key: named[heading] for key, heading in headings.items()}
        features = _feature_names(cells)
        if nameless := int(((features == "") & ~np.isnan(values)).sum()):
            notes.append(f"Dropped {counted(nameless, 'row')} with a value but no assay.")
        keep = (features != "") & ((cells["sampleid"] != "") | ~np.isnan(values))
        if self.controls == "drop":
            for noun, key, control in (
                ("sample", "sampleid", control_samples(cells, self.lookalikes, listed, path)),
                ("assay", "assay" if "assay" in cells else "olinkid", control_assays(cells)),
            ):
                names = cells[key][control].unique()
                dropped(names, f"control {noun}", notes, " -p controls=keep keeps them.")
                keep &= ~control
        cells, values = {key: column[keep] for key, column in cells.items()}, values[keep]
        _quality(cells, values, notation, notes)
        return _pivoted(cells, features[keep], values, headings, notation)

    def _long(self, path: Path, notes: list[str]) -> tuple[Cells, np.ndarray, Notation]:
        def wanted(header: list[str]) -> tuple[list[int], list[int]]:
            if not self.recognises(header):
                raise DclError(f"{path} is no Olink table: it lacks SampleID, Assay or NPX.")
            where = {vocabulary.key(heading): i for i, heading in enumerate(header)}
            offered = [name for name, key in _QUANTITIES.items() if key in where]
            if self.quantity not in ("auto", *offered):
                fix = " or ".join(f"--quantity {name}" for name in offered)
                raise DclError(f"{path} has no quantity {self.quantity}. Use {fix}.")
            at = where[_QUANTITIES[offered[0] if self.quantity == "auto" else self.quantity]]
            return [i for key, i in where.items() if key not in _PER_ROW], [at]

        long = read_long(path, self, wanted, notes)
        texts, (at,) = wanted(long.header)
        notes.append(f"The values are from the column {long.header[at]!r}.")
        return {long.header[i]: long.texts(i) for i in texts}, long.numbers(at), long.notation


def _pivoted(
    cells: Cells,
    features: pd.Categorical,
    values: np.ndarray,
    headings: dict[str, str],
    notation: Notation,
) -> AnnData:
    assay, first_of_assay = grouped(features)
    # A sample that was run twice stays twice, for `import` to link, refuse or average.
    pair, first_of_pair = grouped(cells["sampleid"], assay)
    run = pair * 0 if len(first_of_pair) == len(pair) else pd.Series(pair).groupby(pair).cumcount()
    sample, first = grouped(cells["sampleid"], np.asarray(run))
    check_shape(len(first), len(first_of_assay))
    X = np.full((len(first), len(first_of_assay)), np.nan)
    X[sample, assay] = values

    of_samples, of_assays = [], []
    for key, column in cells.items():
        if key == "sampleid":
            continue
        if key not in _OF_ASSAYS and (column.codes == column.codes[first][sample]).all():
            of_samples.append((headings[key], column[first].tolist()))
        elif key in vocabulary.PER_PANEL:
            rows = grouped(sample, column)[1]
            each = pd.Series(column[rows].tolist()).groupby(sample[rows])
            of_samples.append((headings[key], [";".join(sorted(own)) for _, own in each]))
        elif (column.codes == column.codes[first_of_assay][assay]).all():
            of_assays.append((headings[key], column[first_of_assay].tolist()))
    obs = annotations(cells["sampleid"][first], of_samples, notation)
    var = annotations(features[first_of_assay], of_assays, notation)
    if headings.get("assay") in var:
        var["symbol"] = var[headings["assay"]]
    return assemble(X, obs, var)


def _feature_names(cells: Cells) -> pd.Categorical:
    """OlinkIDs. Without one, an assay that is on several panels takes the panel's name too."""
    known = {key: cells[key] for key in ("olinkid", "assay", "panel") if key in cells}
    codes, first = grouped(*known.values())
    each = pd.DataFrame(
        {key: column[first].tolist() for key, column in known.items()}, dtype=object
    )
    each = each.reindex(columns=["olinkid", "assay", "panel"], fill_value="")
    shared = (each["panel"].groupby(each["assay"]).transform("nunique") > 1) & (each["assay"] != "")
    names = each["assay"].mask(shared, each["assay"] + " (" + each["panel"] + ")")
    return pd.Categorical(each["olinkid"].mask(each["olinkid"] == "", names))[codes]


def _quality(cells: Cells, values: np.ndarray, notation: Notation, notes: list[str]) -> None:
    for column in [cells[key] for key in _LIMITS if key in cells][:1]:
        limits = np.array([*map(notation.number, column.categories)])[column.codes]
        if below := int(((values < limits) & np.isfinite(limits)).sum()):
            notes.append(
                f"Kept {counted(below, 'value')} below the limit of detection, as measured."
            )
    for column in (cells[key] for key in ("qcwarning", "sampleqc") if key in cells):
        warned = np.asarray(column.categories.str.contains("warn|fail", case=False))
        if len(flagged := cells["sampleid"][warned[column.codes]].unique()):
            notes.append(
                f"Kept {counted(len(flagged), 'sample')} with a QC warning: {listing(flagged)}."
            )
