"""`evaluate` for several classifiers at once, with the steps before them fitted once per fold."""

from collections.abc import Mapping
from typing import Any

from anndata import AnnData

from dcltool.api.design import Splitting, cross_validation
from dcltool.api.job import prepare
from dcltool.engine.recipe import Recipe, Step
from dcltool.engine.validation import run_together
from dcltool.engine.workers import run_all
from dcltool.plugin.held_out import HeldOut


def held_out(
    adata: AnnData,
    recipe: Recipe,
    classifiers: Mapping[str, dict],
    cv: str,
    panel: list[str] | None = None,
    **options: Any,
) -> dict[str, HeldOut]:
    procedures = []
    for name, params in classifiers.items():
        job = prepare(adata, recipe.with_steps(Step.of("classifier", name, params)), options)
        mask = job.cohort.features.isin(panel) if panel else None
        procedures.append(cross_validation(job, Splitting(cv, 5, 3), mask).procedure)
    samples = job.cohort.samples
    tasks = [(procedures, samples, fold) for fold in procedures[0].scheme.split(samples)]
    outcomes = zip(*run_all(run_together, tasks, -1, "Folds", job.notes), strict=True)
    return {
        name: procedure.pool(samples, list(own))
        for name, procedure, own in zip(classifiers, procedures, outcomes, strict=True)
    }
