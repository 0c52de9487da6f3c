"""`fit`: one model on all samples, as a file that `predict` applies to new ones."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from anndata import AnnData

from dcltool.api.assessment import SPECIFICITY
from dcltool.api.job import Job, Options, prepare
from dcltool.api.recipes import Features, panel_mask, recipe_of
from dcltool.api.summary import versions
from dcltool.engine import matrix, portable, provenance
from dcltool.engine.clinical import thresholds
from dcltool.engine.model import Model
from dcltool.engine.recipe import Recipe
from dcltool.engine.tuning import inner_scores
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted
from dcltool.files.atomic import PathLike, staged_files
from dcltool.files.model_file import read_model, write_model


@dataclass(frozen=True, repr=False)
class SavedModel:
    """The content of a model file: a `header` of plain data, and `arrays` of what was learned."""

    header: dict[str, Any]
    arrays: dict[str, np.ndarray]

    @property
    def classes(self) -> list[str]:
        return list(self.header["classes"])

    @property
    def recipe(self) -> Recipe:
        """With the values that tuning chose."""
        return Recipe.from_dict(self.header["fitted_recipe"])

    @property
    def panel(self) -> list[str]:
        """The features that the classifier sees."""
        return [self.header["features"][i] for i in self.arrays["panel"]]

    @property
    def needed(self) -> np.ndarray:
        """The positions, among the header's features, of those that a prediction depends on."""
        return np.arange(len(self.header["features"])) if self.normalizes else self.arrays["panel"]

    @property
    def normalizes(self) -> bool:
        return bool(self.recipe.preprocess.params["normalize"] != "none")

    def model(self) -> Model:
        return portable.from_arrays(self.recipe, self.arrays)

    def write(self, path: PathLike) -> None:
        with staged_files(path) as (stand_in,):
            assert stand_in is not None
            write_model(stand_in, self.header, self.arrays)

    def __repr__(self) -> str:
        header, needs = self.header, f"only the model's {counted(len(self.panel), 'feature')}"
        if self.normalizes:
            needs = (
                f"all {len(header['features']):,} features, not only the {len(self.panel):,} that "
                "the classifier sees, because the recipe normalises each sample across them"
            )
        if self.recipe.correction is not None:
            needs += f", and the columns {', '.join([header['batch'], *self.recipe.covariates])}"
        return (
            f"A model of {header['label']!r}, fitted on {counted(header['samples'], 'sample')} of "
            f"{counted(header['subjects'], 'subject')}. To predict, it needs {needs}."
        )


def load_model(path: PathLike) -> SavedModel:
    """Read a model file. That runs nothing from it."""
    saved = SavedModel(*read_model(Path(path)))
    try:
        saved.model(), repr(saved)
    except DclError:
        raise
    except (KeyError, ValueError, TypeError, IndexError, AttributeError) as error:
        raise DclError(f"The model in {path} is damaged ({error!r}). Fit it again.") from error
    return saved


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
    **options: Unpack[Options],
) -> SavedModel:
    """Fit the recipe on all samples. The keywords are those of `evaluate`, which scores it.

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
    try:
        provenance.check_intact(adata, job.cohort.roles.label)
    except DclError as error:
        if specificity is not None:
            raise
        job.notes.add(f"`evaluate` cannot score this model. {error}")
    panel = None if features is None else panel_mask(None, job, features)
    return fit_all(job, job.model(panel), specificity)[0]


def fit_all(job: Job, model: Model, specificity: float | None) -> tuple[SavedModel, Model]:
    cohort, recipe, seed = job.cohort, job.record.recipe, job.record.seed
    samples, roles = cohort.samples, cohort.roles
    target = None if specificity is None else SPECIFICITY.parse(specificity)
    fitted, _ = run_one(model.fit, samples, seed, notes=job.notes)
    if not fitted.used.any():
        raise DclError("The selector chose no feature, so there is no model to save.")

    batches = None if recipe.correction is None else samples.batch
    prepared = fitted.selected(**samples.inputs)
    arrays: dict[str, Any] = portable.to_arrays(fitted, batches) | {
        "panel": np.flatnonzero(fitted.used),
        "range": np.array([prepared.min(axis=0), prepared.max(axis=0)]),
        "trained_on": np.unique(fingerprints(samples.X[:, fitted.used])),
    }
    needed = (
        samples.X if recipe.preprocess.params["normalize"] != "none" else samples.X[:, fitted.used]
    )
    arrays["most_missing"] = np.isnan(needed).mean(axis=1).max()
    if batches is not None:
        arrays["batches"] = np.unique(portable.masked(batches))
        if roles.batch == roles.subject:
            job.notes.add(
                "The model holds each subject's mean values. Share it as you would the data."
            )
    if target is not None:
        rows, scores = run_one(inner_scores, model, samples, seed, notes=job.notes)
        arrays["thresholds"] = thresholds(samples.labels[rows], scores, target)
    header = {
        "recipe": recipe.to_dict(),
        "fitted_recipe": next(r for c, r in recipe.variants() if c == fitted.chosen).to_dict(),
        "label": roles.label,
        "bins": roles.bins,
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


def fingerprints(X: np.ndarray) -> np.ndarray:
    """Enough of each row's digest to know a training sample again."""
    return matrix.row_digests(X).astype("U12")
