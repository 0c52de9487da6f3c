"""A differential table's place in an AnnData."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import counted
from dcltool.io.modalities import modality_codes, modality_names
from dcltool.io.uns import remember, stored

DIFFERENTIAL = "differential"
OTHERS = "the other classes"
FDR = 0.05


@dataclass(frozen=True)
class Differential:
    """`table` has a row for each of the file's features. Its effects are those of each of these
    `classes` of the `label` against the class `versus`, or if that is "" against the mean of the
    others. `units` has the effects' unit for each modality, and `test` names the test."""

    table: pd.DataFrame
    label: str
    classes: list[str]
    versus: str
    units: list[str]
    test: str

    def column(self, key: str, name: str) -> str:
        return column_name(key, name, self.classes)

    @property
    def counts(self) -> list[str]:
        """The columns with the number of subjects of each class in whom a feature was measured."""
        return [f"n_{name}" for name in filter(None, [*self.classes, self.versus])]

    @property
    def comparison(self) -> str:
        first = self.classes[0] if len(self.classes) == 1 else "each class"
        return f"{first} against {self.versus or OTHERS}"

    def describe(self) -> str:
        fdr, units = self.table["fdr"], " or the ".join(dict.fromkeys(filter(None, self.units)))
        absent = int((self.table[self.counts] == 0).any(axis=1).sum())
        return (
            f"At an FDR below {FDR}, the classes differ in {(fdr < FDR).sum():,} of "
            f"{counted(fdr.count(), 'tested feature')}, by {self.test}. The effect is that of "
            f"{self.comparison}, as the {units}."
        ) + bool(absent) * (
            f" A whole class has no value of {counted(absent, 'feature')}, as with on/off markers. "
            "A comparison with such a class is left empty."
        )


def column_name(key: str, name: str, classes: list[str]) -> str:
    """Of several comparisons, each has columns that end in its class's name."""
    return key if len(classes) == 1 else f"{key}_{name}"


def store_differential(adata: AnnData, method: str, found: Differential | None) -> None:
    """A class's name may be no key in an .h5ad file, so the headings are kept beside the values."""
    entries = {name: own for name, own in _entries(adata).items() if name != method}
    adata.varm.pop(key := f"{DIFFERENTIAL}_{method}", None)
    if found is not None:
        adata.varm[key] = found.table.to_numpy(float)
        lists = {"columns": found.table.columns, "classes": found.classes, "units": found.units}
        lists["modalities"] = modality_names(adata) or [""]
        entries[method] = {name: np.array(each, dtype=object) for name, each in lists.items()}
        entries[method] |= {"label": found.label, "versus": found.versus, "test": found.test}
    if entries or _entries(adata):
        remember(adata, **{DIFFERENTIAL: entries})


def stored_differential(adata: AnnData, method: str) -> Differential | None:
    entry, values = _entries(adata).get(method), adata.varm.get(f"{DIFFERENTIAL}_{method}")
    if entry is None or values is None:
        return None
    table = pd.DataFrame(values, columns=[*entry["columns"]])
    units = dict(zip(entry["modalities"], entry["units"], strict=True))
    own = [units.get(name, entry["units"][0]) for name in modality_names(adata) or [""]]
    label, versus, test = (str(entry[key]) for key in ("label", "versus", "test"))
    return Differential(table, label, [*entry["classes"]], versus, own, test)


def differential_columns(adata: AnnData, method: str) -> pd.DataFrame:
    """The table, which says in each row what its effects are. Without one, no column."""
    if (found := stored_differential(adata, method)) is None:
        return pd.DataFrame(index=range(adata.n_vars))
    names = modality_names(adata)
    codes = modality_codes(adata.var_names, names) if names else np.zeros(adata.n_vars, dtype=int)
    table = found.table.astype(dict.fromkeys(found.counts, "Int64"))
    return table.assign(comparison=found.comparison, unit=np.array(found.units, object)[codes])


def _entries(adata: AnnData) -> dict[str, dict]:
    return stored(adata).get(DIFFERENTIAL) or {}
