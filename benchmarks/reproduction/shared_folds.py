"""`evaluate` for several classifiers at once, with the steps before them fitted once per fold."""

from collections.abc import Mapping
from typing import Any

from anndata import AnnData

from dcltool.api.design import Splitting, cross_validation
from dcltool.api.job import prepare
from dcltool.engine.ledger import Ledger
from dcltool.engine.recipe import Recipe, Step
from dcltool.engine.validation import run_folds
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
    outcomes = run_folds(procedures, samples, Ledger(), -1, job.notes)
    return {
        name: procedure.pool(samples, own)
        for name, procedure, own in zip(classifiers, procedures, outcomes, strict=True)
    }
