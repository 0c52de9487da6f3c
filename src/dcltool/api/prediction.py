"""`predict`: a saved model applied to new samples."""

import logging
from textwrap import fill

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.api.fitting import SavedModel, fingerprints, load_model
from dcltool.engine import matrix, portable
from dcltool.engine import roles as columns
from dcltool.engine.covariates import extract
from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, listing
from dcltool.evaluators.rates import rate
from dcltool.files.atomic import PathLike
from dcltool.limits import check_shape
from dcltool.plugin import Param
from dcltool.plugin.held_out import HeldOut

logger = logging.getLogger("dcltool")

MAX_ABSENT = Param("max_absent", "float", 0.4, "", low=0, high=1)
# A median over other features is another number, and would shift every value of a sample.
_MOST_ABSENT_TO_NORMALIZE = 0.05


def predict(
    model: SavedModel | PathLike,
    adata: AnnData,
    *,
    batch: str | None = None,
    max_absent: float = MAX_ABSENT.default,
) -> pd.DataFrame:
    """A row for each sample, in the file's order. Features are matched by name.

    `max_absent` is the share of the model's features that the file may lack.

    >>> import dcltool
    >>> iris = dcltool.example("iris")
    >>> predict(dcltool.fit(iris[1:], label="label"), iris[:1])["predicted"].tolist()
    ['setosa']
    """
    saved = model if isinstance(model, SavedModel) else load_model(model)
    X, absent = _aligned(saved, adata, MAX_ABSENT.parse(max_absent))
    new = Samples(X, None, np.arange(len(X)), *_context(saved, adata, batch))
    fitted, panel = saved.model(), saved.arrays["panel"]
    codes, scores = run_one(lambda: fitted.predict(**new.inputs, absent=absent), notes=Notes())
    gaps = np.isnan(X[:, panel])
    empty = gaps.all(axis=1)
    scores[empty] = np.nan

    table = pd.DataFrame({"sample": np.array(adata.obs_names, dtype=object)})
    table["predicted"] = np.where(empty, None, np.array(saved.classes, dtype=object)[codes])
    for c, name in enumerate(saved.classes):
        # The last digits of a matrix product depend on how many rows it has.
        table[f"score_{name}"] = scores[:, c].round(10)
    for c, name in enumerate(saved.classes):
        if "thresholds" in saved.arrays and saved.header["positive"] in (None, name):
            table[f"passes_{name}"] = scores[:, c] > saved.arrays["thresholds"][c]
    table["outside_range"], table["features_outside"] = _outside(saved, fitted, new, gaps)
    table["features_missing"] = gaps.sum(axis=1)
    for mask, what in (
        (empty, "with no value for any of the model's features, and so no prediction"),
        (
            table["outside_range"],
            "outside the training range, where predictions are not to be trusted",
        ),
    ):
        if mask.any():
            names = listing(table["sample"][mask])
            logger.warning("%s %s: %s.", counted(int(mask.sum()), "sample"), what, names)
    return table


def _aligned(saved: SavedModel, adata: AnnData, most: float) -> tuple[np.ndarray, np.ndarray]:
    """The values that the model needs, in its own columns, and the mask of the absent ones."""
    matrix.check_matrix(adata)
    features, panel = pd.Index(saved.header["features"]), saved.arrays["panel"]
    position = adata.var_names.get_indexer(features)
    absent = position < 0
    wanted = saved.needed[~absent[saved.needed]]
    check_shape(adata.n_obs, len(features))
    X = np.full((adata.n_obs, len(features)), np.nan)
    X[:, wanted] = matrix.dense(adata, np.arange(adata.n_obs), position[wanted])
    # In a cohort, a column with no value was not measured. In a few samples it may be chance.
    unmeasured = np.asarray(np.isnan(X).all(axis=0)) if len(X) >= 10 else absent
    lacking = features[panel[unmeasured[panel]]]
    share = f"{len(lacking):,} of the model's {counted(len(panel), 'feature')}: {listing(lacking)}"
    if absent[panel].all():
        raise DclError(
            f"The file lacks all {share}. Its own are named like {listing(adata.var_names, 3)}. "
            "Give both the same identifiers."
        )
    if len(lacking) > most * len(panel):
        raise DclError(
            f"The file lacks {share}. That is more than --max-absent {most:g} allows. Fit a model "
            "on the features that both cohorts measure, by listing those for --features."
        )
    if saved.normalizes and absent.mean() > _MOST_ABSENT_TO_NORMALIZE:
        raise DclError(
            f"This model normalises each sample across all {len(features):,} features, and the "
            f"file lacks {absent.sum():,} of them. Fit it without --normalize, or on a file that "
            "has only the features that both cohorts measure."
        )
    if len(lacking):
        logger.warning("The file lacks %s. They are filled in from the training data.", share)
    return X, absent


