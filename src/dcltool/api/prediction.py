"""`predict`: a saved model applied to new samples."""

import logging

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.api.saved_model import SavedModel, load_model
from dcltool.engine import absence, matrix, portable
from dcltool.engine import roles as columns
from dcltool.engine.absence import MAX_ABSENT
from dcltool.engine.covariates import extract
from dcltool.engine.gap_codes import check_values, literals
from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, listing
from dcltool.files.atomic import PathLike
from dcltool.limits import check_shape

logger = logging.getLogger("dcltool")


def predict(
    model: SavedModel | PathLike,
    adata: AnnData,
    *,
    batch: str | None = None,
    max_absent: float = MAX_ABSENT.default,
) -> pd.DataFrame:
    """A row for each sample, in the file's order. Features are matched by name.

    `max_absent` is the share of the model's weight that the file, or a sample, may lack.

    >>> import dcltool
    >>> iris = dcltool.example("iris")
    >>> predict(dcltool.fit(iris[1:], label="label"), iris[:1])["predicted"].tolist()
    ['setosa']
    """
    saved, notes = model if isinstance(model, SavedModel) else load_model(model), Notes()
    reliance, most = saved.reliance(), MAX_ABSENT.parse(max_absent)
    fitted, panel = reliance.fitted, saved.arrays["panel"]
    X, lacking = _aligned(saved, adata, reliance.gap_share)
    uncalled = run_one(reliance.uncalled, X, lacking, most, "The file", notes, notes=notes)
    gaps = np.isnan(X[:, panel])
    X[uncalled] = np.nan  # Under --test they have no part in centring a batch either.
    new = _with_context(saved, fitted, adata, X, batch)
    codes, scores = run_one(lambda: fitted.predict(**new.inputs, absent=lacking), notes=notes)
    scores[uncalled] = np.nan

    table = pd.DataFrame({"sample": np.array(adata.obs_names, dtype=object)})
    table["predicted"] = np.where(uncalled, None, np.array(saved.classes, dtype=object)[codes])
    for c, name in enumerate(saved.classes):
        # The last digits of a matrix product depend on how many rows it has.
        table[f"score_{name}"] = scores[:, c].round(10)
    for c, name in enumerate(saved.classes):
        if "thresholds" in saved.arrays and saved.header["positive"] in (None, name):
            passes = scores[:, c] > saved.arrays["thresholds"][c]
            table[f"passes_{name}"] = np.where(uncalled, None, passes) if uncalled.any() else passes
    table["outside_range"], table["features_outside"] = _outside(saved, fitted, new)
    table["features_missing"] = gaps.sum(axis=1)
    if saved.doubts:
        table["model_doubt"] = doubt = _in_short(saved)
        logger.warning("This model is in doubt. %s", doubt)
    for mask, what in (
        (uncalled, f"{absence.UNCALLED}, and so no prediction"),
        (
            table["outside_range"] & ~uncalled,
            "outside the training range, where predictions are not to be trusted",
        ),
    ):
        if mask.any():
            names = listing(table["sample"][mask])
            logger.warning("%s %s: %s.", counted(int(mask.sum()), "sample"), what, names)
    return table


def _in_short(saved: SavedModel) -> str:
    failed = [check["name"].replace("_", " ") for check in saved.header.get("failed_checks", ())]
    verdict = f"{saved.header['verdict']}. " if "verdict" in saved.header else ""
    return (verdict + f"Failed checks: {', '.join(failed)}." * bool(failed)).strip()


def _aligned(
    saved: SavedModel, adata: AnnData, gap_share: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The file's values in the model's own columns, and the mask of those that it lacks."""
    matrix.check_matrix(adata)
    features, panel = pd.Index(saved.header["features"]), saved.arrays["panel"]
    position = adata.var_names.get_indexer(features)
    absent = position < 0
    if absent[panel].all():
        raise DclError(
            f"The file lacks all {len(panel):,} of the model's {counted(len(panel), 'feature')}: "
            f"{listing(features[panel])}. Its own are named like {listing(adata.var_names, 3)}. "
            "Give both the same identifiers."
        )
    check_values(adata)
    wanted = saved.needed if saved.recipe.correction is None else np.arange(len(features))
    wanted = wanted[~absent[wanted]]
    check_shape(adata.n_obs, len(features))
    X = np.full((adata.n_obs, len(features)), np.nan)
    X[:, wanted] = matrix.dense(adata, np.arange(adata.n_obs), position[wanted])
    if (rows := np.flatnonzero(~np.nan_to_num(X[:, wanted]).any(axis=1))).size:
        whole = matrix.dense(adata, rows, position[~absent])
        X[rows[absence.blank(whole, gap_share[~absent])]] = np.nan
    lacking = absence.unmeasured(X, absent, gap_share)
    X[:, lacking] = np.nan
    if saved.normalizes and not absence.can_normalize(absent, lacking, gap_share):
        raise DclError(
            f"This model normalises each sample across all {len(features):,} features, and the "
            f"file lacks {lacking.sum():,} of them. Fit it without --normalize, or on a file that "
            "has only the features that both cohorts measure."
        )
    return X, lacking


def _with_context(
    saved: SavedModel, fitted: Model, adata: AnnData, X: np.ndarray, batch: str | None
) -> Samples:
    """The new samples with their batches and covariates, if the model corrects for those."""
    if saved.recipe.correction is None:
        return Samples(X, None, np.arange(len(X)))
    name = batch or saved.header["batch"]
    if name not in adata.obs or ((names := columns.texts(adata.obs, name)) == "").any():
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
            "in it, and holds only if their mix of classes is like that in training."
        )
    covariates = extract(adata.obs, saved.recipe.covariates, columns.Roles(), literals(adata))
    new = Samples(X, None, np.arange(len(X)), batches, covariates)
    absence.check_known_batches(fitted, new, known, names)
    return new


def _outside(saved: SavedModel, fitted: Model, new: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sample is unlike the training samples, and how many values leave their range.

    By chance, a value does so with probability 2 / (n + 1). A sample is flagged if a quarter more
    of its values do, or if one in a hundred lies a whole range's width beyond it. So is one with
    a quarter more gaps than any training sample had.
    """
    values, gaps = fitted.selected(**new.inputs), np.isnan(new.X[:, saved.arrays["panel"]])
    low, high = saved.arrays["range"]
    beyond = np.where(
        gaps, 0, np.maximum(low - values, values - high) / np.maximum(high - low, 1e-12)
    )
    count, measured = (beyond > 1e-9).sum(axis=1), (~gaps).sum(axis=1)
    many = count > np.maximum(2, measured * (0.25 + 2 / (saved.header["subjects"] + 1)))
    many |= (count == measured) & (count > 0)
    many |= np.isnan(new.X[:, saved.needed]).mean(axis=1) > saved.arrays["most_missing"] + 0.25
    return many | ((beyond > 1).sum(axis=1) > measured / 100), count
