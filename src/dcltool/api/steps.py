"""`preprocess`, `select` and `reduce`: each sets a slot of the recipe and adds results to view."""

import logging
from collections.abc import Mapping, MutableMapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from anndata import AnnData

from dcltool.api.job import JOBS, Job, prepare, record_of, split_keywords
from dcltool.api.selection import drop_selection, store_selection
from dcltool.engine import provenance
from dcltool.engine.matrix import dense
from dcltool.engine.model import Model
from dcltool.engine.recipe import Recipe, Step, assign
from dcltool.engine.record import Record, remember, stored
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted
from dcltool.readers.frames import free_name

logger = logging.getLogger("dcltool")


def preprocess(
    adata: AnnData,
    *,
    correct: str | None = None,
    covariates: Sequence[str] | str | None = None,
    params: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    copy: bool = False,
    **keywords: Any,
) -> AnnData | None:
    """Set how values are prepared, and put the result in `layers["preprocessed"]`.

    Keywords are the common options, and `max_missing`, `log`, `normalize`, `impute` and `scale`.
    `covariates` is short for the correction's parameter of that name.

    >>> import dcltool
    >>> adata = dcltool.example("iris")
    >>> dcltool.preprocess(adata, scale="minmax")
    >>> float(adata.layers["preprocessed"].max())
    1.0
    """
    steps = [Step.of("preprocess", "preprocess", {})]
    if correct not in (None, "none"):
        steps.append(Step.of("correction", str(correct), {}))
    if covariates is not None:
        if "covariates" not in steps[-1].params:
            raise DclError(
                "--covariates needs a correction that takes them, such as --correct limma from "
                "the plugin dcltool-r. Name one, or leave --covariates out."
            )
        steps[-1] = steps[-1].updated({"covariates": covariates})
    adata, job, model, X = _run(adata, steps, keywords, params, tune, copy)
    layer = np.full(adata.shape, np.nan)
    kept = job.cohort.columns[model.preprocessor.kept_]
    layer[:, kept] = _for_all_samples(adata, job, model, X)
    if "layer_differs" not in stored(adata):
        _keep_original(adata.layers, "layers", provenance.LAYER, job)
    provenance.store_layer(adata, layer)
    return adata if copy else None


def select(
    adata: AnnData,
    method: str,
    *,
    params: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    jobs: int = 1,
    copy: bool = False,
    **keywords: Any,
) -> AnnData | None:
    """Rank the features and choose a panel, into `var["rank"]` and `var["selected"]`.

    Keywords are the common options and the method's parameters, such as `n_features`. `jobs` is
    the number of threads, for a method that can use them.

    >>> import dcltool
    >>> adata = dcltool.example("iris")
    >>> dcltool.select(adata, "anova", label="label", n_features=1)
    >>> adata.var_names[adata.var["selected"]].tolist()
    ['petal length (cm)']
    """
    adata, *_ = _run(adata, [Step.of("selector", method, {})], keywords, params, tune, copy, jobs)
    return adata if copy else None


def reduce(
    adata: AnnData,
    method: str,
    *,
    params: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    copy: bool = False,
    **keywords: Any,
) -> AnnData | None:
    """Embed the samples into `obsm["X_<method>"]`, after the file's selector if it has one.

    Keywords are the common options and the method's parameters.

    >>> import dcltool
    >>> dcltool.reduce(dcltool.example("iris"), "pca", copy=True).obsm["X_pca"].shape
    (150, 2)
    """
    step = Step.of("reducer", method, {})
    earlier = record_of(adata).recipe.reducer
    ours = {*stored(adata).get("embeddings", ()), *([earlier.method] if earlier else [])}
    adata, job, model, X = _run(adata, [step], keywords, params, tune, copy)
    if step.method not in ours:
        _keep_original(adata.obsm, "obsm", f"X_{step.method}", job)
    adata.obsm[f"X_{step.method}"] = _for_all_samples(adata, job, model, X)
    remember(adata, embeddings=np.array(sorted({*ours, step.method}), dtype=object))
    return adata if copy else None


