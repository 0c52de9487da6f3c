"""`predict`: a saved model applied to new samples."""

from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.known_names import advised, renaming, under_model_names
from dcltool.data.matrix import check_matrix, name_order
from dcltool.data.new_people import cohort_column, subjects_of
from dcltool.data.new_samples import new_samples, with_batches
from dcltool.data.omics import takes_mudata
from dcltool.data.roles import Roles, texts
from dcltool.engine.notes import Notes
from dcltool.engine.profile import Profile
from dcltool.engine.reliance import UNCALLED
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, listing, logger
from dcltool.io.atomic import PathLike
from dcltool.io.saved_model import ADDS, GOOD, SavedModel, load_model
from dcltool.options.commands import PREDICT
from dcltool.options.keywords import Predict
from dcltool.report.predictions import shift_warning
from dcltool.validation.classes.clinical import passes
from dcltool.validation.outliers import outside_range
from dcltool.validation.shift import FEWEST, cohort_shift


@PREDICT.checks
@takes_mudata
def predict(
    model: SavedModel | PathLike, adata: AnnData, **options: Unpack[Predict]
) -> pd.DataFrame:
    """A row for each sample, in the file's order. Features are matched by name.

    The table's `attrs` list those that were matched under another name, or had several candidates.

    >>> import dcltool
    >>> iris = dcltool.example("iris")
    >>> predict(dcltool.fit(iris[1:], label="label"), iris[:1])["predicted"].tolist()
    ['setosa']
    """
    saved, notes = model if isinstance(model, SavedModel) else load_model(model), Notes()
    reliance, profile = saved.reliance(), Profile.stored(saved.arrays)
    check_matrix(adata)
    stand_in, most = under_model_names(adata, saved, options["by_symbol"]), options["max_absent"]
    new = new_samples(saved, reliance, stand_in)
    with advised(stand_in):
        uncalled = run_one(reliance.uncalled, new, most, "The file", notes, notes=notes)
    missing = np.isnan(new.X[:, saved.arrays["panel"]]).sum(axis=1)
    new.X[uncalled] = np.nan  # Under --test they have no part in centring a batch either.
    if saved.recipe.correction is not None:
        new = with_batches(new, saved, reliance, adata, options["batch"] or saved.header["batch"])
    predicted, scores = run_one(lambda: reliance.fitted.predict(**new.inputs), notes=notes)

    table = pd.DataFrame({"sample": np.array(adata.obs_names, dtype=object)})
    # The last digits of a matrix product depend on how many rows it has.
    columns = saved.target.columns(predicted, scores.round(10)) | passes(saved, scores)
    for name, values in columns.items():
        # A model without terms has scores, all alike, and nothing to tell the samples apart by.
        gap: Any = np.nan if (scored := values.dtype.kind == "f") else None
        blank = uncalled | (reliance.fitted.empty and not (scored and saved.classes))
        table[name] = np.where(blank, gap, values) if blank.any() else values
    table["outside_range"], table["features_outside"] = outside_range(saved, reliance.fitted, new)
    table["features_missing"] = missing
    table["cohort_shifted"], shifts = np.zeros(len(table), dtype=bool), []
    for name, rows, one_each in _cohorts(saved, adata, ~uncalled):
        own = reliance, profile, new.take(one_each), saved.header["subjects"]
        if (shift := run_one(cohort_shift, *own, notes=notes)).overall:
            table.loc[rows, "cohort_shifted"] = True
            shifts.append(shift_warning(saved, reliance, shift, name))
            logger.warning("%s", shifts[-1])
    if saved.doubts:
        table["model_doubt"] = doubt = _in_short(saved)
        logger.warning("This model is in doubt. %s", doubt)
    uncalled_text = f"{UNCALLED}, and so no prediction"
    outside = "outside the training range, where predictions are not to be trusted"
    for mask, what in ((uncalled, uncalled_text), (table["outside_range"] & ~uncalled, outside)):
        if mask.any():
            names = listing(table["sample"][mask])
            logger.warning("%s %s: %s.", counted(int(mask.sum()), "sample"), what, names)
    table.attrs = {
        name: found for name, found in renaming(stand_in).matches.to_dict().items() if found
    }
    table.attrs |= {"shifts": shifts} if shifts else {}
    return table


def _cohorts(
    saved: SavedModel, adata: AnnData, called: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each cohort that is large enough: its name, its rows, and one row for each subject.

    One patient's visits share all that is peculiar to that patient.
    """
    column, rows = cohort_column(saved, adata), name_order(adata.obs_names)
    names = texts(adata.obs, column)[rows] if column else np.full(len(rows), "", dtype=object)
    try:
        people = subjects_of(saved, adata, rows, None, Roles())
    except DclError:  # Rival columns of subjects are no reason to withhold the predictions.
        people = rows
    for name in np.unique(names):
        own = called[rows] & (names == name)
        if len(first := np.unique(people[own], return_index=True)[1]) >= FEWEST:
            yield name, rows[own], rows[own][first]


def _in_short(saved: SavedModel) -> str:
    failed = [check["name"].replace("_", " ") for check in saved.header.get("failed_checks", ())]
    verdict = saved.header.get("verdict", GOOD)
    verdict = "" if verdict in (GOOD, ADDS) else f"{verdict}. "
    return (verdict + f"Failed checks: {', '.join(failed)}." * bool(failed)).strip()
