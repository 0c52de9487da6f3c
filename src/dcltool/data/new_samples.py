"""A file of new samples as the arrays that a saved model takes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.covariates import extract, included
from dcltool.data.gap_codes import check_values, literals
from dcltool.data.known_names import renaming
from dcltool.data.matching import matched
from dcltool.data.roles import Roles, texts
from dcltool.engine import portable
from dcltool.engine.reliance import Reliance, check_known_batches
from dcltool.engine.samples import Samples
from dcltool.errors import DclError, counted, listing, logger
from dcltool.io.feature_names import Matches
from dcltool.io.modalities import modality_names
from dcltool.io.saved_model import SavedModel
from dcltool.preprocessing.clinical import ClinicalTerms


def new_samples(saved: SavedModel, reliance: Reliance, adata: AnnData) -> Samples:
    """In the file's order and the model's own columns. `adata` is from `under_model_names`."""
    _say_matches(saved, renaming(adata).matches)
    features, panel, rows = reliance.features, saved.panel, np.arange(adata.n_obs)
    if (needs := saved.header.get("modalities", [])) and not {*needs} & {*modality_names(adata)}:
        raise DclError(
            f"This model is of the modalities {listing(needs)}, and the file has none of those "
            "names. Run dcltool import on the files, and name each with --modality."
        )
    if panel and not adata.var_names.isin(panel).any():
        raise DclError(
            f"The file lacks all {len(panel):,} of the model's {counted(len(panel), 'feature')}: "
            f"{listing(panel)}. Its own are named like {listing(adata.var_names, 3)}. "
            f"Give both the same identifiers.{renaming(adata).advice}"
        )
    check_values(adata)
    # Only all of a modality's features can show that a sample lacks it.
    whole = saved.recipe.correction is not None or needs or reliance.fitted.libraries
    wanted = None if whole else saved.needed
    local = "calibration" in saved.header
    X, lacking, can_normalize = matched(adata, rows, features, reliance.gap_share, wanted, local)
    if saved.recipe.normalizes and not can_normalize:
        raise DclError(
            f"This model normalises each sample across all {len(features):,} features, and the "
            f"file lacks {lacking.sum():,} of them. Fit it without --normalize, or on a file that "
            "has only the features that both cohorts measure."
        )
    clinical = _clinical(reliance.fitted.clinical, adata) if saved.include else None
    return Samples(X, None, rows, np.zeros_like(rows), absent=lacking[None], clinical=clinical)


def _say_matches(saved: SavedModel, matches: Matches) -> None:
    """All of those in the panel, and examples of the others that a prediction depends on."""
    others = {saved.header["features"][i] for i in saved.needed} - set(saved.panel)
    for note in matches.among(saved.panel).notes(None):
        logger.warning("%s", note)
    for note in matches.among(others).notes():
        logger.warning("Outside the panel: %s", note)


def _clinical(terms: ClinicalTerms, adata: AnnData) -> np.ndarray:
    if lacking := [name for name in terms.names if name not in adata.obs]:
        raise DclError(
            f"This model needs the clinical column {listing(lacking)}, which the file lacks. Add "
            "it to the sample sheet under that name, and import the file again."
        )
    columns = np.asarray(included(adata.obs, terms.names, Roles(), literals(adata)))
    terms.check_levels(columns)
    for name, gaps in zip(terms.names, (columns == "").sum(axis=0), strict=True):
        if gaps:
            said = "%r is empty for %s, so the mean of the training samples takes its place."
            logger.warning(said, name, counted(int(gaps), "sample"))
    counts = (terms.beyond(columns) > 0).sum(axis=0)
    for name, count, *limits in zip(
        terms.terms["name"], counts, terms.low_, terms.high_, strict=True
    ):
        if count:
            said = "%r is outside the training range, %g to %g, for %s. The nearer limit is used."
            logger.warning(said, str(name), *limits, counted(int(count), "sample"))
    return columns


def with_batches(
    new: Samples, saved: SavedModel, reliance: Reliance, adata: AnnData, name: str
) -> Samples:
    """With the batches from that column, and the covariates, for a model that corrects."""
    if name not in adata.obs or ((names := texts(adata.obs, name)) == "").any():
        raise DclError(
            f"This model corrects for batches, so each sample needs one in the column {name!r}. "
            "Add it, or name another with --batch."
        )
    batches = portable.masked(names)
    known = np.isin(batches, saved.arrays["batches"])
    if (alone := names[~known & ~pd.Series(names).duplicated(keep=False)]).size:
        raise DclError(
            f"The new batch {listing(alone)} has one sample, and centring would erase it. Predict "
            "a batch's samples together, or fit a model without --correct."
        )
    if not known.all():
        logger.warning(
            "Each new batch is centred on its own samples, so a prediction depends on the others "
            "in it, and holds only if their mix of %s is like that in training. Where "
            "it may not be, fit a model without --correct, and adapt it with `dcltool calibrate`.",
            saved.target.strata_noun,
        )
    covariates = extract(adata.obs, saved.recipe.covariates, Roles(), literals(adata))
    new = replace(new, batch=batches, covariates=covariates)
    check_known_batches(reliance.fitted, new, known, names)
    return new
