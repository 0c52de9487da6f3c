"""One model on all samples, with what `predict` needs to judge new ones."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from dcltool.data.analysis import Analysis
from dcltool.data.cohort import Cohort
from dcltool.data.matrix import fingerprints
from dcltool.data.selection import shown_names
from dcltool.engine import portable
from dcltool.engine.cohorts import mixed
from dcltool.engine.model import Model
from dcltool.engine.profile import Profile
from dcltool.engine.reliance import gap_rates, gap_shares
from dcltool.engine.workers import run_one
from dcltool.io.modalities import modality_names
from dcltool.io.saved_model import SavedModel
from dcltool.plugin.registry import versions
from dcltool.validation.checks import Check
from dcltool.validation.classes.clinical import final_thresholds
from dcltool.validation.privacy import check_private
from dcltool.validation.verdict import failed_checks, verdict

_CLAIMED = ("value", "ci", "chance", "per_class")


def check_savable(analysis: Analysis) -> None:
    portable.check_portable(analysis.recipe)
    if not analysis.options["allow_patient_data"]:
        check_private(analysis.recipe, analysis.cohort.samples)


def fit_all(analysis: Analysis, model: Model) -> tuple[SavedModel, Model]:
    cohort, recipe, specificity = analysis.cohort, analysis.recipe, analysis.options["specificity"]
    samples, roles = cohort.samples, cohort.roles
    limits = {} if specificity is None else final_thresholds(analysis, model, specificity)
    fitted, _ = run_one(model.fit, samples, analysis.seed, notes=analysis.notes)
    settled = next(each for chosen, each in recipe.variants() if chosen == fitted.chosen)
    settled = settled if fitted.used.any() else settled.without("reducer")

    batches = None if recipe.correction is None else samples.batch
    prepared, measured = fitted.selected(**samples.inputs), samples.X[:, fitted.used]
    needed = samples.X if recipe.normalizes else measured
    arrays: dict[str, Any] = portable.to_arrays(fitted, batches) | {
        "panel": np.flatnonzero(fitted.used),
        "range": np.array([prepared.min(axis=0), prepared.max(axis=0)]),
        "deviation": prepared.std(axis=0),
        "gap_share": gap_shares(samples),
        "trained_on": np.unique(fingerprints(measured)),
        "most_missing": gap_rates(needed).max(),
        **({} if batches is None else {"batches": np.unique(portable.masked(batches))}),
        **limits,
        **Profile.of(fitted, samples).arrays,
    }
    symbols = shown_names(panel := cohort.features[fitted.used], cohort.source)
    header = {
        "recipe": recipe.to_dict(),
        "fitted_recipe": settled.to_dict(),
        "label": roles.predicted,
        **{role: getattr(roles, role) for role in ("bins", "subject", "batch")},
        **({"modalities": names} if (names := modality_names(cohort.source)) else {}),
        **samples.target.stored(),
        "specificity": specificity,
        **({"symbols": symbols} if symbols != list(panel) else {}),
        **({"include": analysis.include} if analysis.include else {}),
        **_cohorts(cohort, fitted),
        "features": cohort.features.tolist(),
        "samples": len(samples.X),
        "subjects": int(samples.subjects.max()) + 1,
        "seed": analysis.seed,
        "versions": versions(),
    }
    return SavedModel(json.loads(json.dumps(header)), arrays), fitted


def _cohorts(cohort: Cohort, fitted: Model) -> dict[str, Any]:
    """`units` names those whose scale the model expects of new samples."""
    if not (names := [*cohort.cohort_names]):
        return {}
    units = [names[code] for code in sorted(fitted.preprocessor.typical)]
    able = int(mixed(cohort.samples.cohort, cohort.samples.strata).sum())
    others = {"other_units": len(units) < able}
    return {"cohort": cohort.roles.cohort, "cohorts": names, "units": units} | others


def with_doubts(
    saved: SavedModel, checks: list[Check], summary: dict[str, Any] | None = None
) -> SavedModel:
    """The model with its failed checks, and with the score and verdict of its validation."""
    # That check's own text names samples.
    texts = {"duplicates": "Some training samples were near-duplicates, and others may have been."}
    failed = [
        {"name": check["name"], "text": texts.get(check["name"], check["text"])}
        for check in failed_checks(checks)
    ]
    header, name = saved.header | {"failed_checks": failed}, saved.target.primary.name
    if summary:
        metrics = summary["metrics"]
        header |= {name: _claim(metrics[name]), "verdict": summary["verdict"]["headline"]}
        header["scheme"] = summary["validation"]["scheme"]
        after = {"verdict": verdict(summary, calibrated=True)["headline"]}
        header["once_calibrated"] = after | {name: _claim(metrics.get("calibrated", metrics)[name])}
    return replace(saved, header=header)


def _claim(score: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in score.items() if key in _CLAIMED}
