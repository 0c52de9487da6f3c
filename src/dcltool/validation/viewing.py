"""Fits that are for looking at: a recipe's steps on all samples, and a map of held-out ones."""

from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import provenance
from dcltool.data.analysis import Analysis, prepare, record_of
from dcltool.data.classes.differential import store_differential
from dcltool.data.matrix import dense
from dcltool.data.record import Record
from dcltool.data.roles import texts
from dcltool.data.selection import drop_selection, store_selection
from dcltool.engine.model import Model
from dcltool.engine.recipe import Recipe, Step, assign
from dcltool.engine.splits import subject_folds
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, logger
from dcltool.io.readers.frames import free_name
from dcltool.validation.classes.differential import differential_table


@dataclass(frozen=True)
class FittedSteps:
    """`adata` remembers the steps, where it had the recipe `before`. `X` is what `model` made of
    the analysis's samples."""

    adata: AnnData
    before: Recipe
    analysis: Analysis
    model: Model
    X: np.ndarray

    def for_all_samples(self) -> np.ndarray:
        """`X` in the file's order. Samples that took no part are placed as new ones would be."""
        adata, cohort = self.adata, self.analysis.cohort
        result = np.full((adata.n_obs, self.X.shape[1]), np.nan)
        result[cohort.rows] = self.X
        others = np.setdiff1d(np.arange(adata.n_obs), cohort.rows)
        if others.size and self.analysis.recipe.correction is None:
            values = dense(adata, others, cohort.columns)
            names = texts(adata.obs, cohort.roles.cohort)[others] if cohort.roles.cohort else None
            codes = None if names is None else pd.Index(cohort.cohort_names).get_indexer(names)
            embed = partial(self.model.embed, cohort=codes)
            result[others] = run_one(embed, values, notes=self.analysis.notes)
            result[others[np.isnan(values).all(axis=1)]] = np.nan
        return result

    def keep_original(self, place: str, key: str) -> None:
        entries: MutableMapping[str, Any] = getattr(self.adata, place)
        if key in entries:
            entries[other := free_name(f"{key}_original", entries)] = entries[key]
            said = f"The file's own {place}[{key!r}] is kept as {place}[{other!r}]."
            self.analysis.notes.add(said)


def fit_steps(adata: AnnData, steps: list[Step], options: Mapping[str, Any]) -> FittedSteps:
    """Fit the recipe up to the new steps on all samples. `adata` changes only once that is done.

    The fit uses up the values of the analysis's cohort.
    """
    steps = assign(steps, options["params"], options["tune"])
    before = (record := record_of(adata, options)).recipe
    cleared = before.after(steps[0].kind)
    recipe = before.without(*(step.kind for step in cleared)).with_steps(*steps)
    analysis = prepare(adata, record, {"": recipe}, options, scored=False)
    cohort, notes = analysis.cohort, analysis.notes
    model = analysis.model(threads=options.get("jobs", 1) or -1)
    gappy = np.isnan(cohort.samples.X).any(axis=0)
    model, X = run_one(partial(model.fit, spare=True), cohort.samples, analysis.seed, notes=notes)
    if recipe.reducer is not None and not model.used.any():
        raise DclError("The selector chose no feature, so there is nothing to reduce.")
    _announce(analysis, model, [step for step in cleared if step not in steps])
    differential = differential_table(analysis, model)

    if options["copy"]:
        adata = adata.copy()
    elif adata.is_view:
        adata._init_as_actual(adata.copy())
    panel = None
    if recipe.selector is not None:
        store_selection(adata, cohort, model, recipe.selector.method, notes)
        store_differential(adata, recipe.selector.method, differential)
        panel = cohort.features[model.used]
    elif before.selector is not None:
        drop_selection(adata)
    # The missing-value filter looks at labels too, which matters if it dropped a feature with gaps.
    if recipe.supervised or (cohort.samples.outcome and gappy[~model.preprocessor.kept_].any()):
        provenance.stamp(adata, panel)
    Record(analysis.recipe, cohort.roles, analysis.seed).write(adata)
    return FittedSteps(adata, before, analysis, model, X)


def _announce(analysis: Analysis, model: Model, cleared: list[Step]) -> None:
    kept, samples, notes = model.preprocessor.kept_, analysis.cohort.samples, analysis.notes
    logger.info(
        f"{counted(len(samples.X), 'sample')} of {counted(samples.subjects.max() + 1, 'subject')}. "
        f"Preprocessing: {model.preprocessor.describe_log()}, and {kept.sum():,} of "
        f"{counted(len(kept), 'feature')} kept."
    )
    if getattr(model.selector, "n_features", 0) > kept.sum():
        notes.add(f"There are only {counted(kept.sum(), 'feature')}, so all are selected.")
    if model.chosen:
        logger.info("Tuning chose %s.", ", ".join(f"{k}={v}" for k, v in model.chosen.items()))
    notes.add(*(f"Cleared the {step.kind} {step.method} from the recipe." for step in cleared))
    logger.info("Recipe: %s", analysis.recipe)


def held_out_points(analysis: Analysis, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """What enters the last slot, with the recipe fitted without a quarter of the subjects, and the
    mask of their samples."""
    samples, seed = analysis.cohort.samples, analysis.seed

    def refit() -> tuple[np.ndarray, np.ndarray]:
        fold = subject_folds(samples.strata, samples.subjects, 4, seed)[0]
        fitted, training = model.changed(outlook=None).fit(
            samples.take(fold.train), seed, spare=True
        )
        points, held = np.empty((len(samples.X), training.shape[1])), np.ones(len(samples.X), bool)
        points[fold.train], held[fold.train] = training, False
        points[fold.test] = fitted.embed(**samples.take(fold.test).inputs)
        return points, held

    return run_one(refit, notes=analysis.notes)
