"""For clinical use: a threshold for a given specificity."""

import math
import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np

from dcltool.data.analysis import Analysis
from dcltool.engine.classes.metrics import rate
from dcltool.engine.classes.target import Classes
from dcltool.engine.model import Model
from dcltool.engine.target import Target
from dcltool.engine.tuning import inner_scores
from dcltool.engine.workers import run_one
from dcltool.errors import DclError, counted, listing
from dcltool.io.saved_model import SavedModel
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.classes.utility import predictive_values
from dcltool.validation.folds import FoldFit
from dcltool.validation.protocols import Validation


def add_clinical(validation: Validation) -> Validation:
    """Give it the further measures that `specificity` asks for, and check `prevalence`."""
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