def _context(
    saved: SavedModel, adata: AnnData, batch: str | None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The batches and covariates of the new samples, if the model corrects for those."""
    if saved.recipe.correction is None:
        return None, None
    name = batch or saved.header["batch"]
    if name not in adata.obs or ((names := columns.texts(adata.obs, name)) == "").any():
        raise DclError(
            f"This model corrects for batches, so each sample needs one in the column {name!r}. "
            "Add it, or name another with --batch."
        )
    batches = portable.masked(names)
    new = ~np.isin(batches, saved.arrays["batches"])
    if (alone := names[new & ~pd.Series(names).duplicated(keep=False)]).size:
        raise DclError(
            f"The new batch {listing(alone)} has one sample, and centring would erase it. Predict "
            "a batch's samples together, or fit a model without --correct."
        )
    if new.any():
        logger.warning(
            "Each new batch is centred on its own samples, so a prediction depends on the others "
            "in it, and holds only if their mix of classes is like that in training."
        )
    return batches, extract(adata.obs, saved.recipe.covariates, columns.Roles())


def _outside(
    saved: SavedModel, fitted: Model, new: Samples, gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sample is unlike the training samples, and how many values leave their range.

    By chance, a value does so with probability 2 / (n + 1). A sample is flagged if a quarter more
    of its values do, or if one in a hundred lies a whole range's width beyond it. So is one with
    a quarter more gaps than any training sample had.
    """
    values = fitted.selected(**new.inputs)
    low, high = saved.arrays["range"]
    beyond = np.where(
        gaps, 0, np.maximum(low - values, values - high) / np.maximum(high - low, 1e-12)
    )
    count, measured = (beyond > 1e-9).sum(axis=1), (~gaps).sum(axis=1)
    many = count > np.maximum(2, measured * (0.25 + 2 / (saved.header["subjects"] + 1)))
    many |= (count == measured) & (count > 0)
    many |= np.isnan(new.X[:, saved.needed]).mean(axis=1) > saved.arrays["most_missing"] + 0.25
    return many | ((beyond > 1).sum(axis=1) > measured / 100), count


def describe_predictions(saved: SavedModel, adata: AnnData, table: pd.DataFrame) -> str:
    """How many samples got each class and, if the file has their labels, how well that matches."""
    counts = ", ".join(f"{name} {(table['predicted'] == name).sum():,}" for name in saved.classes)
    said = f"Predicted {counted(int(table['predicted'].notna().sum()), 'sample')}: {counts}."
    return "\n".join(fill(line, 100) for line in (said, _score(saved, adata, table)) if line)


def _score(saved: SavedModel, adata: AnnData, table: pd.DataFrame) -> str:
    header, classes = saved.header, pd.Index(saved.classes)
    if header["label"] not in adata.obs:
        return ""
    try:
        y = classes.get_indexer(columns.labels_of(adata.obs, header["label"], header["bins"])[0])
        subject = columns.find_subject(adata.obs, columns.Roles(header["label"]))
    except DclError as error:
        return f"They are not scored. {error}"
    predicted = classes.get_indexer(table["predicted"])
    rows = np.flatnonzero((y >= 0) & (predicted >= 0))
    if len(present := np.unique(y[rows])) < 2:
        return ""
    position = adata.var_names.get_indexer(saved.panel)
    values = np.where(position < 0, np.nan, matrix.dense(adata, rows, position))
    known = np.isin(fingerprints(values), saved.arrays["trained_on"])
    # Where training samples share their values, a stranger may have them too.
    distinct = len(saved.arrays["trained_on"]) > 0.95 * header["samples"]
    if distinct and known.sum() > (0 if len(position) > 2 else len(rows) / 10):
        return (
            f"They are not scored, since {known.sum():,} of them trained the model. Use evaluate."
        )
    subjects = pd.factorize(columns.texts(adata.obs, subject)[rows] if subject else rows)[0]
    held_out = HeldOut.of_labels(y[rows], subjects, header["seed"])
    bsr = rate(held_out, (predicted == y)[None, rows], [y[rows] == c for c in present])
    said = (
        f"Against the column {header['label']!r}, the balanced success rate is {bsr['value']:.2f} "
        f"(95% interval {bsr['ci'][0]:.2f} to {bsr['ci'][1]:.2f}; guessing gives "
        f"{1 / len(present):.2f})."
    )
    if "bsr" in header:
        said += f" In cross-validation it was {header['bsr']['value']:.2f}."
    return (
        f"{said} That holds only if none of these people trained the model, which a model file "
        "cannot tell for sure. evaluate --test checks it."
    )
