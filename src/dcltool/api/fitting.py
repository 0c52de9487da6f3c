"""`fit`: one model on all samples, as a file that `predict` applies to new ones."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
from anndata import AnnData

from dcltool.api.assessment import checks_of
from dcltool.api.given_panel import given_panel
from dcltool.api.job import Job, Options, prepare
from dcltool.api.recipes import Features, recipe_of
from dcltool.api.saved_model import SavedModel, fingerprints
from dcltool.api.summary import versions
from dcltool.engine import portable, provenance
from dcltool.engine.absence import gap_shares
from dcltool.engine.checks import Check
from dcltool.engine.clinical import thresholds
from dcltool.engine.model import Model
from dcltool.engine.privacy import check_private
from dcltool.engine.tuning import inner_scores
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted
from dcltool.output.verdict import failed_checks


def fit(
    adata: AnnData,
    *,
    selector: str | None = None,
    reducer: str | None = None,
    classifier: str | None = None,
    n_features: int | None = None,
    params: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    features: Features | None = None,
    specificity: float | None = None,
    allow_patient_data: bool = False,
    **options: Unpack[Options],
) -> SavedModel:
    """Fit the recipe on all samples. The keywords are those of `evaluate`, which scores it.

    `allow_patient_data` lets the model hold values of single patients, as some recipes need.

    >>> import dcltool
    >>> fit(dcltool.example("iris"), label="label", selector="anova", n_features=1).panel
    ['petal length (cm)']
    """
    recipe, _ = recipe_of(
        adata,
        selector=selector,
        reducer=reducer,
        classifier=classifier,
        n_features=n_features,
        params=params,
        tune=tune,
        features=features,
    )
    portable.check_portable(recipe)
    job = prepare(adata, recipe, options)
    if not allow_patient_data:
        check_private(recipe, job.cohort.samples)
    try:
        provenance.check_intact(adata, job.cohort.roles.label)
    except DclError as error:
        if specificity is not None:
            raise
        job.notes.add(f"`evaluate` cannot score this model. {error}")
    # A threshold comes from cross-validation in these samples, so it too must not know the panel.
    scored = [] if specificity is None else [adata]
    panel = None if features is None else given_panel(features, job, adata, scored).mask
    saved, _ = fit_all(job, job.model(panel), specificity)
    return with_doubts(saved, checks_of(adata, job, job.cohort))


def with_doubts(saved: SavedModel, checks: list[Check], **claims: Any) -> SavedModel:
    # That check's own text names samples.
    texts = {"duplicates": "Some training samples were near-duplicates, and others may have been."}
    failed = [
        {"name": check["name"], "text": texts.get(check["name"], check["text"])}
        for check in failed_checks(checks)
    ]
    return replace(saved, header={**saved.header, "failed_checks": failed, **claims})


def fit_all(job: Job, model: Model, specificity: float | None) -> tuple[SavedModel, Model]:
    cohort, recipe, seed = job.cohort, job.record.recipe, job.record.seed
    samples, roles = cohort.samples, cohort.roles
    target = None if specificity is None else job.check_specificity(specificity)
    if target is not None:
        _check_controls(job, target)
    fitted, _ = run_one(model.fit, samples, seed, notes=job.notes)
    if not fitted.used.any():
        raise DclError("The selector chose no feature, so there is no model to save.")

    batches = None if recipe.correction is None else samples.batch
    prepared = fitted.selected(**samples.inputs)
    arrays: dict[str, Any] = portable.to_arrays(fitted, batches) | {
        "panel": np.flatnonzero(fitted.used),
        "range": np.array([prepared.min(axis=0), prepared.max(axis=0)]),
        "deviation": prepared.std(axis=0),
        "gap_share": gap_shares(samples),
        "trained_on": np.unique(fingerprints(samples.X[:, fitted.used])),
    }
    needed = (
        samples.X if recipe.preprocess.params["normalize"] != "none" else samples.X[:, fitted.used]
    )
    arrays["most_missing"] = np.isnan(needed).mean(axis=1).max()
    if batches is not None:
        arrays["batches"] = np.unique(portable.masked(batches))
    if target is not None:
        rows, scores = run_one(inner_scores, model, samples, seed, notes=job.notes)
        arrays["thresholds"] = thresholds(samples.labels[rows], scores, target)
    header = {
        "recipe": recipe.to_dict(),
        "fitted_recipe": next(r for c, r in recipe.variants() if c == fitted.chosen).to_dict(),
        "label": roles.label,
        "bins": roles.bins,
        "subject": roles.subject,
        "batch": roles.batch,
        "classes": cohort.classes,
        "positive": None if job.positive is None else cohort.classes[job.positive],
        "specificity": target,
        "features": cohort.features.tolist(),
        "samples": len(samples.X),
        "subjects": int(samples.subjects.max()) + 1,
        "seed": seed,
        "versions": versions(),
    }
    return SavedModel(json.loads(json.dumps(header)), arrays), fitted


def _check_controls(job: Job, target: float) -> None:
    """Above all of n controls, a threshold reaches a specificity of n / (n + 1) and no more."""
    y, classes = job.cohort.samples.labels, job.cohort.classes
    for c in range(len(classes)) if job.positive is None else [job.positive]:
        if (count := int((y != c).sum())) / (count + 1) < target - 1e-9:
            most = 100 * count // (count + 1) / 100
            raise DclError(
                f"With {counted(count, 'sample')} of other classes than {classes[c]!r}, no "
                f"threshold can promise a specificity of {target:g}. Use --specificity {most:g} or "
                "less."
            )
