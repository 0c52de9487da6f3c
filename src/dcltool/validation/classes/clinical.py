"""For clinical use: a threshold for a given specificity, and a baseline of covariates."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from dcltool.data.analysis import Analysis
from dcltool.data.cohort import Cohort
from dcltool.data.covariates import extract
from dcltool.data.gap_codes import UNKNOWN, literals
from dcltool.data.other_cohort import in_test_cohort
from dcltool.engine.classes.metrics import rate, roc_curve
from dcltool.engine.classes.target import Classes
from dcltool.engine.cohorts import levelled
from dcltool.engine.model import Model
from dcltool.engine.splits import comparable
from dcltool.engine.target import Target
from dcltool.engine.tuning import inner_scores
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, listing
from dcltool.io.saved_model import SavedModel
from dcltool.plugin.held_out import HeldOut, evidence
from dcltool.plugin.registry import registry
from dcltool.preprocessing.covariates import encode, learn_encoding
from dcltool.validation.classes.utility import predictive_values
from dcltool.validation.folds import FoldFit
from dcltool.validation.protocols import Validation


def add_clinical(validation: Validation) -> Validation:
    """Give it the further measures that `specificity`, `covariates` and `include` ask for."""
    options, extras = validation.analysis.options, validation.extras
    if options["specificity"] is not None:
        _to_detect(validation.analysis.cohort.samples.target)
        extras["specificity"] = AtSpecificity(options["specificity"], options["prevalence"])
    if options["prevalence"] is not None:
        classes = _to_detect(validation.analysis.cohort.samples.target, "--prevalence")
        if classes.positive is None:
            raise DclError(
                f"--prevalence needs two classes, and there are {len(classes.names)}. Choose two "
                "with --only, or leave it out."
            )
    include = validation.analysis.include
    if names := options["covariates"] or (
        isinstance(validation.samples.target, Classes) and include
    ):
        if (label := _classes(validation.samples.target, "--covariates").label) in names:
            raise DclError(f"{label!r} is the label. Leave it out of --covariates.")
        parts = []
        for cohort in validation.cohorts:
            with in_test_cohort(cohort is validation.test):
                parts.append(_covariates(cohort, names))
        extras["covariates"] = Baseline(names, np.vstack(parts), {*names} <= {*include})
    return validation


def _classes(target: Target, option: str) -> Classes:
    if not isinstance(target, Classes):
        raise DclError(f"{option} needs an outcome that is a class. Leave it out.")
    return target


def _to_detect(target: Target, option: str = "--specificity") -> Classes:
    """Refuse the option where the class that it refers to is only a guess."""
    if (classes := _classes(target, option)).guessed:
        first, second = (f"--positive {shlex.quote(name)}" for name in classes.names)
        raise DclError(
            f"{option} needs the class to detect, and the names {listing(classes.names)} do "
            f"not tell which that is. Add {first} or {second}."
        )
    return classes


def _covariates(cohort: Cohort, names: Sequence[str]) -> np.ndarray:
    samples, roles = cohort.samples, replace(cohort.roles, batch=None)
    values = np.asarray(extract(cohort.obs, names, roles, literals(cohort.source), UNKNOWN))
    complete = (values != "").all(axis=1)
    for c, name in enumerate(samples.target.strata_names):
        own = samples.strata == c
        count = len(set(samples.subjects[own & complete]))
        if count < min(3, len(set(samples.subjects[own]))):
            raise DclError(
                f"The class {name!r} has {counted(count, 'subject')} with a value for all of "
                f"{listing(names)}, and a comparison needs three. Leave the column with the most "
                "gaps out of --covariates."
            )
    return values


def final_thresholds(analysis: Analysis, model: Model, specificity: float) -> dict[str, np.ndarray]:
    """A model's array of them. Above n controls, one reaches n / (n + 1) and no more."""
    samples = analysis.cohort.samples
    for c in (classes := _to_detect(samples.target)).detected:
        if (count := int((classes.y != c).sum())) / (count + 1) < specificity - 1e-9:
            raise DclError(
                f"With {counted(count, 'sample')} of other classes than {classes.names[c]!r}, no "
                f"threshold can promise a specificity of {specificity:g}. Use --specificity "
                f"{100 * count // (count + 1) / 100:g} or less."
            )
    rows, scores = run_one(inner_scores, model, samples, analysis.seed, notes=analysis.notes)
    return {"thresholds": thresholds(classes.y[rows], scores, specificity)}


def passes(saved: SavedModel, scores: np.ndarray) -> dict[str, np.ndarray]:
    """Columns that say which samples pass a model's thresholds, if it has any."""
    if (limits := saved.arrays.get("thresholds")) is None:
        return {}
    classes = _classes(saved.target, "A threshold")
    return {f"passes_{classes.names[c]}": scores[:, c] > limits[c] for c in classes.detected}