def get_recipe(adata: AnnData) -> dict[str, Any]:
    """The file's recipe: for each slot, its method and parameters, or `None`."""
    return Record.read(adata).recipe.to_dict()


def _run(
    adata: AnnData,
    steps: list[Step],
    keywords: Mapping[str, Any],
    params: Mapping[str, Any] | None,
    tune: Mapping[str, Any] | None,
    copy: bool,
    jobs: int = 1,
) -> tuple[AnnData, Job, Model, np.ndarray]:
    """Fit the recipe up to the new steps on all samples. `adata` changes only once that is done.

    The fit uses up the values of the job's cohort.
    """
    options, own = split_keywords(keywords)
    steps = assign(steps, {**own, **(params or {})}, tune)
    before = record_of(adata).recipe
    cleared = before.after(steps[0].kind)
    recipe = before.without(*(step.kind for step in cleared)).with_steps(*steps)
    job = prepare(adata, recipe, options)
    try:
        provenance.check_intact(adata, job.record.roles.label)
    except DclError as error:
        job.notes.add(f"`evaluate` will refuse the result. {error}")
    model = job.model(threads=JOBS.parse(jobs) or -1)
    gappy = np.isnan(job.cohort.samples.X).any(axis=0)
    model, X = run_one(
        partial(model.fit, spare=True), job.cohort.samples, job.record.seed, notes=job.notes
    )
    if recipe.reducer is not None and not model.used.any():
        raise DclError("The selector chose no feature, so there is nothing to reduce.")
    _announce(job, model, recipe, [step for step in cleared if step not in steps])

    if copy:
        adata = adata.copy()
    elif adata.is_view:
        adata._init_as_actual(adata.copy())
    panel = None
    if recipe.selector is not None:
        store_selection(adata, job.cohort, model, recipe.selector.method, job.notes)
        panel = job.cohort.features[model.used]
    elif before.selector is not None:
        drop_selection(adata)
    # The missing-value filter looks at labels too, which matters if it dropped a feature with gaps.
    filtered = gappy[~model.preprocessor.kept_].any()
    if recipe.supervised or (job.cohort.classes and filtered):
        provenance.stamp(adata, panel)
    job.record.write(adata)
    return adata, job, model, X


def _keep_original(entries: MutableMapping[str, Any], place: str, key: str, job: Job) -> None:
    if key in entries:
        entries[other := free_name(f"{key}_original", entries)] = entries[key]
        job.notes.add(f"The file's own {place}[{key!r}] is kept as {place}[{other!r}].")


def _announce(job: Job, model: Model, recipe: Recipe, cleared: list[Step]) -> None:
    kept, samples = model.preprocessor.kept_, job.cohort.samples
    logger.info(
        "%s of %s. Preprocessing: %s, and %s of %s kept.",
        counted(len(samples.X), "sample"),
        counted(samples.subjects.max() + 1, "subject"),
        model.preprocessor.describe_log(),
        f"{kept.sum():,}",
        counted(len(kept), "feature"),
    )
    if getattr(model.selector, "n_features", 0) > kept.sum():
        job.notes.add(f"There are only {counted(kept.sum(), 'feature')}, so all are selected.")
    if model.chosen:
        logger.info("Tuning chose %s.", ", ".join(f"{k}={v}" for k, v in model.chosen.items()))
    for step in cleared:
        job.notes.add(f"Cleared the {step.kind} {step.method} from the recipe.")
    logger.info("Recipe: %s", recipe)


def _for_all_samples(adata: AnnData, job: Job, model: Model, X: np.ndarray) -> np.ndarray:
    """`X` in the file's order. Samples that took no part are placed as new samples would be."""
    result = np.full((adata.n_obs, X.shape[1]), np.nan)
    result[job.cohort.rows] = X
    others = np.setdiff1d(np.arange(adata.n_obs), job.cohort.rows)
    if others.size and job.record.recipe.correction is None:
        values = dense(adata, others, job.cohort.columns)
        result[others] = run_one(model.embed, values, notes=job.notes)
        result[others[np.isnan(values).all(axis=1)]] = np.nan
    return result
