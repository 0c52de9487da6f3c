"""Probes for clinical use: a threshold for a given specificity, and a baseline of covariates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from dcltool.classifiers.guess import Guess
from dcltool.classifiers.linear import Logistic
from dcltool.engine.validation import FoldFit, comparable
from dcltool.errors import DclError
from dcltool.evaluators.paired import differences, main_scores
from dcltool.evaluators.rates import rate
from dcltool.plugin.held_out import HeldOut, evidence
from dcltool.preprocessing.covariates import encode, learn_encoding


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

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × classes: whether the sample passes the class's threshold."""
        rows, scores = fit.inner
        limits = thresholds(fit.train.labels[rows], scores, self.specificity)
        return fit.scores > limits

    def metrics(self, held_out: HeldOut, passed: np.ndarray) -> dict[str, Any]:
        y, passed = held_out.y, passed[1:]
        per_class = {
            held_out.classes[c]: {
                "sensitivity": rate(held_out, passed[:, :, c], [y == c]),
                "specificity": rate(held_out, ~passed[:, :, c], [y != c]),
            }
            for c in held_out.targets
        }
        return {"at_specificity": {"target": self.specificity, "per_class": per_class}}


@dataclass(frozen=True)
class Baseline:
    """Logistic models of the covariates, alone and with the recipe's score.

    That score is from inner folds in training. The recipe's own fit would crowd the covariates out.
    Only samples with every covariate take part: a filled gap would weaken the covariates, and the
    recipe would seem to add what they already know.
    """

    names: Sequence[str]
    covariates: np.ndarray

    @property
    def complete(self) -> np.ndarray:
        return np.asarray((self.covariates != "").all(axis=1))

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × (alone, together) × classes."""
        known, new = self.covariates[fit.train_rows], self.covariates[fit.new_rows]
        complete = self.complete[fit.train_rows]
        encoding = learn_encoding(known[complete], self.names)
        known, new = encode(known, encoding), encode(new, encoding)
        (rows, inner), y = fit.inner, fit.train.labels
        own = evidence(np.vstack([inner, fit.scores]))
        both = np.hstack([known[rows], own[: len(rows)]]), np.hstack([new, own[len(rows) :]])
        alone = _scores(known, new, y, complete)
        return np.stack([alone, _scores(*both, y[rows], complete[rows])], axis=1)

    def metrics(self, held_out: HeldOut, scores: np.ndarray) -> dict[str, Any]:
        rows = np.flatnonzero(self.complete[-len(held_out.y) :])
        compared = held_out.take(rows)
        if not comparable(compared.y, compared.blocks):
            compared = replace(compared, blocks=np.zeros_like(compared.blocks))

        def with_scores(own: np.ndarray) -> HeldOut:
            ranking = own[:1] if held_out.ranking_basis == "matched" else own[1:]
            predicted = own[1:].argmax(axis=2)
            return replace(compared, predicted=predicted, scores=own[1:], ranking_scores=ranking)

        alone, together = (with_scores(scores[:, rows, i]) for i in (0, 1))
        return {
            "covariates": {
                "columns": list(self.names),
                "samples": len(rows),
                "subjects": int(compared.subjects.max()) + 1,
                "left_out": len(held_out.y) - len(rows),
                "alone": main_scores(alone),
                "together": main_scores(together),
                "added": differences(together, alone),
            }
        }


def _scores(known: np.ndarray, new: np.ndarray, y: np.ndarray, usable: np.ndarray) -> np.ndarray:
    if set(y[usable]) != set(y):
        raise DclError(
            "A training fold has a class in which no sample has every covariate. Leave the "
            "column with the most gaps out of --covariates."
        )
    known, y = known[usable], y[usable]
    if not known.shape[1]:
        return Guess().fit(known, y).predict_proba(new)
    scaler = StandardScaler().fit(known)
    return Logistic().fit(scaler.transform(known), y).predict_proba(scaler.transform(new))
