"""The features given to `--features`, and whether the scored patients may have chosen them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.api.job import Job
from dcltool.api.recipes import Features
from dcltool.engine import matrix, provenance
from dcltool.engine.external import gather_test
from dcltool.engine.notes import Notes
from dcltool.engine.panel_source import shares_patients
from dcltool.errors import DclError, counted, listing, nearest
from dcltool.files.panel import SOURCE, read_marks, read_panel


@dataclass(frozen=True)
class GivenPanel:
    """`blind`: it is shown that no scored patient's label had a part in choosing it."""

    mask: np.ndarray
    blind: bool


def given_panel(
    features: Features,
    job: Job,
    adata: AnnData,
    scored: Sequence[AnnData],
    test: AnnData | None = None,
) -> GivenPanel:
    """`scored` are the files whose samples will be scored: `adata`, `test`, both or neither."""
    known = job.cohort.features
    names, marks = _read(features, known)
    mask = known.isin(names)
    for file in scored:
        provenance.check_foreign(file, set(names))
        cohort = (
            job.cohort
            if file is adata
            else gather_test(job.cohort, file, False, (), Notes(quiet=True))
        )
        if any(shares_patients(mark, file, cohort) for mark in marks):
            whose = "this file" if file is adata else "the test cohort"
            raise DclError(
                f"This panel was chosen on patients of {whose}, so a score or threshold from them "
                "would be too good. Leave out --features, so that the panel is chosen anew inside "
                "each fold, or use other patients. Patients are recognised by their names or "
                "values: if two studies happen to use the same names, change those of one."
            )
    # The features that both cohorts measure are no choice at all.
    measured = np.ones(len(known), bool) if test is None else known.isin(_measured(test))
    blind = bool(mask[measured & ~np.isnan(job.cohort.samples.X).all(axis=0)].all())
    if marks and not any(file is adata for file in scored):
        blind = blind or all(shares_patients(mark, adata, job.cohort) for mark in marks)
    if scored and not blind:
        job.notes.add(
            f"The panel of {counted(len(set(names)), 'feature')} was chosen elsewhere, and that "
            "choice is not validated here. If the scored samples had a part in it, the score is "
            "too high."
        )
    return GivenPanel(mask, blind)


def _measured(adata: AnnData) -> pd.Index:
    return adata.var_names[~np.isnan(matrix.dense(adata, np.arange(adata.n_obs))).all(axis=0)]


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
