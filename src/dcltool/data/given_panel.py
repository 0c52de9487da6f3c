"""The features given to `--features`, and whether the scored patients may have chosen them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from dcltool.data import matrix, provenance
from dcltool.data.cohort import Cohort
from dcltool.data.panel_source import shares_patients
from dcltool.engine.notes import Notes
from dcltool.errors import DclError, counted, listing, nearest
from dcltool.io.atomic import PathLike
from dcltool.io.panel import SOURCE, read_marks, read_panel

Features = Iterable[str] | PathLike


@dataclass(frozen=True)
class GivenPanel:
    """`blind`: it is shown that no scored patient's label had a part in choosing it."""

    mask: np.ndarray
    blind: bool


def given_panel(
    features: Features | None, own: Cohort, scored: Sequence[Cohort], notes: Notes
) -> GivenPanel | None:
    """`scored` are the cohorts whose samples will be scored: the own, others, both or none."""
    if features is None:
        return None
    names, marks = _read(features, own.features)
    mask, measured = own.features.isin(names), ~np.isnan(own.samples.X).all(axis=0)
    for cohort in scored:
        provenance.check_foreign(cohort.source, set(names))
        if any(shares_patients(mark, cohort) for mark in marks):
            whose = "this file" if cohort is own else "the test cohort"
            raise DclError(
                f"This panel was chosen on patients of {whose}, so a score or threshold from them "
                "would be too good. Leave out --features, so that the panel is chosen anew inside "
                "each fold, or use other patients. Patients are recognised by their names or "
                "values: if two studies happen to use the same names, change those of one."
            )
        if cohort is not own:
            file = cohort.source
            empty = np.isnan(matrix.dense(file, np.arange(file.n_obs))).all(axis=0)
            measured &= own.features.isin(file.var_names[~empty])
    # The features that all cohorts measure are no choice at all.
    blind = bool(mask[measured].all())
    if marks and not any(cohort is own for cohort in scored):
        blind = blind or all(shares_patients(mark, own) for mark in marks)
    if scored and not blind:
        notes.add(
            f"The panel of {counted(len(set(names)), 'feature')} was chosen elsewhere, and that "
            "choice is not validated here. If the scored samples had a part in it, the score is "
            "too high."
        )
    return GivenPanel(mask, blind)


def _read(features: Features, known: pd.Index) -> tuple[list[str], set[str]]:
    """The names, and the marks of the table that they are from, if dcltool wrote that."""
    if isinstance(features, str | os.PathLike):
        names, marks = read_panel(Path(features), set(known)), read_marks(Path(features))
    elif isinstance(features, pd.DataFrame) and "feature" in features:
        chosen = features[features["selected"]] if "selected" in features else features
        names = list(map(str, chosen["feature"]))
        marks = {mark for mark in features.get(SOURCE, ()) if isinstance(mark, str) and mark}
    else:
        names, marks = list(map(str, features)), set()
    if not names:
        raise DclError("The panel names no feature. List one per line.")
    if strangers := [name for name in names if name not in known]:
        raise DclError(
            f"The panel names {counted(len(strangers), 'feature')} that the file does not have: "
            f"{listing(strangers)}.{nearest(strangers[0], known)} List one of the file's feature "
            "names per line, or head their column 'feature'."
        )
    return names, marks
