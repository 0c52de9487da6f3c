"""Replays a recipe inside each training fold, and pools what it says of the held-out samples."""

from dataclasses import dataclass

import numpy as np

from dcltool.engine.model import Model
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, Scheme
from dcltool.plugin.held_out import HeldOut


@dataclass(frozen=True)
class Outcome:
    """What one fold's model said of its held-out samples, and how it was made."""

    fold: Fold
    predicted: np.ndarray
    scores: np.ndarray
    used: np.ndarray
    log: str
    chosen: dict[str, str]


@dataclass(frozen=True)
class Procedure:
    """All that turns labelled samples into held-out predictions. Permutations rerun it as it is."""

    model: Model
    scheme: Scheme
    classes: list[str]
    positive: int | None
    absent: np.ndarray | None = None

    def run_fold(self, samples: Samples, fold: Fold, memo: dict | None = None) -> Outcome:
        """Procedures that run the same fold in turn may share a `memo`: see `Model.fit`."""
        seed = np.random.default_rng([self.scheme.seed, fold.repeat, fold.number]).integers(2**31)
        fitted, _ = self.model.fit(samples.take(fold.train), int(seed), memo)
        held = fold.test if fold.held is None else fold.held
        batch = None if samples.batch is None else samples.batch[held]
        covariates = None if samples.covariates is None else samples.covariates[held]
        results = fitted.predict(samples.X[held], batch, self.absent, covariates)
        predicted, scores = (result[np.isin(held, fold.test)] for result in results)
        used = np.flatnonzero(fitted.used)
        return Outcome(
            fold, predicted, scores, used, fitted.preprocessor.describe_log(), fitted.chosen
        )

    def pool(self, samples: Samples, outcomes: list[Outcome]) -> HeldOut:
        first = self.scheme.n_train
        y = samples.labels[first:]
        shape = (max(outcome.fold.repeat for outcome in outcomes) + 1, len(y))
        predicted, folds = np.zeros(shape, dtype=int), np.zeros(shape, dtype=int)
        scores = np.zeros((*shape, len(self.classes)))
        for outcome in outcomes:
            at = outcome.fold.repeat, outcome.fold.test - first
            predicted[at], scores[at] = outcome.predicted, outcome.scores
            folds[at] = outcome.fold.number

        ranking, blocks, basis = scores[1:], np.zeros(len(y), dtype=int), "pooled"
        if folds[0].any():
            ranking, basis = scores[:1], "matched"
        elif self.scheme.name == "batch" and _comparable(y, folds[1]):
            blocks, basis = folds[1], "within-batch"
        return HeldOut(
            classes=self.classes,
            positive=self.positive,
            y=y,
            subjects=np.unique(samples.subjects[first:], return_inverse=True)[1],
            folds=folds[1:],
            predicted=predicted[1:],
            scores=scores[1:],
            ranking_scores=ranking,
            blocks=blocks,
            ranking_basis=basis,
            seed=self.scheme.seed,
            dependence=self.scheme.dependence,
        )


def _comparable(y: np.ndarray, blocks: np.ndarray) -> bool:
    """Whether every class shares some block with another class."""
    mixed = [set(y[blocks == block]) for block in np.unique(blocks)]
    return set().union(*(classes for classes in mixed if len(classes) > 1)) == set(y)