def thresholds(y: np.ndarray, scores: np.ndarray, specificity: float) -> np.ndarray:
    """For each class, the score that `specificity` of the other classes' samples do not exceed.

    A model scores its own training samples too well, so these must come from inner folds. Taking
    the rank among one more sample than there are makes the expected specificity reach its target.
    """
    others = (np.sort(scores[y != c, c]) for c in range(scores.shape[1]))
    return np.array([s[min(len(s), math.ceil(specificity * (len(s) + 1))) - 1] for s in others])


@dataclass(frozen=True)
class AtSpecificity:
    specificity: float
    prevalence: float | None = None

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × classes: whether the sample passes the class's threshold."""
        rows, scores = fit.inner
        limits = thresholds(fit.train.target.y[rows], scores, self.specificity)
        return fit.scores > limits

    def metrics(self, target: Target, held_out: HeldOut, passed: np.ndarray) -> dict[str, Any]:
        y, passed = held_out.y, passed[1:]
        per_class = {
            held_out.classes[c]: {
                "sensitivity": rate(held_out, passed[:, :, c], [y == c]),
                "specificity": rate(held_out, ~passed[:, :, c], [y != c]),
            }
            for c in held_out.targets
        }
        if (c := held_out.positive) is not None:
            share = self.prevalence or float(np.mean(y == c))
            per_class[held_out.classes[c]] |= predictive_values(held_out, passed[:, :, c], share)
        return {"at_specificity": {"target": self.specificity, "per_class": per_class}}


@dataclass(frozen=True)
class Baseline:
    """Logistic models of the covariates, alone and with the recipe's score.

    That score is from inner folds in training. The recipe's own fit would crowd the covariates out.
    Only samples with every covariate take part: a filled gap would weaken the covariates, and the
    recipe would seem to add what they already know. If the recipe has `included` them, it is itself
    the model of both.
    """

    names: Sequence[str]
    covariates: np.ndarray
    included: bool = False

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × (alone, together) × classes, with NaN for a sample that lacks a covariate."""
        known, new = self.covariates[fit.fold.train], self.covariates[fit.new_rows]
        complete, lacking = (known != "").all(axis=1), (new == "").any(axis=1)
        encoding = learn_encoding(known[complete], self.names)
        known, new = encode(known, encoding), encode(new, encoding)
        together, target = fit.scores, fit.train.target
        if fit.fitted.by_cohort and complete.any():
            columns = known, fit.train.cohort, target.strata
            known[complete] = levelled(*(each[complete] for each in columns))
        if not self.included:
            rows, inner = fit.inner
            own = evidence(np.vstack([inner, fit.scores]))
            both = np.hstack([known[rows], own[: len(rows)]]), np.hstack([new, own[len(rows) :]])
            together = _scores(*both, target.take(rows), complete[rows])
        scores = np.stack([_scores(known, new, target, complete), together], axis=1)
        return np.where(lacking[:, None, None], np.nan, scores)

    def metrics(self, target: Target, held_out: HeldOut, scores: np.ndarray) -> dict[str, Any]:
        rows = np.flatnonzero(~np.isnan(scores[-1, :, 0, 0]))
        compared = held_out.take(rows) if rows.size else None
        if not compared or len({*compared.y[compared.weights > 0]}) < max(2, len(compared.present)):
            return {}
        if not comparable(compared.y, compared.blocks):
            compared = replace(compared, blocks=np.zeros_like(compared.blocks))

        def with_scores(own: np.ndarray) -> HeldOut:
            ranking = own[:1] if held_out.ranking_basis == "matched" else own[1:]
            predicted = own[1:].argmax(axis=2)
            return replace(compared, predicted=predicted, scores=own[1:], ranking_scores=ranking)

        alone, together = (with_scores(scores[:, rows, i]) for i in (0, 1))
        alone = replace(alone, sizes=())
        return {
            "covariates": {
                "columns": list(self.names),
                "samples": len(rows),
                "subjects": int(compared.subjects.max()) + 1,
                "left_out": len(held_out.y) - len(rows),
                "alone": {each.name: each.estimate(alone) for each in target.metrics},
                "together": {each.name: each.estimate(together) for each in target.metrics},
                "added": {each.name: each.lead(together, alone) for each in target.metrics},
                "roc_alone": {alone.classes[c]: roc_curve(alone, c) for c in alone.targets},
            }
        }


def _scores(known: np.ndarray, new: np.ndarray, target: Target, usable: np.ndarray) -> np.ndarray:
    if set(target.y[usable]) != set(target.y):
        raise DclError(
            "A training fold has a class in which no sample has every covariate. Leave the "
            "column with the most gaps out of --covariates."
        )
    if not known.shape[1]:
        return target.guess().predict_proba(new)
    scaler = StandardScaler().fit(known[usable])
    model = registry().build("classifier", "logistic", {})
    model.fit(scaler.transform(known[usable]), target.y[usable])
    return model.predict_proba(scaler.transform(new))
