"""Probes for clinical use: a threshold for a given specificity, and a baseline of covariates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from dcltool.classifiers.guess import Guess
from dcltool.classifiers.linear import Logistic
from dcltool.engine.model import Model
from dcltool.engine.samples import Samples
from dcltool.engine.splits import NoSplit
from dcltool.engine.tuning import inner_splits
from dcltool.engine.validation import FoldFit
from dcltool.errors import DclError
from dcltool.evaluators.paired import differences, main_scores
from dcltool.evaluators.rates import rate
from dcltool.plugin.held_out import HeldOut
from dcltool.preprocessing.covariates import encode, learn_encoding


def thresholds(model: Model, train: Samples, seed: int, specificity: float) -> np.ndarray:
    """For each class, the score that `specificity` of the other classes' samples do not exceed.

    A model scores its own training samples too well, so the scores come from inner folds. Taking
    the rank among one more sample than there are makes the expected specificity reach its target.
    """
    try:
        splits = inner_splits(model, train, seed)
    except NoSplit as error:
        raise DclError(
            "--specificity sets its threshold by cross-validation inside each training fold, which "
            "needs three subjects in every class. Leave it out."
        ) from error
    fits = ((model.fit(train.take(fitting), seed)[0], rows) for fitting, rows in splits)
    scores = np.vstack([fitted.predict(**train.take(rows).inputs)[1] for fitted, rows in fits])
    y = np.concatenate([train.labels[rows] for _, rows in splits])
    others = (np.sort(scores[y != c, c]) for c in range(scores.shape[1]))
    return np.array([s[min(len(s), math.ceil(specificity * (len(s) + 1))) - 1] for s in others])


@dataclass(frozen=True)
class AtSpecificity:
    specificity: float

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × classes: whether the sample passes the class's threshold."""
        limits = thresholds(fit.model, fit.train, fit.seed, self.specificity)
        return fit.fitted.predict(**fit.new)[1] > limits

    def metrics(self, held_out: HeldOut, passed: np.ndarray) -> dict[str, Any]:
        y, passed = held_out.y, passed[1:]
        classes = held_out.present if held_out.positive is None else [held_out.positive]
        per_class = {
            held_out.classes[c]: {
                "sensitivity": rate(held_out, passed[:, :, c], [y == c]),
                "specificity": rate(held_out, ~passed[:, :, c], [y != c]),
            }
            for c in classes
        }
        return {"at_specificity": {"target": self.specificity, "per_class": per_class}}


@dataclass(frozen=True)
class Baseline:
    """Logistic models of the covariates, alone and with what the recipe gives its classifier."""

    names: Sequence[str]
    covariates: np.ndarray

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × (alone, together) × classes."""
        known, new = self.covariates[fit.train_rows], self.covariates[fit.new_rows]
        encoding = learn_encoding(known, self.names)
        alone = encode(known, encoding), encode(new, encoding)
        together = (
            np.hstack([alone[0], fit.features]),
            np.hstack([alone[1], fit.fitted.embed(**fit.new)]),
        )
        return np.stack([_scores(*each, fit.train.labels) for each in (alone, together)], axis=1)

    def metrics(self, held_out: HeldOut, scores: np.ndarray) -> dict[str, Any]:
        def with_scores(own: np.ndarray) -> HeldOut:
            ranking = own[:1] if held_out.ranking_basis == "matched" else own[1:]
            predicted = own[1:].argmax(axis=2)
            return replace(held_out, predicted=predicted, scores=own[1:], ranking_scores=ranking)

        alone, together = with_scores(scores[:, :, 0]), with_scores(scores[:, :, 1])
        return {
            "covariates": {
                "columns": list(self.names),
                "alone": main_scores(alone),
                "together": main_scores(together),
                "added": differences(together, alone),
            }
        }


def _scores(known: np.ndarray, new: np.ndarray, y: np.ndarray) -> np.ndarray:
    if not known.shape[1]:
        return Guess().fit(known, y).predict_proba(new)
    scaler = StandardScaler().fit(known)
    return Logistic().fit(scaler.transform(known), y).predict_proba(scaler.transform(new))
