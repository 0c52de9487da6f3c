"""Replays a recipe inside each training fold, and pools what it says of the held-out samples."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from dcltool.engine.ledger import Ledger
from dcltool.engine.model import Model
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, Scheme
from dcltool.engine.tuning import inner_scores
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
    probed: dict[str, np.ndarray]


@dataclass(frozen=True)
class FoldFit:
    """What a probe is given. `new` is the held-out samples, without their labels.

    `scores` is what `fitted` says of them. The rows point into all samples.
    """

    model: Model
    fitted: Model
    train: Samples
    new: dict[str, Any]
    scores: np.ndarray
    train_rows: np.ndarray
    new_rows: np.ndarray
    seed: int

    @cached_property
    def inner(self) -> tuple[np.ndarray, np.ndarray]:
        return inner_scores(self.model, self.train, self.seed)


@dataclass(frozen=True)
class Procedure:
    """All that turns labelled samples into held-out predictions. Permutations rerun it as it is.

    A probe asks more of a fold's model, and answers with a row for each held-out sample.
    """

    model: Model
    scheme: Scheme
    classes: list[str]
    positive: int | None
    absent: np.ndarray | None = None
    probes: dict[str, Callable[[FoldFit], np.ndarray]] = field(default_factory=dict)

    def run_fold(self, samples: Samples, fold: Fold, memo: dict | None = None) -> Outcome:
        """Procedures that run the same fold in turn may share a `memo`: see `Model.fit`."""
        seed, train = self.scheme.seed_of(fold), samples.take(fold.train)
        fitted, _ = self.model.fit(train, seed, memo, spare=not self.probes)
        held = fold.test if fold.held is None else fold.held
        new, scored = {**samples.take(held).inputs, "absent": self.absent}, np.isin(held, fold.test)
        predicted, scores = fitted.predict(**new)
        fit = FoldFit(self.model, fitted, train, new, scores, fold.train, held, seed)
        probed = {name: probe(fit)[scored] for name, probe in self.probes.items()}
        used, log = np.flatnonzero(fitted.used), fitted.preprocessor.describe_log()
        return Outcome(fold, predicted[scored], scores[scored], used, log, fitted.chosen, probed)

    def gathered(self, outcomes: list[Outcome], parts: list[np.ndarray]) -> np.ndarray:
        """Each fold's rows in their place among repeats × scored samples, from repeat 0 on."""
        first = self.scheme.n_train
        repeats = max(outcome.fold.repeat for outcome in outcomes) + 1
        size = max(outcome.fold.test.max() for outcome in outcomes) + 1 - first
        whole = np.zeros((repeats, size, *parts[0].shape[1:]), dtype=parts[0].dtype)
        for outcome, part in zip(outcomes, parts, strict=True):
            whole[outcome.fold.repeat, outcome.fold.test - first] = part
        return whole

    def pool(self, samples: Samples, outcomes: list[Outcome]) -> HeldOut:
        first = self.scheme.n_train
        y = samples.labels[first:]
        predicted = self.gathered(outcomes, [each.predicted for each in outcomes])
        scores = self.gathered(outcomes, [each.scores for each in outcomes])
        folds = self.gathered(outcomes, [np.array([each.fold.number]) for each in outcomes])

        ranking, blocks, basis = scores[1:], np.zeros(len(y), dtype=int), "pooled"
        if folds[0].any():
            ranking, basis = scores[:1], "matched"
        elif self.scheme.name == "batch" and comparable(y, folds[1]):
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


def comparable(y: np.ndarray, blocks: np.ndarray) -> bool:
    """Whether every class shares some block with another class."""
    mixed = [set(y[blocks == block]) for block in np.unique(blocks)]
    return set().union(*(classes for classes in mixed if len(classes) > 1)) == set(y)


def _run_together(procedures: list[Procedure], samples: Samples, folds: list[Fold]) -> list[list]:
    (fold,), memo = folds, dict[str, Any]() if len(procedures) > 1 else None
    outcomes = (procedure.run_fold(samples, fold, memo) for procedure in procedures)
    return [[{k: v for k, v in vars(outcome).items() if k != "fold"} for outcome in outcomes]]


def run_folds(
    procedures: list[Procedure], samples: Samples, ledger: Ledger, jobs: int, notes: Notes
) -> list[list[Outcome]]:
    """Each procedure's outcomes on the same folds, or nothing where the ledger is a shard's.

    Steps that a procedure shares with the one before it are fitted once.
    """
    folds = procedures[0].scheme.split(samples)
    done = ledger.run("fold", partial(_run_together, procedures, samples), folds, jobs, notes)
    return [
        [Outcome(fold, **said[i]) for fold, said in zip(folds, done, strict=True)]
        for i in range(0 if ledger.share else len(procedures))
    ]
